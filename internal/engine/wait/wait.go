package wait

import (
	"context"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

const (
	// tick is how often the judge is asked while the object does not change. That costs no request.
	tick = 500 * time.Millisecond
	// confirmPause spaces the reads while they contradict the watches.
	confirmPause = 2 * time.Second
)

// Options say which object is meant, and what may be said of it.
type Options struct {
	// UID is that of an object that must exist. Without it the wait is for whichever object appears.
	UID string
	// InitialObject, if set, is the object as a write has just left it. The wait begins from it, not with a read.
	InitialObject map[string]any
	// IsUndone, if set, reports whether somebody has taken back the change that is waited for.
	IsUndone func(object map[string]any) bool
	// Hidden, if set, reports whether the value at a path, or one inside it, must never be shown or logged.
	Hidden func(object map[string]any, path morph.Path) bool
	// Redact, if set, is applied to the cluster's words before they are shown or logged. It leaves the names readable.
	Redact func(object map[string]any, text string, names ...string) string
}

// waiter is one run of a Spec. Only the loop in run touches it.
type waiter struct {
	spec   *Spec
	reader *reader

	// uid is "" until the object has appeared.
	uid      string
	last     node
	history  history
	progress []progress
	// noKind is the error that is being ridden out, if any.
	noKind error

	// lastConfirmAttempt is when a provisional decision last did not hold.
	lastConfirmAttempt time.Time
	// final is the fresh snapshot on which the wait failed, if there is one.
	final   *snapshot
	lastLog runLog
	logged  string
}

// update is news of the object. With an error, there is no object.
type update struct {
	object node
	err    error
}

// For waits until every goal holds, the object has failed, or ctx ends, whose cause must read as a clause.
// It returns the latest object that it saw, also with an error. The error is one problem.
func (s *Spec) For(ctx context.Context, h cluster.Handle, o Options) (last map[string]any, err error) {
	if s.incomplete != nil {
		return nil, s.incomplete
	}
	s = s.forKind(h.Ref.GroupKind())
	w := &waiter{
		spec: s, reader: &reader{handle: h, options: o},
		uid: o.UID, history: history{began: time.Now()}, progress: make([]progress, len(s.goals)),
	}
	defer w.reader.stopWatches()
	if err := w.runLoop(ctx); err != nil {
		return w.last, w.explainError(ctx, err)
	}
	tflog.Info(ctx, "The wait is over", map[string]any{"object": h.Ref.String()})
	return w.last, nil
}

// runLoop judges at each change of the object, and at each tick for the sake of its pods and the clock.
func (w *waiter) runLoop(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	updates, resume, ended := make(chan update), make(chan struct{}, 1), make(chan error, 1)
	// The follower stands still until it is told to resume, so a wait that is over at first sight opens no watch.
	tell := func(u update) bool {
		select {
		case updates <- u:
		case <-ctx.Done():
			return false
		}
		select {
		case <-resume:
			return true
		case <-ctx.Done():
			return false
		}
	}
	h, written := w.reader.handle, w.reader.options.InitialObject
	go func() { ended <- problem.Guard(func() error { return followObject(ctx, h, written, tell) }) }()
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case err := <-ended:
			return err
		case u := <-updates:
			if done, err := w.handleUpdate(ctx, u); done || err != nil {
				return err
			}
			resume <- struct{}{}
		case <-ticker.C:
			if done, err := w.evaluateLatest(ctx, false); done || err != nil {
				return err
			}
		}
	}
}

// followObject tells of the object until ctx ends or a read fails for good. It also tells of a missing kind, and tries again.
func followObject(ctx context.Context, h cluster.Handle, written map[string]any, tell func(update) bool) error {
	follow := h.Follow
	if traitsByKind[kinds.Named(h.Ref.APIVersion, h.Ref.Kind)].runsToCompletion {
		follow = h.FollowToItsEnd
	}
	var backoff cluster.Backoff
	for {
		err := follow(ctx, written, func(object map[string]any) (bool, error) { return !tell(update{object: object}), nil })
		if err != nil && !errors.Is(err, cluster.ErrNoKind) {
			return err
		}
		if err == nil || !tell(update{err: err}) || !backoff.Wait(ctx, math.MaxInt64) {
			return context.Cause(ctx)
		}
	}
}

