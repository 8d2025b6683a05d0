package typed

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var storageClass = &kind{
	types: withV1Alias("storage_class"), apiVersion: "storage.k8s.io/v1", kind: "StorageClass",
	doc: "A StorageClass: how volumes are provisioned for PVCs.",
	fields: func() attr.Fields {
		return attr.Fields{
			attr.Value("storage_provisioner", attr.String, "The driver that makes the volumes.").Key("provisioner").Required().Replaces(),
			attr.Map("parameters", attr.String, "Settings for the driver.").Replaces(),
			attr.Set("mount_options", attr.String, "Options with which the volumes are mounted.").Replaces(),
			attr.Value("reclaim_policy", attr.String, "What becomes of a released volume: Delete, Retain or Recycle.").
				Default("Delete").Check(attr.OneOf("Delete", "Retain", "Recycle")).Replaces().OnceKnown(),
			attr.Value("volume_binding_mode", attr.String, "Immediate or WaitForFirstConsumer.").
				Default("Immediate").Check(attr.OneOf("Immediate", "WaitForFirstConsumer")).Replaces(),
			attr.Value("allow_volume_expansion", attr.Bool, "Lets PVCs grow.").Default(true).SendsZero(),
			attr.Block("allowed_topologies", "Limits where volumes are made.",
				attr.Blocks("match_label_expressions", "A requirement on the nodes' labels.",
					attr.Value("key", attr.String, "The label."),
					attr.Set("values", attr.String, "The values that it may have.")),
			).InList(),
		}
	},
	lookup: &dataSourceOptions{settable: []string{
		"parameters", "mount_options", "reclaim_policy", "volume_binding_mode", "allow_volume_expansion",
		"allowed_topologies", "match_label_expressions", "key", "values",
	}},
}

var persistentVolumeClaim = &kind{
	types: withV1Alias("persistent_volume_claim"), apiVersion: "v1", kind: "PersistentVolumeClaim",
	doc:      "A PersistentVolumeClaim: a request for storage. Replacing it may delete its volume.",
	timeouts: timeouts{schema.TimeoutCreate: 5 * time.Minute},
	fields: func() attr.Fields {
		return attr.Fields{
			attr.Block("spec", "The storage that is asked for.", pvcSpec().Replacing("resources").Edit(attr.Field.Replaces, "resources.limits")...).Required(),
			attr.Value("wait_until_bound", attr.Bool, "Waits on create until it has a volume, or only lacks a consumer.").Default(true).Steers(),
		}
	},
	plan:  planPVCSize,
	await: waitIf("wait_until_bound", (*operation).isStarting, readiness),
	lookup: &dataSourceOptions{settable: []string{
		"generate_name", "spec", "storage_class_name", "volume_mode", "volume_name",
		"selector", "match_labels", "match_expressions", "key", "operator", "values",
	}},
}

func pvcSpec() attr.Fields {
	return attr.Fields{
		accessModes(),
		attr.Block("resources", "The volume's size.",
			attr.Map("requests", attr.Quantity, "The least size, as storage. A PVC can grow in place.").OnceKnown(),
			attr.Map("limits", attr.Quantity, "The greatest size, as storage."),
		).Required(),
		fixedSelector("selector", "The volumes that may be bound.").DynamicReplaces(),
		attr.Value("storage_class_name", attr.String, `The StorageClass, if not the cluster's default. "" asks for none.`).Sticky().Exact(),
		volumeMode().Sticky().Ordinarily("Filesystem"),
		attr.Value("volume_name", attr.String, "The PersistentVolume to bind.").Assigned(),
	}
}

func accessModes() attr.Field {
	return attr.Set("access_modes", attr.String, "How the volume may be mounted, such as ReadWriteOnce.").
		Check(attr.OneOf("ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod")).Required()
}

func volumeMode() attr.Field {
	return attr.Value("volume_mode", attr.String, "Filesystem or Block.").Check(attr.OneOf("Filesystem", "Block"))
}

// planPVCSize handles a configured size that is smaller than the PVC. It replaces the PVC only if the last applied
// configuration asked for the current size. Otherwise somebody expanded the PVC by hand, so the plan keeps the size and
// warns.
func planPVCSize(ctx context.Context, d *draftPlan) {
	const requests = "spec[0].resources[0].requests"
	path := morph.KnownPath(requests)
	wanted := payload.Text(path.Get(d.config), "storage")
	present := payload.Text(path.Get(d.state), "storage")
	d.private.Next.Size = wanted
	if order, ok := attr.CompareQuantities(wanted, present); !ok || order >= 0 || len(d.pathsRequiringReplace()) > 0 {
		return
	}
	at := slices.IndexFunc(d.changes, func(c attr.Change) bool { return slices.Equal(c.Path, path) })
	if order, ok := attr.CompareQuantities(d.private.Size, present); ok && order == 0 {
		d.changes[at].Replaces = true
		return
	}
	d.setArgument(requests, path.Get(d.state))
	d.changes = slices.Delete(d.changes, at, at+1)
	name := payload.Text(d.state, "id")
	problem.Warn(ctx, problem.New("The PVC is larger than configured: "+name, "PersistentVolumeClaim %s has %s of storage, and a PVC cannot shrink to %s. "+
		"It stays as it is. Set requests.storage to %[2]s, or pass -replace with this resource's address to get a new, empty PVC.", name, present, wanted))
}

var csiDriver = &kind{
	types: withV1Alias("csi_driver"), apiVersion: "storage.k8s.io/v1", kind: "CSIDriver",
	doc: "A CSIDriver: tells Kubernetes how to work with a storage driver.",
	fields: func() attr.Fields {
		return attr.Fields{attr.Block("spec", "What the driver needs and offers.",
			attr.Value("attach_required", attr.Bool, "Has volumes attached to a node before they are mounted.").Required().Replaces(),
			attr.Value("pod_info_on_mount", attr.Bool, "Tells the driver which pod a mount is for."),
			attr.List("volume_lifecycle_modes", attr.String, "Persistent, Ephemeral or both. The server's default is Persistent.").
				Check(attr.OneOf("Persistent", "Ephemeral")).Computed(),
		).Implied(map[string]any{"attachRequired": true, "volumeLifecycleModes": []any{"Persistent"}})}
	},
}
