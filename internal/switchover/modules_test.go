package switchover

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func rootWith(t *testing.T, files map[string]string) *Root {
	t.Setenv("TF_DATA_DIR", "")
	folder, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644))
	}
	return &Root{folder: folder, out: io.Discard, cli: cli{program: "terraform"}}
}

// asSavedOnWindows gives a text a byte-order mark and CRLF.
func asSavedOnWindows(text string) string {
	return byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n")
}

func requiring(entries string) string {
	return "terraform {\nrequired_providers {\n" + entries + "\n}\n}\n"
}

func constraintTexts(t *testing.T, r *Root) map[string]string {
	config, err := r.readInstalledModules()
	require.NoError(t, err)
	texts := map[string]string{}
	for provider, constraints := range config.constraints {
		texts[provider.source()] = ""
		for _, c := range constraints {
			texts[provider.source()] += c.text + ";"
		}
	}
	return texts
}

func TestTheConstraintsOfEveryCalledModuleAreFound(t *testing.T) {
	r := rootWith(t, map[string]string{
		"main.tf": asSavedOnWindows(requiring(`k8s = { source = "HashiCorp/Kubernetes", version = ">= 2", configuration_aliases = [k8s.other] }`) +
			`module "remote" { source = "example/remote/any" }`),
		".terraform/modules/modules.json": `{"Modules": [{"Key": "", "Dir": "."}, {"Key": "remote", "Dir": ".terraform/modules/remote"},
			{"Key": "remote.inner", "Dir": ".terraform/modules/remote/inner"}, {"Key": "dropped", "Dir": "dropped"}]}`,
		".terraform/modules/remote/main.tf": requiring(`kubernetes = "!= 2.5.0"`) + "module \"inner\" { source = \"./inner\" }\nprovider \"helm\" { version = \"~> 2.1\" }",
		".terraform/modules/remote/inner/main.tf.json": asSavedOnWindows(`{"terraform": {"required_providers": {"raw": {"source": "alekc/kubectl", "version": "2.1.3"}}},
			"resource": {"kubectl_manifest": {"a": {"provider": "raw.other"}}}}`),
		"dropped/main.tf": requiring(`kubernetes = "1.0.0"`),
		".hidden.tf":      requiring(`kubernetes = "1.0.0"`),
	})
	assert.Equal(t, map[string]string{"hashicorp/kubernetes": ">= 2;!= 2.5.0;", "hashicorp/helm": "~> 2.1;", "alekc/kubectl": "2.1.3;"}, constraintTexts(t, r))
}

func TestABlockImpliesItsProvider(t *testing.T) {
	r := rootWith(t, map[string]string{"main.tf": `resource "kubernetes_secret" "a" { provider = fork.each["x"] }
check "it" {
  data "helm_template" "b" {}
}`})
	assert.Equal(t, map[string]string{"hashicorp/fork": "", "hashicorp/helm": ""}, constraintTexts(t, r))
}

func TestOverrideFilesAndOpenTofusOwnFilesWin(t *testing.T) {
	r := rootWith(t, map[string]string{
		"a_override.tf": requiring(`helm = "2.17.0"`),
		"versions.tf":   requiring("helm = \"3.0.0\"\nkubernetes = \"2.0.0\""),
		"versions.tofu": requiring("helm = \"3.0.0\"\nkubernetes = \"3.0.0\""),
	})
	assert.Equal(t, map[string]string{"hashicorp/helm": "2.17.0;", "hashicorp/kubernetes": "2.0.0;"}, constraintTexts(t, r))
	r.cli.isTofu = true
	assert.Equal(t, map[string]string{"hashicorp/helm": "2.17.0;", "hashicorp/kubernetes": "3.0.0;"}, constraintTexts(t, r))
}

func TestAModuleThatIsNotInstalledOrDoesNotParseIsNamed(t *testing.T) {
	_, err := rootWith(t, map[string]string{"main.tf": `module "web" { source = "./web" }`}).readInstalledModules()
	require.ErrorIs(t, err, errModuleNotInstalled)
	_, err = rootWith(t, map[string]string{"main.tf": "\nresource {"}).readInstalledModules()
	assert.ErrorContains(t, err, "main.tf:2")
}
