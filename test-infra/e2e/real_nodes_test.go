//go:build realnodes

package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

// These tests need a cluster whose nodes run pods and can pull this image, such as kind's.
const busybox = "registry.k8s.io/e2e-test-images/busybox:1.36.1-1"

const awaitRollout = "wait { rollout = true }"

func onRealNodes(t *testing.T) *scene {
	s := underOne(t)
	s.ns = s.cluster.NamespaceOnRealNodes(t)
	return s
}

// shell returns the keys of a container that runs a script.
func shell(script string) string {
	return fmt.Sprintf(`image = %q, command = ["sh", "-c", %q]`, busybox, script)
}

func TestOnRealNodesARolloutIsAwaited(t *testing.T) {
	s := onRealNodes(t)
	for _, version := range []string{"one", "two"} {
		s.deployment(2, shell("echo "+version+"; trap exit TERM; sleep 3600 & wait"), awaitRollout)

		s.Apply()

		s.it("apps/v1", "Deployment").has("status.updatedReplicas", "2")
		s.it("apps/v1", "Deployment").has("status.availableReplicas", "2")
	}
	s.RequireEmptyPlan()
}

func TestOnRealNodesABadImageFailsTheWait(t *testing.T) {
	s := onRealNodes(t)
	// Nothing listens on this port of the node.
	s.deployment(1, `image = "127.0.0.1:1/absent:1"`, awaitRollout)

	s.failsOnce(s.ApplyFails(), "Deployment @NS@/it has failed", "ErrImagePull|ImagePullBackOff")
}

func TestOnRealNodesACrashLoopFailsTheWait(t *testing.T) {
	s := onRealNodes(t)
	// Without the probe, the first run could be Ready before there is any crash to know of.
	s.deployment(1, shell("exit 3")+`, readinessProbe = { tcpSocket = { port = 80 } }`, awaitRollout)

	s.failsOnce(s.ApplyFails(), "Deployment @NS@/it has failed", "container main", "exit code 3")
}

func TestOnRealNodesAFailedJobShowsItsLog(t *testing.T) {
	s := onRealNodes(t)
	// The sum is in the log alone, and not in the plan or the pod's spec.
	s.manifest("batch/v1", "Job", fmt.Sprintf(`spec = {
      backoffLimit = 0
      template     = { spec = { restartPolicy = "Never", containers = [{ name = "main", %s }] } }
    }`, shell("echo migration $(expr 40 + 2) failed; exit 3")), "wait { ready = true }")

	result := s.ApplyFails()

	s.failsOnce(result, "Job @NS@/it has failed", "exit code 3")
	assert.Contains(t, result.Flat(), "migration 42 failed")
}
