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
	// tick is how often the snapshot is evaluated while the object does not change. An evaluation makes no request.
	tick = 500 * time.Millisecond
	// confirmPause is the shortest time between two attempts to confirm a provisional decision with fresh reads.
	confirmPause = 2 * time.Second
)

// Options identify the awaited object, and say which of its values are hidden.
type Options struct {
	// UID is that of an object that must exist. Without it the wait is for whichever object appears.
	UID string
	// InitialObject, if set, is the object as a write has just left it. The wait begins from it, not with a read.
	InitialObject map[string]any
	// OutdatedStatus, if set, is the status from before the change that is waited for.
	OutdatedStatus map[string]any
	// IsUndone, if set, reports whether somebody has reverted the change that is waited for.
	IsUndone func(object map[string]any) bool
	// Hidden, if set, reports whether the value at a path, or one inside it, must never be shown or logged.
	Hidden func(object map[string]any, path morph.Path) bool
	// Redact, if set, removes hidden values from the cluster's messages before they are shown or logged. It leaves the
	// given names readable.
	Redact func(object map[string]any, text string, names ...string) string
}

// waiter is the state of one wait. Only the goroutine of runLoop uses it.
type waiter struct {
	spec   *Spec
	reader *reader

	// uid is "" until the object has appeared.
	uid      string
	last     node
	history  history
	progress []progress
	// noKind is the error that says the kind is not served, while we wait for its CRD.
	noKind error

	// lastConfirmAttempt is when confirmWithFreshReads last made its reads.
	lastConfirmAttempt time.Time
	// final is the fresh snapshot on which the wait failed, if there is one.
	final   *snapshot
	lastLog runLog
	logged  string
}

// update is a new state of the object, or an error. The object is nil with an error, and when it does not exist.
type update struct {
	object node
	err    error
}

// For waits until every goal is reached, the object has failed, or ctx ends. The cause of ctx is quoted in the message,
// so it must read as a clause. For returns the latest object that it saw, even with an error. The error is one problem.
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

// runLoop evaluates the wait at each change of the object. It also evaluates at each tick, because pods change and
// grace periods run out while the object stays the same.
func (w *waiter) runLoop(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	updates := make(chan update)
	resume := make(chan struct{}, 1)
	ended := make(chan error, 1)
	// After each update, the goroutine that follows the object blocks until the loop resumes it. A wait that is
	// satisfied by the first read therefore opens no watch.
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

// followObject passes each state of the object to tell, until ctx ends or a read fails permanently. If the kind is not
// served, it passes that error on and tries again.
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
		if err == nil {
			return context.Cause(ctx)
		}
		isWanted := tell(update{err: err})
		if !isWanted {
			return context.Cause(ctx)
		}
		mayRetry := backoff.Wait(ctx, math.MaxInt64)
		if !mayRetry {
			return context.Cause(ctx)
		}
	}
}

// handleUpdate processes one update from followObject. An object that is deleted or replaced after it has appeared ends
// the wait.
func (w *waiter) handleUpdate(ctx context.Context, u update) (done bool, err error) {
	appeared := w.uid != ""
	w.noKind = u.err
	switch {
	case u.err != nil && appeared:
		return false, u.err
	case u.err != nil:
		// Keep waiting, because the object's CRD may be about to be created too.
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

// evaluateLatest evaluates the last known object with the data of the watches. justSeen says that the object was
// received just now, and need not be read again.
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

// confirmWithFreshReads evaluates the wait again on a snapshot from fresh reads. It does not change the history, which
// follows the watches.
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
		// Ignore the error. followObject reports read errors and deletions.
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
	// Do not fail yet on a fault that only the fresh snapshot shows. Its Events, ConfigMaps and Secrets have not been
	// read.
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

// saveLog reads the log of each failed run as soon as the run is seen. When a Job reaches its backoffLimit, its pods
// may be deleted together with their logs.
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
