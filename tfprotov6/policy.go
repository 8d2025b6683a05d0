package tfprotov6

import (
	"context"
	"errors"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/policy"
)

const policyType = "kubernetes_validating_admission_policy_v1"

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
	result.identity = &identified{policyIdentity, state.Record.Ref}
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
	// While the cluster is unknown, the state stays as it is.
	if errors.Is(err, cluster.ErrUnknownSettings) {
		err = nil
	}
	if err != nil || fresh == nil {
		return instance{}, err
	}
	result, err := closePolicy(stored.values, *fresh)
	r.noteRefreshed(result, fresh.Record.Ref)
	return result, err
}

func (r policyResource) plan(ctx context.Context, prior instance, values attributes) (change, error) {
	config := policyArguments(values)
	if prior.values == nil {
		return r.planCreate(ctx, prior.private, values)
	}
	state, err := openPolicy(prior)
	if err != nil {
		return change{}, err
	}
	arguments, replace := state.PlanUpdate(config)
	planned := change{values: withPolicy(values, arguments)}
	// The second call of a replacement gets the record this way, even if the state had none.
	planned.private, err = encodePrivate(state.Private)
	if err != nil {
		return planned, err
	}
	switch {
	case replace:
		planned.replace = "metadata"
		object.Deletion{Record: state.Record}.Warn(ctx)
	case changesPolicy(prior.values, planned.values):
		err = r.checking(ctx, values, func(c *session.Cluster) error { return policy.Check(ctx, c, config, &state, nil) })
	}
	return planned, err
}

func changesPolicy(before, after attributes) bool {
	return !before.same(after, "metadata", "spec", "overlay")
}

// planCreate gets private data if it is the second half of a replacement. A tainted resource's comes from its refresh.
func (r policyResource) planCreate(ctx context.Context, private []byte, values attributes) (change, error) {
	config, c := policyArguments(values), r.reachable(values)
	planned := change{values: withPolicy(values, config.PlanCreate()), private: private}
	if c != nil && len(private) == 0 {
		planned.private, _ = c.Manager(config.Ref())
	}
	var old *object.Record
	// Unreadable private data has its error in the first half.
	if stored, _, _ := decodePrivate[policy.Private](planned.private); stored.Record.Ref.Name != "" {
		old = &stored.Record
		if _, err := r.planDelete(ctx, c, object.Deletion{Record: *old}); err != nil {
			return planned, err
		}
	}
	return planned, r.checking(ctx, values, func(c *session.Cluster) error { return policy.Check(ctx, c, config, nil, old) })
}

func (r policyResource) planDestroy(ctx context.Context, prior instance) error {
	state, err := openPolicy(prior)
	if err != nil {
		return err
	}
	c := r.reachable(prior.values)
	deletion, err := r.planDelete(ctx, c, object.Deletion{Record: state.Record, Why: object.Destroyed})
	if err != nil {
		return err
	}
	deletion.Warn(ctx)
	return r.planHandOver(ctx, c, []object.Deletion{deletion}, nil)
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
	return r.deleting(ctx, prior.values, func(ctx context.Context, c *session.Cluster) error {
		return object.Delete(ctx, c, object.Deletion{Record: state.Record, Why: noteIn(prior.private).why()})
	})
}
