package wait

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/kubelet"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func running(image string) string { return fmt.Sprintf("containers: [{name: main, image: %q}]", image) }

func (s *scene) workload(kind, spec, podSpec string) cluster.Ref {
	s.Helper()
	return s.apply(s.ref("apps/v1", kind), fmt.Sprintf(
		"spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {%s}}, %s}", podSpec, spec))
}

// placement returns what a pod spec needs for a workload of that kind to get pods.
func (s *scene) placement(kind string) string {
	if kind != "DaemonSet" {
		return ""
	}
	return fmt.Sprintf("nodeSelector: {kubernetes.io/hostname: %s}, tolerations: [{operator: Exists}], ", kubelet.Node(s, s.cluster))
}

func (s *scene) job(spec, restartPolicy, image string) cluster.Ref {
	s.Helper()
	return s.apply(s.ref("batch/v1", "Job"), fmt.Sprintf("spec: {template: {spec: {restartPolicy: %s, %s}}, %s}", restartPolicy, running(image), spec))
}

func (s *scene) pod(image string) cluster.Ref {
	s.Helper()
	return s.apply(s.ref("v1", "Pod"), fmt.Sprintf("spec: {restartPolicy: Never, %s}", running(image)))
}

func TestARolloutFollowsTheCurrentRevision(t *testing.T) {
	t.Parallel()
	// An ordered StatefulSet never replaces a pod that is not ready.
	for kind, spec := range map[string]string{"Deployment": "replicas: 2", "StatefulSet": "podManagementPolicy: Parallel", "DaemonSet": ""} {
		t.Run(kind, func(t *testing.T) {
			s := newSceneWithKubelet(t)
			place := s.placement(kind)
			s.await(s.workload(kind, spec, place+running("app:1")), rollout).succeeds()

			s.await(s.workload(kind, spec, place+running(kubelet.Invalid)), rollout).
				hasFailed("pod web-", "container main: InvalidImageName: invalid reference format", "the rollout; last seen", "InspectFailed")

			last := s.await(s.workload(kind, spec, place+running("app:1")), rollout).succeeds()
			assert.Equal(t, "3", last.textAt("status.observedGeneration"))
		})
	}
}

func TestABrokenPodOfAnEarlierRevisionIsNoFailure(t *testing.T) {
	t.Parallel()
	for kind, spec := range map[string]string{"Deployment": "strategy: {rollingUpdate: {maxUnavailable: 0}}", "StatefulSet": ""} {
		t.Run(kind, func(t *testing.T) {
			s := newSceneWithKubelet(t)
			s.await(s.workload(kind, spec, running(kubelet.Invalid)), rollout).hasFailed()
			found := s.await(s.workload(kind, spec, running(kubelet.Unready)), rollout).outlastsAWatch().timesOut()
			assert.NotContains(t, found.Detail, "InvalidImageName")
			if kind == "StatefulSet" {
				assert.Contains(t, found.Detail, "web-0: is of an earlier revision, and holds up the rollout")
			}
		})
	}
}

func TestAFaultInANewPodIsFoundAmongMoreOthersThanAPageHolds(t *testing.T) {
	s := newScene(t)
	for i := range 500 {
		s.cluster.Apply(s, "test", fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: earlier%d, namespace: %s, labels: {app: web}}, spec: {%s}}",
			i, s.namespace, running("app:1")))
	}
	set, first := s.workload("StatefulSet", "", running(kubelet.Invalid)), s.ref("v1", "Pod")
	first.Name = "web-0"
	testcluster.Eventually(t, func(c *assert.CollectT) { assert.NotNil(c, s.get(first)) })
	s.setStatus(first, `{"containerStatuses": [{"name": "main", "state": {"waiting": {"reason": "InvalidImageName"}}}]}`)

	s.await(set, rollout).hasFailed("pod web-0", "InvalidImageName")
}

