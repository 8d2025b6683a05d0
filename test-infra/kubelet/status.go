package kubelet

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// report is a pod's status in the making.
type report struct {
	pod      *corev1.Pod
	status   corev1.PodStatus
	warnings []words
	// blocked says that an init container has not finished.
	blocked bool
}

// statusOf depends on the pod alone, times too, so that an unchanged pod is not written again.
func statusOf(pod *corev1.Pod) (corev1.PodStatus, []words) {
	r := report{pod: pod, status: corev1.PodStatus{QOSClass: pod.Status.QOSClass, Phase: corev1.PodPending}}
	if slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return untagged(c.Image) == Unschedulable }) {
		r.addCondition(corev1.PodScheduled, false, words{corev1.PodReasonUnschedulable, noNodes.message})
		return r.status, []words{noNodes}
	}
	r.status.StartTime = &pod.CreationTimestamp
	for _, c := range pod.Spec.InitContainers {
		status := r.container(c, c.RestartPolicy == nil)
		r.status.InitContainerStatuses = append(r.status.InitContainerStatuses, status)
		r.blocked = r.blocked || !status.Ready
	}
	for _, c := range pod.Spec.Containers {
		r.status.ContainerStatuses = append(r.status.ContainerStatuses, r.container(c, false))
	}
	r.status.Phase = r.phase()
	r.addCondition(corev1.PodScheduled, true, words{})
	r.addCondition(corev1.PodReady, !slices.ContainsFunc(r.status.ContainerStatuses, func(s corev1.ContainerStatus) bool { return !s.Ready }), words{})
	return r.status, r.warnings
}

func (r *report) container(c corev1.Container, runsOnce bool) corev1.ContainerStatus {
	image := untagged(c.Image)
	fate, special := fates[image]
	status := corev1.ContainerStatus{Name: c.Name, Image: c.Image}
	switch {
	case r.pod.DeletionTimestamp != nil:
		status.State = r.exit("Completed", 0)
	case r.blocked:
		status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "PodInitializing"}
	case image == Succeeds || runsOnce && !special:
		status.State, status.Ready = r.exit("Completed", 0), runsOnce
	case image == Crashes && r.pod.Spec.RestartPolicy == corev1.RestartPolicyNever:
		status.State = r.exit("Error", ExitCode)
	case !special:
		status.State.Running, status.Ready = &corev1.ContainerStateRunning{StartedAt: r.pod.CreationTimestamp}, true
	default:
		r.suffer(&status, fate)
	}
	return status
}

func (r *report) suffer(status *corev1.ContainerStatus, fate fate) {
	r.warnings = append(r.warnings, fate.warning)
	if fate.waiting.reason == "" {
		status.State.Running = &corev1.ContainerStateRunning{StartedAt: r.pod.CreationTimestamp}
		return
	}
	status.State.Waiting = &corev1.ContainerStateWaiting{Reason: fate.waiting.reason, Message: fate.waiting.message}
	if untagged(status.Image) == Crashes {
		status.RestartCount, status.LastTerminationState = 1, r.exit("Error", ExitCode)
	}
}

func (r *report) exit(reason string, code int32) corev1.ContainerState {
	return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: reason, ExitCode: code, FinishedAt: r.pod.CreationTimestamp}}
}

func (r *report) phase() corev1.PodPhase {
	failed := func(s corev1.ContainerStatus) bool {
		return s.State.Terminated != nil && s.State.Terminated.ExitCode != 0
	}
	unstarted := func(s corev1.ContainerStatus) bool { return s.State.Waiting != nil && s.RestartCount == 0 }
	alive := func(s corev1.ContainerStatus) bool { return s.State.Terminated == nil }
	switch containers := r.status.ContainerStatuses; {
	case slices.ContainsFunc(r.status.InitContainerStatuses, failed):
		return corev1.PodFailed
	case slices.ContainsFunc(containers, unstarted):
		return corev1.PodPending
	case slices.ContainsFunc(containers, alive):
		return corev1.PodRunning
	case slices.ContainsFunc(containers, failed):
		return corev1.PodFailed
	}
	return corev1.PodSucceeded
}

func (r *report) addCondition(kind corev1.PodConditionType, holds bool, why words) {
	status := corev1.ConditionFalse
	if holds {
		status = corev1.ConditionTrue
	}
	r.status.Conditions = append(r.status.Conditions, corev1.PodCondition{
		Type: kind, Status: status, Reason: why.reason, Message: why.message, LastTransitionTime: r.pod.CreationTimestamp,
	})
}
