package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// copyExample writes an example's sources into the workspace, without what running it may have left there.
func (s *scene) copyExample(name string) {
	require.NoError(s.t, fs.WalkDir(os.DirFS(filepath.Join(examples, name)), ".", func(path string, entry fs.DirEntry, err error) error {
		extension := filepath.Ext(path)
		if isSource := extension == ".tf" || extension == ".yaml" || filepath.Dir(path) == "tests"; err == nil && isSource && !entry.IsDir() {
			s.Write(path, example(s.t, name, path))
		}
		return err
	}))
}

func objectsIn(t *testing.T, text string) (objects []any) {
	documents, err := yamldoc.Read(text)
	require.NoError(t, err)
	for _, document := range documents {
		objects = append(objects, document.Value)
	}
	return objects
}

func TestAnOverlayBuildsAsInKubectlAndItsNewGeneratorRollsTheDeployment(t *testing.T) {
	s := underOne(t)
	s.copyExample("kustomize")
	s.Setenv("TF_VAR_kubeconfig", s.cluster.Kubeconfig)
	s.Setenv("TF_VAR_namespace", s.ns)
	s.output("built", "nonsensitive(data.kubernetes_kustomization.web.yaml)")
	web := s.object("apps/v1", "Deployment", "web")
	settings := func() target {
		return s.object("v1", "ConfigMap", payload.Text(web.at(`spec.template.spec.containers[name="web"].envFrom[0].configMapRef.name`)))
	}
	s.Apply()
	assert.Equal(t, objectsIn(t, s.kubectl("kustomize", filepath.Join(s.Dir, "overlays", "staging"))), objectsIn(t, payload.Text(s.Output("built"))))
	old := settings()
	old.has("data.GREETING", `"hello from staging"`)

	s.Setenv("TF_VAR_stage", "production")
	assert.Contains(t, s.Apply().Flat(), `"debug" -> "info"`)
	settings().has("data.GREETING", `"hello"`)
	old.isGone()
	s.RequireEmptyPlan()
}

func TestPathsPickListItemsByAFieldInEveryArgument(t *testing.T) {
	s := underOne(t)
	const env = `spec.template.spec.containers[name=\"main\"].env`
	write := func(variables, visible string) {
		s.deployment(0, `image = "example.test/app:1", env = [`+variables+`]`, `visible_fields = [`+visible+`]`,
			`computed_fields = ["`+env+`[name=\"TUNED\"].value"]`, `wait { fields = { "`+env+`[name=\"LEVEL\"].value" = "^info$" } }`)
	}
	const variables = `{ name = "LEVEL", value = "info" }, { name = "TUNED", value = "first" }, { name = "KEY", value = "k" }`
	it := s.it("apps/v1", "Deployment")
	s.output("values", "kubernetes_manifest.m.object.spec.template.spec.containers[0].env[*].value")
	write(variables, "")
	s.Apply()
	write(variables, `"`+env+`[name=\"LEVEL\"]"`)
	s.Apply()
	s.outputIs("values", `["info", "(hidden-see-sensitive_object)", "(hidden-see-sensitive_object)"]`)

	// The new first variable moves the others, which the paths must follow.
	s.kubectl("set", "env", "deployment/it", "LEVEL=trace", "TUNED=second", "KEY=secret-word")
	write(`{ name = "NEW", value = "n" }, `+variables, `"`+env+`[name=\"LEVEL\"]"`)
	printed := s.Apply().Flat()
	assert.Contains(t, printed, `"trace"`)
	assert.NotContains(t, printed, "secret-word")
	it.has(`spec.template.spec.containers[0].env[name="TUNED"].value`, `"second"`)
	it.has(`spec.template.spec.containers[0].env[name="KEY"].value`, `"k"`)
	s.RequireEmptyPlan()
}

func TestAPatchRemovesAnItemThatAFieldPicks(t *testing.T) {
	s := underOne(t)
	s.kubectl("create", "service", "clusterip", "it", "--tcp", "80,443")
	s.config(`resource "kubernetes_patch" "p" {
  manifest = { apiVersion = "v1", kind = "Service", metadata = { name = "it", namespace = "@NS@" } }
  remove   = ["spec.ports[port=80]"]
}`)
	s.settles()
	s.it("v1", "Service").has("spec.ports[0].port", "443")
	s.Destroy()
	s.it("v1", "Service").has("spec.ports[0].port", "80")
}

func TestAnEphemeralReadOfWhatTheSameApplyMakesIsStoredNowhere(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.Setenv("TF_VAR_word", "secret-word")
		s.config("%s", manifest("v1", "Secret", "", `manifest_wo = { stringData = { word = var.word } }`)+spread(`variable "word" { ephemeral = true }
ephemeral "kubernetes_resource" "it" { for_each = toset(["it", "absent"]); depends_on = [kubernetes_manifest.m]
  api_version = "v1"; kind = "Secret"; metadata { name = each.key; namespace = "@NS@" } }`))
		s.keepEphemeral(`join(" ", [base64decode(ephemeral.kubernetes_resource.it["it"].object.data.word), ephemeral.kubernetes_resource.it["absent"].object == null])`)
		stored := s.Apply().Output + s.read("terraform.tfstate")
		assert.Equal(t, "secret-word true", s.keptEphemeral())
		assert.NotContains(t, stored, "secret-word")
		assert.NotContains(t, stored, encoded("secret-word"))
	})
}

func TestTheExampleModulePassesItsTestsWithoutACluster(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		require.NoError(t, os.Remove(filepath.Join(s.Dir, "providers.tf")))
		s.copyExample("module-test")
		assert.Contains(t, s.Run("test").Output, "2 passed, 0 failed")
	})
}
