package object

import (
	"context"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// clearEmptied empties by merge patch what the body empties, since an apply gets that wrong on custom objects.
func clearEmptied(ctx context.Context, r remote, w write) (map[string]any, error) {
	live, err := r.rewrite(ctx, w.live, w.withEmptiedBlocks(), cluster.Write{Manager: w.manager()})
	// If the step between is invalid, the apply may still succeed, and otherwise says why.
	if apierror.Is(err, apierror.Invalid, apierror.Denied) {
		return w.live, nil
	}
	return live, err
}

func (w write) withEmptiedBlocks() map[string]any {
	if w.kind().BuiltIn() {
		return w.live
	}
	return ownership.Emptied(w.sent, ownership.WithoutLeftovers(w.before, w.sent, w.live, w.schema), w.schema, w.manager())
}

// isRepairable reports whether what the live object holds may be the reason for a refusal.
func isRepairable(err error) bool { return apierror.Is(err, apierror.Invalid) || outlivedItsCRD(err) }

// outlivedItsCRD reports whether the object holds a type or names a version that its CRD no longer has. No apply gets past that.
func outlivedItsCRD(err error) bool {
	return apierror.Is(err, apierror.RetiredVersion) || len(apierror.Of(err).Retyped()) > 0
}

// repairAndApply clears the way for an apply that could never succeed by itself. Failure is returned if there is no way.
func repairAndApply(ctx context.Context, r remote, in intent, failure error) (map[string]any, error) {
	live, err := r.get(ctx)
	if err != nil || live == nil {
		return nil, failure
	}
	w := in.planApply(live)
	var obstacles []morph.Path
	switch refused := apierror.Of(failure); refused.Reason() {
	case apierror.RetiredVersion:
		live, err = r.rewrite(ctx, live, ownership.InOwnVersion(live), cluster.Write{Manager: w.manager()})
	case apierror.Mistyped:
		live, err = overwrite(ctx, r, w, refused.Retyped())
	default:
		obstacles, err = findObstacles(ctx, r, w, failure)
	}
	if err != nil {
		return nil, err
	}
	return takeAndApply(ctx, r, w.replanIfChanged(live), obstacles)
}

// overwrite writes our values, or none, over some fields. The merge patch
// makes us their owner a second time, as an updater, and that entry is then folded into our own.
func overwrite(ctx context.Context, r remote, w write, fields []string) (map[string]any, error) {
	mended := w.live
	for _, field := range fields {
		// The schema no longer fits the live object, and so cannot guide the search.
		if path := ownership.Locate(field, w.live, nil); path != nil {
			mended = payload.Object(path.Set(mended, path.Get(w.sent)))
		}
	}
	live, err := r.rewrite(ctx, w.live, mended, cluster.Write{Manager: w.manager()})
	if err != nil {
		return nil, err
	}
	updater := func(m ownership.Manager) bool { return m == ownership.Manager{Name: w.manager()} }
	return moveFields(ctx, r, w.replanIfChanged(live), ownership.Takeover{Manager: w.manager(), Predecessor: updater})
}

// dryRunAsPatch is the dry run of a write that comes after a takeover, which no dry run of an apply can show.
func dryRunAsPatch(ctx context.Context, r remote, w write, obstacles []morph.Path) error {
	_, err := r.rewrite(ctx, w.live, w.predictObject(obstacles), cluster.Write{Manager: w.manager(), DryRun: true})
	return err
}

// findObstacles finds by dry runs the parts of the live object that make a write invalid, such as the volume type
// that someone put in place of ours, or a default that no longer fits. The write fails if any of the returned paths remains.
// If there are none to be found it returns failure, and if their owner does not yield, a conflict.
func findObstacles(ctx context.Context, r remote, w write, failure error) ([]morph.Path, error) {
	var blamed []morph.Path
	for _, cause := range apierror.Of(failure).Causes {
		blamed = append(blamed, cause.Path())
	}
	obstacles := slices.DeleteFunc(ownership.Rivals(w.sent, w.live, w.schema, blamed), func(path morph.Path) bool {
		// What the body has and the write leaves out is left on purpose.
		inBody := w.inBody(path)
		return inBody != nil && inBody.Get(w.body) != nil
	})
	if len(obstacles) == 0 || apierror.Of(failure).Immutable(w.kind(), w.schema) != nil {
		return nil, failure
	}
	switch err := dryRunAsPatch(ctx, r, w, obstacles); {
	case apierror.Is(err, apierror.Stale):
		return nil, err
	case err != nil:
		return nil, failure
	}
	for i := len(obstacles) - 1; i >= 0; i-- {
		fewer := slices.Delete(slices.Clone(obstacles), i, i+1)
		if err := dryRunAsPatch(ctx, r, w, fewer); err == nil {
			obstacles = fewer
		} else if !apierror.Is(err, apierror.Invalid, apierror.Denied) {
			return nil, err
		}
	}
	return obstacles, w.policy.Stopping(w.live, w.conflictsAt(obstacles))
}
