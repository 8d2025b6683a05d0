package kubelet

import "time"

// A tenth of the real kubelet's delays.
const (
	firstDelay        = time.Second
	longestDelay      = 30 * time.Second
	longestMountDelay = 12 * time.Second
)

// backOff delays the retry of something that failed. The zero value delays nothing.
type backOff struct {
	delay time.Duration
	until time.Time
}

func (b *backOff) extend(now time.Time, longest time.Duration) {
	b.delay = min(max(2*b.delay, firstDelay), longest)
	b.until = now.Add(b.delay)
}

func (b *backOff) lasts(m moment) bool {
	if b.delay == 0 {
		return false
	}
	return m.retriesHeld || m.now.Before(b.until)
}
