package change

import (
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Action is what Helm would call an apply, and so decides which hooks run. It is stored.
// It is empty for an apply that only corrects drift or changes options, and for content without hooks.
type Action string

// The actions.
const (
	Install   Action = "install"
	Upgrade   Action = "upgrade"
	Uninstall Action = "uninstall"
	Rollback  Action = "rollback"
)

func (a Action) events() []Event {
	return map[Action][]Event{
		Install: {preInstall, postInstall}, Upgrade: {preUpgrade, postUpgrade}, Uninstall: {preDelete, postDelete}, Rollback: {preRollback, postRollback},
	}[a]
}

// ActionBetween compares the stored content with the wanted one. Unfinished is the action of the last apply, if that failed.
func ActionBetween(stored, wanted Content, unfinished Action) Action {
	if len(stored.Hooks)+len(wanted.Hooks) == 0 {
		return ""
	}
	before, after := stored.comparableBodies(), wanted.comparableBodies()
	switch {
	case len(before) == 0 && len(after) == 0:
		return ""
	case len(after) == 0:
		return Uninstall
	case len(before) == 0, unfinished == Install:
		return Install
	case !maps.EqualFunc(before, after, payload.Equal):
		return Upgrade
	}
	return unfinished
}

// comparableBodies returns what is sent for each object, whatever helm_hooks says.
// Hooks that never run are left out, since a chart's tests often have random names.
func (c Content) comparableBodies() map[string]any {
	bodies := map[string]any{}
	for _, desired := range c.All() {
		hook, isHook := HookOf(desired)
		if !isHook || hook.CanRun() {
			bodies[hook.Label()], _ = morph.Body(asText(desired.Manifest, desired.SourceText), nil)
		}
	}
	return bodies
}

// PossibleActions returns the request's action, and then those that it may turn out to be once the cluster has been looked at.
func (r Request) PossibleActions() []Action {
	mayBeElsewhere := r.Moved || r.RefreshSkipped
	switch {
	case r.IsRelease():
	case r.Action == Install && r.Spec.AdoptionID != "":
		return []Action{Install, Upgrade}
	case mayBeElsewhere && r.Action != Install && r.Action != Uninstall:
		return []Action{r.Action, Install}
	}
	return []Action{r.Action}
}

// Presence is what the cluster has of one ordinary object.
type Presence struct {
	// present is false too for an object that a failed or killed install, or a replacement, has left to this resource.
	present bool
	differs bool
	// lasting is an object that outlives an uninstall or precedes an install, and so is no sign of a live release.
	lasting bool
}

// PresenceOf judges the object that has a desired one's name. Existing is nil if there is none.
func PresenceOf(desired Desired, existing *object.Observation) Presence {
	found := Presence{lasting: desired.Ref.GroupKind().HoldsData() || hasKeepAnnotation(desired.Manifest)}
	if existing == nil {
		return found
	}
	found.present = !IsHook(existing.Live) && !existing.Record.HandedOff() && !existing.Record.MarkedUnfinished && !existing.Record.Terminating
	found.lasting = found.lasting || hasKeepAnnotation(existing.Live)
	// An adoption that failed leaves only its mark, and its last hooks may not have run.
	found.differs = len(existing.Record.Drift) > 0 || existing.Record.AdoptionID != ""
	return found
}

// ActionOn returns the action for objects that the state does not know.
func ActionOn(objects []Presence) Action {
	telling := slices.DeleteFunc(slices.Clone(objects), func(p Presence) bool { return p.lasting })
	isLive := slices.ContainsFunc(telling, func(p Presence) bool { return p.present })
	if len(telling) == 0 {
		isLive = len(objects) > 0 && !slices.ContainsFunc(objects, func(p Presence) bool { return !p.present })
	}
	switch {
	case !isLive:
		return Install
	case slices.ContainsFunc(objects, func(p Presence) bool { return !p.present || p.differs }):
		return Upgrade
	}
	return ""
}
