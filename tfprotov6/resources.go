package tfprotov6

import (
	"context"
	"errors"
	"fmt"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// resource is a managed resource type, in terms of decoded values.
type resource interface {
	schema() *proto.Schema
	validate(ctx context.Context, config attributes) error
	// read returns nil values if the thing is gone.
	read(ctx context.Context, state instance) (instance, error)
	// plan is called for a create, where prior has nil values, and an update.
	plan(ctx context.Context, prior instance, config attributes) (plannedChange, error)
	// apply creates or updates. With an error it returns what the state must hold, or nil for the prior state.
	apply(ctx context.Context, prior instance, planned, config attributes) (*instance, error)
	destroy(ctx context.Context, prior instance) error
}

// plannedChange is the plan of a create or an update.
type plannedChange struct {
	values attributes
	// replace is the attribute that forces a new thing, if any.
	replace string
	// private passes through even a create's plan: in a replacement it is what the delete gets, together with the note.
	private []byte
	note    change.PlanNote
}

// following returns the change with what the engine has planned.
func (c plannedChange) following(plan check.Plan) plannedChange {
	c.note = plan.Note
	if len(c.private) == 0 {
		c.private = plan.Private
	}
	return c
}

// destroyPlanner is a resource that has something to say before it is destroyed.
type destroyPlanner interface {
	planDestroy(ctx context.Context, prior instance) (check.Plan, error)
}

// instance is a resource's state and private data, and its identity if the type has one.
type instance struct {
	values   attributes
	private  []byte
	identity *identified
}

func (s *server) resource(name string) (resource, error) {
	if found, ok := s.resources[name]; ok {
		return found, nil
	}
	return nil, fmt.Errorf("this provider has no resource type %q", name)
}

func (s *server) ValidateResourceConfig(ctx context.Context, request *proto.ValidateResourceConfigRequest) (*proto.ValidateResourceConfigResponse, error) {
	r, err := s.resource(request.TypeName)
	if err != nil {
		return nil, err
	}
	return &proto.ValidateResourceConfigResponse{Diagnostics: s.run(ctx, func(ctx context.Context) error {
		config, err := decode(request.Config, r.schema())
		if err != nil {
			return err
		}
		if err := r.validate(ctx, config); err != nil {
			return err
		}
		return checkWriteOnlySupport(r.schema(), config, request.ClientCapabilities)
	})}, nil
}

func checkWriteOnlySupport(schema *proto.Schema, config attributes, client *proto.ValidateResourceConfigClientCapabilities) error {
	for _, attribute := range schema.Block.Attributes {
		if attribute.WriteOnly && config.get(attribute.Name) != nil && (client == nil || !client.WriteOnlyAttributesAllowed) {
			return problem.New("Write-only arguments are not supported",
				"%s needs Terraform or OpenTofu 1.11 or newer.", attribute.Name)
		}
	}
	return nil
}

func (s *server) ReadResource(ctx context.Context, request *proto.ReadResourceRequest) (*proto.ReadResourceResponse, error) {
	r, err := s.resource(request.TypeName)
	if err != nil {
		return nil, err
	}
	response := &proto.ReadResourceResponse{NewState: request.CurrentState, Private: request.Private, NewIdentity: request.CurrentIdentity}
	response.Diagnostics = s.run(ctx, func(ctx context.Context) error {
		values, err := decode(request.CurrentState, r.schema())
		if err != nil || values == nil {
			return err
		}
		fresh, err := r.read(ctx, instance{values: values, private: request.Private})
		if err != nil {
			return err
		}
		return fresh.encodeInto(r.schema(), &response.NewState, &response.Private, &response.NewIdentity)
	})
	return response, nil
}

// encodeInto sets all of a response's fields, or none.
func (i instance) encodeInto(schema *proto.Schema, state **proto.DynamicValue, private *[]byte, identity **proto.ResourceIdentityData) error {
	encoded, err := i.values.encode(schema)
	if err != nil {
		return err
	}
	encodedIdentity, err := i.identity.encode()
	if err == nil {
		*state, *private, *identity = encoded, i.private, encodedIdentity
	}
	return err
}

func (s *server) PlanResourceChange(ctx context.Context, request *proto.PlanResourceChangeRequest) (*proto.PlanResourceChangeResponse, error) {
	r, err := s.resource(request.TypeName)
	if err != nil {
		return nil, err
	}
	response := &proto.PlanResourceChangeResponse{
		PlannedState: request.ProposedNewState, PlannedPrivate: request.PriorPrivate, PlannedIdentity: request.PriorIdentity,
		UnsafeToUseLegacyTypeSystem: s.standsInForSDK,
	}
	if request.ClientCapabilities != nil && request.ClientCapabilities.DeferralAllowed {
		s.session().NoteDeferralAllowed()
	}
	response.Diagnostics = s.run(ctx, func(ctx context.Context) error { return s.planChange(ctx, r, request, response) })
	return response, nil
}

func (s *server) planChange(ctx context.Context, r resource, request *proto.PlanResourceChangeRequest, response *proto.PlanResourceChangeResponse) error {
	destroying, err := request.ProposedNewState.IsNull()
	planner, plansDestroy := r.(destroyPlanner)
	if err != nil {
		return err
	}
	if destroying && !plansDestroy {
		return nil
	}
	values, err := decode(request.PriorState, r.schema())
	if err != nil {
		return err
	}
	prior := instance{values: values, private: request.PriorPrivate}
	if destroying {
		plan, err := planner.planDestroy(ctx, prior)
		response.PlannedPrivate = withNote(prior.private, plan.Note)
		return err
	}
	config, err := decode(request.Config, r.schema())
	if err != nil {
		return err
	}
	if values == nil {
		response.PlannedIdentity = nil
	}
	planned, err := r.plan(ctx, prior, config)
	err = errors.Join(err, s.checkPrintedPredecessor(request.TypeName, prior, config, planned))
	if err != nil {
		return err
	}
	if planned.replace != "" {
		response.RequiresReplace = append(response.RequiresReplace, tftypes.NewAttributePath().WithAttributeName(planned.replace))
	}
	response.PlannedPrivate = withNote(planned.private, planned.note)
	response.PlannedState, err = planned.values.encode(r.schema())
	return err
}

func (s *server) ApplyResourceChange(ctx context.Context, request *proto.ApplyResourceChangeRequest) (*proto.ApplyResourceChangeResponse, error) {
	r, err := s.resource(request.TypeName)
	if err != nil {
		return nil, err
	}
	s.session().BeginApplying()
	// Until the work says otherwise the answer is the prior state, so that no error or panic loses it or leaks an unknown.
	response := &proto.ApplyResourceChangeResponse{
		NewState: request.PriorState, Private: request.PlannedPrivate, NewIdentity: request.PlannedIdentity,
		UnsafeToUseLegacyTypeSystem: s.standsInForSDK,
	}
	response.Diagnostics = s.run(ctx, func(ctx context.Context) error {
		result, err := applyChange(ctx, r, request)
		if result != nil {
			err = errors.Join(err, result.encodeInto(r.schema(), &response.NewState, &response.Private, &response.NewIdentity))
		}
		return err
	})
	return response, nil
}

func applyChange(ctx context.Context, r resource, request *proto.ApplyResourceChangeRequest) (*instance, error) {
	values, priorErr := decode(request.PriorState, r.schema())
	planned, plannedErr := decode(request.PlannedState, r.schema())
	config, configErr := decode(request.Config, r.schema())
	if err := errors.Join(priorErr, plannedErr, configErr); err != nil {
		return nil, err
	}
	prior := instance{values: values, private: request.PlannedPrivate}
	if planned != nil {
		return r.apply(ctx, prior, planned, config)
	}
	if err := r.destroy(ctx, prior); err != nil {
		return nil, err
	}
	return &instance{}, nil
}
