package bundle

import (
	"context"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/session"
)

// Delete removes every member.
func Delete(ctx context.Context, c *session.Cluster, spec Spec, prior State) error {
	return newRun(c, spec, prior).remove(ctx, prior, lifecycle.Destroyed)
}

// MakeWay is the first half of a replacement. It releases the members under the staying keys to the new bundle, and deletes the rest.
func MakeWay(ctx context.Context, c *session.Cluster, spec Spec, prior State, staying []string) error {
	r := newRun(c, spec, prior)
	if err := r.remove(ctx, prior.Without(staying), lifecycle.Replaced); err != nil {
		return err
	}
	return each(ctx, width, prior.Only(staying).Keys(), func(key string) error {
		return lifecycle.Release(ctx, c, r.deletion(prior[key], lifecycle.Replaced))
	})
}

func (r *run) prune(ctx context.Context) error {
	return r.remove(ctx, r.prior.leaving(r.pairs), lifecycle.Destroyed)
}

func (r *run) remove(ctx context.Context, members State, why lifecycle.Why) error {
	for _, keys := range members.deletionStages() {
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

// deletionStages is the reverse of the order of installation, except that custom objects, and then the
// CRDs that take further ones along, go before the workloads: one of those may have to lift their finalizers.
func (s State) deletionStages() [][]string {
	stages := staged(s.Keys(), func(key string) map[string]any { return s[key].manifest })
	take := func(stage kinds.Stage, chosen func(kinds.Kind) bool) (taken []string) {
		stages[stage] = slices.DeleteFunc(stages[stage], func(key string) bool {
			if !chosen(s[key].Record.Ref.GroupKind()) {
				return false
			}
			taken = append(taken, key)
			return true
		})
		return taken
	}
	custom := take(kinds.Workloads, func(kind kinds.Kind) bool { return !kind.BuiltIn() })
	definitions := take(kinds.Foundations, func(kind kinds.Kind) bool { return kind == kinds.CRD })
	stages = slices.Insert(stages, int(kinds.Workloads)+1, definitions, custom)
	slices.Reverse(stages)
	return stages
}
