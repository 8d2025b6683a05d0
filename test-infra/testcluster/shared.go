package testcluster

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// KubeconfigVariable names the kubeconfig of a running cluster for the tests to share.
const KubeconfigVariable = "TEST_KUBECONFIG"

var (
	shared = sync.OnceValues(openShared)
	// started is the shared cluster, if this process had to start it.
	started *Cluster
)

// Shared returns the cluster that KubeconfigVariable names, else one that the
// first call starts for this process. It cannot be restarted or stopped.
func Shared(t testing.TB) *Cluster {
	t.Helper()
	c, err := shared()
	require.NoError(t, err)
	return c
}

// Main is the body of a TestMain: it runs the tests, then stops the cluster if Shared started one.
func Main(m *testing.M) {
	m.Run()
	if started == nil {
		return
	}
	if err := started.Stop(); err != nil {
		fmt.Fprintln(os.Stderr, "stopping the test cluster:", err)
		os.Exit(1)
	}
}

func openShared() (c *Cluster, err error) {
	if kubeconfig := os.Getenv(KubeconfigVariable); kubeconfig != "" {
		return Connect(kubeconfig)
	}
	started, err = Start(context.Background())
	if err != nil {
		return nil, err
	}
	return Connect(started.Kubeconfig)
}
