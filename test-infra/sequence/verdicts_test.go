package sequence

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A rule that can never fail would pass every sequence, so each is shown an outcome that breaks it.
func TestRulesTellABreachFromASoundOutcome(t *testing.T) {
	configured := &object{
		subject:  subject{apiVersion: "apps/v1", kind: "StatefulSet", knobs: []knob{word("spec.serviceName")}},
		manifest: parse(t, `{"metadata": {"name": "store"}, "spec": {"serviceName": "a"}}`),
	}
	set := func(uid, serviceName string) *liveObject {
		return &liveObject{ref: configured.ref(), uid: uid, tree: with(configured.manifest, pathOf(t, "spec.serviceName"), serviceName)}
	}
	claim := func(owners ...string) *liveObject {
		return &liveObject{ref: claimOf(configured.ref()), uid: "claim", owners: owners}
	}
	of := func(objects ...*liveObject) snapshot {
		all := snapshot{}
		for _, live := range objects {
			all[live.ref] = live
		}
		return all
	}
	old, renewed, terminating := set("old", "a"), set("new", "a"), set("old", "a")
	terminating.terminating = true
	released := set("old", "a")
	released.tree = with(released.tree, pathOf(t, ownerPath), "released")
	replacing, destroying, failed := plan{action: replaceAction}, plan{action: destroyAction}, errors.New("refused")
	warning := func(text string) plan { return plan{action: destroyAction, warnings: []string{text}} }

	for _, c := range []struct {
		name    string
		check   func(outcome) error
		outcome outcome
		sound   bool
	}{
		{"a replacement is announced by the CLI", deletesAreAnnounced, outcome{plan: replacing, after: of(renewed, claim())}, true},
		{"an update recreates", deletesAreAnnounced, outcome{after: of(renewed, claim())}, false},
		{"a claim waits for the garbage collector", deletesAreAnnounced, outcome{plan: destroying, after: of(claim("old"))}, false},
		{"a warning names the claim", deletesAreAnnounced, outcome{plan: warning("data-store-0 goes too"), after: of()}, true},
		{"a stranger's object is destroyed", strangersAreSparedOrNamed, outcome{plan: destroying, strangers: []string{"old"}, after: of()}, false},
		{"a stranger's object is changed", strangersAreSparedOrNamed, outcome{strangers: []string{"old"}, after: of(set("old", "b"))}, false},
		{"a stranger's object is named", strangersAreSparedOrNamed, outcome{plan: warning("store"), strangers: []string{"old"}, after: of()}, true},
		{"a refusal deletes", refusalKeepsTheOldObject, outcome{run: run{refused: true}, after: of(claim())}, false},
		{"a refusal alters", refusalKeepsTheOldObject, outcome{run: run{refused: true}, after: of(set("old", "b"), claim("old"))}, false},
		{"a replacement takes the claim", replacementKeepsClaims, outcome{after: of(renewed, claim("old"))}, false},
		{"a replacement orphans the claim", replacementKeepsClaims, outcome{after: of(renewed, claim())}, true},
		{"nothing calls for a replacement", replacementHasACause, outcome{plan: replacing}, false},
		{"a value differs", configuredValuesAreLive, outcome{after: of(set("old", "b"))}, false},
		{"a write-only value lingers", writeOnlyValueIsLive, outcome{after: of(set("old", secret))}, false},
		{"success on a terminating object", successWasSeen, outcome{after: of(terminating)}, false},
		{"failure on a terminating object", successWasSeen, outcome{err: failed, after: of(terminating)}, true},
		{"a destroy leaves the object", nothingIsLeftBehind, outcome{run: run{destroy: true}, after: of(terminating)}, false},
		{"a bundle recreates for no reason", whatStaysInTheTextSurvives, outcome{bundle: true, after: of(renewed)}, false},
		{"a bundle recreates after an immutable edit", whatStaysInTheTextSurvives, outcome{bundle: true, run: run{mayReplace: true}, focus: configured, after: of(renewed)}, true},
		{"a bundle recreates on request", whatStaysInTheTextSurvives, outcome{bundle: true, run: run{replace: true}, after: of(renewed)}, true},
		{"a bundle's retry recreates", whatStaysInTheTextSurvives, outcome{bundle: true, tainted: true, after: of(renewed)}, false},
		{"a bundle's replacement takes the claim", replacementKeepsClaims, outcome{bundle: true, after: of(renewed, claim("old"))}, false},
		{"an object stays released", nothingStaysReleased, outcome{after: of(released)}, false},
		{"the next plan replaces", nextPlanIsEmpty, outcome{next: replacing}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.outcome.objects, c.outcome.before = []*object{configured}, of(old, claim("old"))
			err := c.check(c.outcome)
			assert.Equal(t, c.sound, err == nil, "the rule says: %v", err)
		})
	}
}