func TestARolloutGoesOnlyAsFarAsItsStrategy(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ kind, spec, image string }{
		"paused":               {"Deployment", "paused: true", kubelet.Invalid},
		"partition":            {"StatefulSet", "replicas: 2, updateStrategy: {rollingUpdate: {partition: 1}}", "app:2"},
		"StatefulSet OnDelete": {"StatefulSet", "updateStrategy: {type: OnDelete, rollingUpdate: null}", kubelet.Invalid},
		"DaemonSet OnDelete":   {"DaemonSet", "updateStrategy: {type: OnDelete}", kubelet.Invalid},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSceneWithKubelet(t)
			place, first := s.placement(c.kind), c.spec
			if name == "paused" {
				first = ""
			}
			s.await(s.workload(c.kind, first, place+running("app:1")), rollout).succeeds()
			s.await(s.workload(c.kind, c.spec, place+running(c.image)), rollout).succeeds()
		})
	}
}

func TestReplicaSetsAndReplicationControllersRollOut(t *testing.T) {
	s := newSceneWithKubelet(t)
	s.await(s.workload("ReplicaSet", "", running("app:1")), rollout).succeeds()
	controller := s.apply(s.ref("v1", "ReplicationController"),
		fmt.Sprintf("spec: {template: {metadata: {labels: {app: old}}, spec: {%s}}}", running(kubelet.NeverPulled)))
	s.await(controller, rollout).hasFailed("ErrImageNeverPull")
}

// A grace may end between a crash and its back-off. TestACrashIsToldInEachState has the words for each.
func TestAFaultThatMayHealFailsAfterItsGrace(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ podSpec, text string }{
		"pull":           {running(kubelet.Unpullable), "ErrImagePull: manifest unknown"},
		"crash":          {running(kubelet.Crashes), "Error with exit code 3"},
		"configuration":  {running(kubelet.Unconfigured), `secret "settings" not found`},
		"volume":         {running(kubelet.Unmounted), `configmap "settings" not found`},
		"init container": {running("app:1") + ", initContainers: [{name: setup, image: " + kubelet.Crashes + "}]", "init container setup: "},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSceneWithKubelet(t)
			web := s.workload("Deployment", "", c.podSpec)
			patient := s.await(web, rollout)
			s.await(web, Block{Rollout: true, Grace: "1s"}).hasFailed(c.text, "This has lasted for 1s", "wait.grace")
			patient.timesOut(c.text)
		})
	}
}

func TestRefusedPodsFailAfterTheGrace(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		t.Run(kind, func(t *testing.T) {
			s := newScene(t)
			web := s.workload(kind, "", s.placement(kind)+"serviceAccountName: absent, "+running("app:1"))
			s.await(web, Block{Rollout: true, Grace: "100ms"}).hasFailed("FailedCreate", `serviceaccount "absent" not found`)
		})
	}
}

func TestARefusalThatHealsIsRiddenOut(t *testing.T) {
	s := newSceneWithKubelet(t)
	waiting := s.await(s.workload("StatefulSet", "", "serviceAccountName: web, "+running("app:1")), rollout).waitsFor("/events")
	s.apply(s.ref("v1", "ServiceAccount"), "")
	waiting.succeeds()
}

func TestUnschedulablePodsWaitForTheTimeout(t *testing.T) {
	s := newSceneWithKubelet(t)
	web := s.workload("Deployment", "replicas: 5", running(kubelet.Unschedulable))
	s.await(web, Block{Rollout: true, Grace: "0s"}).waitsFor("Available: 0/5").outlastsAWatch().
		timesOut("Available: 0/5", "PodScheduled=False: Unschedulable", "and 2 more", "FailedScheduling: 0/3 nodes")
}

func TestAPassedProgressDeadlineFailsUnlessAskedFor(t *testing.T) {
	s := newSceneWithKubelet(t)
	web := s.workload("Deployment", "progressDeadlineSeconds: 2", running(kubelet.Unready))
	asking := s.await(web, Block{Conditions: []Condition{{"Progressing", "False"}}})
	s.await(web, rollout).hasFailed("ProgressDeadlineExceeded", "running, but not ready", "Readiness probe failed")
	asking.succeeds()
	s.await(s.workload("Deployment", "", running("app:1")), rollout).succeeds()
}

