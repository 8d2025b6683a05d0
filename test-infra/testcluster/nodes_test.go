package testcluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyANamespaceOnRealNodesLeavesItsPodsToTheScheduler(t *testing.T) {
	t.Parallel()
	cluster := Shared(t)
	want := map[string]string{cluster.Namespace(t): StandInScheduler, cluster.NamespaceOnRealNodes(t): "default-scheduler"}
	for namespace, scheduler := range want {
		// The oldest releases have no policies, and their control plane here no scheduler.
		if cluster.servedPolicyAPI(t) == "" {
			scheduler = "default-scheduler"
		}
		// The gate keeps a real scheduler from placing the pod.
		cluster.Apply(t, "test", "---\n{apiVersion: v1, kind: Pod, metadata: {name: app, namespace: "+namespace+
			"}, spec: {schedulingGates: [{name: example.test/hold}], containers: [{name: main, image: example.test/app}]}}")
		assert.Subset(t, cluster.Get(t, "v1", "Pod", namespace, "app")["spec"], map[string]any{"schedulerName": scheduler})
	}
}
