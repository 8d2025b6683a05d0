package run

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// write brings one ordinary object to what is desired, and records it.
func (r *runner) write(ctx context.Context, step change.Step) error {
	desired := step.Object
	recorded, key, _ := r.current(step)
	var result *object.Result
	hasExpired, err := r.hasExpired(ctx, step, recorded)
	if err != nil {
		return err
	}
	if step.Verb != change.Unchanged && !hasExpired {
		result, err = r.send(ctx, step)
		if result == nil {
			return err
		}
		recorded = recorded.Observed(result)
		recorded.Displaced = false
		recorded.Overwritten = result.Overwritten
		recorded.OwesRestart = recorded.OwesRestart && !result.HasNewPods()
	}
	recorded.Manifest, recorded.SourceText, recorded.InCRDsFolder = desired.Manifest, desired.SourceText, desired.InCRDsFolder
	recorded.Tainted, recorded.Recovered = false, false

	isCRD := desired.Ref.GroupKind() == kinds.CRD
	if result != nil && err == nil && isCRD && !r.request.Single {
		// The later stages have objects of its kind.
		err = result.Await(ctx, wait.Established())
	}
	// A Job may be gone before its wait begins. Only a watch from the write's answer then sees how it ended.
	if result != nil && !r.request.Single && !recorded.Expires() {
		result = result.Later()
	}
	r.record(key, desired.Key, recorded, result)
	return err
}

// hasExpired reports whether a write would only run a Job again that has not changed, and has removed itself.
func (r *runner) hasExpired(ctx context.Context, step change.Step, recorded change.Recorded) (bool, error) {
	isResent := step.Verb != change.Unchanged && !r.request.StartsOver && !recorded.Displaced && !recorded.DiffersFrom(step.Object)
	if !isResent || !recorded.MayBeGone(r.request.Wait != nil && !recorded.Expired) {
		return false, nil
	}
	if existing, err := object.Look(ctx, r.cluster, r.request.SpecFor(step.Object), recorded.Record.Ref); existing != nil || err != nil {
		return false, err
	}
	expired, err := check.Expired(ctx, r.cluster, recorded, false)
	return expired != nil, err
}

func (r *runner) send(ctx context.Context, step change.Step) (*object.Result, error) {
	r.cluster.Expect(step.Object.Manifest)
	spec := r.request.SpecForStep(step)
	spec.Guard = check.Guard(r.cluster, r.request)
	recorded, key, exists := r.current(step)
	if !exists {
		return r.create(ctx, step, spec)
	}
	result, err := object.Apply(ctx, r.cluster, spec, r.request.PriorOf(recorded))
	switch {
	case errors.Is(err, object.ErrImmutable):
		return r.recreate(ctx, step, key, spec, err)
	case apierror.Is(err, apierror.Allocated):
		return nil, r.portHolders.Explain(err)
	}
	return result, err
}

func (r *runner) create(ctx context.Context, step change.Step, spec object.Spec) (*object.Result, error) {
	spec.Replicas = r.cluster.PriorReplicas(step.Object.Ref).For(spec)
	result, err := object.Apply(ctx, r.cluster, spec, nil)
	switch {
	case errors.Is(err, object.ErrImmutable):
		return r.inherit(ctx, step, spec, err)
	case result != nil && result.Inherited && r.request.Operation == change.Apply:
		// Under create_before_destroy, a resource that still records the object is deleted after this create.
		r.cluster.MarkAdopting(result.Record.Ref)
		return result, err
	case !apierror.Is(err, apierror.Allocated):
		return result, err
	}
	// A renamed Service keeps its node port. The old one would be pruned anyway, and has to go first.
	holder, found := r.portHolders.Of(ctx, step.Object)
	if !found || check.Successor(ctx, r.cluster, r.request, spec, holder.Deletion) != nil {
		return nil, r.portHolders.Explain(err)
	}
	if err := r.remove(ctx, holder, nil); err != nil {
		return nil, err
	}
	return object.Apply(ctx, r.cluster, spec, nil)
}

// inherit goes on from a create that an existing object refuses as immutable. If an earlier run has made that object or handed it off,
// it is recorded, so that the resource is tainted and the next plan shows its replacement.
func (r *runner) inherit(ctx context.Context, step change.Step, spec object.Spec, refusal error) (*object.Result, error) {
	existing, _ := object.Look(ctx, r.cluster, spec, step.Object.Ref)
	isLeftOver := existing != nil && (existing.Record.HandedOff() || existing.Record.MarkedUnfinished && spec.AdoptionID == "")
	if !isLeftOver {
		return nil, refusal
	}
	existing.Record.Drift, existing.Record.Applied = nil, nil
	return existing.Result, problem.New("The object is left from an earlier apply", "%s is left from an apply that did not finish, "+
		"and cannot take its change in place. It is in the state again: apply once more, and the plan shows its replacement.", existing.Record.Ref).Because(refusal)
}

// recreate deletes an object that refuses its change as immutable and creates the new one, if the plan has said that it may.
func (r *runner) recreate(ctx context.Context, step change.Step, key string, spec object.Spec, refusal error) (*object.Result, error) {
	r.mu.Lock()
	now := r.request
	now.Recorded = maps.Clone(r.objects)
	mayRecreate := step.Verb == change.MayRecreate || r.standIns[step.Object.Key].MayRecreate
	r.mu.Unlock()

	recorded, deletion := now.Recorded[key], now.DeletionOf(key, change.Recreated)
	if !mayRecreate || !deletion.Deletes() {
		return nil, cmp.Or(check.RefuseRecreation(r.cluster, r.request, deletion), refusal)
	}
	if !r.isAsPlanned(ctx, key, recorded) {
		return nil, refusal
	}
	if step.Object.Ref.Name != "" {
		// The new object stays in the namespace that the old one was given.
		ref := step.Object.Ref
		ref.Namespace = recorded.Record.Ref.Namespace
		spec.Manifest = object.WithName(spec.Manifest, ref)
	}
	if err := check.Successor(ctx, r.cluster, r.request, spec, deletion); err != nil {
		return nil, err
	}
	if err := r.remove(ctx, change.Step{Verb: change.Delete, Key: key, Recorded: recorded, Deletion: deletion}, nil); err != nil {
		return nil, err
	}
	spec.Replicas = r.cluster.PriorReplicas(recorded.Record.Ref).For(spec)
	// After a killed run, the state has the old uid, and knows the new object by that.
	spec.UnfinishedID = recorded.Record.UID
	return object.Apply(ctx, r.cluster, spec, nil)
}

// isAsPlanned reports whether the plan's dry run, if it made one, had the same answer. Terraform passes nothing
// from that plan to the apply, but the answer is the same if neither the object nor its kind's rules have changed since the refresh.
func (r *runner) isAsPlanned(ctx context.Context, key string, recorded change.Recorded) bool {
	if r.request.Operation == change.Replace {
		// The CLI has shown that the resource is replaced.
		return true
	}
	seen, err := object.Refresh(ctx, r.cluster, r.request.SpecFor(recorded.AsDesired()), recorded.Record)
	if err != nil || seen == nil || seen.Retired {
		return false
	}
	fresh := recorded.Observed(seen.Result)
	if fresh.IsUnchangedSince(recorded) {
		return true
	}
	// A plan that cannot reach the cluster would otherwise never get past this.
	recorded.Version, recorded.Frozen = fresh.Version, fresh.Frozen
	r.record(key, key, recorded, nil)
	return false
}
