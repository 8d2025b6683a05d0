package sequence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

// A step is one move of the user or of someone else, with the runs of Terraform that follow it.
type step struct {
	name string
	take func(*world, *object)
}

// stepsFor returns the steps that suit a subject. One that is there twice is taken twice.
func stepsFor(s subject) []step {
	steps := []step{
		{"edit", (*world).edit}, {"edit", (*world).edit}, {"strip", (*world).strip},
		{"force-replace", (*world).forceReplace}, {"mistype", (*world).mistype},
		{"drift", (*world).drift}, {"drift", (*world).drift}, {"race", (*world).race},
	}
	if s.kind == namespaceKind {
		// Admission does not see a Namespace, and the other steps would take its objects along.
		return steps
	}
	steps = append(steps, []step{
		{"rename", (*world).rename}, {"get-denied", (*world).getDenied}, {"refuse-replacement", (*world).refuseReplacement},
		{"remove", (*world).remove}, {"recreate", (*world).recreate}, {"hold", (*world).hold},
	}...)
	if s.writeOnly != "" {
		steps = append(steps, step{"rotate", (*world).rotate})
	}
	if len(s.frozen) > 0 {
		steps = append(steps, step{"edit-immutable", (*world).editImmutable})
	}
	if len(s.padded) > 0 {
		steps = append(steps, step{"pad", (*world).pad})
	}
	if s.scalable {
		steps = append(steps, step{"autoscale", (*world).autoscale})
	}
	for _, edit := range s.handEdits {
		steps = append(steps, step{"edit-by-hand", func(w *world, o *object) { w.editByHand(o, edit) }})
	}
	return steps
}

// bundleStepsFor returns the steps that suit a subject only in a bundle.
func bundleStepsFor(s subject) []step {
	steps := []step{
		{"edit-text", (*world).editText}, {"empty", (*world).empty},
		{"break-first-apply", (*world).breakFirstApply}, {"break-update", (*world).breakUpdate},
		{"break-replace", (*world).breakReplace}, {"break-destroy", (*world).breakDestroy},
	}
	if s.kind == namespaceKind {
		return append(steps, step{"drop-namespace", (*world).dropNamespace})
	}
	if s.ownsClaims {
		steps = append(steps, step{"drop-claim-owner", (*world).drop})
	}
	if len(s.precious) > 0 {
		steps = append(steps, step{"edit-precious", (*world).editPrecious}, step{"drop-claim", (*world).drop})
	}
	return steps
}

func stepNames() []string {
	var all []string
	for _, subj := range slices.Concat(subjects, []subject{namespaceSubject, claimSubject}) {
		for _, s := range slices.Concat(stepsFor(subj), bundleStepsFor(subj)) {
			all = append(all, s.name)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// A card is a step, and the object that it is taken on.
type card struct {
	step
	object *object
}

// deal returns the steps in a random order, or only those with the given names.
// A bundle takes each of them once, on any object that it suits.
func (w *world) deal(only []string) []card {
	var deck []card
	for _, o := range slices.Concat(w.objects, w.spare) {
		steps := stepsFor(o.subject)
		if w.resource.isBundle() {
			steps = append(steps, bundleStepsFor(o.subject)...)
		}
		for _, s := range steps {
			if len(only) == 0 || slices.Contains(only, s.name) {
				deck = append(deck, card{s, o})
			}
		}
	}
	shuffle(w, deck)
	if w.resource.isBundle() {
		slices.SortStableFunc(deck, func(a, b card) int { return strings.Compare(a.name, b.name) })
		deck = slices.CompactFunc(deck, func(a, b card) bool { return a.name == b.name })
		shuffle(w, deck)
	}
	return deck
}

func shuffle[T any](w *world, items []T) {
	w.random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

// play creates the objects, goes through the deck as often as asked, and destroys them.
func (w *world) play(rounds int, only []string) {
	w.t.Log("--- step 0: create")
	for _, o := range w.objects {
		w.draft(o)
	}
	w.converge(run{})
	number := 1
	for range rounds {
		for _, c := range w.deal(only) {
			w.t.Logf("--- step %d: %s, on %s", number, c.name, c.object.ref())
			w.focus = c.object
			if slices.Contains(w.spare, c.object) {
				w.add(c.object)
			}
			c.take(w, c.object)
			number++
		}
	}
	w.t.Logf("--- step %d: destroy", number)
	w.converge(run{destroy: true})
}

// draft writes an object's first manifest.
func (w *world) draft(o *object) {
	o.manifest = parse(w.t, o.fixed)
	w.configure(o, "apiVersion", o.apiVersion)
	w.configure(o, "kind", o.kind)
	w.configure(o, "metadata.name", testcluster.UniqueName())
	if o.kind == namespaceKind {
		w.configure(o, admittedPath, w.namespace.name)
	} else {
		w.configure(o, "metadata.namespace", cmp.Or(o.ref().namespace, w.namespace.name))
	}
	for _, k := range o.checkedKnobs() {
		w.turn(o, k)
	}
	if o.writeOnly != "" {
		o.revision = w.random.IntN(2)
		w.t.Logf("configure write-only revision %d", o.revision)
	}
	// One veil hides a bundle's whole text, so with one for each object its first plan would hardly ever be known.
	if o == w.objects[0] {
		w.veil(o)
	}
}
