package object

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Delete removes a recorded object and waits until it is gone. It is the only way by which the provider deletes.
// It spares an object that is kept, is not the recorded one or has another owner, and refuses one that is protected.
func Delete(ctx context.Context, c *session.Cluster, d Deletion) error {
	return Listing(nil).Delete(ctx, c, d)
}

// Delete is [Delete] with no read of an object that is listed and has not changed since.
func (l Listing) Delete(ctx context.Context, c *session.Cluster, d Deletion) error {
	if d.Policy == Keep {
		return nil
	}
	going, err := beginDelete(ctx, c, d, l)
	if l[d.Record.Ref] != nil && apierror.Is(going.refused, apierror.Stale) {
		going, err = beginDelete(ctx, c, d, nil)
	}
	if err == nil {
		err = going.await(ctx, c)
	}
	if err == nil {
		err = deleteOrphans(ctx, c, going.orphans)
	}
	return going.in.subject(going.remote).explain(err, "deleted")
}

// departure is a delete that has been asked for.
type departure struct {
	in     intent
	remote remote
	// live is the object before the request, or nil if there is nothing to wait for.
	live map[string]any
	// left and refused are the answer to the request.
	left    map[string]any
	refused error
	// orphans are to be deleted once the object has gone.
	orphans []Record
}

// beginDelete holds the lock, so that a resource which takes over the name in the
// same apply, as when a list under `count` shifts, finds the name free or soon to be.
func beginDelete(ctx context.Context, c *session.Cluster, d Deletion, listing Listing) (departure, error) {
	defer c.Lock(d.Record.Ref)()
	in := d.intent()
	r, live, err := listing.locate(ctx, c, in, d.extent(c))
	going := departure{in: in, remote: r}
	if err != nil || live == nil || d.spares(ctx, c, live) {
		return going, err
	}
	d = d.of(live)
	if err := checkProtection(ctx, c, d, live); err != nil {
		return going, err
	}
	d.Policy, going.orphans, err = policyFor(ctx, c, d, live)
	if err != nil {
		return going, err
	}
	only := cluster.Precondition{UID: payload.Meta(live, "uid")}
	if listing[in.ref] != nil {
		// The list may be older than another's mark, or than the annotation that keeps the object.
		only.ResourceVersion = payload.Meta(live, "resourceVersion")
	}
	going.left, going.refused = r.delete(ctx, only, d.Policy.propagation())
	// Both a missing object and a failed uid precondition are checked by the read that follows.
	if going.left == nil && !apierror.Is(going.refused, apierror.NotFound, apierror.Missing, apierror.Stale) {
		return going, going.refused
	}
	going.live = live
	return going, nil
}

func (d Deletion) intent() intent { return recordedIntent(Spec{Sensitive: d.Sensitive}, d.Record) }

// extent is the whole object, whose hidden values a warning may quote, unless that is large and holds none.
func (d Deletion) extent(c *session.Cluster) extent {
	if len(d.Record.Ref.GroupKind().Bulky()) > 0 && len(d.Sensitive) == 0 && len(c.Protected) == 0 {
		return cluster.Handle.Metadata
	}
	return wholeObject
}

// of returns the deletion with what decides whether the object is ours brought up to date.
func (d Deletion) of(live map[string]any) Deletion {
	d.Record.Recreated, d.Record.AdoptionID = !d.Record.describes(live), adoptionIDOf(live)
	if d.Kept == "" && d.KeptLive != nil {
		d.Kept = d.KeptLive(live)
	}
	return d
}

func (d Deletion) spares(ctx context.Context, c *session.Cluster, live map[string]any) bool {
	reason := d.of(live).Spared()
	if reason == "" && c.IsAdopting(d.Record.Ref) {
		reason = "another resource adopts it"
	}
	if reason != "" {
		problem.Warn(ctx, problem.New("The object was left in the cluster", "%s was not deleted, because %s.", d.Record.Ref, reason))
	}
	return reason != ""
}

// await follows the object until it is gone.
func (going departure) await(ctx context.Context, c *session.Cluster) error {
	if going.live == nil {
		return nil
	}
	last, left, uid := going.live, going.left, payload.Meta(going.live, "uid")
	// With no finalizer the answer may be the object's last state, and then no event follows it.
	if len(payload.List(left, "metadata", "finalizers")) == 0 {
		left = nil
	}
	err := going.remote.handle.Follow(ctx, left, func(live map[string]any) (bool, error) {
		if payload.Meta(live, "uid") != uid {
			return true, nil
		}
		last = live
		if !isTerminating(live) {
			return false, going.refused
		}
		return false, nil
	})
	switch {
	case errors.Is(err, cluster.ErrNoKind):
		_, _, err = locate(ctx, c, going.in, cluster.Handle.Metadata)
	case err != nil && ctx.Err() != nil:
		return problem.New("The object is not gone yet", "%s is being deleted, but %v.%s It stays in the state, so run again to go on waiting.",
			going.in.ref, context.Cause(ctx), describeFinalizers(last))
	}
	return err
}

// deleteOrphans begins every delete before it waits for any, as the garbage collector would have.
func deleteOrphans(ctx context.Context, c *session.Cluster, orphans []Record) error {
	var all []departure
	for _, record := range orphans {
		going, err := beginDelete(ctx, c, Deletion{Record: record, Why: Destroyed}, nil)
		if err != nil {
			return going.in.subject(going.remote).explain(err, "deleted")
		}
		all = append(all, going)
	}
	for _, going := range all {
		if err := going.await(ctx, c); err != nil {
			return going.in.subject(going.remote).explain(err, "deleted")
		}
	}
	return nil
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

// Release leaves an object in the cluster for the resource that replaces this one. The mark lets that
// one's create go on with it, even in a later run. An object that is not ours is left as it is.
func Release(ctx context.Context, c *session.Cluster, d Deletion) error {
	in := d.intent()
	// What is kept from a delete is still ours to pass on.
	d.Kept, d.KeptLive = "", nil
	_, err := retry(ctx, c, in, func(bool) (*Result, error) {
		r, live, err := locate(ctx, c, in, wholeObject)
		if err == nil && live != nil && d.of(live).Spared() == "" {
			_, err = r.rewrite(ctx, live, withAdoptionID(live, released), cluster.Write{Manager: Spec{Manager: d.Record.Manager}.manager()})
		}
		return nil, in.subject(r).explain(err, "handed over")
	})
	return err
}
