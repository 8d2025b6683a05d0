package tfprotov6

import (
	"context"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// plan works out the values from the configuration and the prior state alone.
// The cluster gives only diagnostics and the decision to replace.
func (r manifestResource) plan(ctx context.Context, prior instance, config attributes) (attributes, string, error) {
	spec, err := manifestSpec(config, config)
	if err != nil {
		return nil, "", err
	}
	spec.Owner = ownerFor(config, "")
	if prior.values == nil {
		_, err := r.check(ctx, config, spec, lifecycle.Plan{Replacing: r.manages})
		return plannedManifest(config, morph.PlanCreate(config.get("manifest"), viewOptions(config, spec)), plannedOwner(config, nil)), "", err
	}
	state, err := openManifest(prior)
	if err != nil {
		return nil, "", err
	}
	r.managed.Store(state.Record.Ref.AnyVersion(), true)
	if state.settled(config, config) {
		return config.with(map[string]any{"manifest_wo": nil}).keep(state.values, "object", "sensitive_object", "pending", "owner_id"), "", nil
	}
	owner := state.values.get("owner_id")
	if !sameTarget(state.values, config) {
		owner = plannedOwner(config, owner)
	}
	replace, err := r.checkUpdate(ctx, state, config, spec)
	return plannedManifest(config, state.planView(config, spec), owner), replace, err
}

func plannedManifest(config attributes, view morph.View, owner any) attributes {
	if config.get("wait") == unknown || config.get("wait_for") == unknown || !config.known("computed_fields", "sensitive_fields") {
		view = morph.View{Object: unknown, Hidden: unknown}
	}
	return config.with(viewAttributes(view)).with(map[string]any{"manifest_wo": nil, "pending": nil, "owner_id": owner})
}

// plannedOwner is unknown where an apply may adopt for the first time.
func plannedOwner(config attributes, prior any) any {
	if prior == nil && !morph.IsZero(config.get("adopt")) {
		return unknown
	}
	return prior
}

// ownerFor returns the mark to leave on an adopted object, or "" if the values don't allow adoption.
func ownerFor(values attributes, existing string) string {
	switch {
	case morph.IsZero(values.get("adopt")):
		return ""
	case existing != "":
		return existing
	}
	return lifecycle.NewOwner()
}

func (m manifestState) planView(config attributes, spec lifecycle.Spec) morph.View {
	// The stored arguments were valid when they were applied.
	before, _ := specOf(m.values)
	update := morph.Update{
		Before: m.values.get("manifest"), After: config.get("manifest"), Prior: m.view(),
		Computed:  slices.Concat(spec.Computed, before.Computed),
		Reshaped:  m.Stub || m.resendsWriteOnly(config, config) || config.get("manifest_wo") == unknown || m.values.get("pending") == pendingWriteOnly,
		Recreated: !sameTarget(m.values, config) || m.values.get("pending") == pendingUnknownCluster,
	}
	rehidden := !m.values.same(config, "sensitive_fields")
	if rehidden {
		update.Computed = append(update.Computed, before.Sensitive...)
	}
	view := morph.PlanUpdate(update, viewOptions(config, spec))
	if rehidden {
		view.Hidden = unknown
	}
	return view
}

// checkUpdate returns the argument that forces a replacement, if any.
func (r manifestResource) checkUpdate(ctx context.Context, state manifestState, config attributes, spec lifecycle.Spec) (string, error) {
	prior := state.prior(config)
	if replace, settled := r.planName(ctx, spec.Manifest, *prior, state.Refreshed); settled {
		return forcing(state.values, config, replace), nil
	}
	spec.KeepWriteOnly = !state.resendsWriteOnly(config, config)
	mayReplace := r.wasRefreshed(state.Record.Ref) && state.values.text("deletion_policy") != string(lifecycle.Keep)
	replace, err := r.check(ctx, config, spec, lifecycle.Plan{Prior: prior, MayReplace: mayReplace})
	return forcing(state.values, config, replace), err
}

func (r manifestResource) check(ctx context.Context, config attributes, spec lifecycle.Spec, plan lifecycle.Plan) (replace bool, err error) {
	err = r.checking(config, func(client *cluster.Client) (err error) {
		replace, err = lifecycle.Check(ctx, client, spec, plan)
		return err
	})
	return replace, err
}
