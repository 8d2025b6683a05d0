package helmrelease

import (
	"context"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/run"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// resume opens a release as the state has it, for a change. It refuses a release that has had another revision since.
func (p *Provider) resume(ctx context.Context, c *session.Cluster, prior State) (*release, error) {
	r, err := p.open(ctx, c, prior.release(), prior)
	switch {
	case err != nil:
		return nil, err
	case r.isAsLastSeen():
		return r, r.openMembers(ctx)
	case prior.Private.Revision == 0 && r.history.exists():
		// The state is hashicorp/helm's, and no refresh has read it.
		return r, r.refreshMembers(ctx, prior.Arguments)
	}
	if isElsewhere, _ := r.isInOtherCluster(ctx); isElsewhere {
		return nil, r.planIsForOtherCluster()
	}
	return nil, changedMeanwhile(prior.release())
}

func (r *release) planIsForOtherCluster() error {
	return problem.New("The connection leads to another cluster", "The plan was made for the cluster that has %s, and the provider now connects to another. "+
		"Nothing was changed. Check the kubeconfig, its context and the host. If this cluster is meant, plan again, with refreshing on.", r.ref())
}

// Update upgrades a release or corrects its drift. Planned is the plan's `objects`.
// With an error, the state is nil if the prior one still holds.
func (p *Provider) Update(ctx context.Context, c *session.Cluster, prior State, a Arguments, planned any) (*State, error) {
	defer c.Lock(refOf(prior.release()))()
	wasAnnounced, err := p.needsRevision(ctx, c, prior, a)
	if err != nil {
		return nil, err
	}
	if prior.Private.PendingCode.SkipsRefresh() {
		return p.updateUnrefreshed(ctx, c, prior, a, wasAnnounced)
	}
	r, err := p.resume(ctx, c, prior)
	if err != nil {
		return nil, err
	}
	return r.update(ctx, a, wasAnnounced, deployment{planned: planned})
}

// updateUnrefreshed follows a plan that was made without the cluster. WasAnnounced says that the plan has named the state's objects as in danger.
func (p *Provider) updateUnrefreshed(ctx context.Context, c *session.Cluster, prior State, a Arguments, wasAnnounced bool) (*State, error) {
	r, err := p.open(ctx, c, prior.release(), prior)
	if err != nil {
		return nil, err
	}
	if !r.history.exists() {
		// The same apply has rebuilt the cluster, so the release is installed, in the version that it had.
		source, _ := p.chooseSource(prior, a)
		if !wasAnnounced && a.SelectsVersion() {
			source.Version = prior.Results.Metadata.Version
		}
		r.prior.Private = Private{Owner: prior.Private.Owner}
		return r.deploy(ctx, a, source, deployment{})
	}

	fresh, err := r.refresh(ctx)
	if err != nil {
		return nil, err
	}
	how := deployment{unannounced: slices.DeleteFunc(r.members.Keys(), func(key string) bool {
		_, wasKnown := prior.Private.Members[key]
		return wasAnnounced && wasKnown
	})}
	r.prior = *fresh
	needsRevision, err := p.needsRevision(ctx, c, *fresh, a)
	if err != nil {
		return fresh, err
	}
	updated, err := r.update(ctx, a, needsRevision, how)
	if updated == nil {
		// The next plan can name these objects, even if it has no cluster either.
		return fresh, err
	}
	return updated, err
}

func (r *release) update(ctx context.Context, a Arguments, needsRevision bool, how deployment) (*State, error) {
	if !needsRevision {
		return r.repair(ctx, a, how)
	}
	if err := r.checkWritable(); err != nil {
		return nil, err
	}
	source, _ := r.chooseSource(r.prior, a)
	return r.deploy(ctx, a, source, how)
}

// repairRequest asks for the objects as the deployed record has them, with no hook.
func (r *release) repairRequest(a Arguments) change.Request {
	request := r.request(a)
	request.Content = change.Content{Objects: request.Stored.Objects}
	return request
}

// repair corrects drift, and takes on the arguments that need no revision.
func (r *release) repair(ctx context.Context, a Arguments, how deployment) (*State, error) {
	var failure error
	if len(r.prior.Private.Restored) > 0 || r.prior.Results.Pending != "" {
		if err := r.checkWritable(); err != nil {
			return nil, err
		}
		request := r.repairRequest(a)
		request.Unplanned = how.unannounced
		var outcome run.Outcome
		outcome, failure = run.Update(ctx, r.cluster(), request)
		if !outcome.Began {
			return nil, failure
		}
		r.restarted = request.Restarts()
		r.members = r.members.After(outcome.Objects, request.Spec.Visibility())
	}
	if failure == nil && a.MaxHistory != r.prior.MaxHistory && !r.isAnothers() {
		failure = r.trimHistory(ctx, a.MaxHistory)
	}
	return r.conclude(ctx, a, r.prior.Private.generatedValues(), failure)
}

// conclude returns the state after an apply.
func (r *release) conclude(ctx context.Context, a Arguments, generatedIn map[string][]generated, failure error) (*State, error) {
	state := r.describe(ctx, a, generatedIn)
	state.Private.DigestOnDisk, state.Results.Restarted = "", r.restarted
	if failure == nil {
		state.Private.IsUnpinned = r.Major == 3 && a.Version == "" && a.SelectsVersion()
		state.Private.Unrecorded, state.Results.Pending = false, ""
	}
	return state, failure
}
