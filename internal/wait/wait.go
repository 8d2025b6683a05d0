package wait

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// Options say which object is meant, and what may be said of it.
type Options struct {
	// UID is that of an object that must exist. Without it the wait is for whichever object appears.
	UID string
	// Written, if set, is the object as a write has just left it. The wait begins from it, not with a read.
	Written map[string]any
	// Hidden, if set, reports whether the value at a path, or one inside it, must never be shown or logged.
	Hidden func(object map[string]any, path morph.Path) bool
	// Redact, if set, is applied to the cluster's words before they are shown or logged.
	Redact func(object map[string]any, text string) string
}

// waiter is one run of a Spec.
type waiter struct {
	spec    *Spec
	options Options
	lookout *lookout
	clock   *graceClock

	// uid is "" until the object has appeared.
	uid      string
	last     node
	progress []progress
	logged   string
	// noKind is the error that is being ridden out, if any.
	noKind error

	// unfinished is the latest sighting that did not end the wait. The patrol reads it.
	unfinished  atomic.Pointer[sighting]
	startPatrol func()
}

// For waits until every goal holds, the object has failed, or ctx ends, whose cause must read as a clause.
// It returns the latest object that it saw, also with an error. The error is one problem.
func (s *Spec) For(ctx context.Context, h cluster.Handle, o Options) (last map[string]any, err error) {
	if s.incomplete != nil {
		return nil, s.incomplete
	}
	w := &waiter{spec: s, options: o, lookout: &lookout{handle: h}, clock: newGraceClock(s), uid: o.UID, progress: make([]progress, len(s.goals))}
	if err := w.run(ctx); err != nil {
		return w.last, w.explain(ctx, err)
	}
	tflog.Info(ctx, "The wait is over", map[string]any{"object": w.lookout.subject()})
	return w.last, nil
}

func (w *waiter) run(ctx context.Context) error {
	var (
		patrolling sync.WaitGroup
		found      error
	)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	w.startPatrol = sync.OnceFunc(func() {
		patrolling.Go(func() {
			found = problem.Guard(func() error { return w.patrol(ctx) })
			stop()
		})
	})
	err := w.follow(ctx)
	stop()
	patrolling.Wait()
	if err != nil && found != nil {
		return found
	}
	return err
}

// follow rides out a missing kind until the object has appeared, since its CRD may be on its way too.
func (w *waiter) follow(ctx context.Context) error {
	var backoff cluster.Backoff
	for {
		err := w.lookout.handle.Follow(ctx, w.options.Written, func(object map[string]any) (bool, error) { return w.see(ctx, object) })
		if !errors.Is(err, cluster.ErrNoKind) || w.uid != "" {
			return err
		}
		w.noKind = err
		w.log(ctx, "its kind to be served")
		if !backoff.Wait(ctx, math.MaxInt64) {
			return context.Cause(ctx)
		}
	}
}

func (w *waiter) sighting(object node) sighting { return sighting{object, w.lookout, w.options} }

func (w *waiter) see(ctx context.Context, object node) (done bool, err error) {
	w.noKind = nil
	switch {
	case object == nil && w.uid == "":
		w.log(ctx, "the object to appear")
		return false, nil
	case object == nil:
		return false, deleted("was deleted during the wait")
	case w.uid != "" && object.uid() != w.uid:
		return false, deleted("was deleted during the wait, and another object has taken its name")
	}
	w.uid, w.last = object.uid(), object
	s := w.sighting(object)
	if done, err = w.judge(ctx, s); done || err != nil {
		return done, err
	}
	w.log(ctx, s.line(strings.Join(w.outstanding(s), " and ")))
	w.unfinished.Store(&s)
	if s.traits().pods != nil {
		w.startPatrol()
	}
	return false, nil
}

func (w *waiter) judge(ctx context.Context, s sighting) (done bool, err error) {
	if done, err = w.checkGoals(ctx, s); err != nil {
		return false, err
	}
	if err := w.checkFailIf(ctx, s); err != nil {
		return false, err
	}
	if excused := done && s.traits().finishes || w.spec.asksFor("deletionTimestamp"); s.terminating() && !excused {
		return false, deleted("is being deleted")
	}
	// Goals that hold were asked for, whatever else is the matter.
	if done && len(w.spec.goals) > 0 {
		return true, nil
	}
	if err := w.clock.due(time.Now(), s.ownFaults()); err != nil || !done {
		return false, err
	}
	// With no goal there is no second look, so the pods get theirs now.
	return true, s.inspect(ctx, newGraceClock(w.spec), lookTimeout)
}

func (w *waiter) checkGoals(ctx context.Context, s sighting) (all bool, err error) {
	all = true
	for i, g := range w.spec.goals {
		if w.progress[i], err = g.check(ctx, s); err != nil {
			return false, err
		}
		all = all && w.progress[i].reached
	}
	return all, nil
}

func (w *waiter) checkFailIf(ctx context.Context, s sighting) error {
	if w.spec.failIf == nil {
		return nil
	}
	result, err := w.spec.failIf.check(ctx, s)
	if !result.reached {
		return err
	}
	v := failure(phrase(w.spec.failIf.describe(s)+" is true", result.seen))
	v.attribute = "wait[0].fail_if"
	return v
}

func (w *waiter) log(ctx context.Context, awaited string) {
	if awaited != w.logged {
		w.logged = awaited
		tflog.Info(ctx, "Waiting", map[string]any{"object": w.lookout.subject(), "for": awaited})
	}
}
