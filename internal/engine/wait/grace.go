package wait

import (
	"fmt"
	"time"
)

// retries is what we know of the kubelet's attempts to get past a fault. A pod's status keeps showing the last failed
// attempt, even long after the cause was fixed.
type retries struct {
	// maySucceed says that an attempt is under way or has succeeded, or that the cause is known to be gone.
	maySucceed bool
	// failedAt is the time of the last attempt that failed.
	failedAt time.Time
	// backOff, if set, is how long after failedAt the next attempt is waited for, even beyond the grace.
	backOff time.Duration
	// fixedAt is the last time at which someone may have removed the cause.
	fixedAt time.Time
	// longestBackOff is how long after fixedAt the next attempt may come.
	longestBackOff time.Duration
}

// endsWait reports whether a fault that was first seen at since ends the wait now. After the grace, the wait still goes
// on while a retry by the kubelet is in progress or expected.
func (f fault) endsWait(since time.Time, grace time.Duration, now time.Time) bool {
	r, graceEnds := f.retries, since.Add(grace)
	if r.maySucceed || now.Before(graceEnds) {
		return false
	}
	untriedSinceMended := r.failedAt.Before(r.fixedAt) && now.Before(r.fixedAt.Add(r.longestBackOff))
	untriedSinceGrace := r.backOff > 0 && r.failedAt.Before(graceEnds.Truncate(time.Second)) && now.Before(r.failedAt.Add(r.backOff))
	return !untriedSinceMended && !untriedSinceGrace
}

// graceOf returns how long a fault may last. The block's grace replaces only the long defaults, so a final failure
// still ends the wait at once.
func (spec *Spec) graceOf(found fault) time.Duration {
	if spec.grace == nil || found.grace <= leftoverGrace {
		return found.grace
	}
	return *spec.grace
}

func graceExceededError(found fault, grace time.Duration) waitError {
	v := objectFailedError(found.text)
	v.fault = found
	if found.grace > leftoverGrace {
		v.advice = fmt.Sprintf("This has lasted for %s. If it needs longer to heal, raise wait.grace.", grace)
	}
	return v
}
