package tfprotov6

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/bundle"
)

// bundleResource manages all the objects of one YAML text.
type bundleResource struct {
	*server
	parser *bundle.Parser
}

var bundleSchema = &proto.Schema{Version: 1, Block: body(
	"Manages all the objects of a YAML text, such as an add-on's install file, in the right order and as one resource.",
	[]*declared{
		sensitive(required("yaml", tftypes.String, "Any number of YAML or JSON documents, up to 10,000 objects.")),
		optional("namespace", tftypes.String, "The namespace of the objects that name none. Defaults to the context's, else `default`."),
		sensitive(optional("patches", dynamic, "A list of changes to the text's objects. Each names one by `apiVersion`, `kind`, `metadata.name` and, if need be, "+
			"`metadata.namespace`, and is merged into it before anything is sent: maps by key, lists by merge key. Any other list is replaced, and null removes.")),
		optional("helm_hooks", tftypes.Bool, "Whether objects with the annotation `helm.sh/hook` run as Helm's hooks do. Defaults to true; false makes them ordinary objects."),
		computed("hooks", stringMap, "Each install, upgrade and delete hook as in `objects`, under a key such as `Job.batch/shop/migrate (pre-upgrade)`. Null if there is none."),
		computed("objects", stringMap, "Each object as JSON text, under a key such as `Deployment.apps/shop/web`. "+
			"A CRD's schema shows as a digest, and a hidden value as a placeholder that counts its changes."),
		adoptArgument(), computedFieldsArgument(), sensitiveFieldsArgument(), visibleFieldsArgument(), deletionPolicyArgument(),
		kubeConfigArgument(), pendingAttribute(), ownerAttribute(),
	},
	applyManagerBlock(), timeoutsBlock("create", "update", "delete"),
	block("wait", "What to wait for, in every object that an apply sends. The wait fails at once if one of them has failed.", readyArguments()),
)}

func (bundleResource) schema() *proto.Schema { return bundleSchema }

func (r bundleResource) validate(_ context.Context, config attributes) error {
	_, err := r.contentOf(config)
	return errors.Join(err, r.parser.CheckSeparators(config.text("yaml")), validateShared(config))
}

// contentOf attaches no attribute to its errors: the CLI would quote the configuration, which may spell out the text.
func (r bundleResource) contentOf(values attributes) (bundle.Content, error) {
	return r.parser.Parse(bundle.Source{
		YAML: values.text("yaml"), Namespace: values.text("namespace"), Patches: values.get("patches"),
		NoHooks: values.get("helm_hooks") == false, Unknown: !values.known("yaml", "namespace", "helm_hooks"),
	})
}

func (r bundleResource) read(ctx context.Context, stored instance) (instance, error) {
	state, err := r.open(stored)
	options, specErr := specOf(stored.values)
	if err := errors.Join(err, specErr); err != nil {
		return instance{}, err
	}
	var fresh bundle.State
	pending, err := r.refreshIfReachable(ctx, state.values, func(c *session.Cluster) (err error) {
		fresh, err = bundle.Refresh(ctx, c, options, state.members)
		return err
	})
	if err != nil {
		return instance{}, err
	}
	if pending == "" {
		managed := fresh.Without(state.content.Former(fresh).Keys())
		state.members, pending = fresh, cmp.Or(state.private.Unfinished, managed.Unsettled())
	}
	state.values = state.values.with(map[string]any{"pending": orNull(pending)})
	result, err := state.close()
	r.noteRefreshed(result, state.members.Refs()...)
	return result, err
}

// specFor opens the state, and decodes the values that are wanted in its place. The members that those make hooks of move to the spec.
func (r bundleResource) specFor(prior instance, after attributes) (bundleState, bundle.Spec, error) {
	state, stateErr := r.open(prior)
	content, textErr := r.contentOf(after)
	spec, specErr := state.specFor(after, content)
	state.members = state.members.Without(spec.Former.Keys())
	return state, spec, errors.Join(stateErr, textErr, specErr)
}

func (r bundleResource) apply(ctx context.Context, prior instance, planned, _ attributes) (*instance, error) {
	state, spec, err := r.specFor(prior, planned)
	if err != nil {
		return nil, err
	}
	began, resolved := false, spec
	failure := r.withTimeout(ctx, planned, operationOn(prior), func(ctx context.Context, c *session.Cluster) (err error) {
		resolved.Action, err = bundle.Resolve(ctx, c, spec, state.members)
		if err != nil {
			return err
		}
		began = true
		state.members, err = bundle.Apply(ctx, c, resolved, state.members)
		return err
	})
	if failure != nil && spec.Action == bundle.Uninstall && len(spec.Before.Hooks) > 0 {
		// Only the stored text has the hooks for another attempt. The next refresh drops what did go.
		return nil, failure
	}
	if failure != nil && prior.values == nil {
		c := r.reachable(planned)
		released := membersIn(predecessor(c, spec.Documents))
		state.members = state.members.Inheriting(released, spec.Documents, namespaceOf(c)).Tainted(spec.Each.Visibility())
		began = len(state.members) > 0
	}
	if !began {
		return nil, failure
	}
	state.applied(planned, spec, resolved.Action, failure)
	result, err := closed(state.close())
	return result, errors.Join(failure, err)
}

// destroy leaves the whole state after a failure. The next refresh drops what did go.
func (r bundleResource) destroy(ctx context.Context, prior instance) error {
	// A tainted resource's private data is that of whichever bundle had one of its new objects, and so may be another's.
	if members := membersIn(prior.private); len(members) > 0 && !slices.Equal(members.Keys(), slices.Sorted(maps.Keys(prior.values.object("objects")))) {
		prior.private = nil
	}
	state, spec, err := r.specFor(prior, prior.values)
	told := noteIn(prior.private)
	if keepsAll := told.Destroy && spec.Policy == object.Keep; err != nil || keepsAll {
		return err
	}
	if !told.Compared {
		told.Stays = spec.Staying(state.members)
	}
	return r.deleting(ctx, state.values, func(ctx context.Context, c *session.Cluster) error {
		if told.Destroy {
			_, err := bundle.Delete(ctx, c, spec, state.members)
			return err
		}
		// The create that follows finds here what it has inherited.
		heirs, _ := state.members.Only(told.Stays).Close(nil)
		private, err := encodePrivate(bundlePrivate{Members: heirs})
		for _, member := range heirs {
			c.Manage(member.Record.Ref, private)
		}
		if err = errors.Join(err, bundle.MakeWay(ctx, c, spec, state.members, told.Stays)); err == nil && !told.Compared {
			bundle.WarnOfReleased(ctx, spec.Deletions(state.members.Only(told.Stays), object.Replaced))
		}
		return err
	})
}
