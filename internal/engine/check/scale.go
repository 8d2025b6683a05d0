package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// checkScaleDown names the PVCs that a StatefulSet deletes as it loses replicas, and refuses that if they are protected.
func (k *checker) checkScaleDown(ctx context.Context, p object.Preview) error {
	if p.Ref.GroupKind() != kinds.StatefulSet || (p.Replaces && object.ReplicasOf(p.After()) == "") {
		return nil
	}
	doomed, err := k.findScaledAwayPVCs(ctx, p.Ref, p.Live, p.After())
	switch {
	case err != nil:
		return err
	case p.Adopts && k.losesDataBy(p.Ref, doomed):
		// An apply cannot tell whether its plan knew the object, so a warning would not do.
		what := fmt.Sprintf("%s has whenScaled: Delete, and adopting it with fewer replicas would delete %s.", p.Ref, joinRefs(doomed, nil))
		return &DataLossError{Losses: []Loss{{Object: p.Ref, What: what}}}
	case k.Action == change.Rollback && len(doomed) > 0:
		return problem.New("The rollback would delete PVCs", "%s has whenScaled: Delete, and its earlier replica count would delete %s. It was not rolled back.",
			p.Ref, joinRefs(doomed, nil))
	case k.isUnannouncedScaleDown(p.Ref, doomed):
		what := fmt.Sprintf("%s has whenScaled: Delete, and scaling it down would delete %s. The plan could not tell, since the resource is tainted and its new objects were not known.",
			p.Ref, joinRefs(doomed, nil))
		return &DataLossError{Losses: []Loss{{Object: p.Ref, What: what}}}
	case len(doomed) > 0:
		problem.Warn(ctx, problem.New("Scaling down deletes PVCs of "+p.Ref.String(), "%s has whenScaled: Delete, so with its pods it deletes %s. "+
			"To keep them, apply whenScaled: Retain first.", p.Ref, joinRefs(doomed, nil)))
	}
	return nil
}

// findScaledAwayPVCs returns the existing PVCs that a StatefulSet deletes on its way from one manifest to another. It refuses protected ones.
func (k *checker) findScaledAwayPVCs(ctx context.Context, set cluster.Ref, before, after map[string]any) ([]cluster.Ref, error) {
	doomed := scaledAwayPVCs(before, after)
	if len(doomed) == 0 {
		return nil, nil
	}
	var (
		protected []cluster.Ref
		err       error
	)
	if k.cluster != nil {
		doomed = k.existingPVCs(ctx, doomed)
		protected, err = k.listReclaimedVolumes(ctx, doomed)
	}
	if k.protected.Has(kinds.PVC) {
		protected = doomed
	}
	if len(protected) > 0 {
		return nil, &ProtectedError{Object: set, Protected: protected, ScalesDown: true}
	}
	return doomed, err
}

// isUnannouncedScaleDown reports whether the create of a replacement is about to lose PVCs that no plan has named, and that are not allowed to go.
func (k *checker) isUnannouncedScaleDown(set cluster.Ref, doomed []cluster.Ref) bool {
	return k.losesDataBy(set, doomed) && k.isApplying() && k.Operation == change.Replace && !k.Note.Matched
}

func (k *checker) losesDataBy(set cluster.Ref, doomed []cluster.Ref) bool {
	return !k.Allows(set) && slices.ContainsFunc(doomed, func(ref cluster.Ref) bool { return !k.Allows(ref) })
}

// scaledAwayPVCs returns the PVCs of the pods that a StatefulSet has before a write and not after it, if its policy deletes those.
func scaledAwayPVCs(before, after map[string]any) []cluster.Ref {
	if !kinds.DeletesPVCsWhenScaled(after) {
		return nil
	}
	first, end := ordinalsOf(before)
	keptFirst, keptEnd := ordinalsOf(after)
	var refs []cluster.Ref
	for ordinal := first; ordinal < end; ordinal++ {
		if ordinal >= keptFirst && ordinal < keptEnd {
			continue
		}
		for _, template := range payload.List(before, "spec", "volumeClaimTemplates") {
			name := fmt.Sprintf("%s-%s-%d", payload.Text(template, "metadata", "name"), payload.Meta(before, "name"), ordinal)
			refs = append(refs, cluster.Ref{APIVersion: pvcs.APIVersion, Kind: pvcs.Kind, Namespace: payload.Meta(before, "namespace"), Name: name})
		}
	}
	return refs
}

