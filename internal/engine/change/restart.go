package change

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// configFields are those of a ConfigMap's or a Secret's body that pods read.
var configFields = []string{"data", "binaryData"}

// Restarts returns the keys of the existing workloads whose pods have to be replaced, because a ConfigMap or a Secret that they use changes.
func (r Request) Restarts() []string {
	if !r.RestartsOnConfigChange || len(r.Recorded) == 0 {
		return nil
	}
	pairs, isChanged := r.Pairs(), map[cluster.Ref]bool{}
	placed := func(desired Desired) cluster.Ref {
		if recorded, found := r.Recorded[pairs[desired.Key]]; found {
			return recorded.Record.Ref.AnyVersion()
		}
		return desired.Placed(r.Namespace)
	}
	for _, desired := range r.Objects {
		if kind := desired.Ref.GroupKind(); kind == kinds.ConfigMap || kind == kinds.Secret {
			recorded, isRecorded := r.Recorded[pairs[desired.Key]]
			isChanged[placed(desired)] = !isRecorded || recorded.getsOtherConfig(desired)
		}
	}

	var keys []string
	for _, desired := range r.Objects {
		recorded, isRecorded := r.Recorded[pairs[desired.Key]]
		if !isRecorded || !desired.Ref.GroupKind().RollsOut() || r.DeletionOf(pairs[desired.Key], Recreated).IsAdoptedByAnother() {
			continue
		}
		used := configsUsedBy(desired, placed(desired).Namespace)
		if recorded.OwesRestart || slices.ContainsFunc(used, func(ref cluster.Ref) bool { return isChanged[ref] }) {
			keys = append(keys, desired.Key)
		}
	}
	return keys
}

// getsOtherConfig reports whether a write changes the data of a ConfigMap or a Secret, or a killed run may have changed it.
func (r Recorded) getsOtherConfig(desired Desired) bool {
	before, _ := morph.Body(asText(r.Manifest, r.SourceText), nil)
	after, _ := morph.Body(asText(desired.Manifest, desired.SourceText), nil)
	return r.Record.UnrecordedWrite || slices.ContainsFunc(configFields, func(field string) bool {
		hasDrifted := slices.ContainsFunc(r.Record.Drift, func(drift object.Drift) bool { return morph.PathOf(field).Covers(drift.Path) })
		isEmpty := morph.IsZero(before[field]) && morph.IsZero(after[field])
		return hasDrifted || !isEmpty && !payload.Equal(before[field], after[field])
	})
}

// configsUsedBy returns the ConfigMaps and Secrets that a workload's pods read, each in any version.
func configsUsedBy(workload Desired, namespace string) []cluster.Ref {
	podSpec := morph.KnownPath(workload.Ref.GroupKind().PodSpec()).Get(workload.Manifest)
	var refs []cluster.Ref
	for _, reference := range kinds.ConfigReferences() {
		for _, path := range morph.KnownPath(reference.Path).Expand(podSpec) {
			refs = append(refs, cluster.Ref{APIVersion: "v1", Kind: reference.Kind.Name, Namespace: namespace, Name: payload.Text(path.Get(podSpec))}.AnyVersion())
		}
	}
	return refs
}

// restartStage has the restarts of the workloads that are not being created.
func (r Request) restartStage(writes []Step) Stage {
	var stage Stage
	keys := r.Restarts()
	for _, step := range writes {
		if step.Verb != Create && slices.Contains(keys, step.Object.Key) {
			step.Verb = Restart
			stage.Steps = append(stage.Steps, step)
		}
	}
	return stage
}

// Restarts returns the steps that restart a workload.
func (s Set) Restarts() []Step { return s.Steps(func(verb Verb) bool { return verb == Restart }) }
