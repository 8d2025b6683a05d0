package kubelet

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// status leaves out the conditions' times, so that it is equal for as long as nothing happens.
func (p *pod) status(live *corev1.Pod) corev1.PodStatus {
	status := corev1.PodStatus{ObservedGeneration: live.Generation, Phase: p.phase(), QOSClass: live.Status.QOSClass, StartTime: &p.started}
	ready := true
	for _, c := range p.containers {
		if c.role == mainRole {
			status.ContainerStatuses = append(status.ContainerStatuses, *c.status.DeepCopy())
		} else {
			status.InitContainerStatuses = append(status.InitContainerStatuses, *c.status.DeepCopy())
		}
		ready = ready && c.status.Ready
	}
	unready := "ContainersNotReady"
	switch status.Phase {
	case corev1.PodSucceeded:
		unready = "PodCompleted"
	case corev1.PodFailed:
		unready = "PodFailed"
	}
	status.Conditions = []corev1.PodCondition{
		condition(live, corev1.PodScheduled, true, ""),
		condition(live, corev1.PodReadyToStartContainers, p.mounted, ""),
		condition(live, corev1.PodInitialized, !slices.ContainsFunc(p.containers, (*container).blocksTheNext), "ContainersNotInitialized"),
		condition(live, corev1.ContainersReady, ready, unready),
		condition(live, corev1.PodReady, ready, unready),
	}
	return status
}

func (p *pod) phase() corev1.PodPhase {
	failed := func(c *container) bool { return c.role != sidecarRole && c.hasFailed() }
	unstarted := func(c *container) bool { return c.role == mainRole && c.runs == 0 }
	switch over := p.hasFinished() && !slices.ContainsFunc(p.containers, (*container).isRunning); {
	case over && slices.ContainsFunc(p.containers, failed):
		return corev1.PodFailed
	case over:
		return corev1.PodSucceeded
	case slices.ContainsFunc(p.containers, unstarted):
		return corev1.PodPending
	}
	return corev1.PodRunning
}

func condition(live *corev1.Pod, kind corev1.PodConditionType, holds bool, whyNot string) corev1.PodCondition {
	if holds {
		return corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, ObservedGeneration: live.Generation}
	}
	return corev1.PodCondition{Type: kind, Status: corev1.ConditionFalse, Reason: whyNot, ObservedGeneration: live.Generation}
}

// mergeConditions keeps the conditions that others wrote, and the time of each that has not changed.
func mergeConditions(live, ours []corev1.PodCondition, now metav1.Time) []corev1.PodCondition {
	merged := slices.Clone(live)
	for _, next := range ours {
		next.LastTransitionTime = now
		i := slices.IndexFunc(merged, func(c corev1.PodCondition) bool { return c.Type == next.Type })
		if i < 0 {
			merged = append(merged, next)
			continue
		}
		if merged[i].Status == next.Status {
			next.LastTransitionTime = merged[i].LastTransitionTime
		}
		merged[i] = next
	}
	return merged
}
