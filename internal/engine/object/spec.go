package object

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// DefaultManager is the field manager that hashicorp/kubernetes uses too, so that its fields are ours.
const DefaultManager = "Terraform"

// Method is a way of writing an object.
type Method int

// The methods.
const (
	// ServerSideApply sends the manifest, converted by the kind's schema, and removes what it no longer has.
	ServerSideApply Method = iota
	// CreateOrPatch is a plain create, or an update of just what differs between the prior manifest and the new one.
	// It leaves every other value as it is, takes repeated list keys, and can do without the patch verb.
	// The manifests must be ready to send, since no schema is fetched.
	CreateOrPatch
)

// UnknownFields says what becomes of the fields that an object has and its kind lacks.
type UnknownFields int

// The ways of treating unknown fields.
const (
	RefuseUnknownFields UnknownFields = iota
	// WarnOfUnknownFields and DropUnknownFields send the object without them.
	WarnOfUnknownFields
	DropUnknownFields
)

// Adoption is how a resource takes an object that exists.
type Adoption int

// The ways of adopting.
const (
	// TakeOver answers for all that an earlier tool has set, and so removes what the manifest lacks.
	TakeOver Adoption = iota
	// Join leaves all other fields as they are. Its mark keeps other resources from deleting the object, and not from writing to it.
	Join
	// Visit is Join for a resource that never deletes. It neither leaves a mark nor heeds one.
	Visit
)

// Spec is what the user wants of one object.
type Spec struct {
	Manifest map[string]any
	// SourceText, if set, has the source text of the manifest's scalars; see [morph.AsWritten].
	SourceText map[string]any
	// KeepsNulls says that the manifest comes from YAML, where a null is a value; see [morph.KeepingNulls].
	KeepsNulls bool
	// Attribute is the argument that holds the manifest, so that problems can point into it.
	Attribute string
	// WriteOnly is merged into the manifest and stored nowhere.
	WriteOnly map[string]any
	// KeepWriteOnly sends the write-only values that the cluster has, where it still has them.
	KeepWriteOnly bool
	// Method is how the object is written.
	Method Method
	// Incomplete says that the manifest leaves out values which are not known yet, and so is unfit for a dry run.
	Incomplete bool
	// AsNew, if set, is the manifest of a new object, where that differs from the manifest of an update.
	// An update sends it if the object has vanished.
	AsNew map[string]any
	// Replicas, if set, is the count that a new object takes over from the one that it replaces.
	Replicas json.Number
	// ResetsReplicas lets a count that the manifest has dropped go back to the server's default. Otherwise it stays.
	ResetsReplicas bool
	// Guard, if set, sees each write to an existing object before it is made or tried, and can refuse it.
	Guard func(context.Context, Preview) error
	// Computed paths show no drift, and are left to others once they have changed them.
	Computed []morph.Path
	// Sensitive paths are hidden, beyond the built-in ones.
	Sensitive []morph.Path
	// Visible paths are shown, although they are hidden by default.
	Visible []morph.Path
	// SensitiveValues hide whatever contains one of them.
	SensitiveValues []string
	// Manager is DefaultManager if empty.
	Manager string
	// Force says whether to take fields from other managers. If it is nil, fields are taken only from the managers that yield.
	Force *bool
	// AdoptionID, if set, allows adopting an object that exists, and is the mark left on it.
	AdoptionID string
	Adoption   Adoption
	// ClientSide gives a write the effects of kubectl's client-side apply; see client_side.go.
	ClientSide bool
	// UnfinishedID is the mark by which a create knows an object that a killed run of the same resource has made.
	// MarksUnfinished says to leave that mark on a new object.
	UnfinishedID    string
	MarksUnfinished bool
	// Installing is left beside the mark in an install; see [UnfinishedInstall].
	Installing []cluster.Ref
	// Release is the Helm release that the object belongs to, if any.
	Release       Release
	UnknownFields UnknownFields
	// Partial says that the manifest is only a part of the object, and so says nothing of a list's order or its other items.
	Partial bool
	// WebhookPatience is how long a webhook that does not answer is waited for, beyond the retries of one request.
	WebhookPatience time.Duration
	// Patience is the same for any other refusal that a later attempt may get past.
	Patience time.Duration
	Words    Vocabulary
}

func (s Spec) manager() string { return cmp.Or(s.Manager, DefaultManager) }

// Visibility returns the user's say in what is hidden.
func (s Spec) Visibility() morph.Visibility {
	return morph.Visibility{Sensitive: s.Sensitive, Visible: s.Visible, Values: s.SensitiveValues}
}

// WithVisibility returns the spec with the user's say in what is hidden.
func (s Spec) WithVisibility(v morph.Visibility) Spec {
	s.Sensitive, s.Visible, s.SensitiveValues = v.Sensitive, v.Visible, v.Values
	return s
}
