package wide

import (
	"maps"
	"slices"
)

// This file is the oracle's part for accidents: interrupted runs, other clusters and other states.

// findUnfinishedWork checks that the apply after an accident has failed, or has made the cluster equal the configuration.
// The rules for every apply see to objects that are left behind, and to the next plan.
func (r record) findUnfinishedWork() []violation {
	switch {
	case r.recovery == nil:
		return nil
	case !r.applied && r.recovery.mustSucceed:
		return []violation{{rebuildTakesOneApply, "it failed"}}
	case !r.applied:
		return nil
	}
	var found []violation
	for _, object := range slices.Sorted(maps.Keys(r.configured)) {
		if !r.isLeftForNextPlan(object) {
			found = append(found, r.findWrongValues(object)...)
		}
	}
	for _, hook := range r.recovery.dueHooks {
		if !slices.Contains(r.written, hook) {
			found = append(found, violation{dueHooksHaveRun, string(hook)})
		}
	}
	return found
}

func (r record) findWrongValues(object key) []violation {
	live, exists := r.after[object]
	if !exists {
		return []violation{{valuesAreThere, string(object)}}
	}
	var found []violation
	configured := r.configured[object]
	for _, path := range slices.Sorted(maps.Keys(configured)) {
		if live.fields[path] != configured[path] {
			found = append(found, violation{valuesAreThere, string(object) + " " + path})
		}
	}
	if r.unrecorded[live.uid].wasAdopted {
		// The values are those of a resource that no state has; see adoptionIsLost.
		return found
	}
	attempted := r.recovery.attempted[object]
	for _, path := range slices.Sorted(maps.Keys(attempted)) {
		_, isConfigured := configured[path]
		_, wasThere := r.recovery.before[object].fields[path]
		if !isConfigured && !wasThere && live.fields[path] == attempted[path] {
			found = append(found, violation{leftoversAreGone, string(object) + " " + path})
		}
	}
	return found
}

// A limit is a reason why no later run can know of an object that an interrupted run took on.
type limit string

const (
	noLimit        limit = ""
	neverStored    limit = "an object stays, since the state has no object of its resource that could tell of it"
	adoptionIsLost limit = "an object stays, since its adoption was never stored"
)

// findLimit returns the reason why the object may stay although no state has it.
func (r record) findLimit(object key) limit {
	how, isUnrecorded := r.unrecorded[r.after[object].uid]
	switch {
	case !isUnrecorded:
		return noLimit
	case how.wasAdopted:
		return adoptionIsLost
	case !how.byBundleUpdate:
		return neverStored
	}
	return noLimit
}

// listLimits returns the limits that the apply after an accident has met.
func (r record) listLimits() []limit {
	var met []limit
	for object := range r.after {
		if r.recovery != nil && r.applied && r.isLeftBehind(object) && r.findLimit(object) != noLimit {
			met = append(met, r.findLimit(object))
		}
	}
	slices.Sort(met)
	return slices.Compact(met)
}

func (r record) findWritesToOthers() []violation {
	touched := slices.Concat(r.written, r.deleted)
	for object, old := range r.before {
		isChanged := old.uid != r.after[object].uid || !maps.Equal(old.fields, r.after[object].fields)
		if r.inOtherCluster && isChanged {
			touched = append(touched, object)
		}
	}
	slices.Sort(touched)
	var found []violation
	for _, object := range slices.Compact(touched) {
		if r.isOffLimits(object) {
			found = append(found, violation{nothingOfOthers, string(object)})
		}
	}
	return found
}

func (r record) isOffLimits(object key) bool {
	switch {
	case r.inOtherCluster:
		// A patch works in any cluster, since its object never was its own.
		return r.isLost(object) || !slices.Contains(r.patched, object)
	case r.isAdoptedByOtherState(object):
		return !r.isTakenBack(object)
	}
	return r.isHookBesideAdoptedObject(object)
}

func (r record) isAdoptedByOtherState(object key) bool {
	return r.adoptedUID != "" && r.before[object].uid == r.adoptedUID
}

// isTakenBack reports whether the user has asked a resource that did not have the object to adopt or import it.
func (r record) isTakenBack(object key) bool {
	return r.anyResource(func(resource resourceRecord) bool {
		adoptsAnew := resource.adopts && !slices.Contains(resource.held, object)
		return slices.Contains(resource.declared, object) && (adoptsAnew || resource.imports)
	})
}

// isHookBesideAdoptedObject accepts the hooks of the upgrade that takes the adopted object out of the bundle.
func (r record) isHookBesideAdoptedObject(hook key) bool {
	return r.anyResource(func(resource resourceRecord) bool {
		return slices.Contains(resource.hooks, hook) && slices.ContainsFunc(resource.held, func(object key) bool {
			return r.isAdoptedByOtherState(object) && (resource.action == destroy || slices.Contains(resource.declared, object))
		})
	})
}

// findForgottenObjects finds what a run on another cluster has taken out of the state, and so has left behind in the right cluster.
// An object that no run would have deleted may leave the state.
func (r record) findForgottenObjects() []violation {
	if !r.inOtherCluster {
		return nil
	}
	var found []violation
	for _, resource := range r.resources {
		for _, object := range resource.held {
			isKept := resource.keeps || r.before[object].mustStay || hasKeptContent(r.before, object)
			if !isKept && !slices.Contains(resource.heldAfter, object) {
				found = append(found, violation{stateOutlastsOtherCluster, string(object)})
			}
		}
	}
	return found
}
