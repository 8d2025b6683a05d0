package sequence

import (
	"errors"
	"slices"

	"github.com/stretchr/testify/require"
)

// In these steps a bundle's apply ends half-way, and its author goes on from there. Each ends with the cluster as configured.

// breakFirstApply starts afresh. The retry of a tainted bundle may break too, and its text may have changed.
func (w *world) breakFirstApply(o *object) {
	w.converge(run{destroy: true})
	for _, other := range slices.Clone(w.spare) {
		w.putIn(other)
	}
	w.settings.keep = pick(w, true, false, false)
	if w.settings.keep {
		w.t.Log(`configure deletion_policy = "keep"`)
	}
	w.veilText()
	err := w.breakRun(run{}, w.objects)
	if w.coin() {
		err = w.breakRun(run{}, w.objects)
	}
	if !w.settings.keep {
		w.moveOn(o, run{}, err)
		return
	}
	// What leaves a kept bundle is meant to stay in the cluster, so the text stays as it is.
	w.converge(run{})
	w.t.Log("drop deletion_policy")
	w.settings.keep = false
	w.converge(run{})
}

func (w *world) breakUpdate(o *object) {
	revert := w.bookmark()
	touched, r := w.rewrite(o)
	err := w.breakRun(r, touched)
	if w.coin() {
		revert()
	}
	w.moveOn(o, r, err)
}

func (w *world) breakReplace(o *object) {
	err := w.breakRun(run{replace: true}, w.objects)
	w.moveOn(o, run{replace: w.coin()}, err)
}

func (w *world) breakDestroy(o *object) {
	w.moveOn(o, run{}, w.breakRun(run{destroy: true}, w.objects))
}

// breakRun runs Terraform into a mishap at one of the objects. Nothing else may make it fail, but a true conflict.
func (w *world) breakRun(r run, candidates []*object) error {
	r.mishap = w.drawMishap(pick(w, candidates...).ref())
	err := w.attempt(r)
	if !r.mishap.struck.Load() && !w.isConflict(err) {
		require.NoError(w.t, err, "a sound configuration does not apply")
	}
	return err
}

// moveOn follows a broken run by the retry r: at once, with another text, or after a destroy.
func (w *world) moveOn(o *object, r run, failure error) {
	w.unveil()
	next := pick(w, "retry", "retry", "rewrite", "destroy")
	if errors.Is(failure, errHalted) {
		// Terraform has forgotten the resource, so only the same text can lead the provider to what the delete kept.
		next = "retry"
	}
	switch next {
	case "rewrite":
		_, edit := w.rewrite(o)
		r.mayReplace = r.mayReplace || edit.mayReplace
	case "destroy":
		w.converge(run{destroy: true})
	}
	w.converge(r)
}
