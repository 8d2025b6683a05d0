package tfprotov6

import (
	"cmp"
	"context"
	"errors"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// objectSource is the data source kubernetes_resource.
type objectSource struct{ *server }

var objectSourceSchema = &proto.Schema{Version: 1, Block: body("Reads one object of any kind.",
	append(kindArguments(),
		computed("object", dynamic, "The object, with its status, or null if it does not exist. A hidden value reads as a placeholder. The provider's `object_shape` decides its shape."),
		sensitiveObjectAttribute(), sensitiveFieldsArgument(), kubeConfigArgument(),
	),
	mandatory(block("metadata", "Which object to read.", []*declared{required("name", tftypes.String, "The object's name."), namespaceArgument("`default`")})),
	waitBlock(), timeoutsBlock("read"),
)}

func (objectSource) schema() *proto.Schema { return objectSourceSchema }

func (objectSource) validate(config attributes) error {
	metadata := morph.Path{}.Item(0)
	name := metadata.Field("name").Get(config.get("metadata"))
	if name == nil {
		name = unknown
	}
	return errors.Join(checkNamed(config, name, metadata.Field("namespace").Get(config.get("metadata"))), validateShared(config))
}

func (d objectSource) read(ctx context.Context, config attributes) (map[string]any, error) {
	ref := cluster.Ref{APIVersion: config.text("api_version"), Kind: config.text("kind")}
	shape, shapeErr := d.sourceShape()
	if err := errors.Join(shapeErr, config.bindBlock("metadata", &ref)); err != nil {
		return nil, err
	}
	ref.Namespace = cmp.Or(ref.Namespace, sourceNamespace)
	var view morph.View
	err := timed(ctx, config, "read", func(ctx context.Context) (err error) {
		view, err = d.observe(ctx, config, observation{ref: ref, awaited: waits(config), options: morph.Options{Shape: shape}})
		return err
	})
	return viewAttributes(view), err
}
