package cluster

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
)

// Patience is how long a transient error is retried.
const Patience = 30 * time.Second

// retryTransientErrors repeats try while its fault is transient. Every request that the provider makes is safe to repeat.
func (c *Client) retryTransientErrors(ctx context.Context, r request, try func() error) error {
	var backoff Backoff
	var last error
	uncertain := false
	for {
		err := try()
		_, unanswered := errors.AsType[networkError](err)
		if !unanswered {
			c.down.Store(false)
		}
		if err == nil {
			return nil
		}
		if r.isWrite() && mayHaveBeenApplied(err) {
			uncertain = true
		}
		if unanswered && ctx.Err() != nil && apierror.Code(last) != 0 {
			return c.giveUp(ctx, last, uncertain)
		}
		last = err
		if isTransient(err, r) && !c.down.Load() {
			tflog.Debug(ctx, "Retrying a Kubernetes request", map[string]any{"method": r.method, "path": r.path, "status": apierror.Code(err)})
			if backoff.waitAsAsked(ctx, c.patience, apierror.Of(err).RetryAfter) {
				continue
			}
			c.down.Store(unanswered && ctx.Err() == nil)
		}
		return c.giveUp(ctx, err, uncertain)
	}
}

// giveUp returns the final error of a request. Uncertain says that the server may have applied one of the attempts.
func (c *Client) giveUp(ctx context.Context, err error, uncertain bool) error {
	// Report why the context ended, unless it timed out after the server had returned an error. The server's error then
	// says more than the timeout.
	if ctx.Err() != nil && (apierror.Code(err) == 0 || !errors.Is(ctx.Err(), context.DeadlineExceeded)) {
		err = context.Cause(ctx)
	}
	err = c.explainConnectionError(err)
	if uncertain {
		return uncertainError{err}
	}
	return err
}

type uncertainError struct{ error }

func (e uncertainError) Unwrap() error { return e.error }

func (e uncertainError) Is(target error) bool { return target == ErrUncertain }

// isTransient reports whether the same request may succeed if it is repeated.
func isTransient(err error, r request) bool {
	if failure, ok := errors.AsType[networkError](err); ok {
		return !failure.isPermanent()
	}
	switch apierror.Code(err) {
	case http.StatusTooManyRequests, http.StatusRequestTimeout, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	case http.StatusInternalServerError:
		// Retry an unreachable webhook, except in a dry run. A plan must not wait for a webhook that the apply may
		// still install.
		awaitsWebhook := !r.isDryRun() && apierror.Is(err, apierror.WebhookDown)
		return awaitsWebhook || apierror.Is(err, apierror.Unavailable)
	default:
		return false
	}
}

// mayHaveBeenApplied reports whether the server may have applied a write that ended in this error.
func mayHaveBeenApplied(err error) bool {
	if failure, ok := errors.AsType[networkError](err); ok {
		return failure.mayHaveReachedServer()
	}
	return apierror.Code(err) >= http.StatusInternalServerError && apierror.Is(err, apierror.Unavailable)
}