func TestAnOmittedCountIsZero(t *testing.T) {
	s := newScene(t)
	waiting := s.await(s.workload("Deployment", "", running("app:1")), Block{Fields: map[string]string{"status.unavailableReplicas": "^0$"}})
	waiting.waitsFor("status.unavailableReplicas is 1")
	kubelet.Run(t, s.cluster, s.namespace)
	assert.Equal(t, "1", waiting.succeeds().textAt("status.availableReplicas"))
}

func TestAJobIsReadyWhenComplete(t *testing.T) {
	s := newScene(t)
	waiting := s.await(s.job("ttlSecondsAfterFinished: 0", "Never", kubelet.Succeeds), ready).waitsFor("1 active")
	kubelet.Run(t, s.cluster, s.namespace)
	assert.Equal(t, "1", waiting.succeeds().textAt("status.succeeded"))
}

func TestAFailedJobFailsEveryWaitThatDoesNotAskForIt(t *testing.T) {
	s := newScene(t)
	job := s.job("backoffLimit: 0", "Never", kubelet.Crashes)
	var failing, asking []*attempt
	for _, block := range []Block{ready, {Conditions: []Condition{{Type: "Complete"}}}, {Fields: map[string]string{"status.completionTime": ".+"}},
		{Until: "has(status.completionTime) && status.conditions.all(c, c.type != 'Failed')"}} {
		failing = append(failing, s.await(job, block).waitsFor("Waiting"))
	}
	for _, block := range []Block{{Conditions: []Condition{{Type: "Failed"}}}, {Fields: map[string]string{"status.failed": "1"}},
		{Until: "status.conditions.exists(c, c.type in ['Complete', 'Failed'])"}} {
		asking = append(asking, s.await(job, block).waitsFor("Waiting"))
	}
	kubelet.Run(t, s.cluster, s.namespace)
	for _, a := range failing {
		a.hasFailed("BackoffLimitExceeded", "container main: Error with exit code 3")
	}
	for _, a := range asking {
		a.succeeds()
	}
	s.await(job, Block{}).hasFailed("BackoffLimitExceeded")
}

func TestAPodThatTheJobWillRetryIsNoFailure(t *testing.T) {
	t.Parallel()
	for _, policy := range []string{"Never", "OnFailure"} {
		t.Run(policy, func(t *testing.T) {
			s := newSceneWithKubelet(t)
			s.await(s.job("", policy, kubelet.Crashes), Block{Ready: true, Grace: "0s"}).waitsFor("1 active").outlastsAWatch().timesOut("exit code 3")
		})
	}
}

func TestAJobWhoseImageIsInvalidFails(t *testing.T) {
	s := newSceneWithKubelet(t)
	s.await(s.job("", "Never", kubelet.Invalid), ready).hasFailed("InvalidImageName")
}

func TestAPodIsReadyWhenItRunsOrHasSucceeded(t *testing.T) {
	t.Parallel()
	for phase, image := range map[string]string{"Running": "app:1", "Succeeded": kubelet.Succeeds} {
		t.Run(phase, func(t *testing.T) {
			s := newSceneWithKubelet(t)
			assert.Equal(t, phase, s.await(s.pod(image), ready).succeeds().textAt("status.phase"))
		})
	}
}

func TestAFailedPodFailsUnlessAskedFor(t *testing.T) {
	s := newSceneWithKubelet(t)
	pod := s.pod(kubelet.Crashes)
	s.await(pod, ready).hasFailed("the phase is Failed", "exit code 3")

	asking := s.await(pod, Block{Fields: map[string]string{"status.phase": "^(Succeeded|Failed)$", "metadata.labels.seen": "*"}})
	asking.logs("Kubernetes request", 2)
	s.patch(pod, `{"metadata": {"labels": {"seen": "yes"}}}`)
	asking.succeeds()
}

