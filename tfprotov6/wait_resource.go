package tfprotov6

import (
	"context"
	"errors"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// waitResource waits for an object that something else makes, and never changes it.
type waitResource struct{ *server }

var waitSchema = &proto.Schema{Version: 1, Block: body(
	"Waits for an object that something else makes, and never changes it. It waits again when what it names, `wait` or `triggers` change.",
	append(kindArguments(),
		required("name", tftypes.String, "The object's name."),
		namespaceArgument("the context's, else `default`"),
		optional("triggers", dynamic, "Any value. A change makes the resource wait again."),
		computed("object", dynamic, "The object, with its status, as it was when the wait ended. Hidden values are null."),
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
func (waitResource) read(_ context.Context, state instance) (instance, error) { return state, nil }

func waitsAgain(prior instance, after attributes) bool {
	return prior.values == nil || !sameTarget(prior.values, after) ||
		!prior.values.same(after, "api_version", "kind", "name", "namespace", "triggers", "wait", "sensitive_fields")
}

func (waitResource) plan(_ context.Context, prior instance, config attributes) (plannedChange, error) {
	if waitsAgain(prior, config) {
		return plannedChange{values: config.with(viewAttributes(morph.View{Object: unknown, Hidden: unknown}))}, nil
	}
	return plannedChange{values: config.keep(prior.values, "object", "sensitive_object")}, nil
}

func (r waitResource) apply(ctx context.Context, prior instance, planned, _ attributes) (*instance, error) {
	if !waitsAgain(prior, planned) {
		return &instance{values: planned}, nil
	}
	var view morph.View
	err := timed(ctx, planned, operationOn(prior), func(ctx context.Context) (err error) {
		view, err = r.observe(ctx, planned, awaitedRef(planned), true, morph.Options{Shape: morph.Shallow})
		return err
	})
	if err != nil {
		return nil, err
	}
	return &instance{values: planned.with(viewAttributes(view))}, nil
}

func (waitResource) destroy(context.Context, instance) error { return nil }
