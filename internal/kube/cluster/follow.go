package cluster

import (
	"context"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Follow calls see with the object now and at each change, or with nil while the object does not exist. It returns when
// see is done or fails, when a read fails permanently, or when ctx ends. It watches if RBAC allows that, and polls
// otherwise.
//
// Last, if not nil, is the response to a write that was just made, and saves the first read.
func (h Handle) Follow(ctx context.Context, last map[string]any, see func(object map[string]any) (done bool, err error)) error {
	return h.newFollower(see).followUntilDone(ctx, last)
}

// FollowToItsEnd is Follow for an object whose final state matters, such as a Job. If the object is deleted while no
// watch is open, see gets the missed changes before it gets nil.
func (h Handle) FollowToItsEnd(ctx context.Context, last map[string]any, see func(object map[string]any) (done bool, err error)) error {
	f := h.newFollower(see)
	f.replays = true
	return f.followUntilDone(ctx, last)
}

// follower is one call of Follow.
type follower struct {
	watcher
	handle   Handle
	onChange func(map[string]any) (bool, error)
	replays  bool

	last map[string]any
	// ended and err are what onChange last returned.
	ended bool
	err   error
}

func (h Handle) newFollower(see func(map[string]any) (bool, error)) *follower {
	return &follower{handle: h, onChange: see, watcher: watcher{
		client: h.Client, resource: h.Resource, namespace: h.Ref.Namespace, name: h.Ref.Name, metadataOnly: h.metadataOnly,
	}}
}

// followUntilDone passes the first state to onChange, and then watches. Whenever a watch fails or may have missed a
// change, it polls once.
func (f *follower) followUntilDone(ctx context.Context, first map[string]any) (err error) {
	const shortestPause = 100 * time.Millisecond
	if first == nil {
		first, err = f.handle.Get(ctx)
		if err != nil {
			return err
		}
	}
	f.resourceVersion = payload.Meta(first, "resourceVersion")
	f.handleChange(first, false)
	for !f.ended {
		// Poll after a watch that started without a resourceVersion, because such a watch misses a delete that happened
		// just before it.
		resumes := f.resourceVersion != ""
		watched := false
		if !f.watchIsForbidden {
			watched = f.watchOnce(ctx, f.handleChange) == nil
		}
		if missedNothing := watched && resumes; missedNothing || f.ended {
			continue
		}
		if !f.sleepBeforePoll(ctx, shortestPause) {
			return context.Cause(ctx)
		}
		if err := f.pollObject(ctx); err != nil {
			return err
		}
	}
	return f.err
}

// handleChange passes a new state to onChange, and reports whether following is over.
func (f *follower) handleChange(object map[string]any, deleted bool) (ended bool) {
	f.last = object
	if deleted {
		f.last = nil
	}
	f.ended, f.err = f.onChange(f.last)
	f.ended = f.ended || f.err != nil
	return f.ended
}

// pollObject reads the object in place of a watch that has failed.
func (f *follower) pollObject(ctx context.Context) error {
	// List to get a fresh resourceVersion. A get of an unchanged object would return the expired resourceVersion again.
	if f.resourceVersion == "" && !f.watchIsForbidden {
		objects, err := f.listObjects(ctx)
		if err == nil {
			var object map[string]any
			if len(objects) > 0 {
				object = objects[0]
			}
			f.handleChange(object, false)
		}
		if !Denied(err) {
			return err
		}
	}
	object, err := f.handle.Get(ctx)
	if err != nil {
		return err
	}
	wasDeleted := f.last != nil && payload.Meta(object, "uid") != payload.Meta(f.last, "uid")
	if wasDeleted && f.replays {
		f.replayMissedEvents(ctx)
		if f.ended {
			return nil
		}
	}
	if version := payload.Meta(object, "resourceVersion"); version != payload.Meta(f.last, "resourceVersion") {
		f.resourceVersion = version
	}
	f.handleChange(object, false)
	return nil
}

// replayMissedEvents passes on the changes up to the object's deletion, if the server still has them and a watch gets through.
func (f *follower) replayMissedEvents(ctx context.Context) {
	const patience = 20 * time.Second
	untilDeleted := func(object map[string]any, deleted bool) bool { return f.handleChange(object, deleted) || deleted }
	var backoff Backoff
	for f.resourceVersion != "" && !f.watchIsForbidden {
		f.timeout = firstWatchTimeout
		if err := f.watchOnce(ctx, untilDeleted); err == nil {
			return
		}
		mayRetry := backoff.Wait(ctx, patience)
		if !mayRetry {
			return
		}
	}
}
