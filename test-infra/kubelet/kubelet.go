// Package kubelet reports the status of pods as a kubelet would, on a cluster
// with no nodes, so that rollouts succeed and fail through the real controllers.
// Nothing is run: a container's image says what becomes of it.
package kubelet

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typed "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

const syncPeriod = 200 * time.Millisecond

type kubelet struct {
	pods   typed.PodInterface
	events typed.EventInterface
}

// Run serves the pods of a namespace until the test ends, whether or not they have a node.
func Run(t testing.TB, cluster *testcluster.Cluster, namespace string) {
	t.Helper()
	client, err := typed.NewForConfig(cluster.Config)
	require.NoError(t, err)
	k := kubelet{client.Pods(namespace), client.Events(namespace)}
	var running sync.WaitGroup
	running.Go(func() { k.serve(t) })
	t.Cleanup(running.Wait)
}

// Node registers a node for a DaemonSet's pods, and returns its name. A pod gets there with the selector
// kubernetes.io/hostname and a toleration of every taint, which keeps out the DaemonSets of other tests.
func Node(t testing.TB, cluster *testcluster.Cluster) string {
	t.Helper()
	name := testcluster.UniqueName()
	cluster.Apply(t, "kubelet", fmt.Sprintf(`{"apiVersion": "v1", "kind": "Node",
		"metadata": {"name": %[1]q, "labels": {"kubernetes.io/hostname": %[1]q}},
		"spec": {"taints": [{"key": %[1]q, "effect": "NoSchedule"}]}}`, name))
	t.Cleanup(func() { cluster.Delete(t, "v1", "Node", "", name) })
	return name
}

// serve starts afresh each round, which mends a lost race or a restart of the server.
func (k kubelet) serve(t testing.TB) {
	ticker := time.NewTicker(syncPeriod)
	defer ticker.Stop()
	for ctx := t.Context(); ; {
		if err := k.sync(ctx); err != nil && ctx.Err() == nil {
			t.Log("kubelet:", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (k kubelet) sync(ctx context.Context) error {
	pods, err := k.pods.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, pod := range pods.Items {
		if err := k.syncPod(ctx, &pod); err != nil && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

func (k kubelet) syncPod(ctx context.Context, pod *corev1.Pod) error {
	if pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		return k.release(ctx, pod)
	}
	status, warnings := statusOf(pod)
	if equality.Semantic.DeepEqual(status, pod.Status) {
		return nil
	}
	// Events go first, so that whoever sees the status finds them.
	for _, warning := range warnings {
		if err := k.warn(ctx, pod, warning); err != nil {
			return err
		}
	}
	pod.Status = status
	_, err := k.pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	return err
}

// release ends the grace period of a deleted pod whose containers have stopped.
func (k kubelet) release(ctx context.Context, pod *corev1.Pod) error {
	if pod.DeletionTimestamp == nil {
		return nil
	}
	return k.pods.Delete(ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64), Preconditions: metav1.NewUIDPreconditions(string(pod.UID))})
}

func (k kubelet) warn(ctx context.Context, pod *corev1.Pod, warning words) error {
	_, err := k.events.Create(ctx, &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{GenerateName: pod.Name + "-"},
		InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
		Type:           corev1.EventTypeWarning,
		Reason:         warning.reason,
		Message:        warning.message,
		LastTimestamp:  metav1.Now(),
	}, metav1.CreateOptions{})
	// A namespace that is being deleted takes no more Events.
	if apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return nil
	}
	return err
}
