package tfprotov6

import (
	"cmp"
	"context"
	"errors"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/bundle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/patch"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// patchResource owns some fields of an object that something else makes.
type patchResource struct{ *server }

var patchSchema = &proto.Schema{Version: 1, Block: body(
	"Sets and removes fields of an object that something else owns. It never creates or deletes the object. "+
		"On destroy it removes what it added and restores what it overwrote or removed.",
	[]*declared{
		required("manifest", dynamic, "The object's `apiVersion`, `kind` and `metadata.name`, and the fields to set. "+
			"Lists with a merge key, such as containers and env, merge by it. Any other list is replaced."),
		optional("remove", stringList, "Paths to take out of the object, such as `metadata.annotations[\"a.b/c\"]`. One that the object lacks is not an error, "+
			"and one that returns is drift. A path that ends in an index goes on meaning the item that it first took."),
		sensitiveFieldsArgument(), kubeConfigArgument(), pendingAttribute(),
	},
	fieldManagerBlock("a name of this patch's own", "from any manager but another patch"), timeoutsBlock("create", "update", "delete"),
)}

// patchPrivate is kubernetes_patch's private data.
type patchPrivate struct {
	Record    patch.Record `json:"record"`
	Refreshed bool         `json:"refreshed,omitempty"`
	// ByState passes from a create's plan to a delete. It has the records of the patches that may be the tainted one, by the digest of each one's state.
	ByState map[string]patch.Record `json:"byState,omitempty"`
}

func (patchResource) schema() *proto.Schema { return patchSchema }

func (patchResource) validate(_ context.Context, config attributes) error {
	err := object.CheckName(config.get("manifest"), "manifest", quotable(config))
	if metadata, ok := config.object("manifest")["metadata"].(map[string]any); ok && err == nil && morph.IsZero(metadata["name"]) {
		err = problem.New("Invalid manifest", "manifest lacks metadata.name. A patch must name an object that exists.")
	}
	_, removeErr := removedPaths(config)
	return errors.Join(err, removeErr, validateShared(config))
}

func removedPaths(values attributes) ([]morph.Path, error) {
	return parseEach(values, "remove", "Invalid path", func(text string) (morph.Path, error) { return patch.ParseRemoval(text, values.object("manifest")) })
}

func patchSpec(values attributes) (patch.Spec, error) {
	spec, specErr := manifestSpec(values, nil)
	remove, removeErr := removedPaths(values)
	spec.Words = patch.Words
	return patch.Spec{Spec: spec, Remove: remove}, errors.Join(specErr, removeErr)
}

// patchTrees returns what tells one patch's state from another's.
func patchTrees(values attributes) []any {
	return []any{values.get("manifest"), values.get("remove"), values.get("field_manager"), values.get("kube_config")}
}

func (r patchResource) unplanned() *session.Unplanned[patch.Record] {
	return session.Shared[session.Unplanned[patch.Record]](&r.session().Slots)
}

// openPatch reports whether it found the private data, without which nothing can be restored. Before a create the prior is nil.
func openPatch(state instance) (private patchPrivate, prior *patch.Prior, found bool, err error) {
	if state.values == nil {
		return private, nil, false, nil
	}
	private, found, err = decodePrivate[patchPrivate](state.private)
	if private.ByState != nil {
		private.Record, found = private.ByState[session.StateDigest(patchTrees(state.values))]
		private.ByState = nil
	}
	if !found {
		private.Record.Ref = cluster.RefOf(state.values.object("manifest"))
	}
	return private, &patch.Prior{Manifest: state.values.object("manifest"), Record: private.Record}, found, err
}

func (r patchResource) read(ctx context.Context, state instance) (instance, error) {
	private, _, _, err := openPatch(state)
	spec, specErr := patchSpec(state.values)
	if err := errors.Join(err, specErr); err != nil {
		return instance{}, err
	}
	r.noteWriter(spec)
	var seen *patch.Observation
	unreached, err := r.refreshIfReachable(ctx, state.values, func(c *session.Cluster) (err error) {
		seen, err = patch.Refresh(ctx, c, spec, private.Record)
		return err
	})
	values := state.values
	switch {
	case unreached != "":
		values = values.with(map[string]any{"pending": unreached.Sentence()})
	case seen == nil:
		return instance{}, err
	case !seen.Retired:
		private.Record, values = seen.Record, values.edit("manifest", seen.Manifest).with(map[string]any{"pending": orNull(seen.Pending())})
	}
	private.Refreshed = true
	r.session().NoteRefreshed(private.Record.Ref)
	r.unplanned().Add(patchTrees(values), private.Record)
	return sealed(values, private)
}

func patchSettled(prior, after attributes) bool {
	return prior != nil && prior.get("pending") == nil && sameTarget(prior, after) && prior.same(after, "manifest", "remove", "field_manager")
}

func (r patchResource) plan(ctx context.Context, state instance, config attributes) (plannedChange, error) {
	planned := plannedChange{values: config.with(map[string]any{"pending": nil}), private: state.private}
	spec, specErr := patchSpec(config)
	private, prior, _, stateErr := openPatch(state)
	if err := errors.Join(specErr, stateErr); err != nil {
		return planned, err
	}
	if prior != nil {
		r.unplanned().Remove(patchTrees(state.values))
	} else if tainted := r.unplanned().All(); len(state.private) == 0 && len(tainted) > 0 {
		// A record is a JSON tree.
		planned.private, _ = encodePrivate(patchPrivate{ByState: tainted})
	}
	r.noteWriter(spec)
	r.warnOfUnmatched(ctx, config, spec.Spec)
	if err := r.checkPatch(ctx, config, spec, patchSettled(state.values, config)); err != nil {
		return planned, err
	}
	if c := r.reachable(config); c != nil && !r.session().Applying() {
		bundle.CheckPatch(ctx, c, spec)
	}
	if patchSettled(state.values, config) {
		return planned, nil
	}
	if prior != nil {
		switch check.Rename(ctx, r.session().PhaseOf(prior.Record.Ref, private.Refreshed), spec.Spec, *prior.Object()) {
		case check.MustReplace:
			planned.replace = forcing(state.values, config)
			return planned, nil
		case check.SkipChecks:
			return planned, nil
		case check.CheckUpdate:
			object.WarnOfDrift(ctx, spec.Spec, *prior.Object())
		}
	}
	return planned, r.ifClusterKnown(ctx, config, func(c *session.Cluster) error { return patch.Check(ctx, c, spec, prior) })
}

// checkPatch refuses a placeholder and a path to remove that the kind cannot have, whether or not the object exists yet.
// Such a path is only a warning for a custom kind, whose CRD may be about to change, and for a patch that stays as it is.
func (r patchResource) checkPatch(ctx context.Context, config attributes, spec patch.Spec, isSettled bool) error {
	ref := cluster.RefOf(spec.Manifest)
	err := object.RefusePlaceholders(ref.String(), spec.Manifest)
	if err != nil || len(spec.Remove) == 0 {
		return err
	}
	err = patch.CheckRemovals(spec, schemaOf(ctx, r.reachable(config), ref))
	if ref.GroupKind().BuiltIn() && !isSettled {
		return err
	}
	for _, fault := range problem.List(err) {
		problem.Warn(ctx, fault)
	}
	return nil
}

// noteWriter notes the patch under its manager's name, or under the prefix of generated names if the user has set none.
func (r patchResource) noteWriter(spec patch.Spec) {
	spec.Manager = cmp.Or(spec.Manager, ownership.PatchPrefix)
	r.server.noteWriter(spec.Spec, false)
}

func (r patchResource) apply(ctx context.Context, state instance, planned, _ attributes) (*instance, error) {
	spec, specErr := patchSpec(planned)
	private, prior, _, stateErr := openPatch(state)
	err := errors.Join(specErr, stateErr)
	if err == nil && !patchSettled(state.values, planned) {
		err = r.withTimeout(ctx, planned, operationOn(state), func(ctx context.Context, c *session.Cluster) (err error) {
			private.Record, err = patch.Apply(ctx, c, spec, prior)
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
		problem.Warn(ctx, problem.New("The patch was left in place", "%s keeps the patched values, because without a refresh Terraform does not pass on "+
			"what a tainted resource remembered. Plan with refreshing on, or use -replace.", prior.Record.Ref))
		return nil
	}
	return r.deleting(ctx, state.values, func(ctx context.Context, c *session.Cluster) error { return patch.Revert(ctx, c, sensitive, *prior) })
}
