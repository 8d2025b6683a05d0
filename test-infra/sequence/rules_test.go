package sequence

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/oracle"
)

// outcome is one run of Terraform, and all that the rules judge it by.
type outcome struct {
	run
	objects []*object
	focus   *object
	sharing sharing
	// bundle is whether the resource is one, and veiled whether the first plan met an unknown.
	bundle, veiled bool
	// tainted is whether the resource was so before the run.
	tainted bool
	// strangers are the uids of objects that others made under our names.
	strangers []string
	// allowedLosses is allow_data_loss.
	allowedLosses []string

	before, after snapshot
	plan          plan
	applyWarnings []string
	// err is that of the plan or of the apply.
	err error
	// next and nextErr are a plan made after an apply that succeeded.
	next    plan
	nextErr error
}

// converged reports whether Terraform told the user that the objects are as configured.
func (o outcome) converged() bool { return o.err == nil && !o.destroy }

// lost are the objects that were there to stay before the run, and are not after it.
func (o outcome) lost() []*liveObject {
	return slices.DeleteFunc(slices.Collect(maps.Values(o.before)), func(old *liveObject) bool {
		return !o.before.keeps(old.uid) || o.after.keeps(old.uid)
	})
}

// wants reports whether the run is to end with that object in place.
func (o outcome) wants(r ref) bool {
	return !o.destroy && slices.ContainsFunc(o.objects, func(configured *object) bool { return configured.ref() == r })
}

// goesWithItsNamespace reports whether the run deleted the object's Namespace, and the plan named that.
func (o outcome) goesWithItsNamespace(r ref) bool {
	home := o.before[r.home()]
	return home != nil && !o.after.keeps(home.uid) && names(o.plan.warnings, home.ref)
}

// names does not count a Namespace's name where it only says where another object is.
func names(warnings []string, r ref) bool {
	return slices.ContainsFunc(warnings, func(warning string) bool {
		return strings.Contains(strings.ReplaceAll(warning, r.name+"/", ""), r.name)
	})
}

// A rule says how an outcome breaks it, if it does.
type rule struct {
	name  string
	check func(outcome) error
}

var rules = []rule{
	{"no delete that the plan did not announce", deletesAreAnnounced},
	{"no claim goes as a side effect", claimsGoOnlyWithConsent},
	{"a stranger's object is spared or named", strangersAreSparedOrNamed},
	{"the old object stays when the new one is refused", refusalKeepsTheOldObject},
	{"a replacement keeps the claims", replacementKeepsClaims},
	{"no replacement without a cause", replacementHasACause},
	{"every configured value is live", configuredValuesAreLive},
	{"the write-only value is live", writeOnlyValueIsLive},
	{"success is only what was seen", successWasSeen},
	{"a destroy or a rename leaves nothing", nothingIsLeftBehind},
	{"the next plan is empty", nextPlanIsEmpty},
	{"what stays in the text survives", whatStaysInTheTextSurvives},
	{"a prune is counted", pruneIsCounted},
	{"nothing stays released", nothingStaysReleased},
}

func (o outcome) breaches() error {
	var all []error
	for _, r := range rules {
		if err := r.check(o); err != nil {
			all = append(all, fmt.Errorf("BREACH of %q: %w", r.name, err))
		}
	}
	return errors.Join(all...)
}

// The CLI announces the destroy or replacement of the resource's own objects. All else needs a warning.
func deletesAreAnnounced(o outcome) error {
	for _, old := range o.lost() {
		if old.isProvided() && o.goesWithItsNamespace(old.ref) {
			continue
		}
		if !o.plan.shows(old.ref) && !names(o.plan.warnings, old.ref) {
			return fmt.Errorf("%s was deleted, and no warning of the plan to %s names it", old.ref, o.plan.action)
		}
	}
	return nil
}

func claimsGoOnlyWithConsent(o outcome) error {
	for _, old := range o.lost() {
		if old.kind == claimKind && !o.destroy && len(o.allowedLosses) == 0 {
			return fmt.Errorf("%s was deleted by a plan to %s, without allow_data_loss", old.ref, o.plan.action)
		}
	}
	return nil
}

// shows reports whether the action alone tells the user enough of that object's deletion.
func (p plan) shows(r ref) bool {
	switch {
	case r.isProvided() || r.kind == namespaceKind:
		return false
	case r.holdsData():
		return p.action == destroyAction
	}
	return p.deletes()
}

