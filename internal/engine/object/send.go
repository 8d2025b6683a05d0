package object

import (
	"context"
	"errors"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// send makes the write, and gives server-side apply the help that it needs on an object that exists.
func send(ctx context.Context, r remote, w write) (map[string]any, error) {
	if w.live == nil {
		return serverSideApply(ctx, r, w, false)
	}
	answer, err := takeAndApply(ctx, r, w, nil)
	if isRepairable(err) {
		answer, err = repairAndApply(ctx, r, w.intent, err)
	}
	if err == nil && w.lostValues(answer) {
		// Pruning what we dropped took more along. Now that there is nothing to prune, it stays.
		return serverSideApply(ctx, r, w.planApply(answer), false)
	}
	return answer, err
}

// serverSideApply sends the write as it is, and forces it if all who object are managers that yield.
func serverSideApply(ctx context.Context, r remote, w write, dryRun bool) (map[string]any, error) {
	if w.hasRepeats() && !dryRun {
		return writeWithRepeats(ctx, r, w)
	}
	how := cluster.Write{Manager: w.manager(), Force: w.policy.Forces(), DryRun: dryRun}
	answer, err := r.apply(ctx, w.appliable(), how)
	if !apierror.Is(err, apierror.Conflict) {
		return answer, err
	}
	if err := w.policy.Stopping(w.live, w.conflicts(apierror.Of(err))); err != nil {
		return nil, err
	}
	how.Force = true
	return r.apply(ctx, w.appliable(), how)
}

// conflicts names each field as computed_fields takes it.
func (w write) conflicts(refused *apierror.Error) ownership.Conflicts {
	var all ownership.Conflicts
	// A selector that has changed is sent, and the cluster narrows it again.
	narrowed := ownership.Narrowed(w.before, w.live, w.schema, w.manager())
	for _, c := range refused.Conflicts() {
		// The mark is ours to move, under whichever manager it was left.
		isMark := slices.Equal(ownership.Locate(c.Field, w.sent, w.schema), ownerAnnotationPath)
		if !isMark && !containsPath(narrowed, ownership.Locate(c.Field, w.before, w.schema)) {
			all = append(all, ownership.Conflict{Path: ownership.Locate(c.Field, w.body, w.schema), Field: c.Field, Manager: c.Manager})
		}
	}
	return all
}

func isConflict(err error) bool {
	_, is := errors.AsType[ownership.Conflicts](err)
	return is
}

// takeAndApply makes ours what the apply is to replace or remove, and gives it back if the apply is refused.
func takeAndApply(ctx context.Context, r remote, w write, obstacles []morph.Path) (map[string]any, error) {
	live, err := takeOver(ctx, r, w, obstacles)
	if err != nil {
		return nil, err
	}
	took := payload.Meta(live, "resourceVersion") != payload.Meta(w.live, "resourceVersion")
	live, err = clearEmptied(ctx, r, w.replanIfChanged(live))
	if err != nil {
		return nil, err
	}
	answer, err := serverSideApply(ctx, r, w.replanIfChanged(live), false)
	if took && err != nil && !errors.Is(err, cluster.ErrUncertain) {
		// The refusal is what the user must hear of. If this fails too, the fields stay ours, as the plan meant them to be.
		former := ownership.WithManagedFields(live, payload.List(w.live, "metadata", "managedFields"))
		_, _ = r.rewrite(ctx, live, former, cluster.Write{Manager: w.manager()})
	}
	return answer, err
}

// replanIfChanged returns the write for the object as one of our own steps has left it.
func (w write) replanIfChanged(live map[string]any) write {
	if payload.Meta(live, "resourceVersion") == payload.Meta(w.live, "resourceVersion") {
		return w
	}
	return w.planApply(live)
}

// takeOver moves to our manager the fields of an earlier tool, of our earlier manager name, and of the paths to remove.
func takeOver(ctx context.Context, r remote, w write, obstacles []morph.Path) (map[string]any, error) {
	takeover := ownership.Takeover{Manager: w.manager(), Predecessor: w.policy.Replaces, Remove: slices.Concat(w.remove, obstacles), Except: w.keep}
	if w.policy.TakesOverFields {
		rehearsal, err := serverSideApply(ctx, r, w, true)
		// No takeover makes an immutable field change, so the object is not touched for one.
		mayYetSucceed := isRepairable(err) && apierror.Of(err).Immutable(w.kind(), w.schema) == nil
		if err != nil && !mayYetSucceed && !apierror.Is(err, apierror.NoDryRun) {
			return nil, err
		}
		takeover.Contributor, takeover.Rehearsal = ownership.Contributors(w.live), rehearsal
	}
	return moveFields(ctx, r, w, takeover)
}

func moveFields(ctx context.Context, r remote, w write, takeover ownership.Takeover) (map[string]any, error) {
	list, err := takeover.ManagedFields(w.live, w.schema)
	if err != nil || list == nil {
		return w.live, err
	}
	return r.rewrite(ctx, w.live, ownership.WithManagedFields(w.live, list), cluster.Write{Manager: w.manager()})
}

// lostValues reports whether the answer lacks something that the manifest has: a {} or [] that was sent, or a value that was
// left out because the object had it. Built-in kinds drop empty values, and those that no longer apply, by design.
func (w write) lostValues(answer map[string]any) bool {
	if w.kind().BuiltIn() {
		return false
	}
	missing := func(object map[string]any) (paths []morph.Path) {
		for _, d := range morph.NewBaseline(w.body, object, w.schema).Differences {
			if d.Live == nil {
				paths = append(paths, d.Path)
			}
		}
		return paths
	}
	missingBefore := missing(w.live)
	return slices.ContainsFunc(missing(answer), func(path morph.Path) bool {
		return morph.IsZero(path.Get(w.body)) || !morph.AnyCovers(missingBefore, path)
	})
}
