package tfprotov6

import (
	"cmp"
	"context"
	"errors"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/helmrelease"
)

// releaseResource is helm_release.
type releaseResource struct {
	*helmServer
	declared *proto.Schema
}

func (r releaseResource) schema() *proto.Schema { return r.declared }

func (r releaseResource) validate(_ context.Context, config attributes) error {
	return r.major.validateHelm(config)
}

func (r releaseResource) read(ctx context.Context, stored instance) (instance, error) {
	prior, err := r.open(stored)
	if err != nil {
		return instance{}, err
	}
	var fresh *helmrelease.State
	unreached, err := r.refreshIfReachable(ctx, stored.values, func(*session.Cluster) error {
		return timedIfAsked(ctx, stored.values, "read", func(ctx context.Context) (err error) {
			fresh, err = r.settings().Refresh(ctx, r.planner(stored.values), prior)
			return err
		})
	})
	switch {
	case err != nil:
		return instance{}, err
	case unreached != "":
		prior.Private.PendingCode = unreached
		return r.seal(stored.values.with(map[string]any{"pending": unreached.Sentence()}), prior.Private)
	case fresh == nil:
		return instance{}, nil
	}
	return r.seal(stored.values.with(r.resultsOf(fresh)).with(map[string]any{"version": orNull(fresh.Version)}), fresh.Private)
}

func (r releaseResource) plan(ctx context.Context, prior instance, config attributes) (plannedChange, error) {
	state, stateErr := r.open(prior)
	a, argumentsErr := r.major.argumentsIn(config)
	if err := errors.Join(stateErr, argumentsErr); err != nil {
		return plannedChange{}, err
	}
	var (
		plan helmrelease.Plan
		err  error
	)
	if prior.values == nil {
		plan, err = r.settings().PlanCreate(ctx, r.planner(config), a, noteIn(prior.private))
	} else {
		plan, err = r.settings().PlanUpdate(ctx, r.planner(config), state, a)
	}
	if err != nil {
		return plannedChange{}, err
	}

	planned := plannedChange{private: prior.private, note: plan.Note}
	planned.values, err = r.plannedValues(prior.values, config, a, plan)
	switch {
	case plan.MustReplace && prior.values.same(planned.values, "name"):
		planned.replace = "namespace"
	case plan.MustReplace:
		planned.replace = "name"
	}
	return planned, err
}

func (r releaseResource) planDestroy(ctx context.Context, prior instance) (check.Plan, error) {
	state, err := r.open(prior)
	if err != nil {
		return check.Plan{}, err
	}
	return r.settings().PlanDestroy(ctx, r.planner(prior.values), state)
}

func (r releaseResource) apply(ctx context.Context, prior instance, planned, config attributes) (*instance, error) {
	state, stateErr := r.open(prior)
	a, argumentsErr := r.major.argumentsIn(config)
	c, connectErr := r.session().Provider()
	if err := cmp.Or(stateErr, argumentsErr, connectErr); err != nil {
		return nil, err
	}
	var applied *helmrelease.State
	failure := timedIfAsked(ctx, planned, operationOn(prior), func(ctx context.Context) (err error) {
		if prior.values == nil {
			applied, err = r.settings().Create(ctx, c, a)
		} else {
			applied, err = r.settings().Update(ctx, c, state, a, planned.get("objects"))
		}
		return err
	})
	if applied == nil {
		return nil, failure
	}

	results := r.resultsOf(applied)
	results["restarts"] = countRestarts(prior.values, applied.Results.Restarted)
	values := asPlanned(planned, results)
	switch {
	case failure != nil && prior.values != nil:
		// With the prior arguments, the next plan shows the change again.
		delete(results, "version")
		values = prior.values.with(results)
	case failure != nil:
		values = values.with(map[string]any{"status": results["status"]})
	}
	result, err := closed(r.seal(values, applied.Private))
	return result, errors.Join(failure, err)
}

func (r releaseResource) destroy(ctx context.Context, prior instance) error {
	state, stateErr := r.open(prior)
	c, connectErr := r.session().Provider()
	if err := cmp.Or(stateErr, connectErr); err != nil {
		return err
	}
	return timedIfAsked(ctx, prior.values, "delete", func(ctx context.Context) error {
		return r.settings().Delete(ctx, c, state, noteIn(prior.private))
	})
}
