package wait

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
)

const hashLabel = "controller-revision-hash"

// revision is the pods that were made from a workload's present template.
type revision struct {
	// maker is the object whose controller creates the pods, or nil while there is none.
	maker node
	pods  []node
}

// revision finds the current pods. Until the controller has seen the spec, those that exist are of an earlier one.
func (s sighting) revision(ctx context.Context) (revision, error) {
	if s.traits().pods == nil || s.unseen() {
		return revision{}, nil
	}
	return s.traits().pods(ctx, s)
}

// blocking finds the pods of an earlier revision that hold up the rollout.
func (s sighting) blocking(ctx context.Context) []node {
	if s.traits().blocking == nil || s.unseen() {
		return nil
	}
	return s.traits().blocking(ctx, s)
}

func podItself(_ context.Context, s sighting) (revision, error) {
	return revision{pods: []node{s.node}}, nil
}

func ownPods(ctx context.Context, s sighting) (revision, error) {
	return s.lookout.podsOf(ctx, s.node, nil)
}

func deploymentPods(ctx context.Context, s sighting) (revision, error) {
	sets, err := s.lookout.dependents(ctx, s.node, replicaSetResource, nil)
	if len(sets) == 0 {
		return revision{}, err
	}
	newest := slices.MaxFunc(sets, func(a, b node) int { return cmp.Compare(revisionNumber(a), revisionNumber(b)) })
	// The Recreate strategy empties the old set before it makes the new one.
	if newest.number("spec.replicas") == 0 {
		return revision{}, nil
	}
	return s.lookout.podsOf(ctx, newest, nil)
}

func revisionNumber(set node) int {
	number, _ := strconv.Atoi(set.annotation(revisionAnnotation))
	return number
}

func statefulSetPods(ctx context.Context, s sighting) (revision, error) {
	return s.lookout.podsOf(ctx, s.node, labels.Set{hashLabel: s.text("status.updateRevision")})
}

// unreadyEarlierPods are those that an ordered StatefulSet waits for instead of replacing them.
func unreadyEarlierPods(ctx context.Context, s sighting) []node {
	if s.text("spec.podManagementPolicy") == "Parallel" {
		return nil
	}
	// What cannot be read is left out.
	all, _ := ownPods(ctx, s)
	return slices.DeleteFunc(all.pods, func(pod node) bool {
		return pod.text("metadata.labels."+hashLabel) == s.text("status.updateRevision") || podTroubles(pod) == nil
	})
}

func daemonSetPods(ctx context.Context, s sighting) (revision, error) {
	history, err := s.lookout.dependents(ctx, s.node, revisionResource, nil)
	if len(history) == 0 {
		return revision{}, err
	}
	newest := slices.MaxFunc(history, func(a, b node) int { return cmp.Compare(a.number("revision"), b.number("revision")) })
	return s.lookout.podsOf(ctx, s.node, labels.Set{hashLabel: newest.text("metadata.labels." + hashLabel)})
}

func (l *lookout) podsOf(ctx context.Context, maker node, narrowed labels.Set) (revision, error) {
	pods, err := l.dependents(ctx, maker, podResource, narrowed)
	return revision{maker: maker, pods: pods}, err
}

// dependents lists what a workload owns, less what is on its way out.
func (l *lookout) dependents(ctx context.Context, owner node, resource cluster.Resource, narrowed labels.Set) ([]node, error) {
	selector := labels.Merge(selectedLabels(owner), narrowed)
	found, err := l.list(ctx, resource, cluster.Selection{Labels: selector.String()})
	return slices.DeleteFunc(found, func(n node) bool { return !owner.owns(n) || n.terminating() }), err
}

// selectedLabels leaves out a selector's expressions: it only shortens the list, and ownership decides.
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
