package testcluster

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tools"
)

// Kubectl runs kubectl as the administrator and returns its trimmed standard output. It must succeed.
func (c *Cluster) Kubectl(t testing.TB, args ...string) string {
	t.Helper()
	path, err := tools.Path("kubectl")
	require.NoError(t, err)
	ctx, cancel := requestContext()
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, path, append([]string{"--kubeconfig", c.Kubeconfig}, args...)...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+c.Kubeconfig, "KUBECACHEDIR="+t.TempDir(), "KUBERC=off")
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	require.NoError(t, err, "kubectl %s\n%s%s", strings.Join(args, " "), output, &stderr)
	return strings.TrimSpace(string(output))
}
