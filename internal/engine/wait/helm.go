package wait

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
)

// awaitedByHelm are the kinds that Helm 3 waits for. Charts rely on Helm not waiting for other kinds, such as an
// Ingress that never gets an address.
var awaitedByHelm = []kinds.Kind{
	kinds.Pod, kinds.PVC, kinds.CRD, kinds.StatefulSet, deploymentKind, daemonSetKind,
	{Group: "apps", Name: "ReplicaSet"}, {Name: "ReplicationController"}, {Name: "Service"},
}

var (
	deploymentKind = kinds.Kind{Group: "apps", Name: "Deployment"}
	daemonSetKind  = kinds.Kind{Group: "apps", Name: "DaemonSet"}
)

// AsHelm returns the wait of a Helm release.
func AsHelm(includesJobs bool) *Spec {
	spec := &Spec{goals: []goal{helmGoal{}}, kinds: slices.Clone(awaitedByHelm)}
	if includesJobs {
		spec.kinds = append(spec.kinds, kinds.Job)
	}
	return spec
}

// Covers reports whether objects of a kind are waited for.
func (s *Spec) Covers(kind kinds.Kind) bool {
	return s != nil && (s.kinds == nil || slices.Contains(s.kinds, kind))
}

// helmGoal is readiness with Helm's two exceptions. A paused or OnDelete rollout is not waited for, and a running
// rollout may lack up to maxUnavailable pods.
type helmGoal struct{ readyGoal }

func (g helmGoal) checkProgress(s snapshot) (progress, error) {
	isHeldBack := s.valueAt("spec.paused") == true || updatesOnDelete(s)
	if isHeldBack || s.hasEnoughNewPods() {
		return reached, nil
	}
	return g.readyGoal.checkProgress(s)
}

// hasEnoughNewPods reports whether at most maxUnavailable pods of the current revision are missing or not working. It
// always requires at least one working pod.
func (s snapshot) hasEnoughNewPods() bool {
	var wanted, spare int
	switch kinds.Of(s.node) {
	case deploymentKind:
		wanted = int(s.numberAt("spec.replicas"))
		spare = resolveIntOrPercent(s.textAt("spec.strategy.rollingUpdate.maxUnavailable"), wanted, false)
	case daemonSetKind:
		wanted = int(s.numberAt("status.desiredNumberScheduled"))
		spare = resolveIntOrPercent(s.textAt("spec.updateStrategy.rollingUpdate.maxUnavailable"), wanted, true)
	}
	if spare == 0 {
		return false
	}
	pods := s.currentRevision().pods
	isWorking := func(pod node) bool {
		return pod.currentCondition("Ready", "True") != nil && s.explainUnstablePod(pod) == ""
	}
	working := len(slices.DeleteFunc(slices.Clone(pods), func(pod node) bool { return !isWorking(pod) }))
	// A DaemonSet must have replaced the pod on every node.
	isPlaced := kinds.Of(s.node) == deploymentKind || len(pods) >= wanted
	return isPlaced && working >= max(1, wanted-spare)
}

// resolveIntOrPercent returns a count, or a percentage of the total. It is 0 for a value that is not set.
func resolveIntOrPercent(countOrPercentage string, total int, roundsUp bool) int {
	count, _ := intstr.GetScaledValueFromIntOrPercent(new(intstr.Parse(countOrPercentage)), total, roundsUp)
	return count
}
