package main

import (
	"bufio"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tools"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

func command(t *testing.T, flag string) *exec.Cmd {
	binary, err := tools.OwnProvider(t.Context(), t.TempDir())
	require.NoError(t, err)
	command := exec.CommandContext(t.Context(), binary, flag)
	command.Env = []string{"TMPDIR=" + t.TempDir()}
	return command
}

func TestVersionFlagNamesTheProvider(t *testing.T) {
	output, err := command(t, "-version").Output()
	require.NoError(t, err)
	assert.Regexp(t, `^kubemorph/kubernetes \S+\n$`, string(output))
}

func TestDebugFlagServesACLIThatReattaches(t *testing.T) {
	cli.Each(t, func(t *testing.T, w *cli.Workspace) {
		server := command(t, "-debug")
		output, err := server.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, server.Start())
		t.Cleanup(func() { assert.Error(t, server.Wait(), "the end of the test kills it") })
		var reattach []string
		for lines := bufio.NewScanner(output); reattach == nil && lines.Scan(); {
			reattach = regexp.MustCompile(`TF_REATTACH_PROVIDERS='(.*)'`).FindStringSubmatch(lines.Text())
		}
		require.NotNil(t, reattach)
		w.Setenv("TF_REATTACH_PROVIDERS", reattach[1])
		w.Write("main.tf", `data "kubernetes_server_version" "this" {}`)
		assert.NotContains(t, w.Run("init").Output, "Installing")
		w.Apply()
	})
}

// BenchmarkStartUp is what every CLI run pays several times, beyond starting the process.
func BenchmarkStartUp(b *testing.B) {
	for b.Loop() {
		server, err := newServer(b.Context())
		require.NoError(b, err)
		response, err := server().GetProviderSchema(b.Context(), nil)
		require.NoError(b, err)
		require.Empty(b, response.Diagnostics)
	}
}
