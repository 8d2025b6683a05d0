package lifecycle

import (
	"cmp"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

// DefaultManager is the field manager that hashicorp/kubernetes uses too, so that its fields are ours.
const DefaultManager = "Terraform"

// Spec is what the user wants of one object.
type Spec struct {
	Manifest map[string]any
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
	// Manager is DefaultManager if empty.
	Manager string
	// Force says whether to take fields from other managers. If nil, only from those that yield.
	Force *bool
	// Owner, if set, allows adopting an object that exists, and is the mark left on it.
	Owner string
	// Patient waits longer for a webhook that does not answer, since it may have just been deployed.
	Patient bool
	// Typed says that the manifests are made from a typed resource's plan and state. What only the prior one has is removed, whoever owns it.
	Typed bool
}

func (s Spec) manager() string { return cmp.Or(s.Manager, DefaultManager) }

// Record is what must be remembered about an object from one operation to the next.
// It is stored, so its JSON form is a promise.
type Record struct {
	Ref cluster.Ref `json:"ref"`
	// Plural names the object's CRD, if it has one.
	Plural  string `json:"plural,omitempty"`
	UID     string `json:"uid,omitempty"`
	Manager string `json:"manager,omitempty"`
	// Takeover says that an earlier tool still owns the fields.
	Takeover bool           `json:"takeover,omitempty"`
	Baseline morph.Baseline `json:"baseline,omitzero"`
	// WriteOnly is the outline of the write-only values.
	WriteOnly any `json:"writeOnly,omitempty"`
	// Applied is the manifest as it was applied, kept while the stored one shows Drift.
	Applied map[string]any `json:"applied,omitempty"`
	Drift   []Drift        `json:"drift,omitempty"`
	// Held are paths of the body whose value came from a refresh and was never sent.
	Held []morph.Path `json:"held,omitempty"`
}

// Drift is a path of the body that has changed in the cluster, and the managers that own it now.
type Drift struct {
	Path morph.Path `json:"path"`
	By   []string   `json:"by,omitempty"`
}

// Prior is an object as the state knows it.
type Prior struct {
	// Manifest is the stored one, which may show drift.
	Manifest map[string]any
	Record   Record
	// Moved says that the connection may lead to another cluster now, where an object of this name is not ours.
	Moved bool
}

// Result is an object as an operation found or left it.
type Result struct {
	Handle cluster.Handle
	Schema *openapi.Schema
	// Live lacks the write-only values. It is nil if the outcome of a create is unknown.
	Live   map[string]any
	Record Record
	// Adopted says that the object existed, and has just been marked as ours.
	Adopted bool

	operation *operation
	// answer is the server's to the apply, whole, for as long as it is the latest word on the object.
	answer map[string]any
}
