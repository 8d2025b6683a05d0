package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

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
	doomed := scaledAwayPVCs(p.Live, p.After())
	if len(doomed) == 0 {
		return nil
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
	switch {
	case len(protected) > 0:
		return &ProtectedError{Object: p.Ref, Protected: protected, ScalesDown: true}
	case len(doomed) > 0:
		problem.Warn(ctx, problem.New("Scaling down deletes PVCs of "+p.Ref.String(), "%s has whenScaled: Delete, so with its pods it deletes %s. "+
			"To keep them, apply whenScaled: Retain first.", p.Ref, joinRefs(doomed, nil)))
	}
	return err
}

// scaledAwayPVCs returns the PVCs of the pods that a StatefulSet has before a write and not after it, if its policy deletes those.
func scaledAwayPVCs(before, after map[string]any) []cluster.Ref {
	if !deletesWhenScaled(after) {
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
	if step.Verb == change.Create || ref.GroupKind() != kinds.StatefulSet || !deletesWhenScaled(spec.Manifest) {
		return nil
	}
	if object.ReplicasOf(spec.Manifest) != "" {
		before := object.WithName(step.Recorded.Manifest, ref)
		return k.checkScaleDown(ctx, object.Preview{Ref: ref, Live: before, After: func() map[string]any { return spec.Manifest }})
	}
	if spec.Incomplete || payload.At(spec.Manifest, "spec", "replicas") != nil {
		problem.Warn(ctx, problem.New("Scaling down may delete PVCs of "+ref.String(), "%s has whenScaled: Delete, and its replica count is known only after apply. "+
			"If that is lower than now, the PVCs of the pods that it loses are deleted.", ref))
	}
	return nil
}

func deletesWhenScaled(set map[string]any) bool {
	return payload.Text(set, "spec", "persistentVolumeClaimRetentionPolicy", "whenScaled") == "Delete"
}
