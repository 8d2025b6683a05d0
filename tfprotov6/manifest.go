package tfprotov6

import (
	"context"
	"errors"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/manifest"
)

const manifestType = manifest.ResourceType

// manifestResource manages one object of any kind.
type manifestResource struct{ *server }

var manifestSchema = &proto.Schema{Version: 1, Block: body("Manages one Kubernetes object of any kind, by server-side apply.",
	[]*declared{
		required("manifest", dynamic, "The object, with `apiVersion`, `kind` and `metadata`. Nulls, `status` and server-set metadata are ignored."),
		writeOnly(optional("manifest_wo", dynamic, "Values to merge into `manifest` that are stored in neither plan nor state. They may be ephemeral.")),
		optional("manifest_wo_revision", tftypes.String, "Change this to send `manifest_wo` again."),
		computed("object", dynamic, "The object as the cluster has it. A hidden value reads as a placeholder, and `status` is null unless there is a `wait`. "+
			"The provider's `object_shape` decides its shape."),
		sensitiveObjectAttribute(),
		deprecated(optional("wait_for", tftypes.Object{AttributeTypes: map[string]tftypes.Type{"fields": stringMap}}, "Use `fields` in the `wait` block.")),
		adoptArgument(), computedFieldsArgument(), sensitiveFieldsArgument(), sensitiveValuesArgument(), visibleFieldsArgument(),
		deletionPolicyArgument(), allowDataLossArgument(), kubeConfigArgument(), pendingAttribute(), ownerAttribute(),
	},
	applyManagerBlock(), timeoutsBlock("create", "update", "delete"), waitBlock(),
)}

func sensitiveObjectAttribute() *declared {
	return sensitive(computed("sensitive_object", dynamic, "The hidden values, at the paths where `object` has a placeholder for them. Null if there are none."))
}

func (manifestResource) schema() *proto.Schema { return manifestSchema }

func (manifestResource) validate(ctx context.Context, config attributes) error {
	if config.get("wait_for") != nil {
		problem.Warn(ctx, problem.New("wait_for is deprecated", "Write wait { fields = { ... } } instead.").At("wait_for"))
	}
	return errors.Join(
		object.CheckName(config.get("manifest"), "manifest", quotable(config)),
		validateWriteOnly(config), validateShared(config),
	)
}

func validateWriteOnly(config attributes) error {
	values := config.get("manifest_wo")
	if values == nil || values == unknown {
		return nil
	}
	if config.object("manifest_wo") == nil {
		return problem.New("Invalid manifest_wo", "manifest_wo must be an object shaped like a part of manifest, such as { stringData = { ... } }.")
	}
	for _, path := range object.NamePaths {
		if path.Get(values) != nil {
			return problem.New("Invalid manifest_wo", "manifest_wo sets %s, which names the object and is stored. Set it in manifest.", path)
		}
	}
	return nil
}
