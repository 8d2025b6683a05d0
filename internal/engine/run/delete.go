package run

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/parallel"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// removeAll takes objects out of the resource, side by side.
func (r *runner) removeAll(ctx context.Context, steps []change.Step) error {
	var records []object.Record
	for _, step := range steps {
		if step.Verb == change.Delete && step.Deletion.Policy != change.Keep {
			records = append(records, step.Deletion.Record)
		}
	}
	listing := object.List(ctx, r.cluster, records)
	return parallel.Each(ctx, r.cluster.Width, steps, func(step change.Step) error { return r.remove(ctx, step, listing) })
}

func (r *runner) remove(ctx context.Context, step change.Step, listing object.Listing) error {
	if _, _, exists := r.current(step); !exists {
		// It has made way for the object that takes its port.
		return nil
	}
	var err error
	if step.Verb == change.HandOff {
		err = r.handOff(ctx, step)
	} else {
		err = r.delete(ctx, step, listing)
	}
	if err == nil {
		r.forget(step.Key)
	}
	return err
}

// handOff marks an object for the create that follows. An object that is somebody else's is left as it is.
func (r *runner) handOff(ctx context.Context, step change.Step) error {
	d := step.Deletion
	isOurs := func(live object.Record) bool { return d.Observed(live, nil).IsOthers() == "" }
	result, err := object.HandOff(ctx, r.cluster, d.Record, r.request.Spec.Visibility(), isOurs)
	if result == nil && err == nil && step.Recorded.Expired && d.Reason == change.Replaced {
		// The retry of a failed create must not run the Job again.
		r.mu.Lock()
		defer r.mu.Unlock()
		r.handedOff.Recorded[step.Key] = step.Recorded
	}
	if result == nil {
		return err
	}
	if d.Reason == change.Replaced {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.handedOff.Recorded[step.Key], r.handedOff.Results[step.Key] = step.Recorded.Observed(result), result
	} else {
		problem.Warn(ctx, problem.New("The object was left in the cluster", "%s was not deleted, because %s.", d.Record.Ref, d.Kept))
	}
	if apierror.Is(err, apierror.Forbidden, apierror.Denied, apierror.WebhookDown) {
		// The mark is for a create in a later run. This run's create finds the object through the session.
		return nil
	}
	return err
}

// delete removes a recorded object and waits until it is gone. It is the only way by which the provider deletes.
// It spares an object that is kept, is not the recorded one or has another owner, and refuses what the checks refuse.
func (r *runner) delete(ctx context.Context, step change.Step, listing object.Listing) error {
	if step.Deletion.Policy == change.Keep {
		return nil
	}
	pending, err := r.beginDelete(ctx, step, listing)
	if pending == nil || err != nil || !r.request.AwaitsDelete(step.Deletion) {
		return err
	}
	ctx, cancel := r.withWaitLimit(ctx)
	defer cancel()
	if err := pending.target.AwaitGone(ctx, r.cluster); err != nil {
		return err
	}
	return r.deleteOrphanedPods(ctx, pending.pods)
}

// DeleteRecord deletes an object in which a resource keeps its own books, such as a Helm release's record.
// Such an object is none of the user's, so no rule applies but that it has the uid.
func DeleteRecord(ctx context.Context, handle cluster.Handle, uid string) error {
	_, err := handle.Metadata().Delete(ctx, cluster.Precondition{UID: uid}, change.Background.Propagation())
	if apierror.Is(err, apierror.NotFound, apierror.Missing, apierror.Stale) {
		return nil
	}
	return object.Explain(err, handle.Ref, "deleted")
}

// pendingDelete is a delete that has been asked for.
type pendingDelete struct {
	target *object.Target
	// pods are to be deleted once the object has gone.
	pods []object.Record
}

