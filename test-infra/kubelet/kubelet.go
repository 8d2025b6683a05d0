package kubelet

import (
	"context"
	"errors"
	"maps"
	"net"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	typed "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

const syncPeriod = 100 * time.Millisecond

// A Kubelet serves the pods of one namespace. Its methods may be called while it does.
type Kubelet struct {
	client    typed.CoreV1Interface
	namespace string
	node      string
	logPort   int
	events    *recorder
	// fakeNodes says of each node that a pod has named whether it is a stand-in's.
	fakeNodes map[string]bool

	// mu guards what the test and the log server share with the sync loop.
	mu     sync.Mutex
	images registry
	holds  int
	pods   map[types.UID]*pod
}

// Run registers a fake node and, until the test ends, binds the namespace's pods to it and serves them.
func Run(t testing.TB, cluster *testcluster.Cluster, namespace string) *Kubelet {
	t.Helper()
	client, err := typed.NewForConfig(cluster.Config)
	require.NoError(t, err)
	k := &Kubelet{
		client: client, namespace: namespace, node: Node(t, cluster), events: newRecorder(client.Events(namespace)),
		fakeNodes: map[string]bool{}, images: newRegistry(), pods: map[types.UID]*pod{},
	}
	logs := httptest.NewTLSServer(k.logHandler())
	t.Cleanup(logs.Close)
	k.logPort = logs.Listener.Addr().(*net.TCPAddr).Port
	repeat(t, syncPeriod, k.sync)
	return k
}

// SetImage says what becomes of an image from now on. A name with no tag stands for every tag.
// A container that is running keeps its log, and goes by the rest at once.
func (k *Kubelet) SetImage(name string, image Image) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.images[name] = image
}

// HoldRetries keeps every back-off from ending until release is called. First attempts still go ahead.
func (k *Kubelet) HoldRetries() (release func()) {
	add := func(holds int) {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.holds += holds
	}
	add(1)
	return sync.OnceFunc(func() { add(-1) })
}

// repeat calls work until the test ends. A failure is only logged, since the next round mends
// a lost race or a restart of the server.
func repeat(t testing.TB, period time.Duration, work func(context.Context) error) {
	var running sync.WaitGroup
	running.Go(func() {
		ticker := time.NewTicker(period)
		defer ticker.Stop()
		for ctx := t.Context(); ctx.Err() == nil; {
			if err := work(ctx); err != nil && ctx.Err() == nil {
				t.Log("kubelet:", err)
			}
			select {
			case <-ctx.Done():
			case <-ticker.C:
			}
		}
	})
	t.Cleanup(running.Wait)
}

func (k *Kubelet) sync(ctx context.Context) error {
	list, err := k.client.Pods(k.namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	k.forgetAllBut(list.Items)
	var failures []error
	for _, live := range list.Items {
		if err := k.syncPod(ctx, &live); !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

func (k *Kubelet) forgetAllBut(live []corev1.Pod) {
	k.mu.Lock()
	defer k.mu.Unlock()
	maps.DeleteFunc(k.pods, func(uid types.UID, _ *pod) bool {
		return !slices.ContainsFunc(live, func(p corev1.Pod) bool { return p.UID == uid })
	})
}

func (k *Kubelet) syncPod(ctx context.Context, live *corev1.Pod) error {
	if live.Spec.NodeName == "" {
		return k.schedule(ctx, live)
	}
	if fake, err := k.adoptNode(ctx, live.Spec.NodeName); !fake {
		return err
	}
	if live.Status.Phase == corev1.PodSucceeded || live.Status.Phase == corev1.PodFailed {
		return k.release(ctx, live)
	}
	missing, err := k.missingSources(ctx, live)
	if err != nil {
		return err
	}
	for {
		p, events := k.advance(live, missing)
		// Events go first, so that whoever sees the status finds them.
		if err := k.events.record(ctx, live, events...); err != nil {
			return err
		}
		// It compares with what it last wrote, because an old server drops fields such as observedGeneration.
		status := p.status(live)
		if !equality.Semantic.DeepEqual(status, p.reported) {
			live, err = k.report(ctx, live, status)
			if err != nil {
				return err
			}
			p.reported = status
		} else if len(events) == 0 {
			return nil
		}
	}
}

// advance takes the pod one step on, but only from a status that the server has.
func (k *Kubelet) advance(live *corev1.Pod, missing map[source]bool) (*pod, []event) {
	k.mu.Lock()
	defer k.mu.Unlock()
	now := time.Now()
	p, known := k.pods[live.UID]
	if !known {
		p = newPod(live, now)
		k.pods[live.UID] = p
	}
	if !equality.Semantic.DeepEqual(p.status(live), p.reported) {
		return p, nil
	}
	return p, p.advance(moment{now: now, pod: live, images: k.images, missing: missing, retriesHeld: k.holds > 0})
}

func (k *Kubelet) report(ctx context.Context, live *corev1.Pod, status corev1.PodStatus) (*corev1.Pod, error) {
	updated := live.DeepCopy()
	updated.Status = status
	updated.Status.Conditions = mergeConditions(live.Status.Conditions, status.Conditions, metav1.Now())
	return k.client.Pods(k.namespace).UpdateStatus(ctx, updated, metav1.UpdateOptions{})
}

// release ends the grace period of a deleted pod whose containers have stopped.
func (k *Kubelet) release(ctx context.Context, live *corev1.Pod) error {
	if live.DeletionTimestamp == nil {
		return nil
	}
	return k.client.Pods(k.namespace).Delete(ctx, live.Name,
		metav1.DeleteOptions{GracePeriodSeconds: new(int64), Preconditions: metav1.NewUIDPreconditions(string(live.UID))})
}
