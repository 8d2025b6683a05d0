package object

import (
	"cmp"
	"fmt"
	"path"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// Vocabulary is a resource type's words for its configuration, and the ways out that it has. Each message is
// built from it once, and is never edited afterwards. What is empty is as for kubernetes_manifest.
type Vocabulary struct {
	// Configuration is the noun for what the user wrote: "manifest".
	Configuration string
	// Resource is the noun for a resource of many objects, and Source that for where its objects come from: "bundle" and "yaml".
	Resource, Source string
	// KeepDropped completes "To leave objects in the cluster as they leave the bundle, ...".
	KeepDropped string
	// SkipHook completes "To go on without the hook, ...".
	SkipHook string
	// ArgumentFor, if set, returns the path of the argument that sets a field of the object, or nil.
	ArgumentFor func(field morph.Path) morph.Path
	// Exists completes "To manage it here, ..." for an object that exists.
	Exists func(cluster.Ref) string
	// Replace completes "Undo the change, or ...".
	Replace string
	// Replan is a sentence on when a plan replaces the object by itself.
	Replan string
	// Conflict is the sentences on how to end a conflict.
	Conflict string
	// Drift is a sentence on how to accept drift.
	Drift string
	// Patched, if set, takes the place of Conflict and Drift for an object that a kubernetes_patch has changed.
	Patched string
	// Keep completes "To leave it in the cluster, ...".
	Keep string
	// LoseData is the sentences on how to lose data on purpose, for a type that has no allow_data_loss.
	LoseData string
}

// WithDefaults returns the vocabulary with nothing left empty that has a default.
func (v Vocabulary) WithDefaults() Vocabulary {
	v.Configuration = cmp.Or(v.Configuration, "manifest")
	v.Resource, v.Source = cmp.Or(v.Resource, "bundle"), cmp.Or(v.Source, "yaml")
	v.KeepDropped = cmp.Or(v.KeepDropped, `set deletion_policy = "keep"`)
	v.SkipHook = cmp.Or(v.SkipHook, `take it out of yaml, or set its annotation "helm.sh/hook" to "test" in patches`)
	if v.Exists == nil {
		v.Exists = importOrAdopt
	}
	v.Replace = cmp.Or(v.Replace, "pass -replace with this resource's address")
	v.Replan = cmp.Or(v.Replan, `A plan that refreshes the object and knows the new value replaces it, unless deletion_policy is "keep".`)
	v.Drift = cmp.Or(v.Drift, "To leave a field to others, list it in computed_fields.")
	v.Keep = cmp.Or(v.Keep, `apply deletion_policy = "keep" first, or use a removed block with destroy = false`)
	v.Conflict = cmp.Or(v.Conflict, "To take them back, set force_conflicts = true in a field_manager block. "+
		"To leave them to that manager, list them in computed_fields or remove them from the manifest.")
	return v
}

// TypedVocabulary is that of a typed resource, which has none of kubernetes_manifest's options.
func TypedVocabulary(argumentFor func(field morph.Path) morph.Path) Vocabulary {
	return Vocabulary{
		Configuration: "configuration",
		ArgumentFor:   argumentFor,
		Exists:        importByName,
		Replan:        "A plan that refreshes the object and knows every value replaces it.",
		Keep:          "use a removed block with destroy = false",
		LoseData:      "If the loss is meant, run `terraform destroy -target` with this resource's address, and then apply.",
	}
}

func importOrAdopt(ref cluster.Ref) string {
	return fmt.Sprintf("import it with the id %q, or set adopt = true", path.Join(ref.APIVersion, ref.Kind, ref.Namespace, ref.Name))
}

func importByName(ref cluster.Ref) string {
	return fmt.Sprintf("import it with the id %q", path.Join(ref.Namespace, ref.Name))
}
