package wait

import (
	"cmp"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

const hashLabel = "controller-revision-hash"

// revision is a workload's pods, by the template that they were made from.
type revision struct {
	// podOwner is the object whose controller creates the pods, or nil while there is none.
	podOwner node
	// pods were made from the current template, and oldPods from earlier templates.
	pods, oldPods []node
	// deletedPods are the pods of the current template that are deleted or terminating.
	deletedPods []node
}

func (r revision) allPods() []node { return slices.Concat(r.pods, r.oldPods) }

// currentRevision groups the workload's pods by template. It returns no pods until the controller has observed the
// current generation, because the existing pods belong to an earlier spec.
func (s snapshot) currentRevision() revision {
	if s.kindTraits().pods == nil || s.isGenerationUnobserved() {
		return revision{}
	}
	return s.kindTraits().pods(s)
}

// findBlockingPods finds the pods of an earlier revision that hold up the rollout.
func (s snapshot) findBlockingPods() []node {
	if !s.kindTraits().updatesInOrder || s.textAt("spec.podManagementPolicy") == "Parallel" {
		return nil
	}
	return slices.DeleteFunc(s.currentRevision().oldPods, func(pod node) bool { return s.explainUnreadyPod(pod) == nil })
}

func podItself(s snapshot) revision { return revision{pods: []node{s.node}} }

func ownPods(s snapshot) revision { return s.podsOf(s.node, s.isOwnerOf, s.isOwnerOf) }

func deploymentPods(s snapshot) revision {
	sets := s.listDependents(replicaSetResource)
	if len(sets) == 0 {
		return revision{}
	}
	newest := slices.MaxFunc(sets, func(a, b node) int { return cmp.Compare(revisionNumber(a), revisionNumber(b)) })
	// A ReplicaSet without replicas is not treated as current. The Recreate strategy scales the old ReplicaSet to zero
	// before it creates the new ReplicaSet.
	if newest.numberAt("spec.replicas") == 0 {
		return revision{}
	}
	owned := func(pod node) bool {
		return slices.ContainsFunc(sets, func(set node) bool { return set.isOwnerOf(pod) })
	}
	return s.podsOf(newest, owned, newest.isOwnerOf)
}

func revisionNumber(set node) int {
	number, _ := strconv.Atoi(set.getAnnotation(revisionAnnotation))
	return number
}

func statefulSetPods(s snapshot) revision {
	return s.podsOf(s.node, s.isOwnerOf, hasHash(s.textAt("status.updateRevision")))
}

func daemonSetPods(s snapshot) revision {
	history := s.listDependents(revisionResource)
	if len(history) == 0 {
		return revision{}
	}
	newest := slices.MaxFunc(history, func(a, b node) int { return cmp.Compare(a.numberAt("revision"), b.numberAt("revision")) })
	return s.podsOf(s.node, s.isOwnerOf, hasHash(newest.textAt("metadata.labels."+hashLabel)))
}

func hasHash(hash string) func(node) bool {
	return func(pod node) bool { return pod.textAt("metadata.labels."+hashLabel) == hash }
}

// podsOf groups the listed pods that a workload owns into current, deleted and old pods.
func (s snapshot) podsOf(maker node, owned, isCurrent func(pod node) bool) revision {
	r, listed := revision{podOwner: maker}, s.related[podResource]
	for i, pod := range slices.Concat(listed.live, listed.deleted) {
		switch gone := i >= len(listed.live) || pod.isTerminating(); {
		case !owned(pod):
		case isCurrent(pod) && gone:
			r.deletedPods = append(r.deletedPods, pod)
		case isCurrent(pod):
			r.pods = append(r.pods, pod)
		case !gone:
			r.oldPods = append(r.oldPods, pod)
		}
	}
	return r
}

// listDependents returns the objects of one kind that the workload owns and that are not terminating.
func (s snapshot) listDependents(resource cluster.Resource) []node {
	return slices.DeleteFunc(slices.Clone(s.related[resource].live), func(n node) bool { return !s.isOwnerOf(n) || n.isTerminating() })
}

// selectedLabels returns the matchLabels of a workload's selector. Ignoring matchExpressions is safe: the labels only
// shorten a list, and ownerReferences decide which pods count.
func selectedLabels(workload node) labels.Set {
	selector := workload.objectAt("spec.selector.matchLabels")
	if selector == nil {
		// A ReplicationController's selector is the labels themselves.
		selector = workload.objectAt("spec.selector")
	}
	selected := labels.Set{}
	for key, value := range selector {
		if text, ok := value.(string); ok {
			selected[key] = text
		}
	}
	return selected
}
