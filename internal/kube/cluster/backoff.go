package cluster

import (
	"context"
	"math/rand/v2"
	"time"
)

const (
	// maxRetryAfterCount is how many times a Retry-After header is obeyed even after the time limit, as client-go does.
	maxRetryAfterCount = 10
	// longestRetryAfter is well above the 32 seconds that an overloaded API server asks for.
	longestRetryAfter = 2 * time.Minute
)

// Backoff spaces the attempts of one operation. Its zero value is ready to use, and counts time from the first Wait.
type Backoff struct {
	began time.Time
	pause time.Duration
	// retryAfterCount counts the answers that had a Retry-After.
	retryAfterCount int
}

// Wait sleeps, a little longer each time and with jitter. It reports false, perhaps without
// sleeping, once limit has passed since its first call or ctx has ended.
func (b *Backoff) Wait(ctx context.Context, limit time.Duration) bool {
	return b.waitAsAsked(ctx, limit, 0)
}

// waitAsAsked is Wait after an answer that may have a Retry-After.
func (b *Backoff) waitAsAsked(ctx context.Context, limit, retryAfter time.Duration) bool {
	pause, isWorthIt := b.nextPause(time.Now(), limit, retryAfter)
	if !isWorthIt {
		return false
	}
	timer := time.NewTimer(pause)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}

// nextPause returns how long to sleep before the next attempt, and whether to make that attempt. The pause is never
// shorter than the server's Retry-After.
func (b *Backoff) nextPause(now time.Time, limit, retryAfter time.Duration) (_ time.Duration, isWorthIt bool) {
	const shortest, longest = 100 * time.Millisecond, 1500 * time.Millisecond
	if b.began.IsZero() {
		b.began = now
	}
	left := limit - now.Sub(b.began)
	b.pause = min(max(2*b.pause, shortest), longest)
	jittered := b.pause/2 + rand.N(b.pause/2)
	if retryAfter <= 0 {
		return min(jittered, left), left > 0
	}
	b.retryAfterCount++
	mayRetry := left > 0 || b.retryAfterCount <= maxRetryAfterCount
	return retryAfter + jittered, mayRetry && retryAfter <= longestRetryAfter
}
