package typed

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var persistentVolume = &kind{
	types: withV1Alias("persistent_volume"), apiVersion: "v1", kind: "PersistentVolume",
	doc:      "A PersistentVolume: storage that a PVC can bind. A create waits until it is available or bound.",
	timeouts: timeouts{schema.TimeoutCreate: 5 * time.Minute},
	fields: func() attr.Fields {
		hasAffinity := func(spec map[string]any) bool { return attr.In(spec, "node_affinity") != nil }
		return attr.Fields{attr.Block("spec", "The storage, and who may have it.",
			attr.Map("capacity", attr.Quantity, "The volume's size, as storage.").Required(),
			accessModes(),
			volumeMode().Default("Filesystem").Replaces(),
			text("storage_class_name", "The StorageClass whose PVCs may bind it."),
			choice("persistent_volume_reclaim_policy", "What becomes of it once its PVC is gone", "Retain", "Delete", "Recycle").Default("Retain"),
			attr.Set("mount_options", attr.String, "Options with which it is mounted."),
			attr.Block("claim_ref", "The PVC that it is bound to, or kept for.",
				text("name", "The PVC's name.").Required(), text("namespace", "The PVC's namespace.").Default(defaultNamespace)).Assigned(),
			attr.Block("node_affinity", "The nodes that can reach it. Changing it in a resource once it is set forces replacement.",
				attr.Block("required", "What a node must meet.", volumeNodeTerms()...)).Sticky().ReplacesIf(hasAffinity),
			attr.Block("persistent_volume_source", "Where the data is.", volumeSources()...).Required().Inline().Replaces(),
		).Required().Repeatable()}
	},
	prepare: func(_ context.Context, _ *operation, before, after map[string]any) error {
		// Force the update to remove the old PVC's uid and resourceVersion from claimRef. The PV controller wrote them,
		// and would take them for those of the new PVC.
		if old := payload.Object(before, "spec", "claimRef"); old != nil && !payload.Equal(old, payload.At(after, "spec", "claimRef")) {
			old["uid"], old["resourceVersion"] = "outdated", "outdated"
		}
		return nil
	},
	await: func(ctx context.Context, o *operation) error {
		if !o.isStarting() {
			return nil
		}
		return o.waitForResult(ctx, wait.Block{Fields: map[string]string{"status.phase": "^(Available|Bound)$"}})
	},
	lookup: &dataSourceOptions{allSettable: true},
}

func volumeNodeTerms() attr.Fields {
	return attr.Fields{nodeTerms().Required()}.Edit(attr.Field.DynamicReplacesIfSet, "node_selector_term.match_expressions", "node_selector_term.match_fields")
}

// volumeSources are those of a PersistentVolume. An unknown value replaces it only where hashicorp/kubernetes does so too.
func volumeSources() attr.Fields {
	return append(storageSources(), volumeDriver()).Edit(attr.Field.OnceKnown,
		"azure_disk.kind", "ceph_fs.monitors", "ceph_fs.secret_ref.namespace", "fc.target_ww_ns", "flex_volume.options", "flex_volume.secret_ref.namespace",
		"rbd.ceph_monitors", "rbd.keyring", "rbd.secret_ref.namespace", "csi.volume_attributes",
		"csi.controller_expand_secret_ref.namespace", "csi.controller_publish_secret_ref.namespace",
		"csi.node_publish_secret_ref.namespace", "csi.node_stage_secret_ref.namespace")
}

func volumeDriver() attr.Field {
	return attr.Block("csi", "A volume of a CSI driver.",
		text("driver", "The driver's name.").Required(), text("volume_handle", "The driver's name for the volume.").Required(),
		attr.Map("volume_attributes", attr.String, "Settings for the driver."), fsType(), readOnly(),
		secretRef("controller_publish_secret_ref", "The Secret for attaching it."),
		secretRef("controller_expand_secret_ref", "The Secret for growing it."),
		secretRef("node_stage_secret_ref", "The Secret for preparing it on a node."),
		secretRef("node_publish_secret_ref", "The Secret for mounting it."))
}
