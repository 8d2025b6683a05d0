// Package parallel works on many objects at once.
package parallel

import (
	"context"
	"errors"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// Each works on the items, at most width() at once, and returns their errors in the items' order.
// After a failure that hits them all, no more are begun.
func Each[T any](ctx context.Context, width func() int, items []T, work func(T) error) error {
	faults, ended := make([]error, len(items)), make(chan error, len(items))
	next, running, halted := 0, 0, false
	for {
		for next < len(items) && running < width() && !halted {
			go func(i int) {
				faults[i] = problem.Guard(func() error { return work(items[i]) })
				ended <- faults[i]
			}(next)
			next++
			running++
		}
		if running == 0 {
			break
		}
		err := <-ended
		running--
		halted = halted || HitsAll(ctx, err)
	}
	if i := slices.IndexFunc(faults, func(err error) bool { return errors.Is(err, cluster.ErrNoAccess) }); i >= 0 {
		return faults[i]
	}
	return errors.Join(faults...)
}

// HitsAll reports whether every further object would fail in the same way.
func HitsAll(ctx context.Context, err error) bool {
	isInterrupted := err != nil && ctx.Err() != nil
	return isInterrupted || errors.Is(err, cluster.ErrNoAccess)
}
