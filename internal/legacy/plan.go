package legacy

import (
	"context"
	"errors"

	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/legacy/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/session"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// PlanResourceChange adds to the SDK's plan what that has no place for: the checks of a delete, and warnings.
func (s server) PlanResourceChange(ctx context.Context, request *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	response, err := s.GRPCProviderServer.PlanResourceChange(ctx, request)
	k := kindOf(request.TypeName)
	if err != nil || k == nil || response.PlannedState == nil {
		return response, err
	}
	p := planning{kind: k, session: s.sessions.Current(), memo: memoIn(request.PriorPrivate), replaces: len(response.RequiresReplace) > 0}
	faults := diagnose(ctx, func(ctx context.Context) (err error) {
		var stateErr, planErr, configErr error
		p.state, stateErr = k.decode(request.PriorState)
		p.plan, planErr = k.decode(response.PlannedState)
		p.config, configErr = k.decode(request.Config)
		if err := errors.Join(stateErr, planErr, configErr); err != nil {
			return err
		}
		p.memo, err = p.check(ctx)
		return err
	})
	response.PlannedPrivate = p.memo.into(response.PlannedPrivate)
	for _, fault := range faults {
		severity := tfprotov5.DiagnosticSeverityError
		if fault.Severity == diag.Warning {
			severity = tfprotov5.DiagnosticSeverityWarning
		}
		response.Diagnostics = append(response.Diagnostics, &tfprotov5.Diagnostic{Severity: severity, Summary: fault.Summary, Detail: fault.Detail})
	}
	return response, nil
}

func (k *kind) decode(encoded *tfprotov5.DynamicValue) (map[string]any, error) {
	if encoded == nil {
		return nil, nil
	}
	value, err := msgpack.Unmarshal(encoded.MsgPack, k.valueType())
	if err != nil {
		return nil, err
	}
	return attr.Arguments(value), nil
}

// planning is one call of a plan. State is nil for a create, and plan for a destroy.
type planning struct {
	kind                *kind
	session             *session.Session
	state, plan, config map[string]any
	memo                memo
	// replaces says that the SDK has found a change that needs a new object.
	replaces bool
}

// check returns the memo for what follows the call.
func (p planning) check(ctx context.Context) (memo, error) {
	if p.state == nil {
		return p.checkCreate(ctx)
	}
	d := lifecycle.Deletion{Record: p.memo.record(p.kind.refIn(p.state), p.state), Why: lifecycle.Destroyed}
	if p.plan != nil {
		switch {
		case p.session.Applying():
		case p.replaces:
			// The CLI drops the warnings of a replacement's second call.
			d.Warn(ctx)
		case !payload.Equal(p.state, p.plan):
			lifecycle.WarnOfDrift(ctx, lifecycle.Spec{}, lifecycle.Prior{Record: d.Record})
		}
		return memo{Made: p.memo.Made, Prior: &d.Record}, nil
	}
	if err := p.checkDelete(ctx, d); err != nil {
		return p.memo, err
	}
	d.Warn(ctx)
	if c, unreachable := p.session.Provider(); unreachable == nil && !p.session.Applying() {
		return p.memo, lifecycle.PlanLeaving(ctx, c, d)
	}
	return p.memo, nil
}

// checkCreate learns of a replacement from the first call or, for a tainted resource, from its refresh.
func (p planning) checkCreate(ctx context.Context) (memo, error) {
	// A connection that does not work has its error where it is needed.
	c, _ := p.session.Provider()
	ref := p.kind.refIn(p.plan)
	old := p.memo.Prior
	if c != nil {
		c.Expect(lifecycle.WithName(nil, ref))
		if private, found := c.Manager(ref); found && old == nil {
			old = memoIn(private).Prior
		}
	}
	if old == nil || p.session.Applying() {
		return p.memo, nil
	}
	d := lifecycle.Deletion{Record: *old, Why: lifecycle.Replaced}
	if err := p.checkDelete(ctx, d); err != nil || c == nil || !payload.Known(p.config) || p.kind.builtInName != "" {
		return memo{Prior: old}, err
	}
	d.Warn(ctx)
	o := operation{request: request{client: c, plan: p.plan, config: p.config}, kind: p.kind, ref: ref}
	_, object, err := o.objects(ctx)
	if err == nil {
		err = lifecycle.CheckSuccessor(ctx, c, typedSpec(object), *old)
	}
	return memo{Prior: old}, inArguments(err, p.kind.arguments())
}

func (p planning) checkDelete(ctx context.Context, d lifecycle.Deletion) error {
	c, unreachable := p.session.Provider()
	if unreachable != nil {
		return d.CheckKind(p.session.Protected)
	}
	_, err := lifecycle.PlanDelete(ctx, c, d)
	return err
}
