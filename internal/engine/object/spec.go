package object

import (
	"cmp"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// DefaultManager is the field manager that hashicorp/kubernetes uses too, so that its fields are ours.
const DefaultManager = "Terraform"

// Spec is what the user wants of one object.
type Spec struct {
	Manifest map[string]any
	// SourceText, if set, has the source text of the manifest's scalars; see [morph.AsWritten].
	SourceText map[string]any
	// Attribute is the argument that holds the manifest, so that problems can point into it.
	Attribute string
	// WriteOnly is merged into the manifest and stored nowhere.
	WriteOnly map[string]any
	// KeepWriteOnly sends the write-only values that the cluster has, where it still has them.
	KeepWriteOnly bool
	// Computed paths show no drift, and are left to others once they have changed them.
	Computed []morph.Path
	// Sensitive paths are hidden, beyond the built-in ones.
	Sensitive []morph.Path
	// Visible paths are shown, although they are hidden by default.
	Visible []morph.Path
	// Manager is DefaultManager if empty.
	Manager string
	// Force says whether to take fields from other managers. If nil, only from those that yield.
	Force *bool
	// AdoptionID, if set, allows adopting an object that exists, and is the mark left on it.
	AdoptionID string
	// Partial says that the manifest is only a part of the object, and so says nothing of a list's order or its other items.
	Partial bool
	// WebhookPatience is how long a webhook that does not answer is waited for, beyond the retries of one request.
	WebhookPatience time.Duration
	Advice          Advice
}

func (s Spec) manager() string { return cmp.Or(s.Manager, DefaultManager) }

// Visibility returns the paths that change what is hidden.
func (s Spec) Visibility() morph.Visibility {
	return morph.Visibility{Sensitive: s.Sensitive, Visible: s.Visible}
}

// Advice is the ways out that a resource type has, for messages. What is empty is as for kubernetes_manifest.
type Advice struct {
	// Exists completes "To manage it here, ...".
	Exists string
	// Replace completes "Undo the change, or ...".
	Replace string
	// Replan is a sentence on when a plan replaces the object by itself.
	Replan string
	// Conflict is the sentences on how to end a conflict.
	Conflict string
	// Drift is a sentence on how to accept drift.
	Drift string
}

func (a Advice) complete() Advice {
	return Advice{
		Exists:  cmp.Or(a.Exists, "import it or set adopt = true"),
		Replace: cmp.Or(a.Replace, "pass -replace with this resource's address"),
		Replan:  cmp.Or(a.Replan, `A plan that refreshes the object and knows the new value replaces it, unless deletion_policy is "keep".`),
		Drift:   cmp.Or(a.Drift, "To leave a field to others, list it in computed_fields."),
		Conflict: cmp.Or(a.Conflict, "To take them back, set force_conflicts = true in a field_manager block. "+
			"To leave them to that manager, list them in computed_fields or remove them from the manifest."),
	}
}
