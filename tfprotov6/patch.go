package tfprotov6

import (
	"context"
	"errors"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/patch"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// patchResource owns some fields of an object that something else makes.
type patchResource struct{ *server }

var patchSchema = &proto.Schema{Version: 1, Block: body(
	"Sets fields on an object that something else owns. It never creates or deletes the object. "+
		"On destroy it removes what it added and restores what it overwrote.",
	[]*declared{
		required("manifest", dynamic, "The object's `apiVersion`, `kind` and `metadata.name`, and the fields to set. "+
			"Lists with a merge key, such as containers and env, merge by it. Any other list is replaced."),
		sensitiveFieldsArgument(), kubeConfigArgument(), pendingAttribute(),
	},
	fieldManagerBlock("a name of this patch's own", "from any manager but another patch"), timeoutsBlock("create", "update", "delete"),
)}

// patchPrivate is kubernetes_patch's private data.
type patchPrivate struct {
	Record    patch.Record `json:"record"`
	Refreshed bool         `json:"refreshed,omitempty"`
}

func (patchResource) schema() *proto.Schema { return patchSchema }

func (patchResource) validate(_ context.Context, config attributes) error {
	err := lifecycle.CheckName(config.get("manifest"), "manifest", quotable(config))
	if metadata, ok := config.object("manifest")["metadata"].(map[string]any); ok && err == nil && morph.IsZero(metadata["name"]) {
		err = problem.New("Invalid manifest", "manifest lacks metadata.name. A patch must name an object that exists.")
	}
	return errors.Join(err, validateShared(config))
}

// openPatch reports whether it found the private data, without which nothing can be restored.
func openPatch(state instance) (private patchPrivate, prior *patch.Prior, found bool, err error) {
	if private, found, err = decodePrivate[patchPrivate](state.private); !found {
		private.Record.Ref = lifecycle.Name(state.values.object("manifest"))
	}
	return private, &patch.Prior{Manifest: state.values.object("manifest"), Record: private.Record}, found, err
}

func (r patchResource) read(ctx context.Context, state instance) (instance, error) {
	private, _, _, err := openPatch(state)
	spec, specErr := manifestSpec(state.values, nil)
	if err := errors.Join(err, specErr); err != nil {
		return instance{}, err
	}
	var seen *lifecycle.Observation
	values, reached, err := r.refreshing(ctx, state.values, func(client *cluster.Client) (err error) {
		seen, private.Record, err = patch.Refresh(ctx, client, spec, private.Record)
		return err
	})
	if err != nil || reached && seen == nil {
		return instance{}, err
	}
	if reached && !seen.Retired {
		values = values.edit("manifest", seen.Manifest).with(map[string]any{"pending": nil})
	}
	private.Refreshed = true
	r.refreshed.Store(private.Record.Ref.AnyVersion(), true)
	return sealed(values, private)
}

func patchSettled(prior, after attributes) bool {
	return prior.get("pending") == nil && sameTarget(prior, after) && prior.same(after, "manifest", "field_manager")
}

func (r patchResource) plan(ctx context.Context, state instance, config attributes) (attributes, string, error) {
	planned := config.with(map[string]any{"pending": nil})
	spec, err := manifestSpec(config, nil)
	if err != nil || state.values != nil && patchSettled(state.values, config) {
		return planned, "", err
	}
	var prior *patch.Prior
	if state.values != nil {
		var private patchPrivate
		if private, prior, _, err = openPatch(state); err != nil {
			return nil, "", err
		}
		known := lifecycle.Prior{Manifest: prior.Manifest, Record: prior.Record.Record}
		if replace, settled := r.planName(ctx, spec.Manifest, known, private.Refreshed); settled {
			return planned, forcing(state.values, config, replace), nil
		}
	}
	return planned, "", r.checking(config, func(client *cluster.Client) error { return patch.Check(ctx, client, spec, prior) })
}

func (r patchResource) apply(ctx context.Context, state instance, planned, _ attributes) (*instance, error) {
	spec, err := manifestSpec(planned, nil)
	var (
		private patchPrivate
		prior   *patch.Prior
	)
	if state.values != nil && err == nil {
		private, prior, _, err = openPatch(state)
	}
	if err == nil && (prior == nil || !patchSettled(state.values, planned)) {
		err = r.working(ctx, planned, operationOn(state), func(ctx context.Context, client *cluster.Client) (err error) {
			private.Record, err = patch.Apply(ctx, client, spec, prior)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	return closed(sealed(planned, patchPrivate{Record: private.Record}))
}

func (r patchResource) destroy(ctx context.Context, state instance) error {
	_, prior, found, err := openPatch(state)
	sensitive, pathsErr := sensitivePaths(state.values)
	if err := errors.Join(err, pathsErr); err != nil {
		return err
	}
	if !found {
		problem.Warn(ctx, problem.New("The patch was left in place", "%s keeps the patched values, because Terraform does not pass on "+
			"what a tainted resource remembered. Use -replace instead of taint.", prior.Record.Ref))
		return nil
	}
	return r.deleting(ctx, state.values, func(ctx context.Context, client *cluster.Client, _ lifecycle.Policy) error {
		return patch.Revert(ctx, client, sensitive, *prior)
	})
}
