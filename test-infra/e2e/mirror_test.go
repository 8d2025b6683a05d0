package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tools"
)

const mirrorScript = "../../scripts/mirror.sh"

// follow runs the indented commands of a text in a shell, in the scene's folder, and returns what they print.
func (s *scene) follow(text string) string {
	program, err := tools.Path(s.CLI)
	require.NoError(s.t, err)
	steps := strings.Join(regexp.MustCompile(`(?m)^  \S.*$`).FindAllString(text, -1), "\n")
	shell := exec.CommandContext(s.t.Context(), "bash", "-ec", strings.ReplaceAll(steps, "  terraform ", program+" "))
	shell.Dir = s.Dir
	shell.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.t.TempDir(), "CHECKPOINT_DISABLE=1", "TF_CLI_ARGS=-no-color"}
	output, err := shell.CombinedOutput()
	require.NoError(s.t, err, "%s", output)
	return string(output)
}

// dropPrivateDataOfManifests does to the state the part of `kubemorph back` that the peer 2.38.0 needs.
func (s *scene) dropPrivateDataOfManifests() {
	state, err := payload.Parse([]byte(s.read("terraform.tfstate")))
	require.NoError(s.t, err)
	for _, resource := range payload.List(state, "resources") {
		for _, instance := range payload.List(resource, "instances") {
			if payload.Text(resource, "type") == "kubernetes_manifest" {
				delete(payload.Object(instance), "private")
			}
		}
	}
	s.Write("terraform.tfstate", asJSON(s.t, state))
}

func TestTheMirrorsStepsSwitchModulesThatPinThePeerAndTheWayBackWorks(t *testing.T) {
	binary, err := tools.OwnProvider(t.Context(), t.TempDir())
	require.NoError(t, err)
	folder := filepath.Join(t.TempDir(), "a mirror")
	printed, err := exec.CommandContext(t.Context(), mirrorScript, folder, binary, "2.99.0").Output()
	require.NoError(t, err)

	underBoth(t, func(t *testing.T, s *scene) {
		s.UsePeer(peer, "2.38.0")
		s.UseProvider(peer)
		s.file("vendor/main.tf", "%s", spread(`terraform { required_providers { kubernetes = { source = "hashicorp/kubernetes"; version = "~> 2.20" } } }
variable "colour" {}
resource "kubernetes_config_map" "typed" { metadata { name = "typed"; namespace = "@NS@" }; data = { colour = var.colour } }
`)+manifest("v1", "ConfigMap", "data = { colour = var.colour }"))
		s.config("%s", spread(`variable "colour" {}; module "vendor" { source = "./vendor"; colour = var.colour }`))
		s.Apply("-var=colour=green")
		uid := s.it("v1", "ConfigMap").uid()

		s.Write("terraform.tfvars", `colour = "green"`)
		output := s.follow(string(printed))
		assert.Contains(t, output, "hashicorp/kubernetes v2.99.0")
		assert.Contains(t, output, "No changes.")
		s.settles("-var=colour=pink")
		s.object("v1", "ConfigMap", "typed").has("data.colour", `"pink"`)

		// The workspace's own CLI configuration stands for the registry.
		s.follow("  mv .terraform.lock.hcl.before-kubemorph .terraform.lock.hcl")
		assert.Contains(t, s.Run("init").Output, "hashicorp/kubernetes v2.38.0")
		s.dropPrivateDataOfManifests()
		s.Apply("-var=colour=blue")
		s.RequireEmptyPlan("-var=colour=blue")
		s.object("v1", "ConfigMap", "typed").has("data.colour", `"blue"`)
		s.it("v1", "ConfigMap").has("data.colour", `"blue"`)
		assert.Equal(t, uid, s.it("v1", "ConfigMap").uid())
	})
}

func TestAMirrorNeedsAVersion(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), mirrorScript, t.TempDir(), "unused", "").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "make mirror AS_VERSION=")
}

func TestAMirrorsVersionChoosesWhoseKubectlItIs(t *testing.T) {
	folder, binary := t.TempDir(), filepath.Join(t.TempDir(), "terraform-provider-kubectl")
	require.NoError(t, os.WriteFile(binary, nil, 0o755))
	require.NoError(t, exec.CommandContext(t.Context(), mirrorScript, folder, binary, "1.99.0", binary, "2.99.0").Run())
	assert.DirExists(t, filepath.Join(folder, "registry.terraform.io/gavinbunney/kubectl/1.99.0"))
	assert.DirExists(t, filepath.Join(folder, "registry.terraform.io/alekc/kubectl/2.99.0"))
}
