package change

import (
	"cmp"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Undo is how much of a failed apply is taken back.
type Undo int

// The extents.
const (
	// DeleteAdded deletes the objects that the apply has added, and leaves its other changes.
	DeleteAdded Undo = iota
	// RollBack also restores the stored content. After a failed install that is an uninstall.
	RollBack
)

// Undoing returns the request that takes back a failed apply of this one, which has left the objects.
// Spared are the keys of further objects that stay. Left has all objects that the undoing leaves alone.
func (r Request) Undoing(how Undo, objects Inventory, spared []string) (undo Request, left Inventory) {
	undo = r
	undo.Operation, undo.StartsOver, undo.Note = Apply, false, PlanNote{}
	undo.AllowDataLoss, undo.Unplanned, undo.Former = nil, nil, nil
	undo.Stored, undo.Recorded, left = r.Content, Inventory{}, Inventory{}

	isRestored := map[string]bool{}
	for _, desired := range r.Stored.Objects {
		isRestored[desired.Key] = how == RollBack
	}
	for key, recorded := range objects {
		_, wasThere := r.Recorded[key]
		kind := recorded.Record.Ref.GroupKind()
		isPrecious := kind.HoldsData() || recorded.Record.DeletesPVCs || recorded.Adopted || recorded.InCRDsFolder || slices.Contains(spared, key)
		switch {
		case kind == kinds.CRD, isPrecious && !isRestored[key], kind == kinds.PVC, wasThere && how == DeleteAdded:
			// The old CRD might lack fields that objects have by now, and a PVC cannot shrink.
			left[key] = recorded
		default:
			// The plan has named the recreation of an object only for the failed apply's sake.
			if isRestored[key] && recorded.Record.UID == r.Recorded[key].Record.UID {
				undo.Unplanned = append(undo.Unplanned, key)
			}
			recorded.OwesRestart = r.Recorded[key].OwesRestart
			undo.Recorded[key] = recorded
		}
	}

	undo.Content, undo.Action, undo.Resend = Content{}, "", false
	switch {
	case how == DeleteAdded:
	case r.Action == Install:
		undo.Action = Uninstall
	default:
		undo.Action, undo.Content = Rollback, r.Stored
		undo.Objects = slices.DeleteFunc(slices.Clone(r.Stored.Objects), func(desired Desired) bool {
			_, isLeft := left[desired.Key]
			return isLeft
		})
		for i, desired := range undo.Objects {
			undo.Objects[i].Manifest = withoutScaleDown(desired.Manifest, objects[desired.Key].Manifest)
		}
	}
	return undo, left
}

// withoutScaleDown returns a StatefulSet's earlier manifest with the failed one's replica count, where going back would delete PVCs.
func withoutScaleDown(earlier, failed map[string]any) map[string]any {
	before, _ := cmp.Or(object.ReplicasOf(earlier), "1").Int64()
	now, _ := object.ReplicasOf(failed).Int64()
	if now <= before || !kinds.DeletesPVCsWhenScaled(earlier) {
		return earlier
	}
	return payload.With(earlier, object.ReplicasOf(failed), replicasPath.Keys()...)
}