func TestRulesTellABreachInABundleWithANamespace(t *testing.T) {
	home := &object{subject: namespaceSubject, manifest: parse(t, `{"metadata": {"name": "shop"}}`)}
	claim := &object{subject: claimSubject, home: home, manifest: parse(t, `{"metadata": {"name": "orders"}}`)}
	all := snapshot{home.ref(): {ref: home.ref(), uid: "home"}, claim.ref(): {ref: claim.ref(), uid: "claim"}}
	terminating := snapshot{home.ref(): {ref: home.ref(), uid: "home", terminating: true}, claim.ref(): all[claim.ref()]}
	replacing, kept := plan{action: replaceAction}, []string{"shop/orders was kept"}
	warning := func(a action, text string) plan { return plan{action: a, warnings: []string{text}} }

	for _, c := range []struct {
		name    string
		check   func(outcome) error
		outcome outcome
		sound   bool
	}{
		{"a prune names both", deletesAreAnnounced, outcome{plan: warning(updateAction, "Namespace shop, and shop/orders")}, true},
		{"a prune names only the claim", deletesAreAnnounced, outcome{plan: warning(updateAction, "shop/orders")}, false},
		{"a replacement names only the Namespace", deletesAreAnnounced, outcome{plan: warning(replaceAction, "Namespace shop")}, false},
		{"a destroy names only the Namespace", deletesAreAnnounced, outcome{plan: warning(destroyAction, "Namespace shop")}, true},
		{"a prune is counted", pruneIsCounted, outcome{plan: warning(updateAction, "2 objects go")}, true},
		{"a prune is miscounted", pruneIsCounted, outcome{plan: warning(updateAction, "12 objects go")}, false},
		{"the Namespace takes a claim along", whatStaysInTheTextSurvives, outcome{objects: []*object{claim}, after: terminating}, false},
		{"a replacement recreates the claim", whatStaysInTheTextSurvives, outcome{run: run{replace: true}, objects: []*object{claim}}, false},
		{"a replacement with an unknown text recreates the claim", whatStaysInTheTextSurvives, outcome{plan: replacing, veiled: true, objects: []*object{claim}}, false},
		{"it leaves the claim in silence", nothingIsLeftBehind, outcome{plan: replacing, veiled: true, objects: []*object{home}, after: all}, false},
		{"it leaves the claim and says so", nothingIsLeftBehind, outcome{plan: replacing, veiled: true, objects: []*object{home}, after: all, applyWarnings: kept}, true},
		{"one with a known text leaves the claim", nothingIsLeftBehind, outcome{plan: replacing, objects: []*object{home}, after: all, applyWarnings: kept}, false},
		{"a prune leaves the claim", nothingIsLeftBehind, outcome{objects: []*object{home}, after: all}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.outcome.bundle, c.outcome.before = true, all
			err := c.check(c.outcome)
			assert.Equal(t, c.sound, err == nil, "the rule says: %v", err)
		})
	}
}
