package sequence

import (
	"slices"
	"strconv"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

// These are the steps of everyone else. Each ends with the cluster as configured.

const (
	byHand     = "kubectl-edit"
	padder     = "route-defaulter"
	autoscaler = "pod-autoscaler"
	stranger   = "another-team"
)

// controllers are the managers from whom only force_conflicts takes a field.
var controllers = []string{testcluster.OtherManager, padder, autoscaler}

// drift changes a scalar, and half of the time comes with an edit.
func (w *world) drift(o *object) {
	scalars := slices.DeleteFunc(o.editable(), func(k knob) bool { return !k.isScalar() })
	k := pick(w, o.shared[0], pick(w, scalars...))
	w.meddle(o, pick(w, byHand, testcluster.OtherManager), k, parse(w.t, pick(w, k.values...)))
	if w.coin() {
		w.turnSome(o)
		w.veil(o)
	}
	w.converge(run{})
}

// race changes a shared field before the plan and again after it, so that the refreshed value is stale at the apply.
func (w *world) race(o *object) {
	meddle := func() {
		w.meddle(o, pick(w, byHand, testcluster.OtherManager), o.shared[0], "v"+strconv.Itoa(w.random.IntN(1e9)))
	}
	meddle()
	w.turnSome(o)
	w.veil(o)
	w.converge(run{meanwhile: meddle})
}

func (w *world) meddle(o *object, manager string, k knob, value any) {
	w.t.Logf("%s sets %s = %s", manager, k.path, spell(w.t, value))
	w.namespace.set(o.ref(), manager, k.storedPath(), k.stored(value))
	o.theirs[k.path] = k.stored(value)
}

// pad has a controller fill in a default in each atomic list, and so own it. Then another field is updated.
func (w *world) pad(o *object) {
	live := w.namespace.get(o.ref())
	for _, k := range o.padded {
		w.meddle(o, padder, k, with(k.live(live.tree), morph.Path{}.Item(0).Field("weight"), parse(w.t, `1`)))
	}
	w.change(o, pick(w, o.knobs...))
	w.converge(run{})
}

// autoscale sets the replicas through the scale subresource, and at times again between the plan and the apply.
func (w *world) autoscale(o *object) {
	scale := func() {
		count := pick(w, `0`, `3`, `4`)
		w.t.Logf("%s scales to %s", autoscaler, count)
		w.namespace.scale(o.ref(), autoscaler, count)
		o.theirs[replicas.path] = parse(w.t, count)
	}
	scale()
	w.change(o, note)
	again := pick(w, scale, nil)
	// The provider learns of ignore_changes only from a refreshed value that the plan keeps. A scaling
	// to the configured count gives none, so a later one is a conflict, which the next plan settles.
	unseen := w.settings.sharing == ignored && holds(o.theirs[replicas.path], at(o.manifest, replicas.path), false)
	if unseen && again != nil && !w.settings.force {
		if err := w.attempt(run{meanwhile: again}); err != nil {
			require.ErrorContains(w.t, err, `spec.replicas: conflict with "`+autoscaler+`"`)
		}
		again = nil
	}
	w.converge(run{meanwhile: again})
}

func (w *world) editByHand(o *object, edit handEdit) {
	w.configure(o, edit.path, parse(w.t, edit.configured))
	w.converge(run{})
	w.t.Logf("someone %s: %s = %s", edit.what, edit.path, edit.edited)
	w.namespace.set(o.ref(), byHand, edit.path, parse(w.t, edit.edited))
	if edit.stays == "" {
		w.converge(run{})
		return
	}
	o.added = map[string]any{edit.path: parse(w.t, edit.stays)}
	w.converge(run{})
	w.t.Log("they take their item out again")
	w.namespace.set(o.ref(), byHand, edit.path, parse(w.t, edit.configured))
	o.added = nil
}

func (w *world) remove(o *object) {
	w.t.Log("someone deletes the object")
	w.namespace.remove(o.ref())
	w.veil(o)
	w.converge(run{})
}

// recreate puts a stranger's object in the place of ours, before the plan or after it. The user then
// updates, replaces or destroys, which may fail. In the end the stranger gives the name back.
func (w *world) recreate(o *object) {
	r := pick(w, run{mayReplace: true}, run{replace: true}, run{destroy: true})
	if w.coin() {
		w.takeName(o)
	} else {
		r.meanwhile = func() { w.takeName(o) }
	}
	w.change(o, note)
	_ = w.attempt(r)
	w.t.Log("someone deletes what has the name now")
	w.namespace.remove(o.ref())
	w.converge(run{})
}

// takeName makes a copy that shows no drift, so that no warning names it by chance.
func (w *world) takeName(o *object) {
	w.t.Logf("%s deletes the object and creates its own", stranger)
	tree := w.namespace.get(o.ref()).tree
	for _, path := range []string{"metadata.uid", "metadata.resourceVersion", "metadata.managedFields", "status"} {
		tree = with(tree, pathOf(w.t, path), nil)
	}
	w.namespace.remove(o.ref())
	w.namespace.create(o.ref(), stranger, with(tree, pathOf(w.t, "metadata.labels.team"), stranger))
	live := w.namespace.get(o.ref())
	w.strangers, o.uid = append(w.strangers, live.uid), live.uid
	for _, k := range o.checkedKnobs() {
		o.theirs[k.path] = k.live(live.tree)
	}
}

// briefly limits a run that cannot succeed. If it runs out early on a busy machine, the run still fails.
const briefly = "1s"

// hold deletes the object, before the plan or after it, while a finalizer keeps it. The user then updates or destroys.
func (w *world) hold(o *object) {
	// A delete reads its timeout from the state.
	w.settings.deleteTimeout = briefly
	w.converge(run{})
	terminate := func() {
		w.t.Log("someone deletes the object, and a finalizer holds it")
		w.namespace.set(o.ref(), testcluster.OtherManager, "metadata.finalizers", []any{"example.test/hold-on"})
		w.namespace.delete(o.ref())
	}
	r := pick(w, run{mayReplace: true}, run{mayReplace: true}, run{destroy: true})
	if w.coin() {
		terminate()
	} else {
		r.meanwhile = terminate
	}
	w.settings.writeTimeout = briefly
	w.expectFaultsEverywhere()
	w.change(o, note)
	_ = w.attempt(r)
	w.t.Log("the finalizer lets go")
	w.namespace.release(o.ref())
	w.namespace.remove(o.ref())
	w.settings.writeTimeout, w.settings.deleteTimeout = "", ""
	w.converge(run{})
}
