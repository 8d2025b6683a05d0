package tfprotov6

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/run"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/bundle"
)

// rollBack takes back a failed update. The state keeps its earlier arguments, so that the next plan shows the change again.
// The rollback gets the update's timeout again, since running out of that may be the failure.
func (r bundleResource) rollBack(ctx context.Context, state bundleState, planned attributes, request change.Request, failed run.Outcome) (*instance, error) {
	// The stored values were checked when they were applied.
	stored, _ := state.storedRequest()
	wanted := request.Spec.Visibility()
	request.Wait = cmp.Or(stored.Wait, request.Wait)
	request.Spec.Sensitive = slices.Concat(request.Spec.Sensitive, stored.Spec.Sensitive)
	request.Spec.SensitiveValues = slices.Concat(request.Spec.SensitiveValues, stored.Spec.SensitiveValues)

	undone := failed
	failure := r.withTimeout(ctx, planned, "update", func(ctx context.Context, c *session.Cluster) (err error) {
		undone, err = bundle.RollBack(ctx, c, request, failed)
		return err
	})
	state.members = state.members.AfterRollback(undone.Objects, stored.Spec.Visibility(), wanted).With(state.members.BecameHooks(request.Content))
	if failure != nil {
		state.private.Unfinished = object.Unfinished(failure)
	} else {
		failure = bundle.DescribeRollback(failed.Objects, undone.Objects)
	}
	state.values = state.values.with(map[string]any{"pending": orNull(state.private.Unfinished), "owner_id": orNull(request.AdoptionID)})
	result, err := closed(state.close())
	return result, errors.Join(failure, err)
}
