package run

import (
	"context"
	"errors"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/parallel"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

var errSiblingFailed = errors.New("another object of the resource failed")

// mostWaits is how many objects are watched at once.
const mostWaits = 256

// withWaitLimit bounds one wait, if the request has a limit for each.
func (r *runner) withWaitLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	if r.request.WaitLimit <= 0 {
		return context.WithCancel(ctx)
	}
	return object.WithTimeout(ctx, "wait's", r.request.WaitLimit)
}

// awaitAll waits for all objects at once, so that a failure is seen at once. It then ends the other waits.
func (r *runner) awaitAll(ctx context.Context, steps []change.Step) error {
	limited, cancel := r.withWaitLimit(ctx)
	defer cancel()
	waiting, stop := context.WithCancelCause(limited)
	defer stop(nil)
	return parallel.Each(ctx, func() int { return mostWaits }, steps, func(step change.Step) error {
		err := r.await(waiting, step)
		if err == nil || errors.Is(err, errSiblingFailed) {
			return nil
		}
		stop(errSiblingFailed)
		return err
	})
}

func (r *runner) await(ctx context.Context, step change.Step) error {
	recorded, key, _ := r.current(step)
	r.mu.Lock()
	result := r.results[key]
	r.mu.Unlock()
	if result == nil {
		seen, err := object.Refresh(ctx, r.cluster, r.request.SpecFor(recorded.AsDesired()), recorded.Record)
		switch {
		case err != nil, seen == nil && recorded.MayBeGone(!recorded.Expired):
			return err
		case seen == nil:
			return problem.New("The object is gone", "%s was deleted before it was seen to be ready. Apply again, and it is recreated.", recorded.Record.Ref)
		case seen.Retired, recorded.Run == change.Complete:
			return nil
		}
		result = seen.Result
	}
	err := result.Await(ctx, r.request.Wait)
	recorded.Run = change.ProgressOf(result.Live)
	r.record(key, key, recorded, result)
	return err
}
