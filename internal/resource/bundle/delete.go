package bundle

import (
	"context"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
)

// Delete removes every member, between the delete hooks of an uninstall. It returns the members that are left.
func Delete(ctx context.Context, c *session.Cluster, spec Spec, prior State) (State, error) {
	r := newRun(c, spec.uninstalling(prior), prior)
	// The hooks that come after still need their Namespace and their CRD.
	after := hooksAt(r.Hooks, postDelete)
	last := slices.DeleteFunc(prior.Keys(), func(key string) bool { return !anyNeeds(after, prior[key].manifest, c.Namespace) })
	for _, step := range []func() error{
		func() error { return r.runHooks(ctx, preDelete) },
		func() error { return r.remove(ctx, r.state.Without(last), object.Destroyed) },
		func() error { return r.runHooks(ctx, postDelete) },
		func() error { return r.remove(ctx, r.state.Only(last), object.Destroyed) },
	} {
		if err := step(); err != nil {
			return r.state, err
		}
	}
	return State{}, nil
}

// uninstalling returns the spec with the stored content, and with the hooks that an uninstall of these members runs.
func (s Spec) uninstalling(members State) Spec {
	s.Action, s.Documents, s.Hooks = Uninstall, s.Before.Documents, slices.Clone(s.Before.Hooks)
	if s.Policy == object.Keep {
		s.Hooks = nil
	}
	if s.isEmptied(members) {
		for i, hook := range s.Hooks {
			s.Hooks[i].events = slices.DeleteFunc(slices.Clone(hook.events), func(e event) bool { return e == preDelete })
		}
	}
	return s
}

// isEmptied reports whether all that an uninstall deletes before its last hooks has gone, as after one that failed there.
// The pre-delete hooks have then done their work, and could not do it again without the accounts and Secrets of the chart.
func (s Spec) isEmptied(members State) bool {
	goes := func(d Document) bool { return d.Ref.GroupKind().Contents() == "" && !isKept(d.Manifest) }
	remains := func(key string) bool {
		return members[key].Record.Ref.GroupKind().Contents() == "" && !members[key].isKept()
	}
	return slices.ContainsFunc(s.Before.Documents, goes) && !slices.ContainsFunc(members.Keys(), remains)
}

// MakeWay is the first half of a replacement. It releases the members under the staying keys to the new bundle, and deletes the rest.
func MakeWay(ctx context.Context, c *session.Cluster, spec Spec, prior State, staying []string) error {
	r := newRun(c, spec, prior)
	if err := r.remove(ctx, prior.Without(staying), object.Replaced); err != nil {
		return err
	}
	return each(ctx, r.cluster.Width, prior.Only(staying).Keys(), func(key string) error {
		return object.Release(ctx, c, r.deletion(prior[key], object.Replaced))
	})
}

func (r *run) prune(ctx context.Context) error {
	return r.remove(ctx, r.prior.leaving(r.pairs), object.Destroyed)
}

func (r *run) remove(ctx context.Context, members State, why object.Why) error {
	for _, keys := range members.deletionStages() {
		var listing object.Listing
		if r.Policy != object.Keep {
			listing = object.List(ctx, r.cluster, members.Only(keys).records())
		}
		err := each(ctx, r.cluster.Width, keys, func(key string) error {
			err := listing.Delete(ctx, r.cluster, r.deletion(members[key], why))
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
	definitions := take(kinds.NamespacesAndCRDs, func(kind kinds.Kind) bool { return kind == kinds.CRD })
	stages = slices.Insert(stages, int(kinds.Workloads)+1, definitions, custom)
	slices.Reverse(stages)
	return stages
}
