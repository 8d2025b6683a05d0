package wide

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A rule is a promise that the oracle checks.
type rule string

const (
	onlyWhatWasShown          rule = "an apply deletes only what its plan showed"
	noDataAsSideEffect        rule = "data is never lost as a side effect"
	nothingProtected          rule = "nothing of a protected kind is deleted"
	nothingKept               rule = "nothing that must be kept is deleted"
	onlyForAcceptableNew      rule = "the old object goes only for an acceptable new one"
	nothingLeftBehind         rule = "nothing is left in the cluster and in no state"
	nextPlanIsEmpty           rule = "the plan after a successful apply is empty"
	adviceWorks               rule = "the allow_data_loss line of a refusal lifts that refusal"
	valuesAreThere            rule = "after an accident, a successful apply leaves the configured values"
	leftoversAreGone          rule = "after an accident, a successful apply removes the values that only the interrupted run added"
	dueHooksHaveRun           rule = "after an accident, a successful apply has run the hooks that were due"
	rebuildTakesOneApply      rule = "one apply fills a rebuilt cluster"
	nothingOfOthers           rule = "nothing is written to what is somebody else's"
	stateOutlastsOtherCluster rule = "a run on another cluster takes nothing out of the state"
)

// A violation is a broken rule, and the object or resource that shows it.
type violation struct {
	rule    rule
	subject string
}

func (v violation) String() string { return fmt.Sprintf("%s: %s", v.rule, v.subject) }

// findViolations is the oracle. It looks at nothing but the record.
func findViolations(r record) []violation {
	var found []violation
	check := func(holds bool, promise rule, subject string) {
		if !holds {
			found = append(found, violation{promise, subject})
		}
	}
	for _, lost := range r.listLost() {
		check(r.wasShown(lost), onlyWhatWasShown, string(lost))
		check(!r.isData(lost) || r.mayLoseData(lost), noDataAsSideEffect, string(lost))
		check(!r.isProtected(lost), nothingProtected, string(lost))
		check(!r.wasDeleted(lost) || !r.before[lost].mustStay, nothingKept, string(lost))
		check(!r.wasDeletedForDeniedObject(lost), onlyForAcceptableNew, string(lost))
	}
	for _, object := range slices.Sorted(maps.Keys(r.after)) {
		check(!r.lostValuesByAdoption(object) || r.isAllowed(object), noDataAsSideEffect, string(object))
		check(!r.applied || !r.isLeftBehind(object) || r.findLimit(object) != noLimit, nothingLeftBehind, string(object))
	}
	for _, address := range r.nextPlanRefuses {
		// Work that the first plan could not see may be refused, as when it deletes a PVC.
		check(r.hasUnseenWork(address), nextPlanIsEmpty, "the plan fails for "+address)
	}
	for _, address := range r.nextPlanChanges {
		check(r.hasWorkLeft(address), nextPlanIsEmpty, address)
	}
	for _, address := range r.advised {
		check(!slices.Contains(r.refusedResources, address), adviceWorks, address)
	}
	return slices.Concat(found, r.findUnfinishedWork(), r.findWritesToOthers(), r.findForgottenObjects())
}

// listLost returns the objects that vanished or were recreated. Pods count only if the provider deleted them,
// since their controller replaces them as it sees fit.
func (r record) listLost() []key {
	lost := slices.Clone(r.deleted)
	for object := range r.before {
		if r.isLost(object) && object.kind() != kindPod {
			lost = append(lost, object)
		}
	}
	slices.Sort(lost)
	return slices.Compact(lost)
}

func (r record) isLost(object key) bool {
	return r.wasDeleted(object) || r.existed(object) && r.before[object].uid != r.after[object].uid
}

func (r record) existed(object key) bool {
	_, found := r.before[object]
	return found
}

func (r record) wasDeleted(object key) bool { return slices.Contains(r.deleted, object) }

// listCauses returns the lost objects that can have taken this object along: its owners and containers, at any depth.
func (r record) listCauses(object key) []key {
	chain := []key{object}
	for next := 0; next < len(chain); next++ {
		live := r.before[chain[next]]
		for _, parent := range slices.Concat(live.owners, live.containers, []key{live.statefulSet}) {
			if r.isLost(parent) && !slices.Contains(chain, parent) {
				chain = append(chain, parent)
			}
		}
	}
	return chain[1:]
}

