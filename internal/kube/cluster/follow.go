package cluster

import (
	"context"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Follow calls see with the object, or nil while it does not exist: now, and at each change. It ends when see is done
// or fails, a read fails for good, or ctx ends. It watches where it may, and polls otherwise.
// Last, if not nil, is the object as a write has just left it, and saves the first read.
func (h Handle) Follow(ctx context.Context, last map[string]any, see func(object map[string]any) (done bool, err error)) error {
	return h.newFollower(see).followUntilDone(ctx, last)
}

// FollowToItsEnd is Follow for an object whose last state matters. If it goes while no watch is open,
// the server is asked for the changes that were missed before see is told that it is gone.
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
	// ended and err are what see last returned.
	ended bool
	err   error
}

func (h Handle) newFollower(see func(map[string]any) (bool, error)) *follower {
	return &follower{handle: h, onChange: see, watcher: watcher{
		client: h.Client, resource: h.Resource, namespace: h.Ref.Namespace, name: h.Ref.Name, metadataOnly: h.metadataOnly,
	}}
}

func (f *follower) followUntilDone(ctx context.Context, first map[string]any) (err error) {
	const shortestPause = 100 * time.Millisecond
	if first == nil {
		first, err = f.handle.Get(ctx)
		if err != nil {
			return err
		}
	}
	f.resourceVersion = payload.Meta(first, "resourceVersion")
	for f.handleChange(first, false); !f.ended; {
		// A watch that begins at no resourceVersion does not tell of a delete just before it.
		resumes := f.resourceVersion != ""
		watched := !f.forbidden && f.watchOnce(ctx, f.handleChange) == nil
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
	// An object that has not changed keeps its expired resourceVersion. Only a list has a new one.
	if f.resourceVersion == "" && !f.forbidden {
		objects, err := f.listObjects(ctx)
		if err == nil {
			f.handleChange(append(objects, nil)[0], false)
		}
		if !Denied(err) {
			return err
		}
	}
	object, err := f.handle.Get(ctx)
	if err != nil {
		return err
	}
	if gone := f.last != nil && payload.Meta(object, "uid") != payload.Meta(f.last, "uid"); gone && f.replays {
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
	for f.resourceVersion != "" && !f.forbidden {
		f.timeout = firstWatchTimeout
		if f.watchOnce(ctx, untilDeleted) == nil || !backoff.Wait(ctx, patience) {
			return
		}
	}
}
