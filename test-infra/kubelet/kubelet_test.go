package kubelet_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/kubelet"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

const pod = `{apiVersion: v1, kind: Pod, metadata: {name: app, namespace: %s},
  spec: {nodeName: %q, restartPolicy: Never, terminationGracePeriodSeconds: 3600, containers: [{name: main, image: %q}]}}`

func TestTheImageDecidesThePhase(t *testing.T) {
	t.Parallel()
	for image, want := range map[string]string{"app:1": "Running", kubelet.Succeeds: "Succeeded", kubelet.Crashes + ":2": "Failed"} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			cluster := testcluster.Shared(t)
			namespace := cluster.Namespace(t)
			kubelet.Run(t, cluster, namespace)
			cluster.Apply(t, "test", "---\n"+fmt.Sprintf(pod, namespace, "", image))
			testcluster.Eventually(t, func(t *assert.CollectT) {
				phase, _, _ := unstructured.NestedString(cluster.Get(t, "v1", "Pod", namespace, "app"), "status", "phase")
				assert.Equal(t, want, phase)
			})
		})
	}
}

func TestAPodOnANodeGoesBeforeItsGracePeriodEnds(t *testing.T) {
	t.Parallel()
	cluster := testcluster.Shared(t)
	namespace := cluster.Namespace(t)
	kubelet.Run(t, cluster, namespace)
	cluster.Apply(t, "test", "---\n"+fmt.Sprintf(pod, namespace, kubelet.Node(t, cluster), "app:1"))
	cluster.Delete(t, "v1", "Pod", namespace, "app")
	testcluster.Eventually(t, func(t *assert.CollectT) { assert.Nil(t, cluster.Get(t, "v1", "Pod", namespace, "app")) })
}
