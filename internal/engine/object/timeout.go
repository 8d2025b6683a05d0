package object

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

// Interruptible returns a context that ends when ctx or another signal does, with a cause that messages can quote.
func Interruptible(ctx context.Context, signals ...context.Context) (_ context.Context, release func()) {
	inner, interrupt := context.WithCancelCause(context.WithoutCancel(ctx))
	var stops []func() bool
	for _, signal := range append(signals, ctx) {
		stops = append(stops, context.AfterFunc(signal, func() { interrupt(ending{"the run was interrupted", context.Canceled}) }))
	}
	return inner, func() {
		for _, stop := range stops {
			stop()
		}
		interrupt(nil)
	}
}

// ending is a context's cause, as a clause for messages.
type ending struct {
	clause string
	sort   error
}

func (e ending) Error() string { return e.clause }

func (e ending) Unwrap() error { return e.sort }
