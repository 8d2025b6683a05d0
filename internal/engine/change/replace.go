package change

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

// Terraform replaces a resource in two calls, a delete and a create, and passes nothing from one to the other.
// The delete removes only what the plan has compared with the new objects. It hands all else to the create,
// which checks the new objects first, and then deletes and prunes.

// Replacing returns the request of a new resource as the replacement of an old one. The old request's note says how that came about.
func (r Request) Replacing(old Request) Request {
	r.Operation = Replace
	r.Recorded, r.Predecessor = old.Recorded, old.Ownership
	r.Note = old.Note
	r.StartsOver = old.startsOver()
	return r
}

// startsOver tells -replace and `terraform taint` from the retry of a failed create. Without the private data it may be either, and keeps the objects.
func (r Request) startsOver() bool {
	isRecovered := slices.ContainsFunc(r.Recorded.Keys(), func(key string) bool { return r.Recorded[key].Recovered })
	return r.Single || r.Note.Requested || (!isRecovered && !r.Recorded.IsUnfinished())
}

// outlastsReplacement reports whether the new resource goes on with an old object that it wants too.
func (r Request) outlastsReplacement(key string) bool {
	recorded, deletion := r.Recorded[key], r.DeletionOf(key, Replaced)
	switch {
	case !deletion.IsOurs():
		return false
	case deletion.Policy == Keep, deletion.Kept != "":
		return true
	case !r.StartsOver:
		return recorded.Run != Failed
	}
	// The CLI's word on a resource of many objects does not tell that it has data.
	return !r.Single && recorded.Record.Ref.GroupKind().HoldsData()
}

// Overlaps reports whether the request wants any of the objects.
func (r Request) Overlaps(objects Inventory) bool {
	return len(objects.pair(r.Objects, r.Namespace)) > 0
}

// Unreached returns the objects that a failed create was to make and did not get to.
func (r Request) Unreached() []Desired {
	if !r.Recorded.IsUnfinished() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.Stored.Objects), func(desired Desired) bool {
		_, isRecorded := r.Recorded[desired.Key]
		return isRecorded
	})
}

// Retries reports whether the request wants an object that the old resource's failed create did not get to.
func (r Request) Retries(old Request) bool {
	unreached := Inventory{}
	for _, desired := range old.Unreached() {
		unreached[desired.Key] = Recorded{Record: object.Record{Ref: desired.Placed(r.Namespace)}}
	}
	return r.Overlaps(unreached)
}

// IsLikelyReplacementOf reports whether a new resource replaces a tainted one that has some of its objects, and is not a second
// resource beside it. Terraform does not say. A wrong yes checks the plan too strictly; a wrong no leaves the checks to the create.
func (r Request) IsLikelyReplacementOf(old Request) bool {
	if old.Recorded.IsUnfinished() {
		return true
	}
	keepsMost := 2*len(old.Recorded.pair(r.Objects, r.Namespace)) >= len(old.Recorded)
	return keepsMost && r.Spec.AdoptionID == ""
}

// Successor returns the object of a new resource that is one object, if the plan knows its name.
func (r Request) Successor() cluster.Ref {
	if !r.Single || !r.Objects[0].isNamed() {
		return cluster.Ref{}
	}
	return r.Objects[0].Ref
}

// KeepsName reports whether the noted successor has the name of the recorded object.
func (r Request) KeepsName() bool {
	return r.Note.Successor.Name != "" && len(r.Recorded.pair([]Desired{{Ref: r.Note.Successor}}, r.Namespace)) > 0
}

// IsCompared reports whether the plan has compared the recorded objects with the new ones.
// A tainted resource's plan may have taken another resource for it.
func (r Request) IsCompared() bool {
	return len(r.Recorded) > 0 && slices.Equal(r.Note.ComparedWith, r.Recorded.Keys())
}

// DeletesBeforeCreate returns the removals of a replacement that its delete can carry out.
// The create finds the old resource by an object that both have. Without one, it could not prune.
func (s Set) DeletesBeforeCreate() map[string]DeleteReason {
	removals := s.Removals()
	if slices.ContainsFunc(s.Steps(Verb.Writes), func(step Step) bool { return step.Verb != Create }) {
		removals = s.Leading()
	}
	deletes := map[string]DeleteReason{}
	for _, step := range removals {
		deletes[step.Key] = step.Deletion.Reason
	}
	return deletes
}

// NameKeys returns a key for each desired object that does not depend on how its namespace is written.
func (r Request) NameKeys() []string {
	keys := make([]string, len(r.Objects))
	for i, desired := range r.Objects {
		keys[i] = nameKey(desired.Ref)
	}
	return keys
}

func nameKey(ref cluster.Ref) string {
	ref.Namespace = ""
	return ref.Key()
}

// SuccessorMayAdopt reports whether the create of a replacement may take over a recorded object, whoever has it by then.
func (r Request) SuccessorMayAdopt(record object.Record) bool {
	return r.Operation == MakeWay && r.Note.Adopts && (r.Note.Wanted == nil || slices.Contains(r.Note.Wanted, nameKey(record.Ref)))
}

// isUnwanted reports whether the new resource is acceptable and has none of the recorded objects. Its create would not find them.
func (r Request) isUnwanted() bool {
	isWanted := func(record object.Record) bool { return slices.Contains(r.Note.Accepted, nameKey(record.Ref)) }
	return len(r.Note.Accepted) > 0 && !slices.ContainsFunc(r.Recorded.Records(), isWanted)
}

// makeWay is the delete of a replacement.
func (r Request) makeWay() Set {
	var deletes []Step
	var handOffs Stage
	isCompared, isUnwanted := r.IsCompared(), r.isUnwanted()
	for _, key := range r.Recorded.Keys() {
		reason := r.reasonToMakeWay(key, isCompared, isUnwanted)
		if reason != "" {
			deletes = append(deletes, r.removal(key, reason))
			continue
		}
		step := r.removal(key, Replaced)
		step.Verb = HandOff
		handOffs.Steps = append(handOffs.Steps, step)
	}

	var set Set
	set.add(inDeleteOrder(allowContents(deletes))...)
	set.add(handOffs)
	return set
}

// reasonToMakeWay returns why an old object is deleted before the create, or "" if it is handed to the create.
func (r Request) reasonToMakeWay(key string, isCompared, isUnwanted bool) DeleteReason {
	switch {
	case r.Single && !r.KeepsName():
		// No create would find the object. A deposed resource has no successor to come.
		return Replaced
	case r.Note.Deposed, isUnwanted:
		return Pruned
	case isCompared:
		return r.Note.Deletes[key]
	}
	return ""
}

// Deleting returns the request for Terraform's delete, which the note tells to be a destroy or the first half of a replacement.
// A delete without a note counts as a replacement, which keeps the most.
func (r Request) Deleting(note PlanNote) Request {
	r.Operation, r.Note, r.AllowDataLoss = MakeWay, note, note.AllowDataLoss
	if note.Destroy {
		r.Operation = Destroy
	}
	return r
}

// LeavesClusterAlone reports whether a delete has nothing to do, and so needs no connection.
func (r Request) LeavesClusterAlone() bool {
	hasSuccessor := r.Operation == MakeWay && !r.Note.Deposed && (!r.Single || r.Note.Successor.Name != "")
	return r.Policy == Keep && !hasSuccessor
}
