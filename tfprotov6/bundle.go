package tfprotov6

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/run"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/bundle"
)

const bundleType = "kubernetes_bundle"

// bundleResource manages all the objects of one YAML text.
type bundleResource struct {
	*server
	parser *bundle.Parser
}

var bundleSchema = &proto.Schema{Version: 1, Block: body(
	"Manages all the objects in a YAML file, such as an add-on's install file, in the right order and as one resource.",
	append(restartArguments(),
		sensitive(required("yaml", tftypes.String, "Any number of YAML or JSON documents, up to 10,000 objects.")),
		optional("namespace", tftypes.String, "The namespace of the objects that name none. Defaults to the context's, else `default`."),
		sensitive(optional("patches", dynamic, "A list of changes to the objects in `yaml`. Each names one by `apiVersion`, `kind`, `metadata.name` and, if need be, "+
			"`metadata.namespace`, and is merged into it before anything is sent: maps by key, lists by merge key. Any other list is replaced, and null removes.")),
		optional("helm_hooks", tftypes.Bool, "Whether objects with the annotation `helm.sh/hook` run as Helm's hooks do. Defaults to true; false makes them ordinary objects."),
		computed("hooks", stringMap, "Each install, upgrade and delete hook as in `objects`, under a key such as `Job.batch/shop/migrate (pre-upgrade)`. Null if there is none."),
		computed("objects", stringMap, "Each object as JSON text, under a key such as `Deployment.apps/shop/web`. "+
			"A CRD's schema shows as a digest, and a hidden value as a placeholder that counts its changes."),
		optional("on_failure", tftypes.String, "`rollback` takes back an update that fails: it restores the objects, and deletes those that were added and hold no data. The apply still fails."),
		adoptArgument(), computedFieldsArgument(), sensitiveFieldsArgument(), sensitiveValuesArgument(), visibleFieldsArgument(),
		deletionPolicyArgument(), allowDataLossArgument(), kubeConfigArgument(), pendingAttribute(), ownerAttribute(),
	),
	applyManagerBlock(), timeoutsBlock("create", "update", "delete"), bundleWaitBlock(),
)}

func (bundleResource) schema() *proto.Schema { return bundleSchema }

func (r bundleResource) validate(_ context.Context, config attributes) error {
	_, err := r.contentOf(config)
	return errors.Join(err, r.parser.CheckSeparators(config.text("yaml")), validateShared(config), validateRules(config), checkChoice(config, "on_failure", "rollback"))
}

// contentOf attaches no attribute to its errors: the CLI would quote the configuration, which may spell out the text.
func (r bundleResource) contentOf(values attributes) (change.Content, error) {
	return r.parser.Parse(bundle.Source{
		YAML: values.text("yaml"), Namespace: values.text("namespace"), Patches: values.get("patches"),
		NoHooks: values.get("helm_hooks") == false, Unknown: !values.known("yaml", "namespace", "helm_hooks"),
	})
}

func (r bundleResource) read(ctx context.Context, stored instance) (instance, error) {
	state, err := r.open(stored)
	if err != nil {
		return instance{}, err
	}
	var (
		fresh  bundle.State
		isGone bool
	)
	unreached, err := r.refreshIfReachable(ctx, state.values, func(c *session.Cluster) (err error) {
		fresh, err = state.refreshMembers(ctx, c)
		if err == nil && len(fresh) == 0 {
			// A cluster that was rebuilt gets an install, with its hooks.
			isGone, err = state.isInOtherCluster(ctx, c)
		}
		return err
	})
	if err != nil || isGone {
		return instance{}, err
	}
	pending := unreached.Sentence()
	if unreached == "" {
		managed := fresh.Without(fresh.BecameHooks(state.content).Keys())
		pending = cmp.Or(state.private.Unfinished, managed.Unsettled())
		state.members, state.private.Unclaimed = fresh, nil
	}
	state.private.PendingCode = unreached
	state.values = state.values.with(map[string]any{"pending": orNull(pending)})
	result, closeErr := state.close()
	request, requestErr := state.storedRequest()
	r.noteWriters(request)
	r.planner(state.values).Refreshed(request, result.private)
	return result, errors.Join(closeErr, requestErr)
}

