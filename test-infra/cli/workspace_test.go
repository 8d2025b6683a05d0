package cli_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

func TestPlansOutputsAndStateAreRead(t *testing.T) {
	t.Parallel()
	cli.Each(t, func(t *testing.T, w *cli.Workspace) {
		w.Write("main.tf", `
			variable "v" { default = "a" }
			resource "terraform_data" "same" { for_each = toset(["x y"]) }
			resource "terraform_data" "edited" { input = var.v }
			resource "terraform_data" "replaced" { triggers_replace = var.v }
			output "both" { value = [terraform_data.edited.output, 1] }`)
		assert.Empty(t, w.StateList())

		w.Apply()

		w.RequireEmptyPlan()
		assert.Equal(t, []any{"a", 1.0}, w.Output("both"))
		assert.Contains(t, w.StateList(), `terraform_data.same["x y"]`)
		assert.Equal(t, map[string]string{
			`terraform_data.same["x y"]`: "no-op",
			"terraform_data.edited":      "update",
			"terraform_data.replaced":    "delete,create",
		}, w.PlannedActions("-var", "v=b"))
		w.Destroy()
		assert.Empty(t, w.StateList())
	})
}

func TestErrorsAndWarningsAreToldApart(t *testing.T) {
	t.Parallel()
	cli.Each(t, func(t *testing.T, w *cli.Workspace) {
		w.Write("terraform.tfvars", `undeclared = 1`)
		w.Write("main.tf", `output "bad" { value = tonumber("x") }`)

		result := w.PlanFails()

		require.Len(t, result.Errors, 1)
		assert.Contains(t, result.Errors[0], "Invalid function argument")
		require.Len(t, result.Warnings, 1)
		assert.Contains(t, result.Warnings[0], "Value for undeclared variable")
	})
}

func TestTheUsersEnvironmentStaysOut(t *testing.T) {
	t.Setenv("KUBE_TOKEN", "ambient")
	w := cli.New(t, "terraform")
	w.Setenv("KUBE_CTX", "chosen")
	w.Write("main.tf", `resource "terraform_data" "env" {
		provisioner "local-exec" { command = "env >env.txt" }
	}`)

	w.Apply()

	env, err := os.ReadFile(filepath.Join(w.Dir, "env.txt"))
	require.NoError(t, err)
	assert.Contains(t, string(env), "KUBE_CTX=chosen\n")
	assert.NotContains(t, string(env), "KUBE_TOKEN")
	assert.NotContains(t, string(env), "HOME="+os.Getenv("HOME")+"\n")
}

func TestARunningApplyCanBeInterrupted(t *testing.T) {
	t.Parallel()
	cli.Each(t, func(t *testing.T, w *cli.Workspace) {
		w.Write("main.tf", `resource "terraform_data" "slow" {
			provisioner "local-exec" { command = "touch started; exec sleep 3600" }
		}`)
		apply := w.Start("apply", "-auto-approve")
		testcluster.Eventually(t, func(t *assert.CollectT) { assert.FileExists(t, filepath.Join(w.Dir, "started")) })

		apply.Interrupt()

		result := apply.Wait()
		assert.NotZero(t, result.ExitCode)
		assert.Contains(t, result.Flat(), "Interrupt received")
	})
}

func TestAKillEndsTheCommandWithItsChildrenAndSparesTheWorkspace(t *testing.T) {
	t.Parallel()
	w := cli.NewEmpty(t, "tofu")
	w.Write("main.tf", `resource "terraform_data" "slow" {
		provisioner "local-exec" { command = "exec sleep 3600 > pipe" }
	}`)
	path := filepath.Join(w.Dir, "pipe")
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	kill, childEnded := make(chan struct{}), make(chan error, 1)
	go func() {
		// The pipe opens when the child has started, and ends when the child has gone.
		pipe, err := os.Open(path)
		close(kill)
		if err == nil {
			defer pipe.Close()
			_, err = io.ReadAll(pipe)
		}
		childEnded <- err
	}()

	result := w.RunUntil(kill, "apply", "-auto-approve")

	require.Equal(t, -1, result.ExitCode)
	require.NoError(t, <-childEnded)
	assert.Zero(t, w.Run("plan").ExitCode)
}

func TestAPeerReachesTheSharedClusterAndChangesVersion(t *testing.T) {
	t.Parallel()
	cli.Each(t, func(t *testing.T, w *cli.Workspace) {
		cluster := testcluster.Shared(t)
		ns := cluster.Namespace(t)
		w.UsePeer("hashicorp/kubernetes", "3.1.0")
		w.UseProvider("hashicorp/kubernetes")
		w.Write("main.tf", fmt.Sprintf(`resource "kubernetes_config_map_v1" "m" {
			metadata {
				namespace = %q
				name      = "m"
			}
		}`, ns))

		w.Apply()

		assert.NotNil(t, cluster.Get(t, "v1", "ConfigMap", ns, "m"))
		w.UsePeer("hashicorp/kubernetes", "2.38.0")
		assert.Contains(t, w.Run("version").Flat(), "hashicorp/kubernetes v2.38.0")
	})
}

func TestPeersInBothOfCondaForgesLayoutsStart(t *testing.T) {
	t.Parallel()
	w := cli.New(t, "tofu")
	w.UsePeer("hashicorp/kubernetes", "2.11.0")
	w.UsePeer("alekc/kubectl", "2.1.3")
	w.Write("providers.tf", `terraform {
		required_providers {
			kubernetes = { source = "hashicorp/kubernetes" }
			kubectl    = { source = "alekc/kubectl" }
		}
	}`)
	w.Write("main.tf", `
		resource "kubectl_manifest" "a" { yaml_body = "" }
		resource "kubernetes_manifest" "b" { manifest = { apiVersion = "v1", kind = "Namespace", metadata = {} } }`)

	assert.Contains(t, w.Run("validate").Flat(), "The configuration is valid")
}
