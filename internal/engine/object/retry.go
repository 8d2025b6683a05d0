package object

import (
	"context"
	"errors"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

// errNotYet marks a fault that the rest of the same apply may mend.
var errNotYet = errors.New("not yet")

// retry repeats an attempt while the rest of the apply may still remove the cause of its error.
func retry(ctx context.Context, c Cluster, in intent, attempt func(again bool) (*Result, error)) (*Result, error) {
	var (
		backoff cluster.Backoff
		earlier error
	)
	for {
		result, err := attempt(earlier != nil)
		if err == nil || result != nil {
			return result, err
		}
		// What was being waited out says more than the timeout that cut this attempt short.
		if earlier != nil && errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, cluster.ErrUncertain) {
			return nil, earlier
		}
		earlier = err
		if !backoff.Wait(ctx, max(in.patienceFor(err, c.Redefines(in.kind())), in.askedPatienceFor(err))) {
			return nil, err
		}
	}
}

// patienceFor returns how long to retry after an error. It is 0 for a permanent error.
// Redefined says that this run applies the kind's CRD.
func (in intent) patienceFor(err error, redefined bool) time.Duration {
	passes := false
	switch reason := apierror.Of(err).Reason(); {
	case reason == apierror.WebhookDown:
		return in.WebhookPatience
	case errors.Is(err, errNotYet), reason == apierror.Stale, reason == apierror.NotFound, reason == apierror.Missing:
		passes = true
	case errors.Is(err, cluster.ErrNoKind), reason == apierror.Mistyped:
		passes = !in.kind().BuiltIn()
	case reason == apierror.Invalid:
		passes = redefined && !errors.Is(err, ErrImmutable)
	}
	if passes {
		return cluster.Patience
	}
	return 0
}

// askedPatienceFor returns the spec's own patience, unless the fault is a verdict of ours or calls for a new object.
func (in intent) askedPatienceFor(err error) time.Duration {
	_, isRefusal := errors.AsType[*apierror.Error](err)
	mayPass := isRefusal || errors.Is(err, cluster.ErrNoKind) || errors.Is(err, cluster.ErrNoAccess)
	if !mayPass || errors.Is(err, ErrImmutable) {
		return 0
	}
	return in.Patience
}
