package tfprotov6

import (
	"context"
	"crypto/rand"
	"errors"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/hiding"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// waitResource waits for an object that something else makes, and never changes it.
type waitResource struct{ *server }

var waitSchema = &proto.Schema{Version: 1, Block: body(
	"Waits for an object that something else makes, and never changes it. It waits again when what it names, `wait` or `triggers` change.",
	append(kindArguments(),
		required("name", tftypes.String, "The object's name."),
		namespaceArgument("the context's, else `default`"),
		optional("triggers", dynamic, "Any value. A change makes the resource wait again."),
		computed("object", dynamic, "The object, with its status, as it was when the wait ended. A hidden value reads as a placeholder."),
		sensitiveObjectAttribute(), sensitiveFieldsArgument(), kubeConfigArgument(),
	),
	waitBlock(), timeoutsBlock("create", "update"),
)}

func (waitResource) schema() *proto.Schema { return waitSchema }

func awaitedRef(values attributes) cluster.Ref {
	return cluster.Ref{APIVersion: values.text("api_version"), Kind: values.text("kind"), Namespace: values.text("namespace"), Name: values.text("name")}
}

func (waitResource) validate(_ context.Context, config attributes) error {
	return errors.Join(checkNamed(config, config.get("name"), config.get("namespace")), validateShared(config))
}

// read keeps what the wait saw. That was true then, and what depends on it should not change with every status update.
// It only hides what the object's writers have begun to hide since, and puts placeholders where an earlier release had null.
func (r waitResource) read(_ context.Context, state instance) (instance, error) {
	own, err := visibilityIn(state.values)
	view := viewIn(state.values).AlsoHiding(r.writers().Known(own, state.values.object("object")))
	if !payload.Equal(view.Object, state.values.get("object")) {
		state.values = state.values.with(viewAttributes(view))
	}
	return state, err
}

func (waitResource) conceal(values attributes, _ stateOrigin) attributes {
	if exposureOfWait(values, values).IsEmpty() {
		return values
	}
	// The refresh reports a state that cannot be read.
	own, _ := visibilityIn(values)
	return values.with(viewAttributes(viewIn(values).AlsoHiding(own)))
}

// exposureOfWait returns what the stored view shows and the configuration hides.
func exposureOfWait(stored, config attributes) morph.Exposure {
	// A malformed path has its own error.
	own, _ := visibilityIn(config)
	return own.Mask(stored.object("object")).ExposureIn(stored.get("object"))
}

// waitsAgain is false for sensitive_fields that hide more. The stored view then stays, since a new one would print it.
func waitsAgain(prior instance, after attributes) bool {
	if prior.values == nil || !sameTarget(prior.values, after) {
		return true
	}
	mayShowMore := !prior.values.same(after, "sensitive_fields") && exposureOfWait(prior.values, after).IsEmpty()
	return mayShowMore || !prior.values.same(after, "api_version", "kind", "name", "namespace", "triggers", "wait")
}

func (r waitResource) plan(_ context.Context, prior instance, config attributes) (plannedChange, error) {
	if waitsAgain(prior, config) {
		planned := plannedChange{values: config.with(viewAttributes(morph.View{Object: unknown, Hidden: unknown}))}
		if r.session().Applying() {
			return planned, nil
		}
		// A new wait prints the whole stored view.
		return planned, r.refuseToPrintState(prior.values, config)
	}
	planned := config.keep(prior.values, "object", "sensitive_object")
	if prior.values.same(config, "sensitive_fields") {
		return plannedChange{values: planned}, nil
	}
	own, err := visibilityIn(config)
	note := change.PlanNote{FirstCall: rand.Text()}
	return plannedChange{values: planned.with(map[string]any{"sensitive_object": viewIn(prior.values).AlsoHiding(own).Hidden}), note: note}, err
}

func (waitResource) mayReplace(stored, config attributes) bool {
	return namesHiddenValues(config, "sensitive_fields") && stored.same(config, "api_version", "kind", "name", "namespace", "wait")
}

func (waitResource) refuseToPrintState(stored, config attributes) error {
	return hiding.RefuseToPrint("the wait for "+awaitedRef(stored).String(), exposureOfWait(stored, config).Printed(unknown))
}

func (r waitResource) apply(ctx context.Context, prior instance, planned, _ attributes) (*instance, error) {
	if !waitsAgain(prior, planned) {
		return &instance{values: planned}, nil
	}
	var view morph.View
	err := timed(ctx, planned, operationOn(prior), func(ctx context.Context) (err error) {
		view, err = r.observe(ctx, planned, observation{ref: awaitedRef(planned), awaited: true, isPrinted: true})
		return err
	})
	if err != nil {
		return nil, err
	}
	return &instance{values: planned.with(viewAttributes(view))}, nil
}

func (waitResource) destroy(context.Context, instance) error { return nil }
