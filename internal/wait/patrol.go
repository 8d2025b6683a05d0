package wait

import (
	"context"
	"fmt"
	"time"
)

const (
	// patrolPause keeps a fault in a pod from going unnoticed for more than two seconds.
	patrolPause = 1500 * time.Millisecond
	// patrolTimeout is generous, since nothing waits for a patrol.
	patrolTimeout = 15 * time.Second
)

// patrol looks at the pods until ctx ends or one has failed. It runs beside the watch,
// because a pod's troubles don't change its workload and a slow list must not hold up the verdict.
func (w *waiter) patrol(ctx context.Context) (err error) {
	defer func() {
		// A handler's recovery does not reach this goroutine.
		if crash := recover(); crash != nil {
			err = fmt.Errorf("looking at its pods failed, which is a bug in the provider: %v", crash)
		}
	}()
	clock := newGraceClock(w.spec)
	for {
		s := w.unfinished.Load()
		// A fault no longer counts if the spec changed while the pods were listed.
		if err := s.inspect(ctx, clock, patrolTimeout); err != nil && s.generation() == w.unfinished.Load().generation() {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(patrolPause):
		}
	}
}

// inspect looks at the pods once. A look that fails tells nothing, and leaves the clock as it is.
func (s sighting) inspect(ctx context.Context, clock *graceClock, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if faults, err := s.revisionFaults(ctx); err == nil {
		return clock.due(time.Now(), faults)
	}
	return nil
}
