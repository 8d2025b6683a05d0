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
		// The object is a Service that was deleted earlier, because a new Service needed its port.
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
	isOurs := func(live object.Record) bool { return d.Observed(live, nil).IsOurs() }
	result, err := object.HandOff(ctx, r.cluster, d.Record, r.request.Spec.Visibility(), isOurs)
	isGoneOrNotOurs := result == nil && err == nil
	if isGoneOrNotOurs && step.Recorded.Expired && d.Reason == change.Replaced {
		// The retry of a failed create must not run the Job again.
		r.mu.Lock()
		defer r.mu.Unlock()
		r.handedOff.Recorded[step.Key] = step.Recorded
	}
	if result == nil {
		return err
	}
	// The object exists and is ours. An error here means only that its owner annotation could not be written.
	if d.Reason == change.Replaced {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.handedOff.Recorded[step.Key], r.handedOff.Results[step.Key] = step.Recorded.Observed(result), result
	} else {
		problem.Warn(ctx, problem.New("The object was left in the cluster", "%s was not deleted, because %s.", d.Record.Ref, d.Kept))
	}
	if apierror.Is(err, apierror.Forbidden, apierror.Denied, apierror.WebhookDown) {
		// The annotation is for a create in a later run. This run's create finds the object through the session.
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
	orphans
}

// orphans are the dependents of an object that is deleted without them, so that its PVCs are kept.
type orphans struct {
	// pods are to be deleted once their owner is deleted.
	pods []object.Record
	// leftBehind names, for a warning, the dependents that remain in the cluster. It is "" if none do.
	leftBehind string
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
			pending.orphans, err = r.listOrphans(ctx, target.Live)
		}
		if err != nil {
			return nil, err
		}
		r.noteReplicas(step, target.Live)

		only := cluster.Precondition{UID: payload.Meta(target.Live, "uid")}
		if target.Listed {
			// Since the list, another resource may have adopted the object, or somebody may have annotated it to be kept.
			only.ResourceVersion = payload.Meta(target.Live, "resourceVersion")
		}
		isStale, err := target.BeginDelete(ctx, only, permit.Policy().Propagation())
		if isStale && target.Listed {
			// The object has changed since the list, so read it and check it again.
			listing = nil
			continue
		}
		if err == nil && !isStale && pending.leftBehind != "" {
			warnOfOrphans(ctx, cluster.RefOf(target.Live), pending.leftBehind)
		}
		return pending, err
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

// listOrphans lists the pods of a StatefulSet, which are deleted after it so that only the PVCs are kept.
// The dependents of any other kind of owner remain in the cluster.
func (r *runner) listOrphans(ctx context.Context, owner map[string]any) (orphans, error) {
	ref := cluster.RefOf(owner)
	if ref.GroupKind() != kinds.StatefulSet {
		return orphans{leftBehind: "other dependents"}, nil
	}
	selector := labels.Set{}
	for key, value := range payload.Object(owner, "spec", "selector", "matchLabels") {
		selector[key] = payload.Text(value)
	}
	selected, err := r.cluster.List(ctx, cluster.Pods, cluster.Selection{Namespace: ref.Namespace, Labels: selector.String(), MetadataOnly: true})
	if apierror.Is(err, apierror.Forbidden) {
		return orphans{leftBehind: "pods"}, nil
	}
	isOwner := func(reference any) bool { return payload.Text(reference, "uid") == payload.Meta(owner, "uid") }
	var records []object.Record
	for _, pod := range selected {
		if slices.ContainsFunc(payload.List(pod, "metadata", "ownerReferences"), isOwner) {
			records = append(records, object.Record{Ref: cluster.RefOf(pod), Plural: cluster.Pods.Plural, UID: payload.Meta(pod, "uid")})
		}
	}
	return orphans{pods: records}, object.Explain(err, ref, "deleted")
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