// requestFor opens the state, and returns what the values that are wanted in its place ask of the engine.
func (r bundleResource) requestFor(prior instance, after attributes) (bundleState, change.Request, error) {
	state, stateErr := r.open(prior)
	content, textErr := r.contentOf(after)
	request, requestErr := state.requestFor(after, content)
	return state, request, errors.Join(stateErr, textErr, requestErr)
}

func (r bundleResource) plan(ctx context.Context, prior instance, config attributes) (plannedChange, error) {
	state, request, err := r.requestFor(prior, config)
	if err != nil {
		return plannedChange{}, err
	}
	r.noteWriters(request)
	warnOfUnmatchedInBundle(ctx, request)
	planned, note := plannedChange{private: prior.private}, noteIn(prior.private)
	planned.values = config.with(map[string]any{"objects": unknown, "hooks": unknown, "pending": nil, "owner_id": plannedAdoptionID(config, prior.values.get("owner_id"))})
	if !request.Unknown && config.known(hidingArguments...) {
		planned.values = planned.values.with(state.plannedTexts(request, prior.values == nil && note.FirstCall != ""))
	}
	planned.values = planned.values.with(map[string]any{"restarts": countRestarts(prior.values, request.Restarts())})
	if mayRestart(prior.values, config) && (request.Unknown || request.HasUnknownValues() || !config.known("restart_on_config_change")) {
		planned.values = planned.values.withUnknown("restarts")
	}
	planned.values, err = keepNewlyHidden(prior.values, planned.values, request)
	if err != nil && !r.session().Applying() {
		return plannedChange{}, err
	}

	var plan check.Plan
	planner := r.planner(config)
	if prior.values == nil {
		plan, err = planner.Create(ctx, request, note)
	} else {
		plan, err = planner.Update(ctx, request, state.ownership(), false)
	}
	if planner.Cluster != nil && !request.Unknown && !r.session().Applying() {
		bundle.CheckFields(ctx, planner.Cluster, request)
	}
	return planned.following(plan), err
}

func (r bundleResource) planDestroy(ctx context.Context, prior instance) (check.Plan, error) {
	state, stateErr := r.open(prior)
	request, requestErr := state.storedRequest()
	if err := errors.Join(stateErr, requestErr); err != nil {
		return check.Plan{}, err
	}
	return r.planner(prior.values).Destroy(ctx, request)
}

func (r bundleResource) apply(ctx context.Context, prior instance, planned, _ attributes) (*instance, error) {
	state, request, err := r.requestFor(prior, planned)
	if err != nil {
		return nil, err
	}
	apply := run.Update
	if prior.values == nil {
		apply = run.Create
	}
	var outcome run.Outcome
	failure := r.withTimeout(ctx, planned, operationOn(prior), func(ctx context.Context, c *session.Cluster) (err error) {
		outcome, err = apply(ctx, c, request)
		state.noteCluster(ctx, c, request, outcome)
		return err
	})
	// Only the stored text has the hooks for another attempt at an uninstall. The next refresh drops what did go.
	keepsText := failure != nil && request.Action == change.Uninstall && len(request.Stored.Hooks) > 0
	if !outcome.Began || keepsText {
		return nil, failure
	}
	if isInterrupted := ctx.Err() != nil; failure != nil && request.RollsBack && !isInterrupted {
		result, err := r.rollBack(ctx, state, planned, request, outcome)
		return result, errors.Join(failure, err)
	}
	state.applied(planned, request, outcome, failure)
	result, err := closed(state.close())
	if result != nil {
		// The result has to be what was planned, and the plan has refused what it could not keep.
		result.values, _ = keepNewlyHidden(prior.values, result.values, request)
	}
	return result, errors.Join(failure, err)
}

// destroy leaves the whole state after a failure. The next refresh drops what did go.
func (r bundleResource) destroy(ctx context.Context, prior instance) error {
	own := prior
	// A tainted resource's private data is that of whichever bundle had one of its new objects, and so may be another's.
	private, _, _ := decodePrivate[bundlePrivate](prior.private)
	if len(private.Members) > 0 && !slices.Equal(slices.Sorted(maps.Keys(private.Members)), slices.Sorted(maps.Keys(prior.values.object("objects")))) {
		own.private = nil
	}
	state, stateErr := r.open(own)
	request, requestErr := state.storedRequest()
	if err := errors.Join(stateErr, requestErr); err != nil {
		return err
	}
	return r.deleteObjects(ctx, prior, request)
}
