package manifest

import (
	"context"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Planned values come from the configuration and the prior state alone, so that Terraform's two plans agree.

var unknown = payload.Unknown{}

// PlanCreate predicts the view of a new object.
func PlanCreate(config Config, shape morph.Shape) morph.View {
	if config.Shapeless {
		return morph.View{Object: unknown, Hidden: unknown}
	}
	return morph.PlanCreate(config.Manifest, config.viewOptions(shape))
}

// PlanUpdate predicts the view after an update.
func (s State) PlanUpdate(config Config, changes Changes) morph.View {
	view := s.planChanges(config, changes)
	if !changes.Hiding {
		return view
	}
	view.Hidden = unknown
	if exposure := s.Exposure(config, changes); payload.Known(config.Manifest) && !config.Shapeless {
		view.Object = exposure.KeepSurroundings(view.Object)
	} else {
		// The second plan knows more, and could not agree with an unknown that was filled in.
		view.Object = exposure.Keep(view.Object)
	}
	return view
}

// Exposure returns what the stored view shows and the configuration begins to hide.
func (s State) Exposure(config Config, changes Changes) morph.Exposure {
	if !changes.Hiding {
		return morph.Exposure{}
	}
	exposure := config.viewOptions(s.Shape).ObjectMask(payload.Object(s.Object)).ExposureIn(s.Object)
	if changes.AddsValues {
		return exposure.WithPredecessors(config.Manifest, config.Spec.SensitiveValues)
	}
	return exposure
}

func (s State) planChanges(config Config, changes Changes) morph.View {
	if config.Shapeless {
		return PlanCreate(config, s.Shape)
	}
	update := morph.Update{
		Before: s.Manifest, After: config.Manifest, Prior: s.View(),
		Computed: slices.Concat(config.Spec.Computed, s.Spec.Computed),
		Reshaped: s.Stub || s.Record.UnrecordedWrite || s.resendsWriteOnly(config, changes) || config.WriteOnly == unknown || s.PendingCode == object.LostWriteOnly,
		// An object that is being deleted is created again once the deletion has ended.
		Recreated: changes.Cluster || s.PendingCode == object.UnknownCluster || s.Record.Terminating || s.Expired,
	}
	return morph.PlanUpdate(update, config.viewOptions(s.Shape))
}

// WarnOfLostApplyOnly says that an object which a moved block brings from a kubectl_manifest with apply_only will no longer outlast a destroy.
func (s State) WarnOfLostApplyOnly(ctx context.Context, config Config) {
	if s.Record.Takeover && s.Policy == change.Keep && config.Policy != change.Keep {
		problem.Warn(ctx, problem.New("A destroy will delete the object: "+s.Record.Ref.String(), "%s had apply_only = true, so a destroy left it in the cluster. "+
			`To keep it that way, set deletion_policy = "keep" in this resource.`, s.Record.Ref))
	}
}