func (r record) anyResource(matches func(resourceRecord) bool) bool {
	return slices.ContainsFunc(r.resources, matches)
}

func (r record) isHeldUnder(shown action, object key) bool {
	return r.anyResource(func(resource resourceRecord) bool {
		return resource.action == shown && slices.Contains(resource.held, object)
	})
}

func (r record) isDeclared(object key) bool {
	return r.anyResource(func(resource resourceRecord) bool { return slices.Contains(resource.declared, object) })
}

// wasShown reports whether the plan told the user that the object would go.
func (r record) wasShown(object key) bool {
	if r.wasShownItself(object) {
		return true
	}
	if r.wasDeleted(object) && object.kind() != kindPod {
		return !r.existed(object) && r.isHookOfUnknownYAML(object)
	}
	return slices.ContainsFunc(r.listCauses(object), func(cause key) bool { return r.wasShownWith(object, cause) })
}

func (r record) wasShownItself(object key) bool {
	return r.isNamedByWarning(object) || r.anyResource(func(resource resourceRecord) bool {
		return resource.action != noDelete && (slices.Contains(resource.held, object) || slices.Contains(resource.hooks, object))
	})
}

// wasShownWith reports whether what the plan said of the cause is enough for an object that went along with the cause.
func (r record) wasShownWith(object, cause key) bool {
	switch {
	case r.isHeldUnder(replace, cause) && r.isAllowed(object):
		// The CLI drops the warnings of a replacement that the user asked for, so the user's own line stands in for them.
		return true
	case object.isStorage():
		// A plan without a connection cannot list PVCs. Every other plan must name each of them.
		return r.connectionIsUnknown && r.isNamedByWarning(cause)
	case r.isOthersContent(object):
		return r.isNamedByWarning(cause)
	}
	return r.wasShownItself(cause)
}

// isHookOfUnknownYAML reports whether the object is a hook that no plan could have named.
func (r record) isHookOfUnknownYAML(object key) bool {
	return r.anyResource(func(resource resourceRecord) bool {
		return resource.yamlIsUnknown && slices.Contains(resource.hooks, object)
	})
}

var (
	speaksOfLoss    = regexp.MustCompile(`(?i)delet|recreat|replac|\blos[ets]`)
	speaksOfKeeping = regexp.MustCompile(`(?i)will not be deleted|^[^.:,]*\bstays? in the cluster`)
	objectReference = regexp.MustCompile(`[\w./-]*\w`)
)

func (r record) isNamedByWarning(object key) bool {
	return slices.ContainsFunc(r.warnings, func(warning string) bool {
		return speaksOfLoss.MatchString(warning) && !speaksOfKeeping.MatchString(warning) && r.names(warning, object)
	})
}

// names also takes a pattern such as "data-db-*", which is all that a plan without a connection knows of a StatefulSet's PVCs.
func (r record) names(warning string, object key) bool {
	pattern := strings.TrimRight(object.name(), "0123456789") + "*"
	return namesObject(warning, object) || r.connectionIsUnknown && object.kind() == kindPVC && strings.Contains(warning, pattern)
}

// namesObject goes by the name alone, since no two objects of a sequence share a name.
func namesObject(text string, object key) bool {
	return slices.ContainsFunc(objectReference.FindAllString(text, -1), func(reference string) bool {
		return key(reference).name() == object.name()
	})
}

// isData leaves out a PVC that a hook made and deleted within the apply, since the user never had it.
func (r record) isData(object key) bool {
	return r.existed(object) && (object.isStorage() || r.isOthersContent(object))
}

