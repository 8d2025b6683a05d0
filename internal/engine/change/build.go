package change

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
)

// Build returns the steps that carry a request out. The content must be known, except for MakeWay and Destroy, which don't use it.
func Build(r Request) Set {
	switch {
	case r.Operation == MakeWay:
		return r.makeWay()
	case r.Operation == Destroy:
		return r.uninstall(Destroyed)
	case r.Operation == CleanUp:
		return r.uninstall(Cleaned)
	case r.Action == Uninstall:
		return r.uninstall(Pruned)
	}
	return r.upgrade()
}

// upgrade is every create, update and replacement. An install is an upgrade from nothing.
func (r Request) upgrade() Set {
	pairs := r.Pairs()
	replaced, pruned := r.outgoing(pairs)
	preHooks, postHooks := r.HookRuns(r.Action)
	writes := r.writes(pairs, replaced, preHooks)
	early, late := r.splitForHooks(writes, preHooks)
	restarts := r.restartStage(writes)

	var set Set
	set.add(inDeleteOrder(replaced)...)
	set.add(inInstallOrder(early)...)
	set.add(hookStage(preHooks))
	set.add(inInstallOrder(late)...)
	set.add(restarts)
	if r.IsRelease() {
		// Charts count on Helm's order: a renamed workload may need the volume or the host port of the old one.
		set.add(inDeleteOrder(pruned)...)
		set.add(r.waitStage(writes, restarts))
	} else {
		set.add(r.waitStage(writes, restarts))
		set.add(inDeleteOrder(pruned)...)
	}
	set.add(hookStage(postHooks))
	set.add(inInstallOrder(restores(writes, postHooks))...)
	return set
}

// outgoing returns the removals that come before the writes, and those that come after.
func (r Request) outgoing(pairs map[string]string) (before, after []Step) {
	isWanted := map[string]bool{}
	for _, key := range pairs {
		isWanted[key] = true
	}
	for _, key := range r.Recorded.Keys() {
		switch {
		case isWanted[key] && r.Operation == Replace && !r.outlastsReplacement(key):
			before = append(before, r.removal(key, Replaced))
		case isWanted[key]:
		case r.Single:
			before = append(before, r.removal(key, Replaced))
		case r.StartsOver:
			before = append(before, r.removal(key, Pruned))
		default:
			after = append(after, r.removal(key, Pruned))
		}
	}
	return allowContents(before), allowContents(after)
}

func (r Request) removal(key string, reason DeleteReason) Step {
	step := Step{Verb: Delete, Key: key, Recorded: r.Recorded[key], Deletion: r.DeletionOf(key, reason)}
	if step.Deletion.Kept == keptByFolder && step.Deletion.Policy != Keep {
		// With the mark, the chart can be installed again without adopt.
		step.Verb = HandOff
	}
	return step
}

// allowContents lets the objects of a Namespace or CRD be lost whose own loss is allowed.
func allowContents(removals []Step) []Step {
	for _, container := range removals {
		if !container.Deletion.LossAllowed || !container.Deletion.Deletes() {
			continue
		}
		for i, step := range removals {
			if container.Recorded.Contains(step.Recorded.Record) {
				removals[i].Deletion.LossAllowed = true
			}
		}
	}
	return removals
}

// uninstall removes every recorded object, between the delete hooks of the stored content.
func (r Request) uninstall(reason DeleteReason) Set {
	preHooks, postHooks := r.HookRuns(Uninstall)
	var all, first, last []Step
	for _, key := range r.Recorded.Keys() {
		all = append(all, r.removal(key, reason))
	}
	for _, step := range allowContents(all) {
		// The hooks that come after still need their Namespace and their CRD.
		if r.anyNeeds(postHooks, step.Recorded.Manifest) {
			last = append(last, step)
		} else {
			first = append(first, step)
		}
	}

	var set Set
	set.add(hookStage(preHooks))
	set.add(inDeleteOrder(first)...)
	set.add(hookStage(postHooks))
	set.add(inDeleteOrder(last)...)
	return set
}

// splitForHooks sets apart the Namespaces and CRDs that the first hooks cannot do without.
// In an install that is every CRD, as Helm installs a chart's crds/ folder first.
func (r Request) splitForHooks(writes []Step, hooks []HookRun) (early, late []Step) {
	for _, step := range writes {
		kind := step.Object.Ref.GroupKind()
		isNeeded := r.anyNeeds(hooks, step.Object.Manifest)
		if r.Action == Install {
			isNeeded = len(hooks) > 0 && kind.Stage() == kinds.NamespacesAndCRDs
		}
		isNeeded = isNeeded || step.Object.InCRDsFolder && r.IsRelease()
		exists := kind == kinds.Namespace && step.Verb != Create
		if isNeeded && !exists && !hasTwin(hooks, step.Object) {
			early = append(early, step)
		} else {
			late = append(late, step)
		}
	}
	return early, late
}

func hookStage(hooks []HookRun) Stage {
	var stage Stage
	for _, hook := range hooks {
		stage.Steps = append(stage.Steps, Step{Verb: RunHook, Object: hook.Desired, Hook: hook})
	}
	return stage
}

func (r Request) waitStage(writes []Step, restarts Stage) Stage {
	var stage Stage
	for _, step := range writes {
		isRestarted := slices.ContainsFunc(restarts.Steps, func(restart Step) bool { return restart.Key == step.Key })
		if r.Wait.Covers(step.Object.Ref.GroupKind()) && (r.Rewait || step.Verb != Unchanged || isRestarted) {
			step.Verb = Wait
			stage.Steps = append(stage.Steps, step)
		}
	}
	return stage
}

// restores returns the writes of the objects that the last hooks stood in for.
func restores(writes []Step, hooks []HookRun) []Step {
	var steps []Step
	for _, step := range writes {
		if hasTwin(hooks, step.Object) {
			step.Verb = Update
			steps = append(steps, step)
		}
	}
	return steps
}
