package tfprotov6

import (
	"context"
	"errors"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// plan works out the values from the configuration and the prior state alone.
// The cluster gives only diagnostics and the decision to replace.
func (r manifestResource) plan(ctx context.Context, prior instance, config attributes) (attributes, morph.Path, error) {
	spec, err := manifestSpec(config, config)
	if err != nil {
		return nil, nil, err
	}
	spec.Owner = ownerFor(config, "")
	if prior.values == nil {
		_, err := r.check(ctx, config, spec, lifecycle.Plan{Replacing: r.manages})
		return plannedManifest(config, morph.PlanCreate(config.get("manifest"), viewOptions(config, spec)), plannedOwner(config, nil)), nil, err
	}
	state, err := openManifest(prior)
	if err != nil {
		return nil, nil, err
	}
	r.managed.Store(objectKey(state.Record.Ref), true)
	if state.settled(config, config) {
		return config.with(map[string]any{"manifest_wo": nil}).keep(state.values, "object", "sensitive_object", "pending", "owner_id"), nil, nil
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
		Reshaped:  m.Stub || m.resendsWriteOnly(config, config) || config.get("manifest_wo") == unknown,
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
// Terraform refuses a replacement that first appears in the second plan, so none is decided there.
func (r manifestResource) checkUpdate(ctx context.Context, state manifestState, config attributes, spec lifecycle.Spec) (morph.Path, error) {
	prior := state.prior(config)
	_, refreshedHere := r.refreshed.Load(objectKey(state.Record.Ref))
	renamed := lifecycle.Renamed(spec.Manifest, *prior)
	if state.Refreshed && !refreshedHere || r.applying.Load() {
		if renamed != nil {
			problem.Warn(ctx, problem.New("The manifest names another object", "%s now has another %s, and the apply will refuse that. "+
				"Only a plan that refreshes and knows the new name can replace it.", state.Record.Ref, renamed))
		}
		return nil, nil
	}
	if renamed != nil {
		return forcing(state.values, config, renamed), nil
	}
	if spec.Manifest != nil {
		lifecycle.WarnOfDrift(ctx, spec.Manifest, *prior)
	}
	spec.KeepWriteOnly = !state.resendsWriteOnly(config, config)
	mayReplace := refreshedHere && state.values.text("deletion_policy") != string(lifecycle.Keep)
	replacement, err := r.check(ctx, config, spec, lifecycle.Plan{Prior: prior, MayReplace: mayReplace})
	if replacement == nil {
		return nil, err
	}
	return forcing(state.values, config, replacement.Field), nil
}

// check asks the cluster, where it and the kind are known. During an apply there is no need: the apply itself follows.
func (s *server) check(ctx context.Context, config attributes, spec lifecycle.Spec, plan lifecycle.Plan) (*lifecycle.Replacement, error) {
	if s.applying.Load() {
		return nil, nil
	}
	client, err := s.connect(config)
	if errors.Is(err, cluster.ErrUnknownSettings) {
		return nil, nil
	}
	if ref := lifecycle.Name(spec.Manifest); err != nil || ref.APIVersion == "" || ref.Kind == "" {
		return nil, err
	}
	return lifecycle.Check(ctx, client, spec, plan)
}

func (s *server) manages(ref cluster.Ref) bool {
	_, ok := s.managed.Load(objectKey(ref))
	return ok
}

// forcing returns the attribute to mark as forcing a replacement. Terraform
// ignores one that did not change, so it is the changed value nearest to the field.
func forcing(before, after attributes, field morph.Path) morph.Path {
	if before.same(after, "manifest") {
		if before.same(after, "manifest_wo_revision") {
			return morph.Path{}.Field("object")
		}
		return morph.Path{}.Field("manifest_wo_revision")
	}
	depth := 0
	for ; depth < len(field); depth++ {
		_, isKey := field[depth].Key()
		if !isKey || payload.Equal(field[:depth+1].Get(before.get("manifest")), field[:depth+1].Get(after.get("manifest"))) {
			break
		}
	}
	return append(morph.Path{}.Field("manifest"), field[:depth]...)
}
