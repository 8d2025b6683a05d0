package switchover

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pinHelm gives the root a module that accepts one version only. It has no resource, so no provider connects to anything.
func (m *machine) pinHelm() {
	m.write("main.tf", `module "pinned" { source = "./pinned" }`)
	m.write("pinned/versions.tf.json", `{"terraform": {"required_providers": {"helm": {"source": "hashicorp/helm", "version": "2.17.0"}}}}`)
}

func TestAnExactPinIsSwitchedBeforeAnyInitAndLeavesTheSharedCacheAlone(t *testing.T) {
	stays := newMachine(t, "terraform")
	stays.offer("hashicorp/helm", "2.17.0")
	cache := stays.inRoot("cache")
	cache.write("README", "")
	require.NoError(t, os.WriteFile(filepath.Join(stays.home, ".terraformrc"), fmt.Appendf(nil, "plugin_cache_dir = %q\n", cache.root), 0o644))
	stays.pinHelm()
	stays.run("init")
	cached := cache.files()

	moves := stays.inRoot("moves")
	moves.pinHelm()
	assert.Contains(t, moves.kubemorph("switch"), "overwrites the original in the shared plugin cache "+cache.root)
	moves.run("init")
	assert.Contains(t, moves.kubemorph("status"), "hashicorp/helm runs kubemorph dev, as version 2.17.0")
	// This fails to validate whichever providers run, so it must not bar the way back.
	moves.write("unfinished.tf", `output "it" { value = var.undeclared }`)
	moves.kubemorph("back")
	assert.Contains(t, moves.kubemorph("status"), "hashicorp/helm runs the original provider, version 2.17.0")
	assert.Equal(t, cached, cache.files())
}

func TestTheAdviceOnAProviderInstallationBlockWorks(t *testing.T) {
	m := newMachine(t, "tofu")
	m.offer("hashicorp/helm", "2.17.0")
	m.env = append(m.env, "TF_CLI_CONFIG_FILE=cli.tfrc")
	configure := func(first string) {
		m.write("cli.tfrc", "provider_installation {\n"+first+"\nfilesystem_mirror { path = \"../home/.terraform.d/plugins\" }\n}\n")
	}
	configure("")
	m.pinHelm()
	m.run("init")
	firstLock := m.read(lockFile)

	advice := regexp.MustCompile(`(?s)filesystem_mirror \{.*?\}`).FindString(m.refuses("switch"))
	for _, entry := range []string{advice, strings.Replace(advice, "terraform.d", m.root+"/terraform.d", 1)} {
		configure(entry)
		m.kubemorph("switch")
		m.remove(".terraform")
		m.run("init")
		assert.Contains(t, m.kubemorph("status"), "runs kubemorph")
		m.kubemorph("back")
		m.run("init")
		assert.Equal(t, firstLock, m.read(lockFile))
	}
}

func (m *machine) writeArchive(name, version string) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for file, text := range map[string]string{
		"kubemorph.json":              fmt.Sprintf(`{"version": %q, "platform": "windows_arm64"}`, version),
		"terraform-provider-helm.exe": "a program that this machine never runs",
	} {
		entry, err := writer.Create(file)
		require.NoError(m.t, err)
		_, err = entry.Write([]byte(text))
		require.NoError(m.t, err)
	}
	require.NoError(m.t, writer.Close())
	m.write(name, archive.String())
}

func TestACloneNeedsNoSetUpAndHasTheChecksumsOfAnAddedPlatform(t *testing.T) {
	m := newMachine(t, "terraform")
	m.offer("hashicorp/helm", "2.17.0")
	// The user has the original in the root's own mirror.
	require.NoError(t, os.CopyFS(filepath.Join(m.root, "terraform.d", "plugins"), os.DirFS(m.mirror())))
	m.write("main.tf", `provider "helm" {}`)
	m.writeArchive("other.zip", "0.0.1")
	m.writeArchive("same.zip", "dev")
	m.run("init")
	assert.Contains(t, m.refuses("switch", "--add", "other.zip"), "Use one release for all platforms")
	assert.Contains(t, m.refuses("switch", "--add", "main.tf"), "main.tf is not a release's archive")
	own := m.inRoot("a root/terraform.d").files()

	m.kubemorph("switch", "--add", "same.zip")
	switched := m.files()
	assert.Contains(t, m.kubemorph("switch"), platform+", windows_arm64")
	assert.Equal(t, switched, m.files())

	clone := m.inRoot("clone")
	require.NoError(t, os.CopyFS(clone.root, os.DirFS(m.root)))
	clone.remove(".terraform")
	clone.run("init", "-lockfile=readonly")
	assert.Contains(t, clone.kubemorph("status"), "hashicorp/helm runs kubemorph dev, as version 2.99.")
	clone.run("providers", "lock", "-fs-mirror=terraform.d/plugins", "-platform=windows_arm64")
	assert.Equal(t, m.read(lockFile), clone.read(lockFile))

	require.NoError(t, os.RemoveAll(filepath.Join(m.mirror(), "registry.terraform.io")))
	m.kubemorph("back")
	assert.Equal(t, own, m.inRoot("a root/terraform.d").files())
}

func TestASwitchWhoseInitFailsLeavesNothingBehind(t *testing.T) {
	m := newMachine(t, "terraform")
	m.offer("hashicorp/helm", "2.17.0")
	m.write("main.tf", "provider \"helm\" {}\nterraform {\nbackend \"http\" {}\n}\n")
	assert.Contains(t, m.refuses("switch"), "TF_CLI_ARGS_init")
}
