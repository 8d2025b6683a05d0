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
	// maker is the object whose controller creates the pods, or nil while there is none.
	maker node
	// pods are of the present template, and earlier of others.
	pods, earlier []node
	// gone are those of the present template that are deleted, or on their way out.
	gone []node
}

func (r revision) all() []node { return slices.Concat(r.pods, r.earlier) }

// revision finds the current pods. Until the controller has seen the spec, those that exist are of an earlier one.
func (s snapshot) revision() revision {
	if s.traits().pods == nil || s.unseen() {
		return revision{}
	}
	return s.traits().pods(s)
}

// blocking finds the pods of an earlier revision that hold up the rollout.
func (s snapshot) blocking() []node {
	if !s.traits().ordered || s.text("spec.podManagementPolicy") == "Parallel" {
		return nil
	}
	return slices.DeleteFunc(s.revision().earlier, func(pod node) bool { return s.podTroubles(pod) == nil })
}

func podItself(s snapshot) revision { return revision{pods: []node{s.node}} }

func ownPods(s snapshot) revision { return s.podsOf(s.node, s.owns, s.owns) }

func deploymentPods(s snapshot) revision {
	sets := s.dependents(replicaSetResource)
	if len(sets) == 0 {
		return revision{}
	}
	newest := slices.MaxFunc(sets, func(a, b node) int { return cmp.Compare(revisionNumber(a), revisionNumber(b)) })
	// The Recreate strategy empties the old set before it makes the new one.
	if newest.number("spec.replicas") == 0 {
		return revision{}
	}
	owned := func(pod node) bool { return slices.ContainsFunc(sets, func(set node) bool { return set.owns(pod) }) }
	return s.podsOf(newest, owned, newest.owns)
}

func revisionNumber(set node) int {
	number, _ := strconv.Atoi(set.annotation(revisionAnnotation))
	return number
}

func statefulSetPods(s snapshot) revision {
	return s.podsOf(s.node, s.owns, hasHash(s.text("status.updateRevision")))
}

func daemonSetPods(s snapshot) revision {
	history := s.dependents(revisionResource)
	if len(history) == 0 {
		return revision{}
	}
	newest := slices.MaxFunc(history, func(a, b node) int { return cmp.Compare(a.number("revision"), b.number("revision")) })
	return s.podsOf(s.node, s.owns, hasHash(newest.text("metadata.labels."+hashLabel)))
}

func hasHash(hash string) func(node) bool {
	return func(pod node) bool { return pod.text("metadata.labels."+hashLabel) == hash }
}

func (s snapshot) podsOf(maker node, owned, isCurrent func(pod node) bool) revision {
	r, listed := revision{maker: maker}, s.related[podResource]
	for i, pod := range slices.Concat(listed.live, listed.deleted) {
		switch gone := i >= len(listed.live) || pod.terminating(); {
		case !owned(pod):
		case isCurrent(pod) && gone:
			r.gone = append(r.gone, pod)
		case isCurrent(pod):
			r.pods = append(r.pods, pod)
		case !gone:
			r.earlier = append(r.earlier, pod)
		}
	}
	return r
}

// dependents returns what the workload owns, less what is on its way out.
func (s snapshot) dependents(resource cluster.Resource) []node {
	return slices.DeleteFunc(slices.Clone(s.related[resource].live), func(n node) bool { return !s.owns(n) || n.terminating() })
}

// selectedLabels leaves out a selector's expressions: it only shortens a list, and ownership decides.
func selectedLabels(workload node) labels.Set {
	selector := workload.child("spec.selector.matchLabels")
	if selector == nil {
		// A ReplicationController's selector is the labels themselves.
		selector = workload.child("spec.selector")
	}
	selected := labels.Set{}
	for key, value := range selector {
		if text, ok := value.(string); ok {
			selected[key] = text
		}
	}
	return selected
}
