package kubelet

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	typed "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

const (
	fakeNodeLabel = "kubemorph.test/fake-node"
	// heartbeatPeriod is well within the time after which the node controller marks a node's pods as not ready.
	heartbeatPeriod = 10 * time.Second
	noNodes         = "0/3 nodes are available: 3 Insufficient cpu."
)

// Node registers a fake node for a DaemonSet's pods, and returns its name. A pod gets there with the selector
// kubernetes.io/hostname and a toleration of every taint, which keeps out the DaemonSets of other tests.
func Node(t testing.TB, cluster *testcluster.Cluster) string {
	t.Helper()
	client, err := typed.NewForConfig(cluster.Config)
	require.NoError(t, err)
	name := testcluster.UniqueName()
	cluster.Apply(t, "kubelet", fmt.Sprintf(`{"apiVersion": "v1", "kind": "Node",
		"metadata": {"name": %[1]q, "labels": {"kubernetes.io/hostname": %[1]q, %[2]q: "true"}},
		"spec": {"taints": [{"key": %[1]q, "effect": "NoSchedule"}]}}`, name, fakeNodeLabel))
	t.Cleanup(func() { cluster.Delete(t, "v1", "Node", "", name) })
	repeat(t, heartbeatPeriod, func(ctx context.Context) error {
		_, err := client.Nodes().PatchStatus(ctx, name, fmt.Appendf(nil,
			`{"status": {"conditions": [{"type": "Ready", "status": "True", "reason": "KubeletReady", "lastHeartbeatTime": %q}]}}`,
			time.Now().UTC().Format(time.RFC3339)))
		return err
	})
	return name
}

// adoptNode reports whether the node is a fake one, and if so points it at this kubelet's logs.
func (k *Kubelet) adoptNode(ctx context.Context, name string) (bool, error) {
	if fake, known := k.fakeNodes[name]; known {
		return fake, nil
	}
	node, err := k.client.Nodes().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return false, err
	}
	_, fake := node.Labels[fakeNodeLabel]
	if fake {
		// The address is no InternalIP, because a network plugin would add routes through one.
		endpoint := fmt.Appendf(nil, `{"status": {"addresses": [{"type": "ExternalIP", "address": "127.0.0.1"}],
			"daemonEndpoints": {"kubeletEndpoint": {"Port": %d}}}}`, k.logPort)
		if _, err := k.client.Nodes().Patch(ctx, name, types.MergePatchType, endpoint, metav1.PatchOptions{}, "status"); err != nil {
			return false, err
		}
	}
	k.fakeNodes[name] = fake
	return fake, nil
}

// schedule binds a pod to the fake node that it asks for, or else to the kubelet's own.
func (k *Kubelet) schedule(ctx context.Context, live *corev1.Pod) error {
	if live.DeletionTimestamp != nil || len(live.Spec.SchedulingGates) > 0 {
		return nil
	}
	if usesImage(live, Unschedulable) {
		return k.refuse(ctx, live)
	}
	node := k.node
	if wanted := wantedNode(live); wanted != "" {
		node = wanted
	}
	if fake, err := k.adoptNode(ctx, node); !fake {
		return err
	}
	return k.client.Pods(k.namespace).Bind(ctx, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: live.Name, UID: live.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: node},
	}, metav1.CreateOptions{})
}

func (k *Kubelet) refuse(ctx context.Context, live *corev1.Pod) error {
	if slices.ContainsFunc(live.Status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable }) {
		return nil
	}
	if err := k.events.record(ctx, live, event{kind: corev1.EventTypeWarning, reason: "FailedScheduling", message: noNodes}); err != nil {
		return err
	}
	live.Status.Conditions = mergeConditions(live.Status.Conditions, []corev1.PodCondition{
		{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, Message: noNodes},
	}, metav1.Now())
	_, err := k.client.Pods(k.namespace).UpdateStatus(ctx, live, metav1.UpdateOptions{})
	return err
}

// wantedNode is the node that a pod names in its selector or, as a DaemonSet's pod does, in its affinity.
func wantedNode(live *corev1.Pod) string {
	affinity := live.Spec.Affinity
	if affinity == nil || affinity.NodeAffinity == nil || affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return live.Spec.NodeSelector[corev1.LabelHostname]
	}
	for _, term := range affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		for _, field := range term.MatchFields {
			if field.Operator == corev1.NodeSelectorOpIn {
				return field.Values[0]
			}
		}
	}
	return live.Spec.NodeSelector[corev1.LabelHostname]
}

func usesImage(live *corev1.Pod, image string) bool {
	return slices.ContainsFunc(containerSpecs(live), func(c corev1.Container) bool { return untagged(c.Image) == image })
}

// containerSpecs has the init containers first.
func containerSpecs(live *corev1.Pod) []corev1.Container {
	return slices.Concat(live.Spec.InitContainers, live.Spec.Containers)
}
