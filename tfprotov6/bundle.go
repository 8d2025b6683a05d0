package tfprotov6

import (
	"context"
	"errors"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/bundle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// bundleResource manages all the objects of one YAML text.
type bundleResource struct{ *server }

var bundleSchema = &proto.Schema{Version: 1, Block: body(
	"Manages all the objects of a YAML text, such as an add-on's install file, in the right order and as one resource.",
	[]*declared{
		sensitive(required("yaml", tftypes.String, "Any number of YAML or JSON documents, up to 10,000 objects.")),
		optional("namespace", tftypes.String, "The namespace of the objects that name none. Defaults to the context's, else `default`."),
		computed("objects", stringMap, "Each object as JSON text, under a key such as `Deployment.apps/shop/web`. "+
			"A CRD's schema shows as a digest, and a hidden value as a placeholder that counts its changes."),
		adoptArgument(), computedFieldsArgument(), sensitiveFieldsArgument(), deletionPolicyArgument(),
		kubeConfigArgument(), pendingAttribute(), ownerAttribute(),
	},
	applyManagerBlock(), timeoutsBlock("create", "update", "delete"),
	block("wait", "What to wait for, in every object that an apply sends. The wait fails at once if one of them has failed.", readyArguments()),
)}

func (bundleResource) schema() *proto.Schema { return bundleSchema }

func (bundleResource) validate(_ context.Context, config attributes) error {
	_, err := documentsOf(config)
	return errors.Join(err, validateShared(config))
}

// documentsOf attaches no attribute to its errors: the CLI would quote the configuration, which may spell out the text.
func documentsOf(values attributes) ([]bundle.Document, error) {
	return bundle.Parse(values.text("yaml"), values.text("namespace"))
}

func (r bundleResource) read(ctx context.Context, stored instance) (instance, error) {
	state, err := openBundle(stored)
	options, specErr := specOf(stored.values)
	if err := errors.Join(err, specErr); err != nil {
		return instance{}, err
	}
	var (
		fresh   bundle.State
		reached bool
	)
	state.values, reached, err = r.refreshing(ctx, state.values, func(client *cluster.Client) (err error) {
		fresh, err = bundle.Refresh(ctx, client, options, state.members)
		return err
	})
	if err != nil {
		return instance{}, err
	}
	if reached {
		state.members, state.values = fresh, state.values.with(map[string]any{"pending": orNull(state.unfinished)})
	}
	for _, member := range state.members {
		r.noteRefreshed(member.Record.Ref)
	}
	return state.close()
}

func (r bundleResource) plan(ctx context.Context, prior instance, config attributes) (attributes, string, error) {
	state, err := openBundle(prior)
	if err != nil {
		return nil, "", err
	}
	planned := config.with(map[string]any{"objects": unknown, "pending": nil, "owner_id": plannedOwner(config, prior.values.get("owner_id"))})
	if len(state.members) > 0 && !config.known("yaml", "namespace", "kube_config") {
		problem.Warn(ctx, problem.New("The bundle's changes are not known yet", "The bundle depends on values that are known only after apply. "+
			"Objects that turn out to have left it will be deleted, and any whose immutable fields change will be recreated."))
	}
	if !config.known("yaml", "namespace") {
		return planned, "", nil
	}
	spec, err := state.specFor(config)
	if err != nil {
		return nil, "", err
	}
	if config.known("sensitive_fields") {
		planned = planned.with(map[string]any{"objects": textTree(state.members.Plan(spec.Documents, spec.Each.Sensitive))})
	}
	if spec.Policy != lifecycle.Keep && !r.applying.Load() {
		state.members.WarnOfLoss(ctx, spec.Documents)
	}
	return planned, "", r.checking(config, func(client *cluster.Client) error {
		return bundle.Check(ctx, client, spec, state.members, r.manages)
	})
}

func (bundleResource) planDestroy(ctx context.Context, prior instance) error {
	state, err := openBundle(prior)
	if err == nil && prior.values.text("deletion_policy") != string(lifecycle.Keep) {
		state.members.WarnOfLoss(ctx, nil)
	}
	return err
}

func (r bundleResource) apply(ctx context.Context, prior instance, planned, _ attributes) (*instance, error) {
	state, err := openBundle(prior)
	if err != nil {
		return nil, err
	}
	spec, err := state.specFor(planned)
	if err != nil {
		return nil, err
	}
	began := false
	failure := r.working(ctx, planned, operationOn(prior), func(ctx context.Context, client *cluster.Client) (err error) {
		began = true
		state.members, err = bundle.Apply(ctx, client, spec, state.members)
		return err
	})
	if failure != nil && prior.values == nil {
		state.members = state.members.Tainted(spec.Each.Sensitive)
		began = len(state.members) > 0
	}
	if !began {
		return nil, failure
	}
	state.applied(planned, spec, failure)
	result, err := closed(state.close())
	return result, errors.Join(failure, err)
}

func (r bundleResource) destroy(ctx context.Context, prior instance) error {
	state, err := openBundle(prior)
	if err != nil {
		return err
	}
	// After a failure the whole state stays. The next refresh drops what did go.
	return r.deleting(ctx, state.values, func(ctx context.Context, client *cluster.Client, policy lifecycle.Policy) error {
		return bundle.Delete(ctx, client, bundle.Spec{Policy: policy, Owner: state.values.text("owner_id")}, state.members)
	})
}
