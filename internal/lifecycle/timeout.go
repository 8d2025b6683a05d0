package lifecycle

import (
	"context"
	"fmt"
	"time"
)

// DefaultTimeout bounds a create, update or delete for which the user sets none.
const DefaultTimeout = 10 * time.Minute

// WithTimeout bounds an operation ("create"), so that messages can say which timeout ran out.
func WithTimeout(ctx context.Context, operation string, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, ending{fmt.Sprintf("the %s timeout of %s ran out", operation, limit), context.DeadlineExceeded})
}

// ErrInterrupted is the cause to cancel a context with when the user stops the run.
var ErrInterrupted error = ending{"the run was interrupted", context.Canceled}

// ending is a context's cause, as a clause for messages.
type ending struct {
	clause string
	sort   error
}

func (e ending) Error() string { return e.clause }

func (e ending) Unwrap() error { return e.sort }
