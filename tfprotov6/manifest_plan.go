package tfprotov6

import (
	"cmp"
	"context"
	"errors"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/hiding"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/manifest"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

func (r manifestResource) plan(ctx context.Context, prior instance, values attributes) (plannedChange, error) {
	config, err := manifestConfig(values, values)
	if err != nil {
		return plannedChange{}, err
	}
	config.Spec.AdoptionID = adoptionIDFor(values, "")
	config.Shapeless = config.Shapeless || r.leavesShapeOpen(prior)
	r.noteWriter(config.Spec, config.WriteOnly != nil)
	r.warnOfUnmatched(ctx, values, config.Spec, config.Spec.WriteOnly, prior.values.object("object"), prior.values.object("sensitive_object"))
	if prior.values != nil {
		return r.planUpdate(ctx, prior, values, config)
	}
	// There is private data if this is the second half of a replacement.
	planned := plannedChange{values: plannedManifest(values, manifest.PlanCreate(config, r.session().Shape), plannedAdoptionID(values, nil)), private: prior.private}
	plan, err := r.planner(values).Create(ctx, config.CreateRequest(), noteIn(prior.private))
	return planned.following(plan), err
}

func (r manifestResource) planUpdate(ctx context.Context, prior instance, values attributes, config manifest.Config) (plannedChange, error) {
	state, err := openManifest(prior, r.session().Shape)
	if err != nil {
		return plannedChange{}, err
	}
	state.WarnOfLostApplyOnly(ctx, config)
	changes := manifestChanges(prior.values, values)
	planned := plannedChange{private: prior.private}
	if state.Settled(config, changes) {
		planned.values = values.with(map[string]any{"manifest_wo": nil}).keep(prior.values, "object", "sensitive_object", "pending", "owner_id")
	} else {
		adoptionID := prior.values.get("owner_id")
		if changes.Cluster || state.PendingCode == object.UnknownCluster {
			adoptionID = plannedAdoptionID(values, adoptionID)
		}
		planned.values = plannedManifest(values, state.PlanUpdate(config, changes), adoptionID)
	}
	plan, err := r.planner(values).Update(ctx, state.UpdateRequest(config, changes), state.Ownership(), state.Refreshed)
	if plan.MustReplace {
		planned.replace = forcing(prior.values, values)
	}
	planned = planned.following(plan)
	if r.session().Applying() {
		// The plan of an apply is not printed.
		return planned, err
	}
	refusal := r.refuseToPrint(state, state.Exposure(config, changes), planned)
	if addsUnknownValue(prior.values, values) {
		suspects := morph.ExposureAtUnknowns(config.Manifest, state.Object)
		refusal = cmp.Or(refusal, hiding.RefuseUnknownValue(state.Record.Ref.String(), suspects.Printed(unknown)))
	}
	return planned, errors.Join(err, refusal)
}

func (manifestResource) mayReplace(stored, config attributes) bool {
	return namesHiddenValues(config, hidingArguments...) &&
		cluster.RefOf(stored.object("manifest")).AnyVersion() == cluster.RefOf(config.object("manifest")).AnyVersion()
}

func (r manifestResource) refuseToPrintState(stored, values attributes) error {
	// The plan reports a state or a configuration that cannot be read.
	state, _ := openManifest(instance{values: stored}, r.session().Shape)
	config, _ := manifestConfig(values, values)
	subject := state.Record.Ref.String()
	refusal := hiding.RefuseToPrint(subject, state.Exposure(config, manifestChanges(stored, values)).Printed(unknown))
	if addsUnknownValue(stored, values) {
		return cmp.Or(refusal, hiding.RefuseUnknownValue(subject, []string{"object"}))
	}
	return refusal
}

// refuseToPrint stops a plan that would print a value which it begins to hide.
func (r manifestResource) refuseToPrint(state manifest.State, exposure morph.Exposure, planned plannedChange) error {
	ref, whole := state.Record.Ref, exposure.Printed(unknown)
	switch {
	case len(whole) == 0:
		return nil
	case r.imports().has(ref):
		return problem.New("The import would print hidden values", "%s has values that the resource hides:\n\n%s\n\n"+
			"The plan of an import block prints the whole object, and Terraform reads that without the configuration. "+
			"Remove the block, and either set adopt = true or run `terraform import`.", ref, problem.Indented(whole))
	case planned.replace != "":
		return hiding.RefuseToPrint(ref.String(), whole)
	}
	return hiding.RefuseToPrint(ref.String(), exposure.Printed(planned.values.get("object")))
}

func (r manifestResource) planDestroy(ctx context.Context, prior instance) (check.Plan, error) {
	state, err := openManifest(prior, r.session().Shape)
	if err != nil {
		return check.Plan{}, err
	}
	return r.planner(prior.values).Destroy(ctx, state.Request())
}

func plannedManifest(values attributes, view morph.View, owner any) attributes {
	return values.with(viewAttributes(view)).with(map[string]any{"manifest_wo": nil, "pending": nil, "owner_id": owner})
}