// beginDelete returns nil if there is nothing to wait for. It holds the object's lock, so that a resource
// which takes over the name in the same apply, as when a list under `count` shifts, finds the name free or soon to be.
func (r *runner) beginDelete(ctx context.Context, step change.Step, listing object.Listing) (*pendingDelete, error) {
	defer r.cluster.Lock(step.Deletion.Record.Ref)()
	for {
		target, err := listing.Locate(ctx, r.cluster, step.Deletion.Record, r.request.Spec.Visibility())
		if err != nil || target.Live == nil {
			return nil, err
		}
		permit, err := check.PermitDelete(ctx, r.cluster, r.request, step.Deletion.Observed(target.Record, target.Live))
		if permit == nil {
			return nil, err
		}
		pending := &pendingDelete{target: target}
		if permit.OrphansToKeepPVCs() {
			pending.pods, err = r.listOrphanedPods(ctx, target.Live)
		}
		if err != nil {
			return nil, err
		}
		r.noteReplicas(step, target.Live)

		only := cluster.Precondition{UID: payload.Meta(target.Live, "uid")}
		if target.Listed {
			// The list may be older than another's mark, or than the annotation that keeps the object.
			only.ResourceVersion = payload.Meta(target.Live, "resourceVersion")
		}
		isStale, err := target.BeginDelete(ctx, only, permit.Policy().Propagation())
		if !isStale || !target.Listed {
			return pending, err
		}
		listing = nil
	}
}

// noteReplicas keeps the replica count of an object that is deleted for a new one.
func (r *runner) noteReplicas(step change.Step, live map[string]any) {
	hasSuccessor := step.Deletion.Reason == change.Replaced || step.Deletion.Reason == change.Recreated
	if !hasSuccessor || !object.IsScalable(live) {
		return
	}
	successor := cmp.Or(r.request.Note.Successor, step.Deletion.Record.Ref)
	if successor.GroupKind() == kinds.Of(live) {
		r.cluster.NoteReplicas(successor, change.PriorReplicas{
			Live: object.ReplicasOf(live), Configured: step.Recorded.ConfiguredReplicas(), Ignored: r.request.Note.IgnoresReplicas,
		})
	}
}

// listOrphanedPods returns the pods of a StatefulSet that is deleted without its dependents. They go after all, so that
// only the PVCs are kept. The dependents of other kinds stay, with a warning.
func (r *runner) listOrphanedPods(ctx context.Context, owner map[string]any) ([]object.Record, error) {
	ref := cluster.RefOf(owner)
	if ref.GroupKind() != kinds.StatefulSet {
		warnOfOrphans(ctx, ref, "other dependents")
		return nil, nil
	}
	selector := labels.Set{}
	for key, value := range payload.Object(owner, "spec", "selector", "matchLabels") {
		selector[key] = payload.Text(value)
	}
	selected, err := r.cluster.List(ctx, cluster.Pods, cluster.Selection{Namespace: ref.Namespace, Labels: selector.String(), MetadataOnly: true})
	if apierror.Is(err, apierror.Forbidden) {
		warnOfOrphans(ctx, ref, "pods")
		return nil, nil
	}
	isOwner := func(reference any) bool { return payload.Text(reference, "uid") == payload.Meta(owner, "uid") }
	var records []object.Record
	for _, pod := range selected {
		if slices.ContainsFunc(payload.List(pod, "metadata", "ownerReferences"), isOwner) {
			records = append(records, object.Record{Ref: cluster.RefOf(pod), Plural: cluster.Pods.Plural, UID: payload.Meta(pod, "uid")})
		}
	}
	return records, object.Explain(err, ref, "deleted")
}

func warnOfOrphans(ctx context.Context, ref cluster.Ref, what string) {
	problem.Warn(ctx, problem.New("Dependents were left in the cluster", "%s was deleted without its dependents, so that its PersistentVolumeClaims are kept. "+
		"Its %s stay too. Delete those that its replacement does not adopt.", ref, what))
}

// deleteOrphanedPods begins every delete before it waits for any, as the garbage collector would have.
func (r *runner) deleteOrphanedPods(ctx context.Context, records []object.Record) error {
	var all []*pendingDelete
	for _, record := range records {
		pending, err := r.beginDelete(ctx, change.Step{Deletion: change.Deletion{Record: record, Reason: change.Replaced}}, nil)
		if err != nil {
			return err
		}
		if pending != nil {
			all = append(all, pending)
		}
	}
	for _, pending := range all {
		if err := pending.target.AwaitGone(ctx, r.cluster); err != nil {
			return err
		}
	}
	return nil
}
