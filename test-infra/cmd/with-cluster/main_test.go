package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tools"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

func choose(t *testing.T, cluster, kubeconfig string) {
	t.Helper()
	t.Setenv("CLUSTER", cluster)
	t.Setenv(testcluster.KubeconfigVariable, kubeconfig)
	t.Setenv(tools.ProviderVariable, "/bin/sh") // Nothing here runs the provider.
}

func TestAnExistingClusterIsHandedOnAndLeftRunning(t *testing.T) {
	cluster := testcluster.Shared(t)
	choose(t, "", cluster.Kubeconfig)

	code, err := run([]string{"sh", "-c", `test "$TEST_KUBECONFIG" = "$0" && exit 7`, cluster.Kubeconfig})

	require.NoError(t, err)
	assert.Equal(t, 7, code)
	assert.NotNil(t, cluster.Get(t, "v1", "Namespace", "", "default"))
}

func TestAnInterruptReachesTheCommandBeforeTheClusterGoes(t *testing.T) {
	choose(t, "", "")
	note := filepath.Join(t.TempDir(), "note")
	const script = `trap 'test -f "$TEST_KUBECONFIG" && printf %s "$TEST_KUBECONFIG" >"$0"; exit 3' INT
		kill -INT $PPID; while :; do sleep 1; done`

	code, err := run([]string{"sh", "-c", script, note})

	require.NoError(t, err)
	assert.Equal(t, 3, code)
	kubeconfig, err := os.ReadFile(note)
	require.NoError(t, err)
	assert.NoFileExists(t, string(kubeconfig))
}

func TestABadChoiceOfClusterIsRefused(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	for _, test := range []struct{ cluster, kubeconfig, want string }{
		{"minikube", "", "set it to kind"},
		{"kind", missing, "not both"},
		{"", missing, "reading the kubeconfig"},
	} {
		choose(t, test.cluster, test.kubeconfig)
		_, err := run([]string{"true"})
		assert.ErrorContains(t, err, test.want)
	}
}
