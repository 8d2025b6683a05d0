package tfprotov6

import (
	"context"
	"errors"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/kubectl"
)

// kubectlResource is kubectl_manifest.
type kubectlResource struct {
	*kubectlServer
	declared *proto.Schema
}

func (r kubectlResource) schema() *proto.Schema { return r.declared }

func (kubectlResource) validate(_ context.Context, config attributes) error {
	a, argumentsErr := kubectlArgumentsIn(config)
	_, textErr := a.Ref()
	_, lossErr := allowedLosses(config)
	return errors.Join(
		argumentsErr, textErr, lossErr, validateKubectlWait(config),
		checkChoice(config, "delete_cascade", "Background", "Foreground"),
		checkChoice(config, "show_drift_values", "none", "hash", "full"),
		checkChoice(config, "drift_engine", "client", "server"),
	)
}

func (r kubectlResource) read(ctx context.Context, stored instance) (instance, error) {
	state, err := openKubectl(stored)
	if err != nil {
		return instance{}, err
	}
	fresh := &state
	unreached, err := r.refreshIfReachable(ctx, stored.values, func(c *session.Cluster) (err error) {
		fresh, err = r.settings().Refresh(ctx, c, state)
		return err
	})
	if unreached != "" {
		state.Pending, state.Private.PendingCode = unreached.Sentence(), unreached
		fresh = &state
	}
	if err != nil || fresh == nil {
		return instance{}, err
	}
	result, closeErr := closeKubectl(stored.values, *fresh)
	request, requestErr := r.settings().StoredRequest(*fresh)
	r.planner(stored.values).Refreshed(request, result.private)
	return result, errors.Join(closeErr, requestErr)
}

func (r kubectlResource) apply(ctx context.Context, prior instance, planned, config attributes) (*instance, error) {
	state, stateErr := openKubectl(prior)
	a, argumentsErr := kubectlArgumentsIn(planned)
	if err := errors.Join(stateErr, argumentsErr); err != nil {
		return nil, err
	}
	if prior.values != nil && !resendsManifest(prior.values, planned, state) {
		return closed(sealed(planned, state.Private))
	}
	var applied *kubectl.State
	failure := r.withTimeout(ctx, config, operationOn(prior), func(ctx context.Context, c *session.Cluster) (err error) {
		applied, err = r.settings().Apply(ctx, c, state, a)
		return err
	})
	if applied == nil {
		return nil, failure
	}
	result, err := closed(closeKubectl(planned, *applied))
	return result, errors.Join(failure, err)
}

func (r kubectlResource) planDestroy(ctx context.Context, prior instance) (check.Plan, error) {
	state, stateErr := openKubectl(prior)
	request, requestErr := r.settings().StoredRequest(state)
	if err := errors.Join(stateErr, requestErr); err != nil {
		return check.Plan{}, err
	}
	return r.planner(prior.values).Destroy(ctx, request)
}

func (r kubectlResource) destroy(ctx context.Context, prior instance) error {
	state, stateErr := openKubectl(prior)
	// A tainted resource's private data is that of whichever resource had its new name, and so may be another's.
	if !state.ShowsItsRecord() {
		state = state.Recovered()
	}
	request, requestErr := r.settings().StoredRequest(state)
	if err := errors.Join(stateErr, requestErr); err != nil {
		return err
	}
	return r.deleteObjects(ctx, prior, request)
}
