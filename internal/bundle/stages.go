package bundle

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// width is how many objects are in work at once.
const width = 16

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

// each works on the items, at most limit at once, and returns their errors in the items' order.
// A fault of the connection or the end of ctx would hit them all alike, so after one no more are begun.
func each[T any](ctx context.Context, limit int, items []T, work func(T) error) error {
	var (
		workers sync.WaitGroup
		next    atomic.Int64
		halted  atomic.Bool
	)
	faults := make([]error, len(items))
	for range min(limit, len(items)) {
		workers.Go(func() {
			for i := next.Add(1) - 1; int(i) < len(items) && !halted.Load(); i = next.Add(1) - 1 {
				faults[i] = problem.Guard(func() error { return work(items[i]) })
				if faults[i] != nil && (ctx.Err() != nil || errors.Is(faults[i], cluster.ErrNoAccess)) {
					halted.Store(true)
				}
			}
		})
	}
	workers.Wait()
	if i := slices.IndexFunc(faults, func(err error) bool { return errors.Is(err, cluster.ErrNoAccess) }); i >= 0 {
		return faults[i]
	}
	return errors.Join(faults...)
}
