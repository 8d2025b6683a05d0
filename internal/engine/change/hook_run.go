package change

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// HookRun is one hook at one event.
type HookRun struct {
	Hook
	Event   Event
	Deletes HookDeletes
	// Twin is the ordinary object of the same name, or nil. The hook stands in for it, and it is sent again afterwards.
	Twin *Desired
	// MayRecreate says that the object is recreated if the hook and the twin cannot be written over each other.
	MayRecreate bool
}

// HookRuns returns the hooks that run before an action's changes, and those that run after, each in order.
func (r Request) HookRuns(action Action) (before, after []HookRun) {
	events := action.events()
	switch {
	case len(events) == 0:
		return nil, nil
	case action != Uninstall:
		return r.runsAt(r.Content, events[0]), r.runsAt(r.Content, events[1])
	case r.Policy == Keep, r.ObjectOfOthers() != "":
		return nil, nil
	case r.isEmptied():
		return nil, r.runsAt(r.Stored, postDelete)
	}
	return r.runsAt(r.Stored, preDelete), r.runsAt(r.Stored, postDelete)
}

func (r Request) runsAt(content Content, event Event) []HookRun {
	var runs []HookRun
	for _, hook := range hooksAt(content.Hooks, event) {
		next := HookRun{Hook: hook, Event: event}
		at := slices.IndexFunc(content.Objects, func(d Desired) bool { return hook.Ref.Name != "" && d.Placed(r.Namespace) == hook.Placed(r.Namespace) })
		// After an uninstall, only an ordinary object that is kept is still there.
		if at >= 0 && (event != postDelete || hasKeepAnnotation(content.Objects[at].Manifest)) {
			next.Twin = &content.Objects[at]
			next.MayRecreate = r.mayRecreateTwin(*next.Twin)
		}
		next.Deletes = hook.deletes(next.Twin != nil || r.Policy == Keep)
		runs = append(runs, next)
	}
	return runs
}

// ObjectOfOthers names a recorded object that is now somebody else's and says why, or is "".
// A delete hook may wipe whatever the release stores, so none runs against a release that others have a part in.
func (r Request) ObjectOfOthers() string {
	for _, key := range r.Recorded.Keys() {
		deletion := Deletion{Record: r.Recorded[key].Record, Ownership: r.Ownership}
		if reason := deletion.NotOursReason(); reason != "" {
			return deletion.Record.Ref.String() + " is no longer this resource's: " + reason
		}
	}
	return ""
}

// HasDeleteHooks reports whether the stored content has a hook that an uninstall may run.
func (r Request) HasDeleteHooks() bool {
	return r.Policy != Keep && slices.ContainsFunc(r.Stored.Hooks, func(h Hook) bool { return h.runsAt(preDelete) || h.runsAt(postDelete) })
}

// isEmptied reports whether only an uninstall's last hooks are left to run, as after an uninstall that failed in them.
// The pre-delete hooks have then done their work, and could not do it again without the accounts and Secrets of the chart.
func (r Request) isEmptied() bool {
	goes := func(d Desired) bool { return d.Ref.GroupKind().Contents() == "" && !hasKeepAnnotation(d.Manifest) }
	remains := func(key string) bool {
		return r.Recorded[key].Record.Ref.GroupKind().Contents() == "" && !r.Recorded[key].isKept()
	}
	return slices.ContainsFunc(r.Stored.Objects, goes) && !slices.ContainsFunc(r.Recorded.Keys(), remains)
}

func hasTwin(hooks []HookRun, desired Desired) bool {
	return slices.ContainsFunc(hooks, func(h HookRun) bool { return h.Twin != nil && h.Twin.Key == desired.Key })
}

// anyNeeds reports whether the manifest is the Namespace or the CRD of one of the hooks.
func (r Request) anyNeeds(hooks []HookRun, manifest map[string]any) bool {
	container := Recorded{Record: object.Record{Ref: cluster.RefOf(manifest)}, Manifest: manifest}
	return slices.ContainsFunc(hooks, func(h HookRun) bool { return container.Contains(object.Record{Ref: h.Placed(r.Namespace)}) })
}

// HookAction is what running a hook does to the object that has its name.
type HookAction int

// The actions.
const (
	// CreateHook makes the object, since there is none.
	CreateHook HookAction = iota
	// RefuseHook fails, since the hook would delete somebody else's object.
	RefuseHook
	// AdoptHook writes over somebody else's object if the resource adopts, and fails otherwise.
	AdoptHook
	// RecreateHook deletes the earlier run's object and makes a new one.
	RecreateHook
	// UpdateHook changes the earlier run's object in place.
	UpdateHook
)

// ActionFor says what running the hook does to the object that has its name. Existing is nil if there is none.
func (r Request) ActionFor(hook HookRun, existing *object.Observation) HookAction {
	switch {
	case existing == nil:
		return CreateHook
	case !r.MayHookTake(existing) && hook.Deletes.Before:
		return RefuseHook
	case !r.MayHookTake(existing):
		return AdoptHook
	case hook.Deletes.Before && (hook.Executes() || !hasKeepAnnotation(existing.Live)):
		return RecreateHook
	}
	return UpdateHook
}

// MayHookTake reports whether a hook may take an existing object's place.
// No state records a hook, so an earlier run, be it Helm's, is known by its annotation.
func (r Request) MayHookTake(existing *object.Observation) bool {
	isOurs := IsHook(existing.Live)
	for _, inventory := range []Inventory{r.Recorded, r.BecameHooks} {
		for _, recorded := range inventory {
			isOurs = isOurs || recorded.Record.UID == existing.Record.UID
		}
	}
	return existing.Record.HandedOff() || (isOurs && r.HookDeletion(existing.Record).Deletes())
}

// HookDeletion returns the delete of a hook's object.
func (r Request) HookDeletion(record object.Record) Deletion {
	d := Deletion{Record: record, Reason: ByHook, Ownership: Ownership{AdoptionID: r.AdoptionID}, LossAllowed: r.Allows(record.Ref)}
	if r.Operation == Replace && record.AdoptionID == r.Predecessor.AdoptionID {
		d.AdoptionID = r.Predecessor.AdoptionID
	}
	return d
}

// HookSpec returns what is asked of a hook's object.
func (r Request) HookSpec(hook HookRun, action HookAction) object.Spec {
	spec := r.SpecFor(hook.Desired)
	spec.MarksUnfinished = false
	if action == AdoptHook {
		return spec
	}
	spec.AdoptionID, spec.Computed = "", nil
	spec.Words.Replan, spec.Words.Replace = "This hook is updated in place.", "delete that object first"
	return spec
}

// InPlaceOf returns the prior for updating an earlier run's object, whose fields may be Helm's.
func (h HookRun) InPlaceOf(existing *object.Observation) *object.Prior {
	record := object.Record{Ref: existing.Record.Ref, UID: existing.Record.UID, Takeover: true}
	return &object.Prior{Manifest: h.Manifest, SourceText: h.SourceText, Record: record}
}

// NameIsTaken is the error for RefuseHook.
func (h HookRun) NameIsTaken() error {
	return problem.New("The object already exists", "%s already exists, and is no earlier run of this hook: it lacks the annotation %s, or another resource has adopted it. "+
		"A hook never deletes what is somebody else's. Delete that object, or give the hook another name.", h.Name(), HookAnnotation)
}
