package helmrelease

import (
	"context"
	"errors"
	"fmt"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/run"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// undo does what atomic and cleanup_on_fail ask for after a failed revision.
func (r *release) undo(ctx context.Context, d *draft, request change.Request, outcome run.Outcome) error {
	ctx, cancel := object.WithTimeout(ctx, "rollback", max(object.DefaultTimeout, 3*request.WaitLimit))
	defer cancel()
	switch {
	case d.Atomic && d.action == change.Install:
		return r.uninstallFailed(ctx, request, outcome)
	case d.Atomic:
		return r.rollBack(ctx, request, outcome)
	case d.CleanupOnFail && d.action == change.Upgrade:
		cleaned, err := run.Undo(ctx, r.cluster(), change.DeleteAdded, request, outcome)
		r.takeOutcome(cleaned, request)
		return err
	}
	return nil
}

// uninstallFailed leaves the data of the failed install in the cluster. It has the release's marks, so the next install goes on with it.
func (r *release) uninstallFailed(ctx context.Context, request change.Request, outcome run.Outcome) error {
	undone, err := run.Undo(ctx, r.cluster(), change.RollBack, request, outcome)
	r.takeOutcome(undone, request)
	if err == nil {
		err = r.deleteRecords(ctx, r.history)
	}
	if err == nil {
		problem.Warn(ctx, problem.New("The release was uninstalled: "+r.ref().String(), "The install of %s failed, and atomic is set, so what it had made was deleted.", r.ref()))
	}
	return err
}

// rollBack applies the deployed record again, as a new revision.
func (r *release) rollBack(ctx context.Context, request change.Request, outcome run.Outcome) error {
	target := r.revisions[r.history.deployed()]
	copied := *target.record
	copied.Revision = r.history.latest().revision + 1
	next := &revision{stored: stored{record: &copied}, content: target.content, note: target.note, hidden: target.hidden}
	next.note.UndoesCreate = r.prior.Results.Status == ""
	if err := r.addRevision(ctx, next, pendingRollback); err != nil {
		return err
	}
	undone, err := run.Undo(ctx, r.cluster(), change.RollBack, request, outcome)
	r.takeOutcome(undone, request)
	if err != nil {
		limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordLimit)
		defer cancel()
		fault := problem.List(err)[0]
		return errors.Join(problem.New("The rollback failed too", "%s could not be rolled back to revision %d.\n\n%s: %s", r.ref(), target.Revision, fault.Summary, fault.Detail),
			r.setStatus(limited, next, failed, fault.Summary))
	}
	problem.Warn(ctx, problem.New("The release was rolled back: "+r.ref().String(), "The upgrade of %s failed, and atomic is set, so revision %d was applied again, "+
		"as revision %d. The next plan shows the upgrade again.", r.ref(), target.Revision, next.Revision))
	return r.markDeployed(ctx, next, fmt.Sprint("Rollback to ", target.Revision))
}
