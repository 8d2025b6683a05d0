package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/parallel"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// planHooks says which hooks an apply runs and what they delete, and tries them.
// Possible are the actions that the apply may find to be due, since it is told nothing of its plan.
func (k *checker) planHooks(ctx context.Context, expected change.Action, possible []change.Action) error {
	if expected == change.Uninstall {
		k.warnOfSkippedDeleteHooks(ctx)
	} else if expected != "" {
		warnOfUnknownEvents(ctx, k.Hooks)
	}
	k.announceHooks(ctx, expected, possible)
	if k.cluster == nil {
		return nil
	}

	var faults []error
	isMade := map[string]bool{}
	for _, hook := range k.hookRuns(expected) {
		err := k.checkHook(ctx, hook, isMade[hook.Key])
		if errors.Is(err, cluster.ErrNoAccess) {
			return err
		}
		isMade[hook.Key] = true
		if err != nil && !slices.ContainsFunc(faults, func(other error) bool { return other.Error() == err.Error() }) {
			faults = append(faults, err)
		}
	}
	return errors.Join(faults...)
}

func (k *checker) hookRuns(action change.Action) []change.HookRun {
	before, after := k.HookRuns(action)
	return slices.Concat(before, after)
}

// checkHook tries one run. IsMade says that an earlier run of the same apply makes its object.
func (k *checker) checkHook(ctx context.Context, hook change.HookRun, isMade bool) error {
	existing, err := k.look(ctx, hook.Desired)
	if errors.Is(err, cluster.ErrNoAccess) {
		return err
	}
	action := k.ActionFor(hook, existing)
	deletes := action == change.RecreateHook || (isMade && hook.Deletes.Before) || hook.Deletes.OnSuccess
	if deletes && k.protected.Has(hook.Ref.GroupKind()) {
		return k.hookIsProtected(hook)
	}
	if err := k.checkHookDelete(ctx, hook, existing); err != nil {
		return err
	}

	spec := k.HookSpec(hook, action)
	spec.Guard = k.guardFor(change.Deletion{})
	switch {
	case action == change.RefuseHook:
		return object.Report(ctx, object.Doubt(hook.NameIsTaken()))
	case action == change.RecreateHook && hook.Event.IsDelete(), action == change.UpdateHook && hook.MayRecreate:
		return nil
	case action == change.RecreateHook:
		trial := object.DryRunSuccessor(ctx, k.cluster, spec, object.Prior{Record: existing.Record})
		if trial.Outcome == object.Untried {
			// The apply tries the new object again before it deletes the old one.
			return object.Report(ctx, trial.Verdict)
		}
		return blockDelete(trial.Verdict, existing.Record.Ref)
	case action == change.UpdateHook:
		return object.Report(ctx, object.DryRunUpdate(ctx, k.cluster, spec, hook.InPlaceOf(existing)).Verdict)
	}
	return object.Report(ctx, object.DryRunCreate(ctx, k.cluster, spec).Verdict)
}

// checkHookDelete refuses a hook that would delete an earlier run's object, and data with it. Existing is nil if there is no such object.
func (k *checker) checkHookDelete(ctx context.Context, hook change.HookRun, existing *object.Observation) error {
	action := k.ActionFor(hook, existing)
	deletesAfter := action != change.CreateHook && action != change.RefuseHook && (hook.Deletes.OnSuccess || hook.Deletes.OnFailure)
	if action != change.RecreateHook && !deletesAfter {
		return nil
	}
	deletes, err := k.inspectAll(ctx, []change.Deletion{k.HookDeletion(existing.Record)})
	if protected, isProtected := errors.AsType[*ProtectedError](err); isProtected && protected.Protected[0] == protected.Object {
		// The hook's own check has the words for that, and knows that a hook which succeeds may never get there.
		return nil
	}
	if err == nil {
		deletes[0].announce(ctx, "")
	}
	return err
}

// checkHookDeletes is checkHookDelete for the hooks of an apply that are likely to hold data. The others are checked when their turn comes.
func (k *checker) checkHookDeletes(ctx context.Context, set change.Set) error {
	return parallel.Each(ctx, k.cluster.Width, set.HookRuns(), func(step change.Step) error {
		kind := step.Object.Ref.GroupKind()
		if !kind.HoldsData() && kind != kinds.StatefulSet && kind.BuiltIn() {
			return nil
		}
		existing, err := k.look(ctx, step.Object)
		if err != nil {
			return err
		}
		return k.checkHookDelete(ctx, step.Hook, existing)
	})
}

func (k *checker) hookIsProtected(hook change.HookRun) error {
	advice := fmt.Sprintf("Take the kind off that list, or give the hook the annotation %q = \"keep\", and it is updated in place.", change.ResourcePolicyAnnotation)
	if hook.Executes() {
		advice = "It cannot run again without that, so take the kind off that list. To go on without the hook, " + k.Words().SkipHook + "."
	}
	return problem.New("The object is protected", "%s would be deleted as a %s hook, and the provider's protected_kinds has its kind. %s", hook.Name(), hook.Event, advice)
}
