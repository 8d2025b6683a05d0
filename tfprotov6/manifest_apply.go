package tfprotov6

import (
	"context"
	"errors"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/manifest"
)

func (r manifestResource) read(ctx context.Context, stored instance) (instance, error) {
	state, err := openManifest(stored, r.session().Shape)
	if err != nil {
		return instance{}, err
	}
	state.Spec.AdoptionID = adoptionIDFor(stored.values, state.AdoptionID)
	r.noteWriter(state.Spec, state.Record.WriteOnly != nil)
	fresh := &state
	unreached, err := r.refreshIfReachable(ctx, stored.values, func(c *session.Cluster) (err error) {
		fresh, err = state.Refresh(ctx, c, r.refreshedShape(state))
		return err
	})
	if unreached != "" {
		state.Pending, state.PendingCode = unreached.Sentence(), unreached
		fresh = &state
	}
	if err != nil || fresh == nil {
		return instance{}, err
	}
	fresh.Refreshed = true
	result, err := closeManifest(stored.values, *fresh)
	r.planner(stored.values).Refreshed(fresh.Request(), result.private)
	return result, err
}

func (r manifestResource) apply(ctx context.Context, prior instance, planned, values attributes) (*instance, error) {
	plan, planErr := manifestPlan(planned, values)
	state, stateErr := openManifest(prior, r.session().Shape)
	if err := errors.Join(planErr, stateErr); err != nil {
		return nil, err
	}
	changes := manifestChanges(prior.values, planned)
	if prior.values != nil && state.Settled(plan.Config, changes) {
		state.Refreshed = false
		return closed(sealManifest(planned.keep(prior.values, "object", "sensitive_object", "owner_id"), state.Private))
	}
	var applied *manifest.State
	failure := r.withTimeout(ctx, planned, operationOn(prior), func(ctx context.Context, c *session.Cluster) (err error) {
		if prior.values == nil {
			plan.Shape = r.session().Shape
			applied, err = manifest.Create(ctx, c, plan)
		} else {
			applied, err = state.Update(ctx, c, plan, changes)
		}
		return err
	})
	if applied == nil {
		return nil, failure
	}
	if planned.known("owner_id") {
		applied.AdoptionID = planned.text("owner_id")
	}
	result, err := closed(closeManifest(planned, *applied))
	return result, errors.Join(failure, err)
}

func manifestPlan(planned, values attributes) (manifest.Plan, error) {
	config, configErr := manifestConfig(planned, values)
	config.Spec.AdoptionID = adoptionIDFor(planned, planned.text("owner_id"))
	awaited, waitErr := waitOf(planned)
	return manifest.Plan{Config: config, View: viewIn(planned), Wait: awaited}, errors.Join(configErr, waitErr)
}

func (r manifestResource) destroy(ctx context.Context, prior instance) error {
	state, err := openManifest(prior, r.session().Shape)
	if err != nil {
		return err
	}
	// A tainted resource's private data is that of whichever resource had its new name, and so may be another's.
	if !state.ShowsItsRecord() {
		state = state.Recovered()
	}
	return r.deleteObjects(ctx, prior, state.Request())
}