func (w *waiter) handleUpdate(ctx context.Context, u update) (done bool, err error) {
	appeared := w.uid != ""
	w.noKind = u.err
	switch {
	case u.err != nil && appeared:
		return false, u.err
	case u.err != nil:
		// Its CRD may be on its way too.
		w.logProgress(ctx, "its kind to be served")
		return false, nil
	case u.object == nil && !appeared:
		w.logProgress(ctx, "the object to appear")
		return false, nil
	case u.object == nil:
		s := w.reader.snapshotFromWatches(ctx, w.last)
		if s.kindTraits().runsToCompletion {
			s = w.reader.snapshotFromLists(ctx, w.last, true)
		}
		w.last, err = w.spec.evaluateDeletedObject(s, w.history)
		return true, err
	case appeared && u.object.getUID() != w.uid:
		return false, objectDeletedError("was deleted during the wait, and another object has taken its name")
	}
	w.uid, w.last = u.object.getUID(), u.object
	return w.evaluateLatest(ctx, true)
}

// evaluateLatest asks the judge. justSeen says that the object has arrived this moment.
func (w *waiter) evaluateLatest(ctx context.Context, justSeen bool) (done bool, err error) {
	if w.last == nil {
		return false, nil
	}
	s := w.reader.snapshotFromWatches(ctx, w.last)
	var d decision
	d, w.history = w.spec.evaluateSnapshot(s, w.history)
	if d.provisional {
		d = w.confirmWithFreshReads(ctx, d, justSeen)
	}
	w.progress = d.progress
	if d.outcome != pending {
		return true, d.err
	}
	w.reader.startWatches(ctx, s.kindTraits())
	w.logProgress(ctx, s.formatLine(strings.Join(w.describeUnmetGoals(s), " and ")))
	if s.kindTraits().hasBackoffLimit {
		w.saveLog(ctx, s)
	}
	return false, nil
}

// confirmWithFreshReads judges again on a snapshot that is read afresh. The history stays that of the watches, which will catch up.
func (w *waiter) confirmWithFreshReads(ctx context.Context, d decision, justSeen bool) decision {
	unconfirmed := decision{progress: w.progress}
	if time.Since(w.lastConfirmAttempt) < confirmPause {
		return unconfirmed
	}
	defer func() { w.lastConfirmAttempt = time.Now() }()
	object := w.last
	if !justSeen {
		limited, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		// It is for the follower to tell of an error or a delete.
		object, _ = w.reader.handle.Get(limited)
		if object.getUID() != w.uid {
			return unconfirmed
		}
	}
	if v, ok := errors.AsType[waitError](d.err); ok {
		w.reader.lookUpSources(ctx, v.fault.sources)
	}
	s := w.reader.snapshotFromLists(ctx, object, d.outcome == failed)
	confirmed, _ := w.spec.evaluateSnapshot(s, w.history)
	// A fault that only the fresh snapshot shows has been judged without its Events and sources.
	unexamined := d.outcome != failed && confirmed.outcome == failed && len(w.spec.goals) > 0
	if ctx.Err() != nil || unexamined {
		return decision{progress: confirmed.progress}
	}
	if confirmed.outcome != pending {
		w.last = object
	}
	if confirmed.outcome == failed && d.outcome == failed {
		w.final = &s
	}
	return confirmed
}

// saveLog reads the log of each failed run as it is seen, because a Job that gives up may take its pods along.
func (w *waiter) saveLog(ctx context.Context, s snapshot) {
	if run, found := s.findFailedRun(fault{}); found && run.runID() != w.lastLog.run {
		w.lastLog = w.reader.readLog(ctx, run, w.lastLog)
	}
}

func (w *waiter) logProgress(ctx context.Context, awaited string) {
	if awaited != w.logged {
		w.logged = awaited
		tflog.Info(ctx, "Waiting", map[string]any{"object": w.reader.handle.Ref.String(), "for": awaited})
	}
}
