package tfprotov6

import (
	"cmp"
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/migrate"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

const pendingWriteOnly = "a write-only value is missing from the object"

func (r manifestResource) read(ctx context.Context, stored instance) (instance, error) {
	state, err := openManifest(stored)
	if err != nil {
		return instance{}, err
	}
	spec, err := manifestSpec(state.values, nil)
	if err != nil {
		return instance{}, err
	}
	var (
		seen    *lifecycle.Observation
		reached bool
	)
	state.values, reached, err = r.refreshing(ctx, state.values, func(client *cluster.Client) (err error) {
		seen, err = lifecycle.Refresh(ctx, client, spec, state.Record)
		return err
	})
	if err != nil || reached && seen == nil {
		return instance{}, err
	}
	if reached && !seen.Retired {
		state = state.observed(seen, spec)
	}
	state.Refreshed = true
	r.noteRefreshed(state.Record.Ref)
	return state.close()
}

func (m manifestState) observed(seen *lifecycle.Observation, spec lifecycle.Spec) manifestState {
	if m.Stub {
		seen.Manifest, m.Stub = migrate.Extract(seen.Live, seen.Schema), false
	}
	pending := m.Unfinished
	if seen.LostWriteOnly {
		pending = cmp.Or(pending, pendingWriteOnly)
	}
	if m.Record.Takeover {
		m.values = m.values.with(map[string]any{"owner_id": orNull(seen.Mark)})
	}
	view := morph.Show(seen.Live, seen.Schema, viewOptions(m.values, spec), m.values.get("object"))
	m.Record, m.Irregular = seen.Record, view.Irregular
	m.values = m.values.edit("manifest", seen.Manifest).with(viewAttributes(view)).with(map[string]any{"pending": orNull(pending)})
	return m
}
