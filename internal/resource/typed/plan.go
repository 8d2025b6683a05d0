package typed

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/wire"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var unknown = payload.Unknown{}

// PlanResourceChange plans from the kind's field declarations. We do not use the SDK's diff: it matches list items by
// position, treats a blank as no value, and cannot warn or check a delete.
func (s server) PlanResourceChange(ctx context.Context, request *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	t := s.types[request.TypeName]
	if t == nil {
		return s.GRPCProviderServer.PlanResourceChange(ctx, request)
	}
	if request.ClientCapabilities != nil && request.ClientCapabilities.DeferralAllowed {
		s.sessions.Current().NoteDeferralAllowed()
	}
	response := &tfprotov5.PlanResourceChangeResponse{
		PlannedState: request.ProposedNewState, PlannedPrivate: request.PriorPrivate, UnsafeToUseLegacyTypeSystem: true,
	}
	response.Diagnostics = protocolDiagnostics(diagnose(ctx, func(ctx context.Context) error {
		state, stateErr := t.decode(request.PriorState)
		config, configErr := t.decode(request.Config)
		if err := errors.Join(stateErr, configErr); err != nil {
			return err
		}
		if state != nil {
			response.PlannedIdentity = request.PriorIdentity
		}
		d := newDraft(t.fields(), config, state, decodePrivateData(request.PriorPrivate))
		var refused, err error
		if t.kind != nil {
			refused = planning{d, t.kind, s.sessions.Current()}.completePlan(ctx)
			response.PlannedPrivate = d.private.encodeInto(request.PriorPrivate)
		} else if config != nil && state != nil {
			d.allowForUnknowns(t.fields(), func(*draftPlan) {})
		}
		if t.setsPart && config != nil {
			response.PlannedPrivate = s.planPart(d).encodeInto(request.PriorPrivate)
		}
		for _, path := range d.pathsRequiringReplace() {
			response.RequiresReplace = append(response.RequiresReplace, wire.AttributePath(path))
		}
		if config != nil {
			response.PlannedState, err = t.encode(d.plan)
		}
		return errors.Join(refused, err)
	}))
	return response, nil
}

// planPart completes the draft of a resource that sets a part of an object, and returns its planned private data.
func (s server) planPart(d *draftPlan) privateData {
	private := d.private.withoutPlanData()
	switch {
	case d.state == nil:
		private.PartByState = s.unplannedParts().All()
	case private.Part != nil:
		s.unplannedParts().Remove(d.state)
	}
	if d.state != nil && private.RefreshSkipped {
		// Make the id unknown to force an update. These resource types have no other computed attribute.
		d.setArgument("id", unknown)
	}
	return private
}

// draftPlan is a plan that is being built. State is nil for a create. Config and plan are nil for a destroy.
type draftPlan struct {
	config, state, plan map[string]any
	changes             []attr.Change
	private             privateData
}

func newDraft(fields attr.Fields, config, state map[string]any, m privateData) *draftPlan {
	d := &draftPlan{config: config, state: state, private: m}
	if config == nil {
		return d
	}
	config, admitted := fields.KeepAdmitted(config, state, m.Admitted)
	d.config = config
	plan := fields.Plan(config, state, m.ExplicitlySet)
	d.plan = plan.Arguments
	d.private.Next = &configured{ExplicitlySet: plan.ExplicitlySet, Admitted: admitted}
	d.plan["id"], d.plan["timeouts"] = state["id"], config["timeouts"]
	if state == nil {
		d.plan["id"] = unknown
		return d
	}
	d.changes = fields.Changes(config, state, d.plan)
	// hashicorp/kubernetes stores new timeouts only beside another change.
	if len(d.changes) == 0 && m.ExplicitlySet == nil {
		d.plan = state
	}
	return d
}

// setArgument changes one planned argument.
func (d *draftPlan) setArgument(path string, value any) {
	d.plan = payload.Object(morph.KnownPath(path).Set(d.plan, value))
}

// keepState makes the plan one that changes nothing.
func (d *draftPlan) keepState() { d.plan, d.changes = d.state, nil }

// changesObject reports whether the plan changes the Kubernetes object, and not only arguments such as
// wait_for_rollout.
func (d *draftPlan) changesObject() bool {
	return slices.ContainsFunc(d.changes, func(c attr.Change) bool { return !c.Steers })
}

// pathsRequiringReplace returns the arguments whose change needs a new object.
func (d *draftPlan) pathsRequiringReplace() (paths []morph.Path) {
	for _, changed := range d.changes {
		if changed.Replaces {
			paths = append(paths, changed.Path)
		}
	}
	return paths
}
