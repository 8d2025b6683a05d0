package change

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// writes returns one step for each desired object. Replaced are the objects that have been deleted by then.
func (r Request) writes(pairs map[string]string, replaced []Step, preHooks []HookRun) []Step {
	deleted := map[string]Step{}
	for _, removal := range replaced {
		deleted[removal.Key] = removal
	}
	steps := make([]Step, len(r.Objects))
	for i, desired := range r.Objects {
		key := pairs[desired.Key]
		if r.Single && len(replaced) > 0 {
			key = replaced[0].Key
		}
		step, isDeleted := deleted[key]
		switch {
		case isDeleted:
			step.Verb, step.Object = Create, desired
		case key == "":
			step = Step{Verb: Create, Object: desired}
		default:
			step = Step{Object: desired, Key: key, Recorded: r.Recorded[key], Deletion: r.DeletionOf(key, Recreated)}
			step.Verb = r.verbFor(step)
		}
		if step.Verb == Unchanged && hasTwin(preHooks, desired) {
			step.Verb = Update
		}
		steps[i] = step
	}
	return r.resendContents(steps)
}

// verbFor says what is done to an object that is both desired and recorded.
func (r Request) verbFor(step Step) Verb {
	holdsData := step.Object.Ref.GroupKind().HoldsData()
	mayDelete := step.Deletion.Deletes() && (!holdsData || step.Deletion.LossAllowed) && !slices.Contains(r.Unplanned, step.Key)
	switch {
	case !r.needsSending(step.Object, step.Recorded):
		return Unchanged
	case r.Single && mayDelete:
		return MayReplace
	case !r.Single && mayDelete && r.mayHitImmutableField(step.Object, step.Recorded):
		return MayRecreate
	}
	return Update
}

func (r Request) mayRecreateTwin(twin Desired) bool {
	return r.Policy != Keep && !hasKeepAnnotation(twin.Manifest) && !twin.Ref.GroupKind().HoldsData()
}

// needsSending reports whether an object is changed or has drifted.
func (r Request) needsSending(desired Desired, recorded Recorded) bool {
	switch {
	case r.Operation == Replace:
		return true
	case r.Single:
		return r.Resend
	case recorded.Displaced, len(recorded.Record.Drift) > 0, recorded.Record.Unsettled() != "":
		return true
	case r.Resend && (!recorded.Expired || r.Moved || r.RefreshSkipped):
		// A Job that has run and removed itself is not run again for a new option, but it is on another cluster.
		return true
	}
	return recorded.DiffersFrom(desired)
}

// DiffersFrom reports whether the configuration has changed the object.
func (r Recorded) DiffersFrom(desired Desired) bool {
	before := object.WithName(r.Manifest, desired.Ref)
	return r.Record.Ref.APIVersion != desired.Ref.APIVersion || !payload.Equal(before, desired.Manifest) ||
		!payload.Equal(asText(before, r.SourceText), asText(desired.Manifest, desired.SourceText))
}

// mayHitImmutableField reports whether the server may refuse the write as immutable, as far as that can be told without asking it.
// Metadata can always change in place, and so can a custom object's fields that no rule freezes.
func (r Request) mayHitImmutableField(desired Desired, recorded Recorded) bool {
	if r.Operation == Replace || recorded.Displaced || recorded.Record.HandedOff() {
		// The recorded manifest need not be what the object has.
		return true
	}
	before := payload.Without(asText(recorded.Manifest, recorded.SourceText), "metadata")
	after := payload.Without(asText(desired.Manifest, desired.SourceText), "metadata")
	isTouched := func(frozen morph.Path) bool {
		hasDrifted := slices.ContainsFunc(recorded.Record.Drift, func(drift object.Drift) bool {
			return !metadataPath.Covers(drift.Path) && (frozen.Covers(drift.Path) || drift.Path.Covers(frozen))
		})
		return hasDrifted || !payload.Known(after) || !payload.Equal(listAround(frozen).Get(before), listAround(frozen).Get(after))
	}
	if desired.Ref.GroupKind().BuiltIn() {
		return isTouched(nil)
	}
	return slices.ContainsFunc(recorded.Frozen, isTouched)
}

var metadataPath = morph.PathOf("metadata")

// listAround cuts a path at its first list item, since the live object and the manifest may have the items in another order.
func listAround(path morph.Path) morph.Path {
	for i, step := range path {
		if _, isItem := step.Index(); isItem {
			return path[:i]
		}
	}
	return path
}

// resendContents sends the unchanged objects of a Namespace or CRD that may be recreated, since they would go with it.
func (r Request) resendContents(steps []Step) []Step {
	for _, container := range steps {
		if container.Verb != MayRecreate || container.Object.Ref.GroupKind().Contents() == "" {
			continue
		}
		for i, step := range steps {
			if step.Verb == Unchanged && container.Recorded.Contains(step.Recorded.Record) {
				steps[i].Verb = Update
			}
		}
	}
	return steps
}