// ordinalsOf returns the first ordinal of a StatefulSet's pods, and the one after the last.
func ordinalsOf(set map[string]any) (first, end int) {
	start, _ := payload.Spell(payload.At(set, "spec", "ordinals", "start"))
	first, _ = strconv.Atoi(start)
	count, _ := strconv.Atoi(cmp.Or(object.ReplicasOf(set).String(), "1"))
	return first, first + count
}

// existingPVCs returns those of one namespace's PVCs that exist. If the list is forbidden, any of them may.
func (k *checker) existingPVCs(ctx context.Context, refs []cluster.Ref) []cluster.Ref {
	existing, err := k.listMetadata(ctx, pvcs, refs[0].Namespace)
	if err != nil {
		return refs
	}
	return slices.DeleteFunc(refs, func(ref cluster.Ref) bool {
		return !slices.ContainsFunc(existing, func(live map[string]any) bool { return cluster.RefOf(live) == ref })
	})
}

// checkUntriedScaleDown is checkScaleDown for an update that no dry run could try. It goes by the stored manifest.
func (k *checker) checkUntriedScaleDown(ctx context.Context, step change.Step, spec object.Spec) error {
	ref := step.Recorded.Record.Ref
	policy := payload.At(spec.Manifest, "spec", "persistentVolumeClaimRetentionPolicy")
	isOpen := payload.Object(spec.Manifest, "spec") == nil || !payload.Known(policy)
	mayDeletePVCs := isOpen || kinds.DeletesPVCsWhenScaled(spec.Manifest)
	if step.Verb == change.Create || ref.GroupKind() != kinds.StatefulSet || !mayDeletePVCs {
		return nil
	}
	isCountKnown := object.ReplicasOf(spec.Manifest) != ""
	isLeftToOthers := !isOpen && !spec.Incomplete && payload.At(spec.Manifest, "spec", "replicas") == nil && step.Recorded.ConfiguredReplicas() == ""
	// Without a refresh, somebody may have scaled it up since.
	if !isLeftToOthers && (isOpen || !isCountKnown || k.cluster == nil) {
		k.warnOfPossibleScaleDown(ctx, step.Recorded)
	}
	if !isCountKnown {
		return nil
	}
	before := object.WithName(step.Recorded.Manifest, ref)
	return k.checkScaleDown(ctx, object.Preview{Ref: ref, Live: before, After: func() map[string]any { return spec.Manifest }})
}

// warnOfPossibleScaleDown names the PVCs of a StatefulSet whose new replica count the plan cannot compare with the present one.
func (k *checker) warnOfPossibleScaleDown(ctx context.Context, set change.Recorded) {
	ref := set.Record.Ref
	if ref.GroupKind() != kinds.StatefulSet {
		return
	}
	var existing []map[string]any
	if k.cluster != nil {
		// Without the list, a pattern names them.
		existing, _ = k.listMetadata(ctx, pvcs, ref.Namespace)
	}
	var names []string
	for _, template := range payload.List(set.Manifest, "spec", "volumeClaimTemplates") {
		prefix, count := payload.Text(template, "metadata", "name")+"-"+ref.Name+"-", len(names)
		for _, live := range existing {
			if strings.HasPrefix(payload.Meta(live, "name"), prefix) {
				names = append(names, cluster.RefOf(live).String())
			}
		}
		if len(names) == count {
			names = append(names, prefix+"*")
		}
	}
	if len(names) > 0 {
		problem.Warn(ctx, problem.New("Scaling down may delete PVCs of "+ref.String(), "The plan cannot tell whether %s loses replicas. "+
			"If it does, and has whenScaled: Delete, the PVCs of those pods are deleted. Its PVCs are %s.", ref, strings.Join(names, ", ")))
	}
}
