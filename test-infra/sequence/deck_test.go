package sequence

import (
	"slices"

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
		{"edit", (*world).edit}, {"edit", (*world).edit}, {"strip", (*world).strip}, {"rotate", (*world).rotate},
		{"rename", (*world).rename}, {"force-replace", (*world).forceReplace},
		{"mistype", (*world).mistype}, {"get-denied", (*world).getDenied}, {"refuse-replacement", (*world).refuseReplacement},
		{"drift", (*world).drift}, {"drift", (*world).drift}, {"race", (*world).race},
		{"remove", (*world).remove}, {"recreate", (*world).recreate}, {"hold", (*world).hold},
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

func stepNames() []string {
	var all []string
	for _, subj := range subjects {
		for _, s := range stepsFor(subj) {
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

// deal returns all steps on all objects in a random order, or only those with the given names.
func (w *world) deal(only []string) []card {
	var deck []card
	for _, o := range w.objects {
		for _, s := range stepsFor(o.subject) {
			if len(only) == 0 || slices.Contains(only, s.name) {
				deck = append(deck, card{s, o})
			}
		}
	}
	w.random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	return deck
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
	w.configure(o, "metadata", map[string]any{"name": testcluster.UniqueName(), "namespace": w.namespace.name})
	for _, k := range o.checkedKnobs() {
		w.turn(o, k)
	}
	o.revision = w.random.IntN(2)
	w.t.Logf("configure write-only revision %d", o.revision)
	w.veil(o)
}
