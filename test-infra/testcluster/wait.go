package testcluster

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	// patience allows for the garbage collector, which finds a new kind only every 30 seconds, on a busy machine.
	patience     = 2 * time.Minute
	pollInterval = 50 * time.Millisecond
)

// Eventually repeats check until its assertions hold, and otherwise fails the test with the last ones.
func Eventually(t testing.TB, check func(t *assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, patience, pollInterval)
}

// poll repeats try until it succeeds. Unlike apimachinery's wait, it reports the last failure.
func poll(ctx context.Context, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		err := try(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w (last attempt: %w)", context.Cause(ctx), err)
		case <-time.After(pollInterval):
		}
	}
}

// requestContext does not come from t.Context, which has ended by the time that cleanups run.
func requestContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), patience)
}
