package object

import (
	"context"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Target is a recorded object as it is now, ready to be deleted or handed off. Only package run does either.
type Target struct {
	// Live is nil if the object is gone. For a large kind it may hold the metadata alone.
	Live map[string]any
	// Record is the given one, brought up to date.
	Record Record
	// Listed says that Live comes from a list, and so may be out of date.
	Listed bool

	in     intent
	remote remote
	// left and refused are the answer to the delete.
	left    map[string]any
	refused error
}

// Locate reads a recorded object, unless it is listed. No message quotes what the visibility hides.
func (l Listing) Locate(ctx context.Context, c Cluster, record Record, visibility morph.Visibility) (*Target, error) {
	extent := wholeObject
	if len(record.Ref.GroupKind().Bulky()) > 0 && visibility.IsDefault() {
		extent = cluster.Handle.Metadata
	}
	t := &Target{Record: record, Listed: l[record.Ref] != nil, in: recordedIntent(Spec{}.WithVisibility(visibility), record)}
	var err error
	t.remote, t.Live, err = l.locate(ctx, c, t.in, extent)
	if t.Live != nil {
		t.Record = record.withLiveState(t.remote.handle, t.Live)
	}
	return t, t.explain(err, "read")
}

func (t *Target) explain(err error, verb string) error {
	return t.in.subject(t.remote).explain(err, verb)
}

// BeginDelete asks the server to delete the object. It reports stale if that was refused because the precondition no longer holds.
func (t *Target) BeginDelete(ctx context.Context, only cluster.Precondition, propagation metav1.DeletionPropagation) (stale bool, err error) {
	t.left, t.refused = t.remote.delete(ctx, only, propagation)
	// Both a missing object and a failed precondition are checked by the read that AwaitGone makes.
	if t.left == nil && !apierror.Is(t.refused, apierror.NotFound, apierror.Missing, apierror.Stale) {
		return false, t.explain(t.refused, "deleted")
	}
	return apierror.Is(t.refused, apierror.Stale), nil
}

// AwaitGone follows the object, after BeginDelete, until it is gone.
func (t *Target) AwaitGone(ctx context.Context, c Cluster) error {
	last, left, uid := t.Live, t.left, payload.Meta(t.Live, "uid")
	// With no finalizer the answer may be the object's last state, and then no event follows it.
	if len(payload.List(left, "metadata", "finalizers")) == 0 {
		left = nil
	}
	if t.left == nil && t.refused == nil {
		return nil
	}
	err := t.remote.handle.Follow(ctx, left, func(live map[string]any) (bool, error) {
		if payload.Meta(live, "uid") != uid {
			return true, nil
		}
		last = live
		if !isTerminating(live) {
			return false, t.refused
		}
		return false, nil
	})
	switch {
	case errors.Is(err, cluster.ErrNoKind):
		_, _, err = locate(ctx, c, t.in, cluster.Handle.Metadata)
	case err != nil && ctx.Err() != nil:
		return problem.New("The object is not gone yet", "%s is being deleted, but %v.%s It stays in the state, so run again to go on waiting.",
			t.in.ref, context.Cause(ctx), describeFinalizers(last))
	}
	return t.explain(err, "deleted")
}

// describeFinalizers says, with a leading space, what keeps an object from going.
func describeFinalizers(live map[string]any) string {
	var names []string
	for _, holder := range []string{"metadata", "spec"} {
		for _, finalizer := range payload.List(live, holder, "finalizers") {
			names = append(names, fmt.Sprint(finalizer))
		}
	}
	if len(names) == 0 {
		return ""
	}
	text := " It is held by the finalizers " + strings.Join(names, ", ") + ": check the controllers that should remove them."
	for _, condition := range payload.List(live, "status", "conditions") {
		if payload.Text(condition, "status") == "True" && strings.HasPrefix(payload.Text(condition, "type"), "Namespace") {
			text += " " + sentence(payload.Text(condition, "message"))
		}
	}
	return text
}

// HandOff marks a recorded object for the create that follows, even in a later run. IsOurs judges the object as it is now.
// The result is nil if the object is gone or is not ours, and it is set beside an error if only the mark could not be written.
func HandOff(ctx context.Context, c Cluster, record Record, visibility morph.Visibility, isOurs func(Record) bool) (*Result, error) {
	in := recordedIntent(Spec{}.WithVisibility(visibility), record)
	var found *Result
	_, err := retry(ctx, c, in, func(bool) (*Result, error) {
		r, live, err := locate(ctx, c, in, wholeObject)
		found = nil
		if err != nil || live == nil || !isOurs(record.withLiveState(r.handle, live)) {
			return nil, in.subject(r).explain(err, "handed over")
		}
		found = newResult(r, in, live, record)
		marked, err := r.rewrite(ctx, live, withOwnerAnnotation(live, handedOffOwner), cluster.Write{Manager: Spec{Manager: record.Manager}.manager()})
		if err == nil {
			found = newResult(r, in, marked, record)
		}
		return nil, in.subject(r).explain(err, "handed over")
	})
	return found, err
}
