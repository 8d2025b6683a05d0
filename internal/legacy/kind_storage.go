package legacy

import (
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/legacy/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var storageClass = &kind{
	name: "storage_class", apiVersion: "storage.k8s.io/v1", kind: "StorageClass",
	doc: "A StorageClass: how volumes are provisioned for claims.",
	fields: func() attr.Fields {
		return attr.Fields{
			attr.Value("storage_provisioner", attr.String, "The driver that makes the volumes.").Key("provisioner").Required().Replaces(),
			attr.Map("parameters", attr.String, "Settings for the driver.").Replaces(),
			attr.Set("mount_options", attr.String, "Options with which the volumes are mounted.").Replaces(),
			attr.Value("reclaim_policy", attr.String, "What becomes of a released volume: Delete, Retain or Recycle.").
				Default("Delete").Check(attr.OneOf("Delete", "Retain", "Recycle")),
			attr.Value("volume_binding_mode", attr.String, "Immediate or WaitForFirstConsumer.").
				Default("Immediate").Check(attr.OneOf("Immediate", "WaitForFirstConsumer")).Replaces(),
			attr.Value("allow_volume_expansion", attr.Bool, "Lets claims grow.").Default(true).SendsZero(),
			attr.Block("allowed_topologies", "Limits where volumes are made.",
				attr.Blocks("match_label_expressions", "A requirement on the nodes' labels.",
					attr.Value("key", attr.String, "The label."),
					attr.Set("values", attr.String, "The values that it may have.")),
			).InList(),
		}
	},
	lookup: &lookup{settable: []string{
		"parameters", "mount_options", "reclaim_policy", "volume_binding_mode", "allow_volume_expansion",
		"allowed_topologies", "match_label_expressions", "key", "values",
	}},
}

var persistentVolumeClaim = &kind{
	name: "persistent_volume_claim", apiVersion: "v1", kind: "PersistentVolumeClaim",
	doc:      "A PersistentVolumeClaim: a request for storage. Replacing it may delete its volume.",
	timeouts: map[string]time.Duration{schema.TimeoutCreate: 5 * time.Minute},
	fields: func() attr.Fields {
		return attr.Fields{
			attr.Block("spec", "The storage that is asked for.", claimSpec()...).Required(),
			attr.Value("wait_until_bound", attr.Bool, "Waits on create until it has a volume, or only lacks a consumer.").Default(true).Local(),
		}
	},
	plan:  replaceIfShrunk,
	await: readyIf("wait_until_bound"),
	lookup: &lookup{settable: []string{
		"generate_name", "spec", "storage_class_name", "volume_mode", "volume_name",
		"selector", "match_labels", "match_expressions", "key", "operator", "values",
	}},
}

func claimSpec() attr.Fields {
	return attr.Fields{
		attr.Set("access_modes", attr.String, "How the volume may be mounted, such as ReadWriteOnce.").
			Check(attr.OneOf("ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod")).Required().Replaces(),
		attr.Block("resources", "The volume's size.",
			attr.Map("requests", attr.Quantity, "The least size, as storage. It can grow in place."),
			attr.Map("limits", attr.Quantity, "The greatest size, as storage.").Replaces(),
		).Required(),
		selector("selector", "The volumes that may be bound.").Replaces(),
		attr.Value("storage_class_name", attr.String, "The StorageClass, if not the cluster's default.").Computed().Replaces(),
		attr.Value("volume_mode", attr.String, "Filesystem or Block.").Check(attr.OneOf("Filesystem", "Block")).Computed().Replaces(),
		attr.Value("volume_name", attr.String, "The PersistentVolume to bind.").Computed().Replaces(),
	}
}

func replaceIfShrunk(d *schema.ResourceDiff) error {
	const requests = "spec.0.resources.0.requests"
	size := func(arguments map[string]any) string {
		return payload.Text(payload.Object(attr.In(attr.In(arguments, "spec"), "resources"), "requests"), "storage")
	}
	order, ok := attr.CompareQuantities(size(attr.Arguments(d.GetRawConfig())), size(attr.Arguments(d.GetRawState())))
	if ok && order < 0 && d.HasChange(requests) {
		return d.ForceNew(requests)
	}
	return nil
}
