package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// cleanUpLimit bounds the deletes that follow a hook which has used up the operation's time.
const cleanUpLimit = 30 * time.Second

// runHooks runs an event's hooks in turn, and stops at one that fails. Only then does it
// delete those whose policy says so, since a later hook may need an earlier one, such as its account.
func (r *runner) runHooks(ctx context.Context, steps []change.Step) error {
	var (
		spent   []change.Deletion
		failure error
	)
	for _, step := range steps {
		result, err := r.runHook(ctx, step.Hook)
		deletes := step.Hook.Deletes.OnSuccess
		if err != nil {
			deletes, failure = step.Hook.Deletes.OnFailure, r.hookFailed(step.Hook, err)
		}
		if deletes && result != nil {
			deletion := r.hookDeletion(result.Record)
			deletion.HeedsKeepAnnotation = true
			spent = append(spent, deletion)
		}
		if failure != nil {
			break
		}
	}
	return errors.Join(failure, r.deleteSpentHooks(ctx, spent))
}

func (r *runner) deleteSpentHooks(ctx context.Context, spent []change.Deletion) error {
	switch {
	case errors.Is(context.Cause(ctx), context.DeadlineExceeded):
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), cleanUpLimit)
		defer cancel()
	case ctx.Err() != nil:
		// The user has interrupted the run, and no hook has failed by that.
		return nil
	}
	for _, deletion := range slices.Backward(spent) {
		if err := r.delete(ctx, change.Step{Deletion: deletion}, nil); err != nil {
			return err
		}
	}
	return nil
}

// hookDeletion returns the delete of a hook's object. What this apply has made holds nobody's data yet.
func (r *runner) hookDeletion(record object.Record) change.Deletion {
	deletion := r.request.HookDeletion(record)
	deletion.LossAllowed = deletion.LossAllowed || r.madeByHooks[record.UID]
	return deletion
}

// runHook has a result, also with an error, if the object was written.
func (r *runner) runHook(ctx context.Context, hook change.HookRun) (*object.Result, error) {
	if isGone, err := r.namespaceIsGone(ctx, hook); isGone || err != nil {
		return nil, err
	}
	result, err := r.sendHook(ctx, hook)
	if result != nil && hook.Twin != nil {
		r.recordStandIn(hook, result)
	}
	block, isAwaited := hookWaits[hook.Ref.GroupKind()]
	if err != nil || !isAwaited {
		return result, err
	}
	done, err := wait.Compile(block)
	if err != nil {
		return result, err
	}
	ctx, cancel := r.withWaitLimit(ctx)
	defer cancel()
	return result, result.Await(ctx, done.WithGraceOf(r.request.Wait))
}

// hookWaits say when a hook is done. Any other kind is done once it exists.
var hookWaits = map[kinds.Kind]wait.Block{
	kinds.CRD: {Ready: true},
	kinds.Job: {Ready: true},
	kinds.Pod: {Ready: true, Fields: map[string]string{"status.phase": "^Succeeded$"}},
}

// namespaceIsGone keeps a delete hook that has nowhere to run from blocking a destroy for good.
func (r *runner) namespaceIsGone(ctx context.Context, hook change.HookRun) (bool, error) {
	name := hook.Placed(r.cluster.Namespace).Namespace
	if !hook.Event.IsDelete() || name == "" {
		return false, nil
	}
	seen, err := object.Look(ctx, r.cluster, object.Spec{}, cluster.Ref{APIVersion: "v1", Kind: kinds.Namespace.Name, Name: name})
	if errors.Is(err, cluster.ErrNoAccess) {
		return false, err
	}
	// One who may not read the namespace can still run a hook in it.
	if exists := seen != nil && !seen.Record.Terminating; exists || err != nil {
		return false, nil
	}
	problem.Warn(ctx, problem.New("A hook was skipped: "+hook.Name(), "The %s hook %s did not run, because the namespace %q has been deleted.", hook.Event, hook.Name(), name))
	return true, nil
}

func (r *runner) sendHook(ctx context.Context, hook change.HookRun) (*object.Result, error) {
	r.cluster.Expect(hook.Manifest)
	existing, err := object.Look(ctx, r.cluster, r.request.SpecFor(hook.Desired), hook.Ref)
	if err != nil {
		return nil, err
	}
	// The ordinary objects may have been written since the steps were built.
	now := r.request
	now.Recorded = r.objects
	action := now.ActionFor(hook, existing)
	spec := now.HookSpec(hook, action)
	spec.Guard = check.Guard(r.cluster, r.request)

	switch action {
	case change.RefuseHook:
		return nil, hook.NameIsTaken()
	case change.AdoptHook:
		return object.Apply(ctx, r.cluster, spec, nil)
	case change.CreateHook:
		return r.createHook(ctx, spec)
	case change.UpdateHook:
		result, err := object.Apply(ctx, r.cluster, spec, hook.InPlaceOf(existing))
		if !errors.Is(err, object.ErrImmutable) || !hook.MayRecreate {
			return result, err
		}
		return r.recreateHook(ctx, spec, existing, change.Recreated)
	}
	return r.recreateHook(ctx, spec, existing, change.ByHook)
}

func (r *runner) createHook(ctx context.Context, spec object.Spec) (*object.Result, error) {
	result, err := object.Apply(ctx, r.cluster, spec, nil)
	if result != nil {
		r.madeByHooks[result.Record.UID] = true
	}
	return result, err
}

func (r *runner) recreateHook(ctx context.Context, spec object.Spec, existing *object.Observation, reason change.DeleteReason) (*object.Result, error) {
	deletion := r.hookDeletion(existing.Record)
	deletion.Reason, deletion.HeedsKeepAnnotation = reason, reason == change.Recreated
	if change.ProgressOf(existing.Live) == change.Running {
		// Two runs of a migration must not overlap.
		deletion.Policy = change.Foreground
	}
	if err := check.Successor(ctx, r.cluster, r.request, spec, deletion); err != nil {
		return nil, err
	}
	if err := r.delete(ctx, change.Step{Deletion: deletion}, nil); err != nil {
		return nil, err
	}
	return r.createHook(ctx, spec)
}

// recordStandIn records that an ordinary object now holds a hook.
func (r *runner) recordStandIn(hook change.HookRun, result *object.Result) {
	twin := *hook.Twin
	recorded, key, exists := r.current(change.Step{Object: twin, Key: r.request.Pairs()[twin.Key]})
	if !exists {
		key, recorded.Manifest, recorded.SourceText = twin.Key, twin.Manifest, twin.SourceText
	}
	recorded = recorded.Observed(result)
	recorded.Displaced = true
	r.standIns[twin.Key] = hook
	r.record(key, key, recorded, nil)
}

// hookFailed adds to the explanation which hook it is about, and how to go on.
func (r *runner) hookFailed(hook change.HookRun, err error) error {
	if errors.Is(err, cluster.ErrNoAccess) {
		return err
	}
	skip := "To go on without it, " + r.request.Words().SkipHook
	advice := "Nothing that follows the hook was done. The next apply runs the hooks again. " + skip + "."
	if hook.Event.IsDelete() {
		advice = "Nothing that follows the hook was done, and the next attempt runs it again. " + skip + ", and apply that first."
	}
	fault := problem.List(err)[0]
	return problem.New(fmt.Sprintf("The %s hook %s failed", hook.Event, hook.Name()), "%s\n\n%s", fault.Detail, advice).Because(err)
}
