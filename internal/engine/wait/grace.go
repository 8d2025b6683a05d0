package wait

import (
	"fmt"
	"time"
)

// retries is what is known of the kubelet's attempts to get past a fault. The status shows
// the last one that failed, however long ago that was and whatever has happened since.
type retries struct {
	// promising says that an attempt is under way or has succeeded, or that the cause is known to be gone.
	promising bool
	// failedAt is the time of the last attempt that failed.
	failedAt time.Time
	// backOff, if set, is how long after failedAt the next attempt is waited for, even beyond the grace.
	backOff time.Duration
	// mendedAt is the last time at which someone may have removed the cause.
	mendedAt time.Time
	// longestBackOff is how long after mendedAt the next attempt may come.
	longestBackOff time.Duration
}

// due reports whether a fault that was first seen at since ends the wait now.
func (f fault) due(since time.Time, grace time.Duration, now time.Time) bool {
	r, graceEnds := f.retries, since.Add(grace)
	if r.promising || now.Before(graceEnds) {
		return false
	}
	untriedSinceMended := r.failedAt.Before(r.mendedAt) && now.Before(r.mendedAt.Add(r.longestBackOff))
	untriedSinceGrace := r.backOff > 0 && r.failedAt.Before(graceEnds.Truncate(time.Second)) && now.Before(r.failedAt.Add(r.backOff))
	return !untriedSinceMended && !untriedSinceGrace
}

func (spec *Spec) graceOf(found fault) time.Duration {
	if spec.grace == nil || found.grace <= leftoverGrace {
		return found.grace
	}
	return *spec.grace
}

func outlasted(found fault, grace time.Duration) verdict {
	v := failure(found.text)
	v.fault = found
	if found.grace > leftoverGrace {
		v.advice = fmt.Sprintf("This has lasted for %s. If it needs longer to heal, raise wait.grace.", grace)
	}
	return v
}
