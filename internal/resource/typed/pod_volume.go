package typed

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func volumesField() attr.Field {
	// A pod's volume has no place for these, though hashicorp/kubernetes takes them.
	storage := storageSources().Edit(attr.Field.Local,
		"local", "azure_file.secret_namespace", "ceph_fs.secret_ref.namespace", "flex_volume.secret_ref.namespace", "rbd.secret_ref.namespace")
	return attr.Blocks("volume", "A volume that containers may mount. With no source it is an empty directory.",
		slices.Concat(attr.Fields{text("name", "The name by which containers mount it.")}, ownSources(), fileSources(), storage)...,
	).Key("volumes").By("name").Converted(attr.Conversion{Send: withSource, Show: withoutImpliedSource})
}

// withSource adds emptyDir to a volume without a source, as the server does. A later update that gives the volume a
// source then removes the emptyDir.
func withSource(volume map[string]any) map[string]any {
	if len(payload.Without(volume, "name")) > 0 {
		return volume
	}
	return payload.With(volume, map[string]any{}, "emptyDir")
}

func withoutImpliedSource(live, prior map[string]any) map[string]any {
	hadNoSource := prior != nil && len(payload.Without(prior, "name")) == 0
	if hadNoSource && len(payload.Object(live, "emptyDir")) == 0 {
		return payload.Without(live, "emptyDir")
	}
	return live
}

func ownSources() attr.Fields {
	return attr.Fields{
		attr.Block("empty_dir", "A directory that lasts as long as the pod.",
			text("medium", "Memory keeps it in RAM."), attr.Value("size_limit", attr.Quantity, "The most that it may hold.")),
		attr.Block("persistent_volume_claim", "The volume of a PVC.", text("claim_name", "The PVC's name."), readOnly().Default(false)),
		attr.Block("ephemeral", "A PVC that is made and deleted with the pod.",
			attr.Block("volume_claim_template", "The PVC.",
				attr.Block("metadata", "Its labels and annotations.",
					labelsField("labels", "Its labels."), annotationsField("annotations", "Its annotations.")).Implied(nil),
				attr.Block("spec", "The storage that is asked for.", pvcTemplateSpec()...).Required(),
			).Required()),
		attr.Block("csi", "A volume that a CSI driver makes for the pod.",
			text("driver", "The driver's name.").Required(), fsType(), readOnly(),
			attr.Map("volume_attributes", attr.String, "Settings for the driver."),
			attr.Block("node_publish_secret_ref", "A Secret for the driver.", text("name", "Its name."))),
		attr.Block("git_repo", "A clone of a Git repository. Newer clusters refuse it.",
			text("repository", "The repository's URL."), text("revision", "The commit."), text("directory", "The directory to clone into.")),
	}
}

// pvcTemplateSpec is pvcSpec for a PVC template. The cluster assigns no values to a template, so no field is sticky.
func pvcTemplateSpec() attr.Fields {
	return pvcSpec().With(
		text("storage_class_name", `The StorageClass, if not the cluster's default. "" asks for none.`).Computed().Exact(),
		text("volume_name", "The PersistentVolume to bind.").Computed(),
		volumeMode().ServerDefault("Filesystem"))
}

func fileSources() attr.Fields {
	mode := attr.Value("mode", attr.Mode, "The file's permissions.")
	defaultMode := attr.Value("default_mode", attr.Mode, "The permissions of files that have no mode.").Default("0644")
	keys := attr.Blocks("items", "A key to make a file of. With none, all keys are.", text("key", "The key."), text("path", "The file's path."), mode)
	podFields := attr.Blocks("items", "A file.", text("path", "The file's path.").Required(), mode, fieldRef(), resourceFieldRef())
	named := attr.Fields{text("name", "Its name."), keys, mayBeMissing()}
	return attr.Fields{
		attr.Block("config_map", "The keys of a ConfigMap, as files.", named.With(defaultMode)...),
		attr.Block("secret", "The keys of a Secret, as files.", text("secret_name", "Its name."), keys, mayBeMissing(), defaultMode),
		attr.Block("downward_api", "Fields of the pod, as files.", podFields, defaultMode).Key("downwardAPI"),
		attr.Block("projected", "The files of several sources in one directory.", defaultMode,
			attr.Blocks("sources", "One or more sources.",
				attr.Blocks("secret", "The keys of a Secret.", named...),
				attr.Blocks("config_map", "The keys of a ConfigMap.", named...),
				attr.Block("downward_api", "Fields of the pod.", podFields).Key("downwardAPI").InList(),
				attr.Block("service_account_token", "A token of the pod's account.",
					text("path", "The file's path.").Required(),
					text("audience", "Whom the token is for, if not the API server."),
					number("expiration_seconds", "How long it lasts, at least 600.").Default(3600).Check(attr.Between(600, 1<<32)),
				).InList(),
			).Required(),
		).Repeatable().Converted(attr.Conversion{Send: splitSources, Show: groupSources}),
	}
}

// projections are the sorts of source, in the order in which those of one block are sent.
var projections = []string{"secret", "configMap", "downwardAPI", "serviceAccountToken"}

// splitSources gives each projection an item of its own, as the API has it.
func splitSources(projected map[string]any) map[string]any {
	sources := []any{}
	for _, block := range payload.List(projected, "sources") {
		for _, sort := range projections {
			for _, source := range payload.List(block, sort) {
				sources = append(sources, map[string]any{sort: source})
			}
		}
	}
	return payload.With(projected, sources, "sources")
}

// groupSources puts the sources back into blocks as prior had them, as far as they still fit. One that has no argument is left out.
func groupSources(live, prior map[string]any) map[string]any {
	var blocks []any
	sources := slices.Clone(payload.List(live, "sources"))
	sources = slices.DeleteFunc(sources, func(source any) bool { return projectionType(source) == "" })
	for priors := payload.List(prior, "sources"); len(sources) > 0; priors = priors[min(1, len(priors)):] {
		had := payload.List(splitSources(map[string]any{"sources": priors[:min(1, len(priors))]}), "sources")
		size := 1
		if len(had) > 0 && slices.EqualFunc(had, sources[:min(len(had), len(sources))], func(a, b any) bool { return projectionType(a) == projectionType(b) }) {
			size = len(had)
		}
		block := map[string]any{}
		for _, source := range sources[:size] {
			block[projectionType(source)] = append(payload.List(block, projectionType(source)), payload.At(source, projectionType(source)))
		}
		blocks, sources = append(blocks, block), sources[size:]
	}
	return payload.With(live, blocks, "sources")
}

func projectionType(source any) string {
	if at := slices.IndexFunc(projections, func(sort string) bool { return payload.At(source, sort) != nil }); at >= 0 {
		return projections[at]
	}
	return ""
}
