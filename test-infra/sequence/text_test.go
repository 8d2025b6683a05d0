package sequence

import (
	"slices"

	"github.com/stretchr/testify/require"
)

// These are the steps of a bundle's author, on the text as a whole. Each ends with the cluster as configured.

func (w *world) add(o *object) {
	w.putIn(o)
	w.veilText()
	w.converge(run{})
}

func (w *world) drop(o *object) {
	w.takeOut(o)
	w.veilText()
	w.converge(run{replace: pick(w, false, false, true)})
}

func (w *world) editText(o *object) {
	_, r := w.rewrite(o)
	w.converge(r)
}

// empty switches the bundle off, and then on again with some of its objects.
func (w *world) empty(o *object) {
	w.settings.blank = pick(w, "", "# nothing was rendered\n---\n")
	for len(w.objects) > 0 {
		w.takeOut(w.objects[0])
	}
	w.veilText()
	w.converge(run{})
	for _, other := range slices.Clone(w.spare) {
		if pick(w, true, true, false) {
			w.putIn(other)
		}
	}
	w.add(o)
}

// dropNamespace first leaves the Namespace's objects in the text, which no kind of plan may accept.
func (w *world) dropNamespace(home *object) {
	for _, o := range slices.Clone(w.spare) {
		w.putIn(o)
	}
	w.converge(run{})
	w.t.Logf("take %s out of the text, but not its objects", home.ref())
	w.objects, w.spare = without(w.objects, home), append(w.spare, home)
	require.Error(w.t, w.attempt(run{refused: true}))
	require.Error(w.t, w.attempt(run{refused: true, replace: true}))
	w.settings.veiled = true
	require.Error(w.t, w.attempt(run{refused: true}))
	w.unveil()
	w.drop(home)
}

// editPrecious asks for a change that only a new object could have. Not even -replace makes one.
func (w *world) editPrecious(o *object) {
	sound := o.manifest
	w.change(o, pick(w, o.precious...))
	require.Error(w.t, w.attempt(run{refused: true}))
	require.Error(w.t, w.attempt(run{refused: true, replace: true}))
	w.settings.veiled = true
	require.Error(w.t, w.attempt(run{refused: true}))
	w.revert(o, sound)
}

// rewrite changes o, at times in an immutable field, and edits, drops and adds others.
// It returns the objects that an apply has to write, and the run that does so.
func (w *world) rewrite(o *object) (touched []*object, r run) {
	touched = []*object{o}
	w.change(o, note)
	r.mayReplace = len(o.frozen) > 0 && w.coin()
	if r.mayReplace {
		w.change(o, pick(w, o.frozen...))
	}
	for _, other := range without(slices.Concat(w.objects, w.spare), o) {
		switch {
		case w.coin():
			continue
		case slices.Contains(w.spare, other):
			w.putIn(other)
		case other.kind != namespaceKind && w.coin():
			w.takeOut(other)
		default:
			w.change(other, note)
		}
		touched = append(touched, other)
	}
	w.veilText()
	return touched, r
}

// putIn writes an object at any place in the text, and its Namespace too.
func (w *world) putIn(o *object) {
	if o.home != nil {
		w.putIn(o.home)
	}
	if slices.Contains(w.spare, o) {
		w.t.Logf("put %s into the text", o.ref())
		w.spare = without(w.spare, o)
		w.objects = slices.Insert(slices.Clone(w.objects), w.random.IntN(len(w.objects)+1), o)
	}
}

// takeOut removes an object from the text, and those that live in it too.
func (w *world) takeOut(o *object) {
	for _, other := range slices.Clone(w.objects) {
		if other == o || other.home == o {
			w.t.Logf("take %s out of the text", other.ref())
			w.objects, w.spare = without(w.objects, other), append(w.spare, other)
		}
	}
}

// veilText now and then makes the text unknown to the first plan.
func (w *world) veilText() {
	w.settings.veiled = pick(w, true, false, false)
	if w.settings.veiled {
		w.t.Log("unknown at first: yaml")
	}
}

// bookmark returns a function that puts the text back as it is now.
func (w *world) bookmark() (restore func()) {
	objects, spare, manifests := slices.Clone(w.objects), slices.Clone(w.spare), map[*object]any{}
	for _, o := range slices.Concat(objects, spare) {
		manifests[o] = o.manifest
	}
	return func() {
		w.t.Log("revert the text")
		w.objects, w.spare = objects, spare
		for o, manifest := range manifests {
			o.manifest = manifest
		}
	}
}

func without(objects []*object, o *object) []*object {
	return slices.DeleteFunc(slices.Clone(objects), func(other *object) bool { return other == o })
}
