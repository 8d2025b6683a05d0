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

// verdict is why a wait ends without success. As an error it carries that out of the loop that found it.
type verdict struct {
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

func (v verdict) Error() string { return v.headline }

func failure(cause string) verdict {
	return verdict{summary: "The object has failed", headline: "has failed", cause: cause}
}

func deleted(headline string) verdict {
	return verdict{summary: "The object was deleted", headline: headline, brief: true, err: ErrDeleted}
}

// explain turns whatever ended the wait into one problem.
func (w *waiter) explain(ctx context.Context, err error) error {
	if v, ok := errors.AsType[verdict](err); ok {
		return w.report(ctx, v)
	}
	if ctx.Err() != nil {
		return w.report(ctx, w.cutShort(context.Cause(ctx), err))
	}
	return w.report(ctx, unreadable(err))
}

func (w *waiter) cutShort(cause, err error) verdict {
	state := "was not as awaited"
	if w.uid == "" {
		state = "had not appeared"
	}
	v := verdict{summary: "Timed out waiting for the object", headline: fmt.Sprintf("%s when %v", state, cause), err: errors.Join(cause, err, w.noKind)}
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

func unreadable(err error) verdict {
	v := verdict{summary: "Cannot follow the object", headline: "cannot be read", cause: err.Error(), brief: true, err: err}
	if known, ok := errors.AsType[*problem.Problem](err); ok {
		v.summary, v.attribute = known.Summary, known.Attribute
	}
	if apierror.Code(err) == http.StatusForbidden {
		v.advice = "A wait needs the right to get the object."
	}
	return v
}
