package tfprotov6

import (
	"context"
	"errors"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/policy"
)

const policyType = policy.ResourceType

// policyResource is kubernetes_validating_admission_policy_v1.
type policyResource struct{ *server }

var policySchema = &proto.Schema{Block: body("Manages a ValidatingAdmissionPolicy: checks in CEL that the API server runs on requests. "+
	"It takes effect once a ValidatingAdmissionPolicyBinding names it.",
	[]*declared{
		orComputed(optional("id", tftypes.String, "The policy's name.")),
		policyArgument(policy.Metadata), policyArgument(policy.Spec),
		optional("overlay", tftypes.String, "YAML or JSON to merge over the object last, for fields that have no argument. Null removes. It cannot change the name."),
	},
	single(timeoutsBlock("create", "read", "update", "delete")),
)}

func policyArgument(field policy.Field) *declared {
	types := map[policy.Type]tftypes.Type{policy.Text: tftypes.String, policy.Number: tftypes.Number, policy.Texts: stringList, policy.TextMap: stringMap}
	argument := optional(field.Name, types[field.Type], field.Doc)
	argument.Required, argument.Optional, argument.Computed = field.Required, !field.Required, field.Computed
	if field.Default != "" {
		argument.Description += " Defaults to `" + field.Default + "`."
	}
	if field.Fields == nil {
		return argument
	}
	argument.NestedType = &proto.SchemaObject{Nesting: proto.SchemaObjectNestingModeSingle}
	if field.Type == policy.Objects {
		argument.NestedType.Nesting = proto.SchemaObjectNestingModeList
	}
	for _, inner := range field.Fields {
		argument.NestedType.Attributes = append(argument.NestedType.Attributes, policyArgument(inner))
	}
	return argument
}

func (policyResource) schema() *proto.Schema { return policySchema }

func policyArguments(values attributes) policy.Arguments {
	return policy.Arguments{ID: values.get("id"), Metadata: values.get("metadata"), Spec: values.get("spec"), Overlay: values.get("overlay")}
}

func withPolicy(values attributes, a policy.Arguments) attributes {
	return values.with(map[string]any{"id": a.ID, "metadata": a.Metadata, "spec": a.Spec, "overlay": a.Overlay})
}

func openPolicy(stored instance) (policy.State, error) {
	private, _, err := decodePrivate[policy.Private](stored.private)
	return policy.Open(policyArguments(stored.values), private), err
}

func closePolicy(values attributes, state policy.State) (instance, error) {
	result, err := sealed(withPolicy(values, state.Arguments), state.Private)
	result.identity = identifyObject(policyIdentity, state.Record.Ref)
	return result, err
}

func (policyResource) validate(_ context.Context, config attributes) error {
	_, err := timeouts(config)
	return errors.Join(err, policyArguments(config).Validate())
}

func (r policyResource) read(ctx context.Context, stored instance) (instance, error) {
	state, err := openPolicy(stored)
	if err != nil {
		return instance{}, err
	}
	fresh := &state
	err = r.withTimeout(ctx, stored.values, "read", func(ctx context.Context, c *session.Cluster) (err error) {
		fresh, err = state.Refresh(ctx, c)
		return err
	})
	// While the cluster is unknown, the state stays as it is, and the plan has an update that looks again.
	if session.ClusterIsComing(ctx, err) {
		state.RefreshSkipped, err = true, nil
	}
	if err != nil || fresh == nil {
		return instance{}, err
	}
	result, err := closePolicy(stored.values, *fresh)
	r.planner(stored.values).Refreshed(fresh.Request(), result.private)
	return result, err
}

func (r policyResource) plan(ctx context.Context, prior instance, values attributes) (plannedChange, error) {
	if prior.values != nil {
		return r.planUpdate(ctx, prior, values)
	}
	config, planner := policyArguments(values), r.planner(values)
	// There is private data if this is the second half of a replacement.
	planned := plannedChange{values: withPolicy(values, config.PlanCreate()), private: prior.private}
	request, err := policy.PlanRequest(ctx, planner.Cluster, config, nil)
	if err != nil {
		return planned, err
	}
	plan, err := planner.Create(ctx, request, noteIn(prior.private))
	return planned.following(plan), err
}

func (r policyResource) planUpdate(ctx context.Context, prior instance, values attributes) (plannedChange, error) {
	state, err := openPolicy(prior)
	if err != nil {
		return plannedChange{}, err
	}
	config, planner := policyArguments(values), r.planner(values)
	arguments, isRenamed := state.PlanUpdate(config)
	planned := plannedChange{values: withPolicy(values, arguments)}
	// The delete of a replacement gets the record this way, even if the state had none.
	planned.private, err = encodePrivate(state.Private)
	request := state.Request()
	request.MustReplace = isRenamed
	if err == nil && !isRenamed && changesPolicy(prior.values, planned.values) {
		request, err = policy.PlanRequest(ctx, planner.Cluster, config, &state)
	}
	if err != nil {
		return planned, err
	}
	plan, err := planner.Update(ctx, request, request.Ownership, false)
	switch {
	case isRenamed:
		planned.replace = "metadata"
	case plan.MustReplace:
		planned.replace = "spec"
	}
	return planned.following(plan), err
}

func changesPolicy(before, after attributes) bool {
	return !before.same(after, "metadata", "spec", "overlay")
}

func (r policyResource) planDestroy(ctx context.Context, prior instance) (check.Plan, error) {
	state, err := openPolicy(prior)
	if err != nil {
		return check.Plan{}, err
	}
	return r.planner(prior.values).Destroy(ctx, state.Request())
}

func (r policyResource) apply(ctx context.Context, prior instance, planned, _ attributes) (*instance, error) {
	var before, after *policy.State
	if prior.values != nil {
		state, err := openPolicy(prior)
		if err != nil {
			return nil, err
		}
		before = &state
		if !changesPolicy(prior.values, planned) {
			return closed(closePolicy(planned, state))
		}
	}
	failure := r.withTimeout(ctx, planned, operationOn(prior), func(ctx context.Context, c *session.Cluster) (err error) {
		after, err = policy.Apply(ctx, c, policyArguments(planned), before)
		return err
	})
	if after == nil {
		return nil, failure
	}
	result, err := closed(closePolicy(planned, *after))
	return result, errors.Join(failure, err)
}

func (r policyResource) destroy(ctx context.Context, prior instance) error {
	state, err := openPolicy(prior)
	if err != nil {
		return err
	}
	return r.deleteObjects(ctx, prior, state.Request())
}
