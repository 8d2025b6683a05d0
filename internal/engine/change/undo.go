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
	undo.AllowDataLoss, undo.Unplanned, undo.BecameHooks = nil, nil, nil
	undo.Stored, undo.Recorded, left = r.Content, Inventory{}, Inventory{}

	var restored []Desired
	if how == RollBack {
		restored = r.restorable(objects)
	}
	isRestored := map[string]bool{}
	for _, desired := range restored {
		isRestored[desired.Key] = true
	}
	failed := undo
	failed.Recorded = objects
	for key, recorded := range objects {
		_, wasThere := r.Recorded[key]
		isReplacedJob := wasThere && recorded.Record.Ref.GroupKind() == kinds.Job
		isUndeletable := !isRestored[key] && (isReplacedJob || failed.outlastsUndo(key) || slices.Contains(spared, key))
		if isUndeletable || recorded.cannotBeRestored() || wasThere && how == DeleteAdded {
			left[key] = recorded
			continue
		}
		// The plan has named the recreation of an object only for the failed apply's sake.
		if isRestored[key] && recorded.Record.UID == r.Recorded[key].Record.UID {
			undo.Unplanned = append(undo.Unplanned, key)
		}
		recorded.OwesRestart = r.Recorded[key].OwesRestart
		undo.Recorded[key] = recorded
	}

	undo.Content, undo.Action, undo.Resend = Content{}, "", false
	switch {
	case how == DeleteAdded:
	case r.Action == Install:
		undo.Action = Uninstall
	default:
		undo.Action, undo.Content = Rollback, r.Stored
		undo.Objects = slices.DeleteFunc(restored, func(desired Desired) bool {
			_, isLeft := left[desired.Key]
			return isLeft
		})
	}
	return undo, left
}

// restorable returns the stored objects as they were before the failed apply.
// It leaves out a Job that the apply has deleted, since creating that would run it again.
func (r Request) restorable(objects Inventory) []Desired {
	var all []Desired
	for _, desired := range r.Stored.Objects {
		before, now := r.Recorded[desired.Key], objects[desired.Key]
		isSameObject := now.Record.UID != "" && now.Record.UID == before.Record.UID
		if desired.Ref.GroupKind() == kinds.Job && !isSameObject {
			continue
		}
		if now.Overwritten != nil && !before.DiffersFrom(desired) {
			desired.Manifest, desired.SourceText = now.Overwritten, nil
		}
		desired.Manifest = withoutScaleDown(desired.Manifest, now.Manifest)
		all = append(all, desired)
	}
	return all
}

// outlastsUndo reports whether an undo must not delete the recorded object.
func (r Request) outlastsUndo(key string) bool {
	recorded := r.Recorded[key]
	holdsData := recorded.Record.Ref.GroupKind().HoldsData() || recorded.Record.DeletesPVCs
	return holdsData || recorded.Adopted || !r.DeletionOf(key, Pruned).Deletes()
}

// cannotBeRestored reports whether writing the earlier manifest would do harm.
// The old CRD might lack fields that objects have by now, and a PVC cannot shrink.
// An object that still has drift was not reached by the failed apply, so it is as it was.
func (r Recorded) cannotBeRestored() bool {
	kind := r.Record.Ref.GroupKind()
	return kind == kinds.CRD || kind == kinds.PVC || len(r.Record.Drift) > 0
}

// ShowingDriftAgain returns the objects that an undo of this request has left. Those whose drift it has put back are recorded
// as they were before the failed apply, so that the next refresh finds the same drift. Failed are the objects that the apply had left.
func (r Request) ShowingDriftAgain(failed, undone Inventory) Inventory {
	objects := make(Inventory, len(undone))
	for key, recorded := range undone {
		if overwritten := failed[key].Overwritten; overwritten != nil && !payload.Equal(recorded.Manifest, failed[key].Manifest) {
			before := r.Recorded[key]
			recorded.Manifest, recorded.SourceText, recorded.Record.Baseline = before.Manifest, before.SourceText, before.Record.Baseline
		}
		objects[key] = recorded
	}
	return objects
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
