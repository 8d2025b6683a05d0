package tfprotov6

import (
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/manifest"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

func (r manifestResource) plan(ctx context.Context, prior instance, values attributes) (change, error) {
	config, err := manifestConfig(values, values)
	if err != nil {
		return change{}, err
	}
	config.Spec.AdoptionID = adoptionIDFor(values, "")
	config.Shapeless = config.Shapeless || r.leavesShapeOpen(prior)
	if takesOver(prior, config) {
		if err := r.planHandOver(ctx, r.reachable(values), nil, []cluster.Ref{cluster.RefOf(config.Spec.Manifest)}); err != nil {
			return change{}, err
		}
	}
	if prior.values == nil {
		return r.planCreate(ctx, prior.private, values, config)
	}
	return r.planUpdate(ctx, prior, values, config)
}

// takesOver reports whether a plan adopts an object, or is the first of an imported one.
func takesOver(prior instance, config manifest.Config) bool {
	if prior.values == nil {
		return config.Adopt
	}
	return prior.values.get("pending") == manifest.PendingTakeover
}

// planCreate gets private data if it is the second half of a replacement. A tainted resource's comes from its refresh.
func (r manifestResource) planCreate(ctx context.Context, private []byte, values attributes, config manifest.Config) (change, error) {
	planned := change{values: plannedManifest(values, manifest.PlanCreate(config, r.session().Shape), plannedAdoptionID(values, nil)), private: private}
	c := r.reachable(values)
	// With adopt, the resource that manages the object may as well be another, which lets go of it.
	if c != nil && len(private) == 0 && !config.Adopt {
		planned.private, _ = c.Manager(cluster.RefOf(config.Spec.Manifest))
	}
	// Unreadable private data has its error in the first half. A bundle's has no record.
	old, _, _ := decodePrivate[manifest.Private](planned.private)
	if old.Record.Ref.Name == "" {
		return planned, r.checking(ctx, values, func(c *session.Cluster) error { return object.CheckCreate(ctx, c, config.Spec) })
	}
	planned.note = noteIn(planned.private).forReplacement()
	deletion := planned.note.deletion(old.Record)
	if deletion.Policy == object.Keep && object.Renamed(config.Spec.Manifest, object.Prior{Record: old.Record}) == nil {
		planned.note.Stays = []string{old.Record.Ref.Name}
	}
	deletion, err := r.planDelete(ctx, c, deletion)
	if err != nil {
		return planned, err
	}
	deletion.Warn(ctx)
	return planned, r.checking(ctx, values, func(c *session.Cluster) error {
		if !deletion.Deletes() {
			return object.CheckCreate(ctx, c, config.Spec)
		}
		return object.CheckSuccessor(ctx, c, config.Spec, old.Record)
	})
}

func (r manifestResource) planUpdate(ctx context.Context, prior instance, values attributes, config manifest.Config) (change, error) {
	state, err := openManifest(prior, r.session().Shape)
	if err != nil {
		return change{}, err
	}
	planned, changes := change{private: prior.private, note: noteOf(prior.values)}, manifestChanges(prior.values, values)
	c := r.reachable(values)
	if c != nil {
		c.Manage(state.Record.Ref, withNote(prior.private, planned.note))
	}
	if state.Settled(config, changes) {
		if c != nil {
			object.WarnOfDroppedFields(ctx, c, config.Spec.Manifest)
		}
		planned.values = values.with(map[string]any{"manifest_wo": nil}).keep(prior.values, "object", "sensitive_object", "pending", "owner_id")
		return planned, nil
	}
	owner := prior.values.get("owner_id")
	if changes.Cluster {
		owner = plannedAdoptionID(values, owner)
	}
	planned.values = plannedManifest(values, state.PlanUpdate(config, changes), owner)
	replace, decided := r.planName(ctx, config.Spec, state.Prior(changes), state.Refreshed)
	if !decided {
		err = r.checking(ctx, values, func(c *session.Cluster) (err error) {
			replace, err = state.CheckUpdate(ctx, c, config, changes, r.session().Refreshed(state.Record.Ref))
			return err
		})
	}
	if replace {
		// The CLI drops the warnings of a replacement's second half.
		state.Deletion(object.Replaced).Warn(ctx)
		planned.replace = forcing(prior.values, values)
	}
	return planned, err
}

func (r manifestResource) planDestroy(ctx context.Context, prior instance) error {
	state, err := openManifest(prior, r.session().Shape)
	if err != nil {
		return err
	}
	c := r.reachable(prior.values)
	deletion, err := r.planDelete(ctx, c, state.Deletion(object.Destroyed))
	if err != nil {
		return err
	}
	deletion.Warn(ctx)
	return r.planHandOver(ctx, c, []object.Deletion{deletion}, nil)
}

func plannedManifest(values attributes, view morph.View, owner any) attributes {
	return values.with(viewAttributes(view)).with(map[string]any{"manifest_wo": nil, "pending": nil, "owner_id": owner})
}