func TestAWaitWithNoGoalStillLooksAtThePods(t *testing.T) {
	s := newSceneWithKubelet(t)
	pod := s.pod(kubelet.Invalid)
	s.await(pod, Block{Until: "status.containerStatuses[0].state.waiting.reason == 'InvalidImageName'"}).succeeds()
	s.await(pod, Block{}).hasFailed("InvalidImageName")
	s.await(s.pod("app:1"), ready).succeeds()
}

func TestMissingRightsOnlyShortenTheError(t *testing.T) {
	t.Parallel()
	const workloads = "{apiGroups: [apps], resources: ['*'], verbs: [get, list]}"
	t.Run("Events", func(t *testing.T) {
		s := newSceneWithKubelet(t)
		web := s.workload("Deployment", "", running(kubelet.Invalid))
		s.restrict(web, "["+workloads+", {apiGroups: [''], resources: [pods], verbs: [list]}]")
		assert.NotContains(t, s.await(web, rollout).hasFailed("InvalidImageName").Detail, "Events")
	})
	t.Run("pods", func(t *testing.T) {
		s := newSceneWithKubelet(t)
		web := s.workload("Deployment", "progressDeadlineSeconds: 2", running(kubelet.Invalid))
		s.restrict(web, "["+workloads+"]")
		assert.NotContains(t, s.await(web, rollout).hasFailed("ProgressDeadlineExceeded").Detail, "forbidden")
	})
}

func TestAWorkloadWhosePodsCannotBeListedMustStayReady(t *testing.T) {
	s := newSceneWithKubelet(t)
	web := s.workload("Deployment", "", running("app:1"))
	s.restrict(web, "[{apiGroups: [apps], resources: [deployments], verbs: [get, watch]}]")
	s.await(web, rollout).waitsFor("its pods cannot be listed, so it must stay ready for 5s").succeeds()
}

func TestAnInterruptLooksAtNothingMore(t *testing.T) {
	s := newSceneWithKubelet(t)
	waiting := s.await(s.workload("Deployment", "", running(kubelet.Unready)), rollout).waitsFor("Available: 0/1")
	waiting.end(errInterrupted)
	found := waiting.fails("The wait was interrupted", "when the run was interrupted", "Available: 0/1")
	require.ErrorIs(t, waiting.err, errInterrupted)
	assert.NotContains(t, found.Detail, "Pods")
	assert.NotNil(t, waiting.last)
}

func TestAClaimIsReadyWhenBoundOrWaitingForAConsumer(t *testing.T) {
	s := newScene(t)
	class := s.apply(cluster.Ref{APIVersion: "storage.k8s.io/v1", Kind: "StorageClass", Name: testcluster.UniqueName()},
		"provisioner: example.test/none\nvolumeBindingMode: WaitForFirstConsumer")
	t.Cleanup(func() { s.delete(class) })
	const spec = "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: %s}"

	immediate := s.ref("v1", "PersistentVolumeClaim")
	immediate.Name = "immediate"
	waiting := s.await(s.apply(immediate, fmt.Sprintf(spec, s.namespace)), ready).waitsFor("the phase is Pending")
	volume := s.apply(cluster.Ref{APIVersion: "v1", Kind: "PersistentVolume", Name: s.namespace}, fmt.Sprintf(
		"spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /data}, storageClassName: %[1]s, claimRef: {namespace: %[1]s, name: immediate}}", s.namespace))
	t.Cleanup(func() { s.delete(volume) })

	deferred := s.apply(s.ref("v1", "PersistentVolumeClaim"), fmt.Sprintf(spec, class.Name))
	s.await(deferred, ready).succeeds()
	s.restrict(deferred, "[{apiGroups: [''], resources: [persistentvolumeclaims, events], verbs: [get, list]}]")
	s.await(deferred, ready).succeeds()
	assert.Equal(t, "Bound", waiting.succeeds().textAt("status.phase"))
}
