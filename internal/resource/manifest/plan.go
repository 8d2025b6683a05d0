package manifest

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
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
	if config.Shapeless {
		return PlanCreate(config, s.Shape)
	}
	update := morph.Update{
		Before: s.Manifest, After: config.Manifest, Prior: morph.View{Object: s.Object, Hidden: s.Hidden, Irregular: s.Irregular},
		Computed: slices.Concat(config.Spec.Computed, s.Spec.Computed),
		Reshaped: s.Stub || s.Record.UnrecordedWrite || s.resendsWriteOnly(config, changes) || config.WriteOnly == unknown || s.PendingCode == object.LostWriteOnly,
		// An object that is being deleted is made anew once it has gone.
		Recreated: changes.Cluster || s.PendingCode == object.UnknownCluster || s.Record.Terminating || s.Expired,
	}
	if changes.Hiding {
		// The prior view has null for what may show from now on.
		update.Computed = slices.Concat(update.Computed, s.Spec.Sensitive, config.Spec.Visible)
	}
	view := morph.PlanUpdate(update, config.viewOptions(s.Shape))
	if changes.Hiding {
		view.Hidden = unknown
	}
	return view
}
