package change

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// byKindStage sorts steps into the stages of their kinds, keeping their order within each.
func byKindStage(steps []Step, manifestOf func(Step) map[string]any) []Stage {
	aggregated := map[string]bool{}
	for _, step := range steps {
		if manifest := manifestOf(step); kinds.Of(manifest) == kinds.APIService {
			aggregated[payload.Text(manifest, "spec", "group")] = payload.At(manifest, "spec", "service") != nil
		}
	}
	stages := make([]Stage, kinds.Aggregated+1)
	for _, step := range steps {
		kind := kinds.Of(manifestOf(step))
		stage := kind.Stage()
		if aggregated[kind.Group] {
			stage = kinds.Aggregated
		}
		stages[stage].Steps = append(stages[stage].Steps, step)
	}
	return stages
}

func inInstallOrder(writes []Step) []Stage {
	stages := byKindStage(writes, func(s Step) map[string]any { return s.Object.Manifest })
	// What workloads need only comes after the accounts, and does not depend on them.
	stages[kinds.Accounts].NextIsIndependent = len(stages[kinds.WorkloadDependencies].Steps) > 0
	return stages
}

// inDeleteOrder is the reverse of inInstallOrder, except that custom objects, and then the CRDs that
// take further ones along, go before the workloads. One of those may have to lift their finalizers.
func inDeleteOrder(removals []Step) []Stage {
	stages := byKindStage(removals, func(s Step) map[string]any { return object.WithName(s.Recorded.Manifest, s.Recorded.Record.Ref) })
	takeFrom := func(stage kinds.Stage, chosen func(kinds.Kind) bool) Stage {
		var taken, rest Stage
		for _, step := range stages[stage].Steps {
			if chosen(step.Recorded.Record.Ref.GroupKind()) {
				taken.Steps = append(taken.Steps, step)
			} else {
				rest.Steps = append(rest.Steps, step)
			}
		}
		stages[stage] = rest
		return taken
	}
	custom := takeFrom(kinds.Workloads, func(kind kinds.Kind) bool { return !kind.BuiltIn() })
	definitions := takeFrom(kinds.NamespacesAndCRDs, func(kind kinds.Kind) bool { return kind == kinds.CRD })
	stages = slices.Insert(stages, int(kinds.Workloads)+1, definitions, custom)
	slices.Reverse(stages)
	return stages
}