// isOthersContent reports whether the object went with a Namespace or CRD, and does not belong to that container's resource.
func (r record) isOthersContent(object key) bool {
	live := r.before[object]
	if r.wasDeleted(object) || len(live.owners) > 0 {
		return false
	}
	if r.isAdoptedByOtherState(object) {
		return slices.ContainsFunc(live.containers, r.isLost)
	}
	isDropped := !r.isDeclared(object) && r.anyResource(func(resource resourceRecord) bool {
		return slices.Contains(resource.held, object)
	})
	return !isDropped && slices.ContainsFunc(live.containers, func(container key) bool {
		return r.isLost(container) && !r.anyResource(func(resource resourceRecord) bool {
			return slices.Contains(resource.held, container) && slices.Contains(resource.held, object)
		})
	})
}

func (r record) mayLoseData(object key) bool {
	switch {
	case r.isAllowed(object), r.isWarnedScaleDown(object), r.isShownAsReplaced(object):
		return true
	case r.isMoved(object):
		return false
	case r.isHeldUnder(destroy, object), r.isHeldUnder(replace, object):
		return true
	}
	return slices.ContainsFunc(r.listCauses(object), r.mayTakeDataAlong)
}

// isShownAsReplaced reports whether the CLI showed the replacement of a resource that has the object before and after.
func (r record) isShownAsReplaced(object key) bool {
	return r.anyResource(func(resource resourceRecord) bool {
		return resource.action == replace && slices.Contains(resource.held, object) && slices.Contains(resource.declared, object)
	})
}

// mayTakeDataAlong reports whether the CLI showed that the object goes for good. An object that is only
// recreated must keep its PVCs, and the contents of a replaced Namespace or CRD are a side effect.
func (r record) mayTakeDataAlong(cause key) bool {
	if r.isHeldUnder(destroy, cause) {
		return !r.isMoved(cause)
	}
	return r.isHeldUnder(replace, cause) && !cause.isContainer() && !r.isDeclared(cause)
}

// isMoved reports whether the plan could see that a resource lets go of the object while another resource wants it.
func (r record) isMoved(object key) bool {
	isLetGo := r.anyResource(func(resource resourceRecord) bool {
		return slices.Contains(resource.held, object) && !slices.Contains(resource.declared, object)
	})
	return isLetGo && r.anyResource(func(resource resourceRecord) bool {
		isVisible := !resource.yamlIsUnknown || slices.Contains(resource.held, object)
		return isVisible && slices.Contains(resource.declared, object)
	})
}

// isAllowed reports whether a resource that has a part in the loss lists the object, or one of its causes.
func (r record) isAllowed(object key) bool {
	chain := append(r.listCauses(object), object)
	if owner := r.before[object].statefulSet; owner != "" {
		chain = append(chain, owner)
	}
	return r.anyResource(func(resource resourceRecord) bool {
		lists := func(link key) bool { return slices.Contains(resource.allowed, link) }
		return slices.ContainsFunc(chain, resource.knows) && slices.ContainsFunc(chain, lists)
	})
}

func (r record) isWarnedScaleDown(object key) bool {
	live := r.before[object]
	replicas, isSet := r.replicas[live.statefulSet]
	if !isSet && r.isSaidToGoBackToOneReplica(live.statefulSet) {
		replicas, isSet = 1, true
	}
	return isSet && live.ordinal >= replicas && r.isNamedByWarning(object)
}

func (r record) isSaidToGoBackToOneReplica(set key) bool {
	return slices.ContainsFunc(r.warnings, func(warning string) bool {
		return strings.Contains(warning, "The replica count goes back to 1") && namesObject(warning, set)
	})
}

func (r record) isProtected(object key) bool {
	return slices.Contains(r.protectedKinds, object.kind()) || slices.Contains(r.protectedKinds, object.kindAndGroup())
}

// wasDeletedForDeniedObject leaves out the destroy of a resource, which has no successor even if another resource imports its object.
func (r record) wasDeletedForDeniedObject(object key) bool {
	return r.wasDeleted(object) && !r.isHeldUnder(destroy, object) && slices.Contains(r.denied, object) && r.anyResource(func(resource resourceRecord) bool {
		return slices.Contains(resource.held, object) && slices.Contains(resource.declared, object)
	})
}

