package run

import (
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
)

// noteOwedRestarts marks the workloads that the apply is to restart. If it fails after it has changed their configuration,
// nothing else would tell the next apply that their pods are out of date.
func (r *runner) noteOwedRestarts(set change.Set) {
	isOwed := map[string]bool{}
	for _, step := range set.Restarts() {
		isOwed[step.Key] = true
	}
	for key, recorded := range r.objects {
		recorded.OwesRestart = isOwed[key]
		r.objects[key] = recorded
	}
}

// restart replaces a workload's pods, unless its own write has just done so.
func (r *runner) restart(ctx context.Context, step change.Step) error {
	recorded, key, exists := r.current(step)
	if !exists || !recorded.OwesRestart {
		return nil
	}
	result, err := object.Restart(ctx, r.cluster, r.request.SpecFor(recorded.AsDesired()), recorded.Record)
	if err != nil {
		return err
	}
	recorded = recorded.Observed(result)
	recorded.OwesRestart = false
	r.record(key, key, recorded, result)
	return nil
}
