package sequence

import (
	"fmt"
	"regexp"
	"slices"
)

// These rules are for what only a bundle does. Its plan may name all its objects, so being named is not enough.

const ownerPath = `metadata.annotations["kubemorph/owner"]`

func whatStaysInTheTextSurvives(o outcome) error {
	if !o.bundle {
		return nil
	}
	for _, old := range o.lost() {
		if o.wants(old.ref) && !o.mayRecreate(old.ref) {
			return fmt.Errorf("%s is still in the text, and the plan to %s deleted it", old.ref, o.plan.action)
		}
	}
	return nil
}

func (o outcome) mayRecreate(r ref) bool {
	switch {
	case r.holdsData():
		return false
	case o.mayReplace && o.focus.ref() == r:
		return true
	}
	// The retry of a first apply goes on from where that stopped. It cannot be told from one with -replace.
	return o.replace && !o.tainted
}

// leftForTheNextPlan are the objects that a replacement with an unknown text kept and named, and that the text turned out to lack.
func (o outcome) leftForTheNextPlan() []ref {
	if !o.bundle || !o.veiled || o.plan.action != replaceAction {
		return nil
	}
	var left []ref
	for r := range o.after {
		if !o.wants(r) && names(o.applyWarnings, r) {
			left = append(left, r)
		}
	}
	return left
}

func pruneIsCounted(o outcome) error {
	// The plan can count only if it knows the text, and if nobody changes the cluster after it.
	couldCount := o.plan.action == updateAction && !o.veiled && o.meanwhile == nil
	if !couldCount || !o.converged() {
		return nil
	}
	pruned := slices.DeleteFunc(o.lost(), func(old *liveObject) bool { return old.isProvided() || o.wants(old.ref) })
	// An object that is already on its way out may be counted or not.
	isGoing := func(old *liveObject) bool { return !o.before.keeps(old.uid) && !old.isProvided() && !o.wants(old.ref) }
	most := len(pruned)
	for _, old := range o.before {
		if isGoing(old) {
			most++
		}
	}
	for count := len(pruned); count <= most; count++ {
		if count == 0 || slices.ContainsFunc(o.plan.warnings, regexp.MustCompile(fmt.Sprintf(`\b%d\b`, count)).MatchString) {
			return nil
		}
	}
	return fmt.Errorf("%d objects were pruned, and no warning of the plan has that number", len(pruned))
}

// The mark offers an object to whichever bundle is created next, so it may not outlast the replacement.
func nothingStaysReleased(o outcome) error {
	for configured, live := range o.applied() {
		if at(live.tree, ownerPath) == "released" {
			return fmt.Errorf("the apply succeeded, and %s is still marked as released", configured.ref())
		}
	}
	return nil
}
