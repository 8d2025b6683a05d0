package run

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// Undo takes back a failed apply, whose outcome is given. Spared are the keys of objects that it does not delete.
// It never loses data: an object that holds any, or that is protected, stays in the outcome with a warning.
func Undo(ctx context.Context, c *session.Cluster, how change.Undo, failed change.Request, outcome Outcome, spared ...string) (Outcome, error) {
	request, left := failed.Undoing(how, outcome.Objects, spared)
	undone, err := Update(ctx, c, request)
	if refused := keysOfRefused(outcome.Objects, err); len(refused) > 0 && !undone.Began {
		// Only the cluster tells which objects own PVCs or protected objects.
		request, left = failed.Undoing(how, outcome.Objects, slices.Concat(spared, refused))
		undone, err = Update(ctx, c, request)
	}
	undone.Objects = failed.ShowingDriftAgain(outcome.Objects, undone.Objects)
	maps.Copy(undone.Objects, left)

	maps.DeleteFunc(left, func(key string, recorded change.Recorded) bool {
		_, wasThere := failed.Recorded[key]
		return wasThere || recorded.InCRDsFolder
	})
	if names := namesOf(left); len(names) > 0 {
		problem.Warn(ctx, problem.New("Objects of the failed apply were kept, among them "+names[0],
			"These were not deleted, because they may hold data, are protected or kept, or existed before:\n\n%s\n\nThe next apply that has them goes on with them.", problem.Indented(names)))
	}
	return undone, err
}

// keysOfRefused returns the keys of the objects whose delete the checks have refused.
func keysOfRefused(objects change.Inventory, refusal error) []string {
	isRefused := map[cluster.Ref]bool{}
	for _, fault := range problem.Split(refusal) {
		if protected, isProtected := errors.AsType[*check.ProtectedError](fault); isProtected {
			isRefused[protected.Object] = true
		}
		if lost, losesData := errors.AsType[*check.DataLossError](fault); losesData {
			for _, loss := range lost.Losses {
				isRefused[loss.Object] = true
			}
		}
	}
	return slices.DeleteFunc(objects.Keys(), func(key string) bool { return !isRefused[objects[key].Record.Ref] })
}
