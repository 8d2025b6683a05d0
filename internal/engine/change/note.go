package change

import (
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

// PlanNote is what one call of a plan leaves in the private data for what follows it. The first call of a replacement hands
// it to the second, and a destroy's or the second's reaches the delete. An update's reaches nothing.
// Every plan writes a new note, so a note that a failed apply left in the state is never read.
type PlanNote struct {
	// FirstCall lets the second call of a replacement find the first one's request in the session.
	FirstCall string `json:"firstCall,omitempty"`

	// Destroy says that the plan was a destroy.
	Destroy bool `json:"destroy,omitempty"`
	// Deposed says that the new resource has been created already, under create_before_destroy.
	Deposed bool `json:"deposed,omitempty"`
	// AllowDataLoss is the new resource's argument. For a destroy it is the keys of the data that the plan has named.
	AllowDataLoss []string `json:"allowDataLoss,omitempty"`

	// Requested says that the resource was not tainted, so that the replacement is no retry.
	Requested bool `json:"requested,omitempty"`
	// Matched says that the plan knew which resource is replaced, and so has said what becomes of its objects.
	Matched bool `json:"matched,omitempty"`
	// Forced says that a change in the configuration is the reason for the replacement.
	Forced bool `json:"forced,omitempty"`
	// ComparedWith are the keys of the old objects, if the server has accepted every new object in their place.
	ComparedWith []string `json:"comparedWith,omitempty"`
	// Deletes has, by key, the compared objects that are deleted before the create.
	Deletes map[string]DeleteReason `json:"deletes,omitempty"`
	// Accepted are the new objects of a resource that the plan took for a plain create, if the server has accepted them all.
	Accepted []string `json:"accepted,omitempty"`
	// Adopts says that the new resource takes over objects that exist. Wanted are its objects, unless they are not known yet.
	Adopts bool     `json:"adopts,omitempty"`
	Wanted []string `json:"wanted,omitzero"`
	// KeepsDropped says that the new resource has the policy to keep, which then applies to the objects that it no longer has.
	KeepsDropped bool `json:"keepsDropped,omitempty"`
	// Successor is the new object of a resource that is one object, if its name is known.
	Successor cluster.Ref `json:"successor,omitzero"`
	// Refused says that the plan has warned that the server refuses the new object.
	Refused bool `json:"refused,omitempty"`
	// MayMove says that the create may go to another cluster than the delete.
	MayMove bool `json:"mayMove,omitempty"`
	// IgnoresReplicas says that ignore_changes covers the replica count.
	IgnoresReplicas bool `json:"ignoresReplicas,omitempty"`
}
