package typed

import (
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// planning completes the draft of a whole object's resource.
type planning struct {
	*draftPlan
	kind    *kind
	session *session.Session
}

// completePlan finishes the draft of a create, update or destroy, and has the engine check it.
func (p planning) completePlan(ctx context.Context) error {
	if p.config == nil {
		return p.planDestroy(ctx)
	}
	if p.state == nil {
		p.applyKindRules(ctx)
		return p.planCreate(ctx)
	}
	p.findChanges(ctx)
	if err := p.compareWithLiveValues(ctx); err != nil {
		return err
	}
	if err := p.dropLateReplacements(); err != nil {
		return err
	}
	p.markResultsUnknown()
	return p.planUpdate(ctx)
}

// findChanges settles what the draft of an update changes, as far as the state and the configuration tell.
func (p planning) findChanges(ctx context.Context) {
	p.applyKindRules(ctx)
	p.allowForUnknowns(p.kind.arguments(), func(assumed *draftPlan) {
		quiet, _ := problem.Collect(ctx)
		planning{assumed, p.kind, p.session}.applyKindRules(quiet)
	})
}

// applyKindRules applies the rules that look at the resource as a whole.
func (p planning) applyKindRules(ctx context.Context) {
	if p.kind.plan != nil {
		p.kind.plan(ctx, p.draftPlan)
	}
	if p.state != nil && (p.ignoresAll() || p.describesSameObject()) {
		p.keepState()
	}
}

// ignoresAll reports whether the configuration is what Terraform passes under ignore_changes = all.
func (p planning) ignoresAll() bool {
	arguments := payload.Without(payload.Without(p.config, "id"), "timeouts")
	return payload.Equal(arguments, p.kind.arguments().WithoutComputed(p.state))
}

// describesSameObject reports whether the configuration differs from the state only in spelling. It applies only to a
// state from an import or an earlier provider.
func (p planning) describesSameObject() bool {
	if p.private.ExplicitlySet != nil || len(p.changes) == 0 || !payload.Known(p.config) {
		return false
	}
	isSameObject := p.kind.refIn(p.state) == p.kind.refIn(p.plan)
	return isSameObject && p.kind.arguments().SameLocals(p.state, p.plan) && payload.Equal(p.newOperation(nil).buildOldAndNewObjects())
}

// markResultsUnknown makes unknown the attributes that every write changes, such as resource_version, so that dependent
// resources get the new values in the same apply.
func (p planning) markResultsUnknown() {
	if !p.changesObject() && !p.private.needsApply() {
		return
	}
	for name, value := range p.config {
		// Plan the configured booleans explicitly. An import stores no argument such as wait_until_bound, and the SDK's
		// apply would fill in the default.
		if _, isFlag := value.(bool); isFlag && p.plan[name] == nil {
			p.setArgument(name, value)
		}
	}
	p.setArgument("metadata[0].resource_version", unknown)
	if attr.Digits(attr.In(p.state, "metadata")["generation"]) != "" {
		p.setArgument("metadata[0].generation", unknown)
	}
	if _, has := p.state["status"]; has && p.private.isUnfinished() {
		p.setArgument("status", unknown)
	}
}

// newOperation returns the operation that would apply the plan.
func (p planning) newOperation(c *session.Cluster) *operation {
	named := p.state
	if named == nil {
		named = p.plan
	}
	r := request{client: c, session: p.session, state: p.state, plan: p.plan, config: p.config}
	return &operation{request: r, kind: p.kind, ref: p.kind.refIn(named), private: &p.private}
}

// warnOfRepeatedWait explains an update for which the plan has no changed argument to show.
func (p planning) warnOfRepeatedWait(ctx context.Context, ref cluster.Ref) {
	if p.private.Unfinished && !p.changesObject() {
		problem.Warn(ctx, problem.New("The last apply did not finish: "+ref.String(), "The wait for %s failed, so this plan waits for it again.", ref))
	}
}
