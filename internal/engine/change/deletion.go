package change

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
)

// Policy says what deleting a resource does to its objects and their dependents.
type Policy string

// The policies. The empty one is Background.
const (
	Background Policy = "background"
	Foreground Policy = "foreground"
	Orphan     Policy = "orphan"
	Keep       Policy = "keep"
)

// Policies lists the policies for validation.
var Policies = []Policy{Background, Foreground, Orphan, Keep}

// Propagation returns the policy as the server takes it.
func (p Policy) Propagation() metav1.DeletionPropagation {
	switch p {
	case Foreground:
		return metav1.DeletePropagationForeground
	case Orphan:
		return metav1.DeletePropagationOrphan
	default:
		return metav1.DeletePropagationBackground
	}
}

// DeleteReason is why an object is deleted. It decides what may be lost with the object.
type DeleteReason string

// The reasons. The CLI shows the first two, and the others are side effects.
const (
	// Destroyed is with its resource, for good.
	Destroyed DeleteReason = "destroyed"
	// Replaced is with its resource, for a new one.
	Replaced DeleteReason = "replaced"
	// Pruned is because the object has left the configuration.
	Pruned DeleteReason = "pruned"
	// Recreated is for a change that only a new object can take.
	Recreated DeleteReason = "recreated"
	// Cleaned is by a cleanup, whose object it never was.
	Cleaned DeleteReason = "cleaned"
	// ByHook is by a hook's delete policy.
	ByHook DeleteReason = "hook"
)

// Deletion is the delete of one recorded object.
type Deletion struct {
	Record object.Record
	Reason DeleteReason
	Ownership
	// Kept says why the object itself is to stay, or is "".
	Kept string
	// HeedsKeepAnnotation says that Helm's annotation on the live object keeps it too.
	HeedsKeepAnnotation bool
	// LossAllowed says that the object may be lost, with all its dependents.
	LossAllowed bool

	// takenOver says that the object was offered to a new resource, and that another has accepted.
	takenOver bool
}

// IsOurs reports whether the object is still the resource's own.
func (d Deletion) IsOurs() bool { return d.NotOursReason() == "" }

// NotOursReason says why the object is somebody else's, or is "".
func (d Deletion) NotOursReason() string {
	switch {
	case d.Record.Recreated:
		return "it is a new object under the name of the one that was managed here"
	case d.takenOver, d.IsAdoptedByAnother():
		return "another resource has adopted it"
	}
	return ""
}

// IsAdoptedByAnother reports whether the object has the mark of another resource, which may be in another state.
func (d Deletion) IsAdoptedByAnother() bool {
	return d.Record.AdoptionID != "" && d.Record.AdoptionID != d.AdoptionID && !d.Record.HandedOff()
}

// SkipReason says why the object stays although its resource lets go of it, or is "".
func (d Deletion) SkipReason() string { return cmp.Or(d.NotOursReason(), d.Kept) }

// Deletes reports whether the object is to be deleted.
func (d Deletion) Deletes() bool { return d.Policy != Keep && d.SkipReason() == "" }

// Observed returns the deletion for the object as a read has just found it.
func (d Deletion) Observed(record object.Record, live map[string]any) Deletion {
	d.takenOver = d.Record.HandedOff() && !record.HandedOff()
	d.Record = record
	if d.Kept == "" && d.HeedsKeepAnnotation && hasKeepAnnotation(live) {
		d.Kept = keptByAnnotation
	}
	return d
}

// DeletionOf returns the delete of the recorded object that has the key.
func (r Request) DeletionOf(key string, reason DeleteReason) Deletion {
	recorded := r.Recorded[key]
	d := Deletion{Record: recorded.Record, Reason: reason, Ownership: r.Ownership, HeedsKeepAnnotation: !r.Single}
	if r.Operation == Replace {
		d.Ownership = r.Predecessor
	}
	if reason == Pruned && r.Note.KeepsDropped {
		d.Policy = Keep
	}
	if d.Record.UID == "" && d.Record.Manager == "" {
		// With no uid to compare, only managedFields tell our object from a stranger's.
		d.Record.Unconfirmed, d.Record.Manager = true, cmp.Or(r.Spec.Manager, object.DefaultManager)
	}
	if r.Moved {
		// The configuration itself names another cluster. An object of the same name there is a stranger's, and stays.
		d.Record.Cluster = ""
	}
	if !r.Single {
		d.Kept = r.Recorded.whyKept(key)
	}
	d.LossAllowed = slices.Contains(r.AllowDataLoss, key) || r.Allows(d.Record.Ref)
	return d
}

const (
	keptByAnnotation = "it has the annotation " + ResourcePolicyAnnotation + ": keep"
	keptByFolder     = "it comes from a chart's crds/ folder"
)

func hasKeepAnnotation(tree map[string]any) bool {
	return slices.Equal(annotationWords(tree, ResourcePolicyAnnotation), []string{"keep"})
}

// isKept holds whether the annotation is in the manifest or somebody has put it on the object.
func (r Recorded) isKept() bool { return r.Kept || hasKeepAnnotation(r.Manifest) }

func (v Inventory) whyKept(key string) string {
	recorded := v[key]
	switch {
	case recorded.isKept():
		return keptByAnnotation
	case recorded.InCRDsFolder:
		return keptByFolder
	case recorded.Record.Ref.GroupKind().Contents() == "":
		return ""
	}
	for _, other := range v.Keys() {
		if v[other].isKept() && recorded.Contains(v[other].Record) {
			return v[other].Record.Ref.String() + " is to be kept, and would go with it"
		}
	}
	return ""
}
