package check

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// A new StatefulSet adopts the pods that an earlier one has left, as in a run that was killed halfway through a replacement.
// It then deletes the pods that it has no use for, and under whenScaled: Delete their PVCs too.

// checkOrphanedPods refuses a new StatefulSet that would delete the PVCs of orphaned pods. Its plan may not have known
// the manifest, so a warning would not do. A replacement in this run has had its scale-down checked against the old StatefulSet.
func (k *checker) checkOrphanedPods(ctx context.Context, step change.Step) error {
	ref, manifest := step.Object.Placed(k.Namespace), step.Object.Manifest
	if step.Verb != change.Create || ref.GroupKind() != kinds.StatefulSet || ref.Name == "" || !kinds.DeletesPVCsWhenScaled(manifest) {
		return nil
	}
	followsDelete := k.cluster.PriorReplicas(step.Object.Ref) != change.PriorReplicas{}
	if followsDelete || !payload.Known(payload.At(manifest, "spec", "replicas")) {
		return nil
	}
	count := k.countOrphanedPods(ctx, ref)
	before := payload.With(object.WithName(manifest, ref), json.Number(strconv.Itoa(count)), "spec", "replicas")
	doomed, err := k.findScaledAwayPVCs(ctx, ref, payload.Without(before, "spec", "ordinals"), manifest)
	if err != nil || !k.losesDataBy(ref, doomed) {
		return err
	}
	what := fmt.Sprintf("%s has whenScaled: Delete, and would adopt pods that an earlier StatefulSet has left. With fewer than %d replicas it deletes %s.",
		ref, count, joinRefs(doomed, nil))
	wayOut := fmt.Sprintf("To keep the data, set the replicas to %d, or first delete the surplus pods with kubectl.", count)
	return &DataLossError{Losses: []Loss{{Object: ref, What: what + " " + wayOut}}, Allowed: k.AllowDataLoss, Words: k.Words()}
}

// checkAllOrphanedPods is checkOrphanedPods for every step of an apply.
func (k *checker) checkAllOrphanedPods(ctx context.Context, set change.Set) error {
	var faults []error
	for _, step := range set.Steps(change.Verb.Writes) {
		faults = append(faults, k.checkOrphanedPods(ctx, step))
	}
	return errors.Join(faults...)
}

// countOrphanedPods returns the replica count at which a StatefulSet keeps every ownerless pod that has its name.
func (k *checker) countOrphanedPods(ctx context.Context, set cluster.Ref) int {
	// A user who may not list pods learns nothing, as of any scale-down that others make.
	existing, _ := k.listMetadata(ctx, cluster.Pods, set.Namespace)
	count := 0
	for _, pod := range existing {
		suffix, isNamedSo := strings.CutPrefix(payload.Meta(pod, "name"), set.Name+"-")
		ordinal, err := strconv.Atoi(suffix)
		if isNamedSo && err == nil && payload.List(pod, "metadata", "ownerReferences") == nil {
			count = max(count, ordinal+1)
		}
	}
	return count
}
