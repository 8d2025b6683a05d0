package kubelet_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/kubelet"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

const (
	creating = "Pending, ContainerCreating, 0 restarts, ready false"
	ready    = "Running, running, 0 restarts, ready true"
)

func TestTheImageDecidesTheStatus(t *testing.T) {
	t.Parallel()
	for image, want := range map[string]string{
		"app:1":                ready,
		kubelet.Succeeds:       "Succeeded, exit 0, 0 restarts, ready false",
		kubelet.Crashes + ":2": "Failed, exit 3, 0 restarts, ready false",
		kubelet.Unready:        "Running, running, 0 restarts, ready false",
		kubelet.Invalid:        "Pending, InvalidImageName, 0 restarts, ready false",
		kubelet.Unconfigured:   "Pending, CreateContainerConfigError, 0 restarts, ready false",
	} {
		t.Run(image, func(t *testing.T) {
			s := newScene(t, testcluster.Shared)
			s.apply(image, "restartPolicy: Never")
			s.until(creating)
			s.until(want)
		})
	}
}

func TestAContainerIsReadyBetweenItsCrashes(t *testing.T) {
	s := newScene(t, testcluster.Shared)
	s.apply(kubelet.Flaps, "")
	s.until(ready)
	s.until("Running, running, 1 restarts, ready true")
	s.until("Running, CrashLoopBackOff, 1 restarts, ready false")
	again := s.until("Running, running, 2 restarts, ready true")
	assert.EqualValues(t, kubelet.ExitCode, again.Status.ContainerStatuses[0].LastTerminationState.Terminated.ExitCode)
}

func TestAPullUnderWayKeepsTheOldWaitingReason(t *testing.T) {
	const backsOff = "Pending, ImagePullBackOff, 0 restarts, ready false"
	s := newScene(t, testcluster.Shared)
	release := s.HoldRetries()
	s.apply(kubelet.Unpullable, "")
	s.until("Pending, ErrImagePull, 0 restarts, ready false")
	s.until(backsOff)
	s.awaitEvent("Error: ImagePullBackOff", 1)

	s.SetImage(kubelet.Unpullable, kubelet.Image{PullHangs: true})
	release()
	s.awaitEvent(fmt.Sprintf("Pulling image %q", kubelet.Unpullable), 2)
	assert.Equal(t, backsOff, summary(s.pod()))

	s.SetImage(kubelet.Unpullable, kubelet.Image{})
	s.until(ready)
}

func TestTheOldContainerIsReportedUntilTheNewImageIsPulled(t *testing.T) {
	s := newScene(t, testcluster.Shared)
	s.SetImage("next", kubelet.Image{PullHangs: true})
	s.apply("app:1", "")
	s.until(ready)
	s.apply("next", "")
	s.awaitEvent("Container main definition changed, will be restarted", 1)
	s.awaitEvent(`Pulling image "next"`, 1)
	old := s.pod()
	assert.Equal(t, ready, summary(old))
	assert.Equal(t, "docker.io/library/app:1", old.Status.ContainerStatuses[0].Image)
	// A server before 1.34 drops the field.
	assert.Contains(t, []int64{0, old.Generation}, old.Status.ObservedGeneration)

	s.SetImage("next", kubelet.Image{})
	assert.Equal(t, "docker.io/library/next:latest", s.until("Running, running, 1 restarts, ready true").Status.ContainerStatuses[0].Image)
}

func TestAMountHealsAtTheNextRetry(t *testing.T) {
	s := newScene(t, testcluster.Shared)
	release := s.HoldRetries()
	s.apply("app:1", "volumes: [{name: config, configMap: {name: late}}]")
	s.awaitEvent(`MountVolume.SetUp failed for volume "config" : configmap "late" not found`, 1)
	s.cluster.Apply(t, "test", fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: late, namespace: %s}}", s.namespace))
	assert.Equal(t, creating, summary(s.pod()))
	release()
	s.until(ready)
}

func TestASidecarIsStoppedAfterTheMainContainer(t *testing.T) {
	s := newScene(t, testcluster.Shared)
	s.apply(kubelet.Crashes, "restartPolicy: Never, initContainers: [{name: setup, image: app}, {name: tunnel, image: app, restartPolicy: Always}]")
	s.until("Running, exit 3, 0 restarts, ready false")
	inits := s.until("Failed, exit 3, 0 restarts, ready false").Status.InitContainerStatuses
	assert.EqualValues(t, 0, inits[0].State.Terminated.ExitCode)
	assert.EqualValues(t, 143, inits[1].State.Terminated.ExitCode)
}

func TestAFailedInitContainerFailsThePod(t *testing.T) {
	s := newScene(t, testcluster.Shared)
	s.apply("app:1", "restartPolicy: Never, initContainers: [{name: setup, image: "+kubelet.Crashes+"}]")
	s.until("Failed, PodInitializing, 0 restarts, ready false")
}

func TestTheLastRunsLogTakesPreviousOnceTheContainerRunsAgain(t *testing.T) {
	s := newScene(t, testcluster.Local)
	release := s.HoldRetries()
	s.apply(kubelet.Crashes, "")
	s.until("Running, CrashLoopBackOff, 1 restarts, ready false")
	log, err := s.log(corev1.PodLogOptions{TailLines: new(int64(1))})
	require.NoError(t, err)
	assert.Equal(t, "fatal: cannot go on\n", log)

	s.SetImage(kubelet.Crashes, kubelet.Image{Log: "serving\n"})
	release()
	s.until("Running, running, 2 restarts, ready true")
	for previous, want := range map[bool]string{false: "serving\n", true: kubelet.CrashLog} {
		log, err := s.log(corev1.PodLogOptions{Previous: previous})
		require.NoError(t, err)
		assert.Equal(t, want, log)
	}
}

func TestAContainerThatNeverRanHasNoLog(t *testing.T) {
	s := newScene(t, testcluster.Local)
	s.apply(kubelet.Unmounted, "")
	s.until(creating)
	_, err := s.log(corev1.PodLogOptions{})
	assert.True(t, apierrors.IsBadRequest(err), "got %v", err)
}

func TestAPodOnANodeGoesBeforeItsGracePeriodEnds(t *testing.T) {
	s := newScene(t, testcluster.Shared)
	s.apply("app:1", "terminationGracePeriodSeconds: 3600, nodeName: "+kubelet.Node(t, s.cluster))
	s.until(ready)
	s.cluster.Delete(t, "v1", "Pod", s.namespace, "app")
	testcluster.Eventually(t, func(t *assert.CollectT) { assert.Nil(t, s.cluster.Get(t, "v1", "Pod", s.namespace, "app")) })
}

func TestPodsOfOtherNodesAreLeftAlone(t *testing.T) {
	s := newScene(t, testcluster.Shared)
	other := testcluster.UniqueName()
	s.cluster.Apply(t, "test", fmt.Sprintf("---\n{apiVersion: v1, kind: Node, metadata: {name: %s}}", other))
	t.Cleanup(func() { s.cluster.Delete(t, "v1", "Node", "", other) })
	placements := map[string]string{"a-bound": "nodeName: " + other, "a-selecting": "nodeSelector: {kubernetes.io/hostname: " + other + "}"}
	for name, placement := range placements {
		s.cluster.Apply(t, "test", fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: %s}, spec: {containers: [{name: main, image: app}], %s}}",
			name, s.namespace, placement))
	}
	s.apply("app:1", "")
	assert.Equal(t, "app", s.until(ready).Name)
	for name := range placements {
		assert.NotContains(t, s.cluster.Get(t, "v1", "Pod", s.namespace, name)["status"], "containerStatuses", name)
	}
}
