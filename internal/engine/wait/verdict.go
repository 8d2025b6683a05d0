package wait

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// ErrDeleted means that the object went away during the wait.
var ErrDeleted = errors.New("the object was deleted")

// waitError says why a wait ended without success. buildFailureReport turns it into the message that the user sees.
type waitError struct {
	summary string
	// headline follows the object's name in the first sentence of the message.
	headline string
	// cause is the reason or message that the cluster gave.
	cause     string
	advice    string
	attribute string
	// brief leaves pods and Events out of the report, because there is no time to read them or they would not help.
	brief bool
	err   error
	// fault is the one that ended the wait, if any did.
	fault fault
}

func (v waitError) Error() string { return v.headline }

func objectFailedError(cause string) waitError {
	return waitError{summary: "The object has failed", headline: "has failed", cause: cause}
}

func objectDeletedError(headline string) waitError {
	return waitError{summary: "The object was deleted", headline: headline, brief: true, err: ErrDeleted}
}

// explainError turns the error that ended the wait into one problem for the user.
func (w *waiter) explainError(ctx context.Context, err error) error {
	if v, ok := errors.AsType[waitError](err); ok {
		return w.buildFailureReport(ctx, v)
	}
	if ctx.Err() != nil {
		return w.buildFailureReport(ctx, w.timeoutOrInterruptError(context.Cause(ctx), err))
	}
	return w.buildFailureReport(ctx, readFailedError(err))
}

// timeoutOrInterruptError describes a wait whose context has ended. Cause is the context's cause, and err is the error
// that ended the loop.
func (w *waiter) timeoutOrInterruptError(cause, err error) waitError {
	state := "was not as awaited"
	if w.uid == "" {
		state = "had not appeared"
	}
	v := waitError{summary: "Timed out waiting for the object", headline: fmt.Sprintf("%s when %v", state, cause), err: errors.Join(cause, err, w.noKind)}
	if !errors.Is(cause, context.DeadlineExceeded) {
		v.summary, v.brief = "The wait was interrupted", true
	}
	if w.noKind != nil {
		v.cause = w.noKind.Error()
	} else if apierror.Code(err) != 0 {
		v.cause = "the last read failed: " + err.Error()
	}
	return v
}

func readFailedError(err error) waitError {
	v := waitError{summary: "Cannot follow the object", headline: "cannot be read", cause: err.Error(), brief: true, err: err}
	if known, ok := errors.AsType[*problem.Problem](err); ok {
		v.summary, v.attribute = known.Summary, known.Attribute
	}
	if apierror.Code(err) == http.StatusForbidden {
		v.advice = "A wait needs the RBAC verb get on the object."
	}
	return v
}
