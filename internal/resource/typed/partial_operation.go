package typed

import (
	"cmp"
	"context"
	"maps"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/patch"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func (p partial) applyKeys(ctx context.Context, r request) error {
	r, prior, err := p.loadPriorPatch(ctx, r)
	if err != nil {
		return err
	}
	spec := object.Spec{Manifest: p.buildManifest(r.plan), Manager: managerIn(r.plan), Force: new(r.plan["force"] == true)}
	record, err := patch.Apply(ctx, r.client, patch.Spec{Spec: spec}, prior)
	if err != nil {
		return err
	}
	// Store no baseline, because the state has the values to compare the object with.
	record.Baseline = morph.Baseline{}
	privateDataOf(ctx).Part = &partMemory{Patch: record}
	r.d.Partial(false)
	r.d.SetId(p.resourceID(r.plan))
	return nil
}

func (p partial) revertKeys(ctx context.Context, r request) error {
	_, prior, err := p.loadPriorPatch(ctx, r)
	if err != nil {
		return err
	}
	return patch.Revert(ctx, r.client, nil, *prior)
}

// readKeys refreshes only the keys that the state has. A key that is missing from the object shows as a change in the
// plan.
func (p partial) readKeys(ctx context.Context, r request) error {
	ref := p.targetRef(r.state)
	seen, err := p.refreshTarget(ctx, r)
	if seen == nil && err == nil {
		private := privateDataOf(ctx)
		if match, err := private.partOrEmpty().Patch.MatchCluster(ctx, r.client); err != nil || match != cluster.SameCluster {
			// Keep the resource when the object is missing in another cluster, so that the original values are not
			// lost. The plan then has an update, in case the cluster was rebuilt.
			private.RefreshSkipped = true
			return err
		}
	}
	if isOver, err := endsRead(ctx, r, ref, seen, err); isOver {
		return err
	}
	if err := handBackIfAsked(ctx, r, ref, p.keysIn(r.state)); err != nil {
		return err
	}
	return store(r.d, p.argumentsFromLive(maskHiddenDrift(p.asText(seen.Live), r.state), r.state))
}

// asText returns the live object with the values as the arguments hold them.
func (p partial) asText(live map[string]any) map[string]any {
	if !p.encoded {
		return live
	}
	return payload.With(live, decodeBase64Values(payload.Object(live, "data")), "data")
}

// argumentsFromLive returns the maps with the live values of the state's keys.
func (p partial) argumentsFromLive(live, state map[string]any) map[string]any {
	shown := map[string]any{}
	for name, path := range p.objectPaths(p.targetRef(state).Kind) {
		shown[name] = filterByKeys(payload.Object(path.Get(live)), payload.Object(state, name))
	}
	return shown
}

// endsRead reports whether there is no object to show, and drops the resource if its object is gone.
func endsRead(ctx context.Context, r request, ref cluster.Ref, seen *object.Observation, err error) (bool, error) {
	if err == nil && seen == nil {
		problem.Warn(ctx, problem.New("The object is gone", "%s no longer exists, and what was set on it went with it.", ref))
		r.d.SetId("")
	}
	return err != nil || seen == nil || seen.Retired, err
}

func (p partial) refreshTarget(ctx context.Context, r request) (*object.Observation, error) {
	return object.Refresh(ctx, r.client, object.Spec{Manifest: p.buildManifest(r.state)}, object.Record{Ref: p.targetRef(r.state)})
}

// loadPriorPatch returns the request with live values in place of the state's placeholders, and the prior patch, which
// is nil for a new resource.
//
// On a destroy, the keys that another manager also owns are kept, and the keys that the resource overwrote get their
// original values back. The state of an earlier provider has no original values.
func (p partial) loadPriorPatch(ctx context.Context, r request) (request, *patch.Prior, error) {
	if r.state == nil {
		return r, nil, nil
	}
	record := privateDataOf(ctx).partOrEmpty().Patch
	record.Ref, record.Manager = p.targetRef(r.state), managerIn(r.state)
	seen, err := p.refreshTarget(ctx, r)
	if seen != nil && !seen.Retired {
		r = r.withPlaceholdersResolved(p.argumentsFromLive(p.asText(seen.Live), r.state))
		others := ownership.Owned(seen.Live, func(m ownership.Manager) bool { return m.Name != record.Manager })
		for _, path := range p.objectPaths(record.Ref.Kind) {
			entries := map[string]any{}
			maps.Copy(entries, payload.Object(path.Get(record.Original)))
			maps.Copy(entries, ownedEntries(seen.Live, path, others))
			record.Original = payload.With(record.Original, entries, path.Keys()...)
		}
	}
	return r, &patch.Prior{Manifest: p.buildManifest(r.state), Record: record}, err
}

// ownedEntries returns those entries of the map at path that are owned.
func ownedEntries(live map[string]any, path morph.Path, owned ownership.Fields) map[string]any {
	owned = owned.Along(live, path)
	entries := map[string]any{}
	for key, value := range payload.Object(path.Get(live)) {
		if owned.Field(key).Any() {
			entries[key] = value
		}
	}
	return entries
}

// buildManifest returns the partial manifest that arguments stand for.
func (p partial) buildManifest(arguments map[string]any) map[string]any {
	ref := p.targetRef(arguments)
	manifest := object.WithName(nil, ref)
	for name, path := range p.objectPaths(ref.Kind) {
		for key, value := range payload.Object(arguments, name) {
			text, isSet := value.(string)
			if p.encoded {
				text = attr.Encoded(text)
			}
			if isSet {
				manifest = payload.With(manifest, text, path.Field(key).Keys()...)
			}
		}
	}
	return manifest
}

func managerIn(arguments map[string]any) string {
	return cmp.Or(payload.Text(arguments, "field_manager"), object.DefaultManager)
}
