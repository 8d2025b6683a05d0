package cluster

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// countRetries plays a server that always fails with the same Retry-After.
func countRetries(t *testing.T, retryAfter time.Duration) (retries int, took time.Duration) {
	var backoff Backoff
	began := time.Now()
	for {
		pause, isWorthIt := backoff.nextPause(began.Add(took), Patience, retryAfter)
		if !isWorthIt {
			return retries, took
		}
		assert.GreaterOrEqual(t, pause, retryAfter)
		retries, took = retries+1, took+pause
	}
}

func TestRetryAfterIsObeyedTenTimesBeyondThePatience(t *testing.T) {
	_, took := countRetries(t, 0)
	assert.Equal(t, Patience, took)
	retries, _ := countRetries(t, 32*time.Second)
	assert.Equal(t, 10, retries)
	_, took = countRetries(t, time.Second)
	assert.GreaterOrEqual(t, took, Patience)
	retries, _ = countRetries(t, time.Hour)
	assert.Zero(t, retries)
}