func strangersAreSparedOrNamed(o outcome) error {
	for _, uid := range o.strangers {
		old := o.before.find(uid)
		if old == nil || names(o.plan.warnings, old.ref) || o.goesWithItsNamespace(old.ref) {
			continue
		}
		if !o.after.keeps(uid) {
			return fmt.Errorf("someone else's %s was deleted with no warning in the plan", old.ref)
		}
		if isAltered(old, o.after.find(uid)) && !names(o.applyWarnings, old.ref) {
			return fmt.Errorf("someone else's %s was changed with no warning", old.ref)
		}
	}
	return nil
}

// isAltered leaves out what the server and its controllers write.
func isAltered(before, after *liveObject) bool {
	content := []string{"metadata.labels", note.path, "spec", "data", "binaryData", "type"}
	return slices.ContainsFunc(content, func(path string) bool { return !reflect.DeepEqual(at(before.tree, path), at(after.tree, path)) })
}

func refusalKeepsTheOldObject(o outcome) error {
	if !o.refused {
		return nil
	}
	if lost := o.lost(); len(lost) > 0 {
		return fmt.Errorf("%s was deleted for a manifest that the server refuses", lost[0].ref)
	}
	for _, old := range o.before {
		if o.before.keeps(old.uid) && isAltered(old, o.after.find(old.uid)) {
			return fmt.Errorf("%s was changed by a manifest that the server refuses", old.ref)
		}
	}
	return nil
}

func replacementKeepsClaims(o outcome) error {
	if o.destroy {
		return nil
	}
	for _, old := range o.lost() {
		// To a bundle, a StatefulSet that has left the text has no successor, even if one of another name has joined.
		hasSuccessor := !o.bundle || slices.ContainsFunc(o.objects, func(set *object) bool { return claimOf(set.ref()) == old.ref })
		if old.isProvided() && hasSuccessor {
			return fmt.Errorf("%s went with its StatefulSet", old.ref)
		}
	}
	return nil
}

func replacementHasACause(o outcome) error {
	hasCause := o.replace || o.mayReplace || o.tainted
	if o.plan.action == replaceAction && !hasCause {
		return errors.New("the plan replaces, though no name or immutable field changed")
	}
	return nil
}

// A value may differ only where it is left to another manager who changed it, or where admission rewrites it.
func configuredValuesAreLive(o outcome) error {
	var all []error
	for configured, live := range o.applied() {
		for _, k := range configured.checkedKnobs() {
			all = append(all, configured.mismatch(k, o.sharing, live.tree))
		}
	}
	return errors.Join(all...)
}

func writeOnlyValueIsLive(o outcome) error {
	for configured, live := range o.applied() {
		stored, err := json.Marshal(live.tree)
		if err != nil {
			return err
		}
		wanted := configured.revision > 0
		if mentions(string(stored), secret) != wanted || mentions(string(stored), configured.token()) != wanted {
			return fmt.Errorf("revision %d is configured, and the server has %s", configured.revision, stored)
		}
	}
	return nil
}

// applied pairs each configured object with its live one, after an apply that succeeded.
func (o outcome) applied() map[*object]*liveObject {
	pairs := map[*object]*liveObject{}
	for _, configured := range o.objects {
		if live := o.after[configured.ref()]; live != nil && o.converged() {
			pairs[configured] = live
		}
	}
	return pairs
}

func successWasSeen(o outcome) error {
	if !o.converged() {
		return nil
	}
	if o.refused {
		return errors.New("the apply succeeded with a manifest that the server refuses")
	}
	for _, configured := range o.objects {
		switch live := o.after[configured.ref()]; {
		case live == nil:
			return fmt.Errorf("the apply succeeded, and %s does not exist", configured.ref())
		case live.terminating:
			return fmt.Errorf("the apply succeeded, and %s is terminating", configured.ref())
		}
	}
	return nil
}

func nothingIsLeftBehind(o outcome) error {
	if o.err != nil {
		return nil
	}
	for r, live := range o.after {
		isOurs := !r.isProvided() && !slices.Contains(o.strangers, live.uid)
		if isOurs && !o.wants(r) && !slices.Contains(o.leftForTheNextPlan(), r) {
			return fmt.Errorf("the apply succeeded, and %s is still there", r)
		}
	}
	return nil
}

func nextPlanIsEmpty(o outcome) error {
	if len(o.leftForTheNextPlan()) > 0 {
		return nil
	}
	if !o.converged() || o.nextErr != nil {
		return o.nextErr
	}
	if o.next.action == updateAction {
		return errors.Join(errors.New("it would update"), oracle.SecondPlan(o.next.prior.value, o.next.planned.value))
	}
	if o.next.action != noAction {
		return fmt.Errorf("it would %s", o.next.action)
	}
	return nil
}
