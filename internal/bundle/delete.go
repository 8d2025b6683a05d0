package bundle

import (
	"context"
	"slices"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/session"
)

// claimDelay gives a resource that adopts an object in the same apply the time to say so.
// Terraform starts the two together, in no order.
const claimDelay = 2 * time.Second

// Delete removes every member, in the reverse order of the stages.
func Delete(ctx context.Context, c *session.Cluster, spec Spec, prior State, why lifecycle.Why) error {
	return newRun(c, spec, prior).remove(ctx, prior, why)
}

func (r *run) prune(ctx context.Context) error {
	leaving := r.prior.leaving(r.pairs)
	if len(leaving) > 0 && r.Policy != lifecycle.Keep {
		select {
		case <-time.After(claimDelay):
		case <-ctx.Done():
		}
	}
	return r.remove(ctx, leaving, lifecycle.Destroyed)
}

func (r *run) remove(ctx context.Context, members State, why lifecycle.Why) error {
	stages := staged(members.keys(), func(key string) map[string]any { return members[key].manifest })
	for _, keys := range slices.Backward(stages) {
		err := each(ctx, width, keys, func(key string) error {
			err := lifecycle.Delete(ctx, r.cluster, r.deletion(members[key], why))
			if err == nil {
				r.move(key, "", Member{})
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
