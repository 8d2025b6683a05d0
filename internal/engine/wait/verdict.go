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

// waitError is why a wait ends without success. As an error it carries that out of the loop that found it.
type waitError struct {
	summary string
	// headline continues the object's name.
	headline string
	// cause is in the cluster's words.
	cause     string
	advice    string
	attribute string
	// brief says that there is no time to look at pods and Events, or no use in it.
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

// explainError turns whatever ended the wait into one problem.
func (w *waiter) explainError(ctx context.Context, err error) error {
	if v, ok := errors.AsType[waitError](err); ok {
		return w.buildFailureReport(ctx, v)
	}
	if ctx.Err() != nil {
		return w.buildFailureReport(ctx, w.timeoutOrInterruptError(context.Cause(ctx), err))
	}
	return w.buildFailureReport(ctx, readFailedError(err))
}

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
		v.advice = "A wait needs the right to get the object."
	}
	return v
}
