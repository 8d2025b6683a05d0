package kubelet_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typed "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/kubelet"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

// scene is a namespace with a kubelet, and one pod named app.
type scene struct {
	*testing.T
	*kubelet.Kubelet
	cluster   *testcluster.Cluster
	client    typed.CoreV1Interface
	namespace string
	// version is that of the last pod that until looked at.
	version string
}

func newScene(t *testing.T, open func(testing.TB) *testcluster.Cluster) *scene {
	t.Helper()
	t.Parallel()
	cluster := open(t)
	client, err := typed.NewForConfig(cluster.Config)
	require.NoError(t, err)
	namespace := cluster.Namespace(t)
	before, err := client.Pods(namespace).List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	return &scene{t, kubelet.Run(t, cluster, namespace), cluster, client, namespace, before.ResourceVersion}
}

// apply takes more of the pod's spec, as YAML.
func (s *scene) apply(image, spec string) {
	s.Helper()
	s.cluster.Apply(s, "test", fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {name: app, namespace: %s}, spec: {containers: [{name: main, image: %q}], %s}}",
		s.namespace, image, spec))
}

// until goes through the pod's versions in order, from where it last stopped, and returns the first with that summary.
func (s *scene) until(want string) *corev1.Pod {
	s.Helper()
	changes, err := s.client.Pods(s.namespace).Watch(s.Context(), metav1.ListOptions{ResourceVersion: s.version, TimeoutSeconds: new(int64(120))})
	require.NoError(s, err)
	defer changes.Stop()
	var seen []string
	for change := range changes.ResultChan() {
		pod, isPod := change.Object.(*corev1.Pod)
		require.True(s, isPod, "the watch failed: %v", change.Object)
		s.version, seen = pod.ResourceVersion, append(seen, summary(pod))
		if summary(pod) == want {
			return pod
		}
	}
	require.FailNow(s, "the pod never got there", "want %q, saw %q", want, seen)
	return nil
}

// summary is the phase, then the main container's state, restarts and readiness.
func summary(pod *corev1.Pod) string {
	if len(pod.Status.ContainerStatuses) == 0 {
		return string(pod.Status.Phase)
	}
	main, state := pod.Status.ContainerStatuses[0], "running"
	if waiting := main.State.Waiting; waiting != nil {
		state = waiting.Reason
	}
	if ended := main.State.Terminated; ended != nil {
		state = fmt.Sprint("exit ", ended.ExitCode)
	}
	return fmt.Sprintf("%s, %s, %d restarts, ready %t", pod.Status.Phase, state, main.RestartCount, main.Ready)
}

func (s *scene) pod() *corev1.Pod {
	s.Helper()
	pod, err := s.client.Pods(s.namespace).Get(s.Context(), "app", metav1.GetOptions{})
	require.NoError(s, err)
	return pod
}

// awaitEvent returns once an Event with that message has been counted exactly that often.
func (s *scene) awaitEvent(message string, count int32) {
	s.Helper()
	testcluster.Eventually(s, func(t *assert.CollectT) {
		events, err := s.client.Events(s.namespace).List(s.Context(), metav1.ListOptions{})
		require.NoError(t, err)
		counts := map[string]int32{}
		for _, event := range events.Items {
			counts[event.Message] = event.Count
		}
		assert.Equal(t, count, counts[message], "among %v", counts)
	})
}

func (s *scene) log(options corev1.PodLogOptions) (string, error) {
	log, err := s.client.Pods(s.namespace).GetLogs("app", &options).DoRaw(s.Context())
	return string(log), err
}
