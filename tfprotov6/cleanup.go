package tfprotov6

import (
	"context"
	"errors"
	"fmt"
	"strings"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/cleanup"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// cleanupResource is kubernetes_cleanup.
type cleanupResource struct{ *server }

var cleanupSchema = &proto.Schema{Version: 1, Block: body(
	"Deletes objects that others have made, and waits until they are gone: when it is created, or when it is destroyed.",
	[]*declared{
		required("when", tftypes.String, "`create` runs the cleanup when the resource is created, and again when `objects` or `triggers` change. `destroy` runs it when the resource is destroyed."),
		optional("triggers", dynamic, "Any value. Under `when = \"create\"`, a change runs the cleanup again."),
		computed("matches", stringList, "The keys of the objects that matched at the last refresh. Null if they could not be listed."),
		allowDataLossArgument(), kubeConfigArgument(), pendingAttribute(),
	},
	mandatory(blocks("objects", "Objects to delete. All that the block has must hold of each, and it must have more than the kind.", append(kindArguments(),
		optional("namespace", tftypes.String, "The namespace. Defaults to all of them."),
		optional("name", tftypes.String, "The name."),
		optional("label_selector", tftypes.String, "A selector such as `app=web,tier!=cache`."),
		optional("where", tftypes.String, "A CEL expression over the object's top-level keys, such as `spec.type == 'LoadBalancer'`. It is false where a field is not set."),
	))),
	timeoutsBlock("create", "update", "delete"),
)}

func (cleanupResource) schema() *proto.Schema { return cleanupSchema }

func cleanupArgumentsIn(values attributes) (cleanup.Arguments, error) {
	var (
		a       cleanup.Arguments
		lossErr error
	)
	a.AllowDataLoss, lossErr = allowedLosses(values)
	a.RunsOnCreate = values.get("when") == "create"
	if values.get("objects") == unknown {
		a.Selections = []cleanup.Selection{{IsUnknown: true}}
		return a, lossErr
	}
	bindErr := values.bind("objects", &a.Selections)
	faults := []error{lossErr, bindErr}
	for i := range a.Selections {
		block := payload.List(values.get("objects"))[i]
		a.Selections[i].IsUnknown = !payload.Known(block)
		faults = append(faults, refuseBlankSelectors(payload.Object(block), i))
	}
	return a, errors.Join(faults...)
}

// refuseBlankSelectors keeps a variable that turns out empty from widening what a cleanup deletes.
func refuseBlankSelectors(block map[string]any, index int) error {
	for _, name := range []string{"namespace", "name", "label_selector", "where"} {
		if text, isSet := block[name].(string); isSet && strings.TrimSpace(text) == "" {
			return problem.New("Invalid selection", "objects[%d].%s is empty, and so would not narrow what the cleanup deletes. "+
				"Give it a value. If no limit is meant, leave it out or set it to null.", index, name).At(fmt.Sprintf("objects[%d].%s", index, name))
		}
	}
	return nil
}

func (cleanupResource) validate(_ context.Context, config attributes) error {
	a, err := cleanupArgumentsIn(config)
	_, timeoutsErr := timeouts(config)
	faults := []error{err, timeoutsErr, validateKubeConfig(config)}
	if when := config.get("when"); when != "create" && when != "destroy" && when != unknown {
		faults = append(faults, problem.New("Invalid when", `when is %q. Write "create" or "destroy".`, when).At("when"))
	}
	for _, selection := range a.Selections {
		faults = append(faults, selection.Validate())
	}
	for _, block := range payload.List(config.get("objects")) {
		if fields := payload.Object(block); fields != nil {
			faults = append(faults, checkNamed(attributes{}.with(fields), nameOrAny(fields["name"]), fields["namespace"]))
		}
	}
	return errors.Join(faults...)
}

// nameOrAny lets a selection go without a name.
func nameOrAny(name any) any {
	if morph.IsZero(name) {
		return unknown
	}
	return name
}

func openCleanup(stored instance) (cleanup.Arguments, cleanup.Private, error) {
	a, argumentsErr := cleanupArgumentsIn(stored.values)
	private, _, privateErr := decodePrivate[cleanup.Private](stored.private)
	return a, private, errors.Join(argumentsErr, privateErr)
}

// read stores what matches, so that the CLI prints it with a destroy or a replacement. A plan drops the warnings of the latter, and a saved plan all.
func (r cleanupResource) read(ctx context.Context, stored instance) (instance, error) {
	a, private, err := openCleanup(stored)
	if err != nil {
		return instance{}, err
	}
	values, isElsewhere := stored.values, false
	unreached, err := r.refreshIfReachable(ctx, values, func(c *session.Cluster) (err error) {
		isElsewhere, err = private.IsElsewhere(ctx, c)
		if err == nil && !isElsewhere {
			values, private = values.with(matchesNow(ctx, c, a)), cleanup.PrivateOn(ctx, c)
		}
		return err
	})
	if isElsewhere {
		problem.Warn(ctx, problem.New("The connection leads to another cluster", "The cleanup was applied to another cluster than the one that the provider now connects to, "+
			"and counts as new here. That is right if the cluster was rebuilt. Otherwise check the kubeconfig, and do not apply."))
	}
	if err != nil || isElsewhere {
		return instance{}, err
	}
	return sealed(values.with(map[string]any{"pending": orNull(unreached.Sentence())}), private)
}

// matchesNow leaves a failure to the plan of a run, so that a cleanup which is done needs no permission.
func matchesNow(ctx context.Context, c *session.Cluster, a cleanup.Arguments) map[string]any {
	keys, err := a.Matches(ctx, c)
	if err != nil {
		return map[string]any{"matches": nil}
	}
	return map[string]any{"matches": listOf(keys)}
}

// runsAgain reports whether the arguments call for a run, given that it is to be on create.
func runsAgain(prior, after attributes) bool {
	return prior == nil || !prior.same(after, "when", "objects", "triggers")
}

// mayBeElsewhere reports whether an update may find another cluster, for which the resource is new.
func mayBeElsewhere(prior, after attributes) bool {
	return prior.get("pending") != nil || !sameTarget(prior, after)
}

func (r cleanupResource) plan(ctx context.Context, prior instance, config attributes) (plannedChange, error) {
	planned := plannedChange{values: config.keep(prior.values, "matches").with(map[string]any{"pending": nil}), private: prior.private}
	if !runsAgain(prior.values, config) && !mayBeElsewhere(prior.values, config) {
		return planned, nil
	}
	planned.values = planned.values.withUnknown("matches")
	a, err := cleanupArgumentsIn(config)
	switch {
	case err != nil, r.session().Applying():
		return planned, err
	case config.get("when") == "destroy":
		return planned, r.ifClusterKnown(ctx, config, func(c *session.Cluster) error { return a.CheckScopes(ctx, c) })
	case !runsAgain(prior.values, config):
		problem.Warn(ctx, problem.New("The cleanup runs again if the cluster is a new one", "The plan cannot tell whether the connection leads to the same cluster. If it does, nothing is deleted."))
	}
	return planned, a.Plan(ctx, r.planner(config))
}

func (r cleanupResource) apply(ctx context.Context, prior instance, planned, _ attributes) (*instance, error) {
	_, private, storedErr := openCleanup(prior)
	a, argumentsErr := cleanupArgumentsIn(planned)
	if err := errors.Join(storedErr, argumentsErr); err != nil {
		return nil, err
	}
	if planned.known("matches") {
		return closed(sealed(planned, private))
	}
	var announced []string
	if prior.values.same(planned, "objects") {
		announced = textsOf(prior.values.get("matches"))
	}
	err := r.withTimeout(ctx, planned, operationOn(prior), func(ctx context.Context, c *session.Cluster) error {
		isElsewhere, err := private.IsElsewhere(ctx, c)
		if isElsewhere && !mayBeElsewhere(prior.values, planned) {
			err = private.RequireSameCluster(ctx, c)
		}
		if err != nil {
			return err
		}
		private = cleanup.PrivateOn(ctx, c)
		if planned.get("when") == "destroy" || !isElsewhere && !runsAgain(prior.values, planned) {
			planned = planned.with(matchesNow(ctx, c, a))
			return nil
		}
		left, err := a.Run(ctx, c, announced)
		planned = planned.with(map[string]any{"matches": listOf(left)})
		return err
	})
	if err != nil {
		return nil, err
	}
	return closed(sealed(planned, private))
}

func textsOf(list any) []string {
	var texts []string
	for _, item := range payload.List(list) {
		texts = append(texts, payload.Text(item))
	}
	return texts
}

// planDestroy announces the run. The plan of a deposed resource is made during the apply, where nobody would see it.
func (r cleanupResource) planDestroy(ctx context.Context, prior instance) (check.Plan, error) {
	plan := check.Plan{Note: change.PlanNote{Destroy: !r.session().Applying()}}
	a, private, err := openCleanup(prior)
	if err != nil || prior.values.get("when") != "destroy" || !plan.Note.Destroy {
		return plan, err
	}
	planner := r.planner(prior.values)
	if planner.Cluster != nil {
		err = private.RequireSameCluster(ctx, planner.Cluster)
	}
	if err != nil {
		return plan, err
	}
	return plan, a.Plan(ctx, planner)
}

func (r cleanupResource) destroy(ctx context.Context, prior instance) error {
	a, private, err := openCleanup(prior)
	if err != nil || prior.values.get("when") != "destroy" {
		return err
	}
	if !noteIn(prior.private).Destroy {
		problem.Warn(ctx, problem.New("The cleanup was replaced, and has deleted nothing", "The plan of a replacement cannot announce a cleanup's deletes. "+
			"To run it, destroy the resource, as with `terraform destroy -target`."))
		return nil
	}
	return r.deleting(ctx, prior.values, func(ctx context.Context, c *session.Cluster) error {
		if err := private.RequireSameCluster(ctx, c); err != nil {
			return err
		}
		_, err := a.Run(ctx, c, textsOf(prior.values.get("matches")))
		return err
	})
}