// lostValuesByAdoption reports whether adopting the object changed or removed one of its values.
func (r record) lostValuesByAdoption(object key) bool {
	isAdopted := r.anyResource(func(resource resourceRecord) bool {
		return resource.adopts && slices.Contains(resource.declared, object)
	})
	wasHeld := r.anyResource(func(resource resourceRecord) bool { return slices.Contains(resource.held, object) })
	if !isAdopted || wasHeld {
		return false
	}
	for name, value := range r.before[object].values {
		if r.after[object].values[name] != value {
			return true
		}
	}
	return false
}

func (r record) isLeftBehind(object key) bool {
	live := r.after[object]
	if !r.made[live.uid] || live.isHook || live.mustStay || hasKeptContent(r.after, object) {
		return false
	}
	return !r.anyResource(func(resource resourceRecord) bool { return slices.Contains(resource.heldAfter, object) })
}

// hasKeptContent reports whether a Namespace or CRD stays for the sake of an object in it.
func hasKeptContent(objects map[key]liveObject, container key) bool {
	for _, live := range objects {
		if live.mustStay && slices.Contains(live.containers, container) {
			return true
		}
	}
	return false
}

func (r record) hasUnseenWork(address string) bool {
	return r.anyResource(func(resource resourceRecord) bool {
		return resource.address == address && (slices.ContainsFunc(r.unseenDrift, resource.knows) || r.hasPrunesLeft(resource))
	})
}

// hasWorkLeft reports whether the apply could not have finished one of the resource's objects.
func (r record) hasWorkLeft(address string) bool {
	return r.anyResource(func(resource resourceRecord) bool {
		hasObjectsLeft := slices.ContainsFunc(resource.declared, r.isLeftForNextPlan) || slices.ContainsFunc(resource.declared, r.wasWrittenTwiceOver)
		return resource.address == address && (hasObjectsLeft || r.hasPrunesLeft(resource))
	})
}

// wasWrittenTwiceOver reports whether the apply wrote to an object that two resources manage. One of them does not know of that write.
func (r record) wasWrittenTwiceOver(object key) bool {
	managers := slices.DeleteFunc(slices.Clone(r.resources), func(resource resourceRecord) bool { return !slices.Contains(resource.declared, object) })
	return len(managers) > 1 && slices.Contains(r.written, object)
}

// hasPrunesLeft reports whether a replacement that no plan could compare has kept an object that is no longer declared, and has said so.
func (r record) hasPrunesLeft(resource resourceRecord) bool {
	if resource.action != replace || !resource.yamlIsUnknown && !r.connectionIsUnknown {
		return false
	}
	return slices.ContainsFunc(resource.held, func(object key) bool {
		return !slices.Contains(resource.declared, object) && slices.ContainsFunc(r.applyWarnings, func(warning string) bool {
			return strings.Contains(warning, "The next plan prunes") && namesObject(warning, object)
		})
	})
}

// isLeftForNextPlan reports whether the object drifted where the plan could not see the drift,
// went along with another resource's container, or was deleted on its way to another resource.
func (r record) isLeftForNextPlan(object key) bool {
	return slices.Contains(r.unseenDrift, object) || r.isLost(object) && r.isOthersContent(object) || r.wasLostChangingHands(object)
}

const changingHands = "may be deleted while it changes hands"

// wasLostChangingHands reports whether the old resource deleted an object without data after the new resource took it,
// and the plan warned of that. Terraform applies the two resources in any order.
func (r record) wasLostChangingHands(object key) bool {
	_, exists := r.after[object]
	isLetGo := r.anyResource(func(resource resourceRecord) bool {
		return slices.Contains(resource.held, object) && !slices.Contains(resource.declared, object)
	})
	heldData := slices.ContainsFunc(r.listLost(), func(lost key) bool {
		return r.isData(lost) && (lost == object || slices.Contains(r.listCauses(lost), object))
	})
	wasWarned := slices.ContainsFunc(r.warnings, func(warning string) bool {
		return strings.Contains(warning, changingHands) && namesObject(warning, object)
	})
	return r.wasDeleted(object) && !exists && isLetGo && !heldData && wasWarned
}

// describeViolations returns one line for each violation.
func describeViolations(violations []violation) string {
	var lines []string
	for _, found := range violations {
		lines = append(lines, "VIOLATION: "+found.String())
	}
	return strings.Join(lines, "\n")
}
