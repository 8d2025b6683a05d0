package helmrelease

import (
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/run"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// openForRemoval opens a release with all that it has now, whatever has happened since the state was written.
// One that another resource has adopted has no members here.
func (p *Provider) openForRemoval(ctx context.Context, c *session.Cluster, prior State) (*release, error) {
	r, err := p.open(ctx, c, prior.release(), prior)
	switch {
	case err != nil, !r.history.exists(), r.isAnothers():
		return r, err
	case r.isAsLastSeen():
		return r, r.openMembers(ctx)
	}
	return r, r.refreshMembers(ctx, prior.Arguments)
}

// PlanDestroy plans the end of a release.
func (p *Provider) PlanDestroy(ctx context.Context, planner check.Planner, prior State) (check.Plan, error) {
	request, err := p.storedRequest(ctx, planner, prior, prior.Arguments)
	if err != nil {
		return check.Plan{}, err
	}
	return planner.Destroy(ctx, request)
}

// planRename plans the uninstall of the old release. The CLI shows a replacement, which does not tell that data would be lost.
func (p *Provider) planRename(ctx context.Context, planner check.Planner, prior State, a Arguments) (Plan, error) {
	plan := unknownRevision
	plan.MustReplace, plan.Note.FirstCall = true, prior.release().ID()
	if planner.Session.Applying() {
		return plan, nil
	}
	old := prior.Arguments
	old.AllowDataLoss = a.AllowDataLoss
	request, err := p.storedRequest(ctx, planner, prior, old)
	if err != nil {
		return plan, err
	}
	request.Action, request.MustReplace = change.Uninstall, true
	_, err = planner.Update(ctx, request, request.Ownership, false)
	return plan, err
}

// Delete uninstalls a release. If the plan's note says that a resource of the same name follows, it only hands the release off to that resource.
func (p *Provider) Delete(ctx context.Context, c *session.Cluster, prior State, note change.PlanNote) error {
	id := prior.release()
	defer c.Lock(refOf(id))()
	r, err := p.openForRemoval(ctx, c, prior)
	switch {
	case err != nil:
		return err
	case !r.history.exists():
		return r.confirmGone(ctx)
	case r.isAnothers(), p.deployed.has(id):
		problem.Warn(ctx, problem.New("The release was left in the cluster", "%s was not uninstalled, because another resource has adopted it.", r.ref()))
		return nil
	case !note.Destroy && note.Successor == r.ref():
		p.madeWay.add(id)
		return r.setOwner(ctx, ownerMadeWay)
	}
	if err := r.checkWritable(); err != nil {
		return err
	}

	request := r.request(prior.Arguments)
	request.Stored = prior.withHooks(r.revisions[r.history.latest().revision].content)
	if note.Destroy {
		request = request.Deleting(note)
	} else {
		request.Action, request.AllowDataLoss = change.Uninstall, note.AllowDataLoss
	}
	if err := run.Delete(ctx, c, request); err != nil {
		return err
	}
	return r.deleteRecords(ctx, r.history)
}

// confirmGone refuses to take a release for uninstalled because the connection leads elsewhere.
func (r *release) confirmGone(ctx context.Context) error {
	isElsewhere, err := r.isInOtherCluster(ctx)
	if isElsewhere && !r.prior.Private.PendingCode.SkipsRefresh() {
		return r.planIsForOtherCluster()
	}
	return err
}
