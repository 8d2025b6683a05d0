package bundle

import (
	"context"
	"errors"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// staged sorts items into their stages, keeping their order within each.
func staged[T any](items []T, manifestOf func(T) map[string]any) [][]T {
	aggregated := map[string]bool{}
	for _, item := range items {
		if manifest := manifestOf(item); kinds.Of(manifest) == kinds.APIService {
			group, _ := payload.At(manifest, "spec", "group").(string)
			aggregated[group] = payload.At(manifest, "spec", "service") != nil
		}
	}
	stages := make([][]T, kinds.Aggregated+1)
	for _, item := range items {
		kind := kinds.Of(manifestOf(item))
		stage := kind.Stage()
		if aggregated[kind.Group] {
			stage = kinds.Aggregated
		}
		stages[stage] = append(stages[stage], item)
	}
	return stages
}

func documentStages(documents []Document) [][]Document {
	return staged(documents, func(d Document) map[string]any { return d.Manifest })
}

// each works on the items, at most width() at once, and returns their errors in the items' order.
// After a fault that hits them all, no more are begun.
func each[T any](ctx context.Context, width func() int, items []T, work func(T) error) error {
	faults, ended := make([]error, len(items)), make(chan error, len(items))
	next, running, halted := 0, 0, false
	for {
		for ; next < len(items) && running < width() && !halted; next, running = next+1, running+1 {
			go func(i int) {
				faults[i] = problem.Guard(func() error { return work(items[i]) })
				ended <- faults[i]
			}(next)
		}
		if running == 0 {
			break
		}
		err := <-ended
		running--
		halted = halted || hitsAll(ctx, err)
	}
	if i := slices.IndexFunc(faults, func(err error) bool { return errors.Is(err, cluster.ErrNoAccess) }); i >= 0 {
		return faults[i]
	}
	return errors.Join(faults...)
}

// hitsAll reports whether a failure is one that any further object would meet too.
func hitsAll(ctx context.Context, err error) bool {
	isInterrupted := err != nil && ctx.Err() != nil
	return isInterrupted || errors.Is(err, cluster.ErrNoAccess)
}
