package helmrelease

import (
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// PlanCreate plans a new resource, which may be the second half of a replacement. The note is the one in the call's private data.
func (p *Provider) PlanCreate(ctx context.Context, planner check.Planner, a Arguments, note change.PlanNote) (Plan, error) {
	plan := unknownRevision
	plan.Note = change.PlanNote{AllowDataLoss: a.AllowDataLoss}
	if !a.NameIsUnknown {
		plan.Note.Successor = refOf(a.release())
	}
	if planner.Session.Applying() {
		return plan, nil
	}
	if planner.Cluster == nil || a.NameIsUnknown {
		if planner.Cluster == nil && !session.ClusterIsComing(ctx, planner.ConnectError) {
			return plan, planner.ConnectError
		}
		warnOfUnknownUpgrade(ctx, a)
		_, err := p.fetchForPlan(ctx, a, a.Source)
		return plan, err
	}

	// Terraform plans a tainted resource as a bare create, after it has refreshed the old one.
	isReplacement := note.FirstCall == a.release().ID() || p.refreshed.has(a.release())
	r, err := p.openForCreate(ctx, planner.Cluster, a)
	if err != nil {
		return plan, err
	}
	if refusal := r.checkNameIsFree(a); refusal != nil && !isReplacement {
		return plan, object.Report(ctx, object.Doubt(refusal))
	}
	return plan, r.planFirstRevision(ctx, planner, a, isReplacement, note)
}

func (r *release) planFirstRevision(ctx context.Context, planner check.Planner, a Arguments, isReplacement bool, note change.PlanNote) error {
	found, err := r.fetchForPlan(ctx, a, r.sourceForCreate(a))
	var d *draft
	if found != nil && err == nil {
		d, err = r.renderForPlan(ctx, a, found, nil, isReplacement && r.history.isReplaceable())
	}
	if err != nil {
		return err
	}
	if r.history.deployed() != 0 && !isReplacement {
		problem.Warn(ctx, problem.New("The release exists, and is upgraded: "+r.ref().String(), "%s exists, although the CLI shows a create. "+
			"Applying upgrades it with these values. To see each object's change first, import %s/%s instead.", r.ref(), a.Namespace, a.Name))
	}
	if d == nil {
		request := r.request(a)
		request.Content = change.Content{Unknown: true}
		return r.check(ctx, planner, request)
	}

	// A create's `objects` is unknown. The prediction only tells what becomes of the objects that exist.
	predicted := prediction{texts: map[string]any{}}
	if len(r.members) > 0 {
		predicted = r.predict(ctx, d)
	}
	return r.checkDraft(ctx, planner, d, predicted, note)
}

func warnOfUnknownUpgrade(ctx context.Context, a Arguments) {
	if a.UpgradeInstall {
		problem.Warn(ctx, problem.New("The release may exist: "+a.Name, "The plan cannot look for the release. If it exists, upgrade_install upgrades it, "+
			"which deletes the objects that this chart lacks and recreates those whose immutable fields change. The apply stops before it loses data that allow_data_loss does not name."))
	}
}

// openForCreate finds what an earlier release of the name has left.
func (p *Provider) openForCreate(ctx context.Context, c *session.Cluster, a Arguments) (*release, error) {
	// The new arguments tell which of another program's values are no secret.
	known := a
	known.WriteOnlyRevision = 0
	r, err := p.open(ctx, c, a.release(), State{Arguments: known})
	if err != nil || !r.history.exists() {
		return r, err
	}
	return r, r.refreshMembers(ctx, a)
}

// checkNameIsFree refuses a create over a release that exists, unless that is an unfinished install of this provider's or the arguments allow it.
func (r *release) checkNameIsFree(a Arguments) error {
	latest := r.history.latest()
	isUnfinished := r.history.deployed() == 0
	switch {
	case len(r.history) == 0, r.history.owner() == ownerMadeWay, a.UpgradeInstall:
		return nil
	case isUnfinished && latest.note != nil, a.Replace && (isUnfinished || latest.status == failed):
		return nil
	case isUnfinished:
		return problem.New("The release already exists", "%s has a revision that is %s, which another program has written. "+
			"To install over it, set replace = true. Otherwise choose another name.", r.ref(), latest.status)
	}
	return problem.New("The release already exists", "%s already exists, and this resource did not install it. To manage it here, import it with the id %q, "+
		"or set upgrade_install = true. Otherwise choose another name.", r.ref(), a.Namespace+"/"+a.Name)
}

// Create installs a release, or goes on from one that an earlier run has left. With an error the state is nil if no release is this resource's.
func (p *Provider) Create(ctx context.Context, c *session.Cluster, a Arguments) (*State, error) {
	// When a block is renamed, Terraform creates and destroys its release at once.
	defer c.Lock(refOf(a.release()))()
	r, err := p.openForCreate(ctx, c, a)
	if err == nil {
		err = r.checkNameIsFree(a)
	}
	if err == nil {
		err = r.checkWritable()
	}
	if err != nil {
		return nil, err
	}
	r.prior.Private.Owner = object.NewAdoptionID()
	isReplacement := p.madeWay.has(a.release())
	state, failure := r.deploy(ctx, a, r.sourceForCreate(a), deployment{startsOver: isReplacement && r.history.isReplaceable()})
	if state == nil && isReplacement && r.history.exists() {
		// The replaced resource has left the release, which would be in no state.
		state, failure = r.conclude(ctx, a, nil, failure)
	}
	if state != nil && failure != nil {
		// Terraform stores the arguments, although they have not been applied.
		state.Private.Unrecorded = true
	}
	return state, failure
}
