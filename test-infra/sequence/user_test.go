package sequence

import (
	"reflect"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

// These are the steps of the configuration's author. Each ends with the cluster as configured.

func (w *world) edit(o *object) {
	w.turnSome(o)
	w.veil(o)
	w.converge(run{})
}

// strip sets every optional field, and then drops them all.
func (w *world) strip(o *object) {
	optional := slices.DeleteFunc(o.editable(), func(k knob) bool { return !slices.Contains(k.values, `null`) })
	for _, k := range optional {
		if at(o.manifest, k.path) == nil {
			w.change(o, k)
		}
	}
	w.converge(run{})
	for _, k := range optional {
		w.configure(o, k.path, nil)
	}
	w.converge(run{})
}

func (w *world) rotate(o *object) {
	o.revision = pick(w, o.revision+1, o.revision+1, 0)
	w.t.Logf("configure write-only revision %d", o.revision)
	w.veil(o)
	w.converge(run{})
}

func (w *world) rename(o *object) {
	w.configure(o, "metadata.name", testcluster.UniqueName())
	if w.coin() {
		w.veilPath(o, pathOf(w.t, "metadata.name"))
	}
	w.converge(run{mayReplace: true})
}

func (w *world) editImmutable(o *object) {
	w.change(o, pick(w, o.frozen...))
	w.converge(run{mayReplace: true})
}

func (w *world) forceReplace(o *object) {
	if w.coin() {
		w.turnSome(o)
	}
	w.converge(run{replace: true})
}

func (w *world) mistype(o *object) {
	w.refuseUpdate(o, pick(w, o.invalid...))
}

func (w *world) getDenied(o *object) {
	w.refuseUpdate(o, knobOf(denyPath, denyWrites, denyUpdates, forbid))
}

// refuseUpdate tries a bad value twice: in a manifest that is known, and beside an unknown, which limits the plan's checks.
func (w *world) refuseUpdate(o *object, bad knob) {
	sound := o.manifest
	w.turn(o, bad)
	require.Error(w.t, w.attempt(run{refused: true}))
	w.configure(o, note.path, "late")
	w.veilPath(o, pathOf(w.t, note.path))
	require.Error(w.t, w.attempt(run{refused: true}))
	w.revert(o, sound)
}

// refuseReplacement asks for a replacement by an object that cannot be created.
func (w *world) refuseReplacement(o *object) {
	sound, r := o.manifest, run{refused: true, mayReplace: true}
	denial := knobOf(denyPath, denyWrites, denyCreates, forbid)
	if o.ref().holdsData() {
		// A replacement keeps it, so a policy against creates would have nothing to refuse.
		denial = knobOf(denyPath, denyWrites, forbid)
	}
	w.turn(o, pick(w, pick(w, o.invalid...), denial))
	switch {
	case len(o.frozen) > 0 && w.coin():
		w.change(o, pick(w, o.frozen...))
	case w.coin():
		w.configure(o, "metadata.name", testcluster.UniqueName())
	default:
		r.replace = true
	}
	require.Error(w.t, w.attempt(r))
	w.revert(o, sound)
}

func (w *world) revert(o *object, manifest any) {
	w.t.Log("revert the configuration")
	o.manifest, o.veil = manifest, nil
	w.converge(run{})
}

func (w *world) configure(o *object, path string, value any) {
	w.t.Logf("configure %s = %s", path, spell(w.t, value))
	o.manifest = with(o.manifest, pathOf(w.t, path), value)
}

func (w *world) turn(o *object, k knob) { w.configure(o, k.path, parse(w.t, pick(w, k.values...))) }

// change turns a knob to a value that it does not have.
func (w *world) change(o *object, k knob) {
	k.values = slices.DeleteFunc(slices.Clone(k.values), func(value string) bool {
		return reflect.DeepEqual(parse(w.t, value), at(o.manifest, k.path))
	})
	w.turn(o, k)
}

func (w *world) turnSome(o *object) {
	knobs := o.editable()
	if w.settings.sharing == ignored {
		knobs = slices.DeleteFunc(knobs, o.shares)
	}
	for range 1 + w.random.IntN(3) {
		w.turn(o, pick(w, knobs...))
	}
	if w.coin() && w.settings.force {
		w.t.Log("drop force_conflicts")
		w.settings.force = false
	}
}

// veil, half of the time, makes a knob or one of its parents unknown to the first plan.
func (w *world) veil(o *object) {
	path := pathOf(w.t, pick(w, o.editable()...).path)
	path = path[:pick(w, len(path), len(path), w.random.IntN(len(path)))]
	coversShared := slices.ContainsFunc(o.shared, func(k knob) bool { return path.Covers(pathOf(w.t, k.path)) })
	if coversShared && w.settings.sharing == ignored {
		return // ignore_changes cannot reach into an unknown.
	}
	if w.coin() {
		w.veilPath(o, path)
	}
}

func (w *world) veilPath(o *object, path morph.Path) {
	w.t.Logf("unknown at first: manifest.%s", path)
	// A bundle's whole text is unknown, and a null in it would be a blank value.
	if path.Get(o.manifest) == nil && !w.resource.isBundle() {
		o.manifest = with(o.manifest, path, null{})
	}
	o.veil = &path
}
