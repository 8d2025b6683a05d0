package typed

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
)

// storageSources are those that both a pod's volume and a PersistentVolume may have.
func storageSources() attr.Fields {
	return slices.Concat(nodeSources(), networkSources(), diskSources())
}

func readOnly() attr.Field { return boolean("read_only", "Mounts it read-only.") }

func fsType() attr.Field { return text("fs_type", "The file system, such as ext4.") }

func secretRef(name, doc string) attr.Field {
	return attr.Block(name, doc, text("name", "The Secret's name."), text("namespace", "The Secret's namespace.").Computed())
}

func nodeSources() attr.Fields {
	return attr.Fields{
		attr.Block("host_path", "A file or directory of the node.", text("path", "Its path."),
			choice("type", "What must be there", "DirectoryOrCreate", "Directory", "FileOrCreate", "File", "Socket", "CharDevice", "BlockDevice")),
		attr.Block("local", "A disk or directory of one node. Only a PersistentVolume can have it.", text("path", "Its path.")),
		attr.Block("flex_volume", "A volume of a FlexVolume driver.",
			text("driver", "The driver's name.").Required(), fsType(), readOnly(),
			attr.Map("options", attr.String, "Settings for the driver."), secretRef("secret_ref", "A Secret for the driver.")),
	}
}

func networkSources() attr.Fields {
	monitors := func(name string) attr.Field {
		return attr.Set(name, attr.String, "The Ceph monitors.").Key("monitors").Required()
	}
	return attr.Fields{
		attr.Block("nfs", "An NFS export.", text("server", "The server.").Required(), text("path", "The exported path.").Required(), readOnly()),
		attr.Block("iscsi", "An iSCSI disk.",
			text("target_portal", "The target's address.").Required(), text("iqn", "The target's name.").Required(), number("lun", "The unit's number."),
			text("iscsi_interface", "The interface to use.").Default("default"), fsType(), readOnly()),
		attr.Block("fc", "A Fibre Channel disk.",
			attr.Set("target_ww_ns", attr.String, "The targets' worldwide names.").Key("targetWWNs").Required(),
			number("lun", "The unit's number.").Required(), fsType(), readOnly()),
		attr.Block("ceph_fs", "A Ceph file system.",
			monitors("monitors"), text("path", "The directory to mount."), text("user", "The user."), readOnly(),
			text("secret_file", "The user's key ring."), secretRef("secret_ref", "A Secret with the user's key.")).Key("cephfs"),
		attr.Block("rbd", "A Ceph block device.",
			monitors("ceph_monitors"), text("rbd_image", "The image.").Key("image").Required(), text("rbd_pool", "The pool.").Key("pool").Default("rbd"),
			text("rados_user", "The user.").Key("user").Default("admin"), text("keyring", "The user's key ring.").ServerDefault("/etc/ceph/keyring"),
			secretRef("secret_ref", "A Secret with the user's key."), fsType(), readOnly().Default(false)),
		attr.Block("glusterfs", "A Gluster volume.",
			text("endpoints_name", "The Endpoints of its servers.").Key("endpoints").Required(), text("path", "The volume.").Required(), readOnly()),
		attr.Block("quobyte", "A Quobyte volume.",
			text("registry", "The registries, as host:port.").Required(), text("volume", "The volume.").Required(),
			text("user", "The user that access is mapped to."), text("group", "The group that access is mapped to."), readOnly()),
		attr.Block("flocker", "A Flocker data set.", text("dataset_name", "Its name."), text("dataset_uuid", "Its id.").Key("datasetUUID")),
		attr.Block("azure_file", "An Azure file share.",
			text("share_name", "The share.").Required(), text("secret_name", "The Secret with the account's key.").Required(),
			text("secret_namespace", "That Secret's namespace."), readOnly()),
	}
}

func diskSources() attr.Fields {
	volumeID := text("volume_id", "The volume's id.").Key("volumeID").Required()
	partition := number("partition", "The partition, if not the whole disk.")
	return attr.Fields{
		attr.Block("aws_elastic_block_store", "An AWS disk.", volumeID, partition, fsType(), readOnly()),
		attr.Block("gce_persistent_disk", "A Google Cloud disk.", text("pd_name", "The disk's name.").Required(), partition, fsType(), readOnly()),
		attr.Block("azure_disk", "An Azure disk.",
			text("disk_name", "The disk's name.").Required(), text("data_disk_uri", "The disk's URI.").Key("diskURI").Required(),
			choice("caching_mode", "The host's cache", "None", "ReadOnly", "ReadWrite").Required(),
			choice("kind", "The sort of disk", "Shared", "Dedicated", "Managed").ServerDefault("Shared"),
			fsType().Computed(), readOnly().Default(false)),
		attr.Block("cinder", "An OpenStack disk.", volumeID, fsType(), readOnly()),
		attr.Block("vsphere_volume", "A vSphere disk.", text("volume_path", "The path of its VMDK.").Required(), fsType()),
		attr.Block("photon_persistent_disk", "A Photon disk.", text("pd_id", "The disk's id.").Key("pdID").Required(), fsType()),
	}
}
