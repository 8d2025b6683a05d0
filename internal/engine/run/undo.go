package run

import (
	"context"
	"errors"
	"maps"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// Undo takes back a failed apply, whose outcome is given. It never loses data: an object that holds any stays in the outcome, with a warning.
func Undo(ctx context.Context, c *session.Cluster, how change.Undo, failed change.Request, outcome Outcome) (Outcome, error) {
	request, left := failed.Undoing(how, outcome.Objects, nil)
	undone, err := Update(ctx, c, request)
	if loss, losesData := errors.AsType[*check.DataLossError](err); losesData && !undone.Began {
		// Only the cluster tells which custom objects own PVCs.
		request, left = failed.Undoing(how, outcome.Objects, keysOfLosses(outcome.Objects, loss))
		undone, err = Update(ctx, c, request)
	}
	maps.Copy(undone.Objects, left)

	maps.DeleteFunc(left, func(key string, recorded change.Recorded) bool {
		_, wasThere := failed.Recorded[key]
		return wasThere || recorded.InCRDsFolder
	})
	if names := namesOf(left); len(names) > 0 {
		problem.Warn(ctx, problem.New("Objects of the failed apply were kept, among them "+names[0],
			"These were not deleted, because they may hold data or existed before:\n\n%s\n\nThe next apply that has them goes on with them.", problem.Indented(names)))
	}
	return undone, err
}

func keysOfLosses(objects change.Inventory, refusal *check.DataLossError) []string {
	var keys []string
	for key, recorded := range objects {
		for _, loss := range refusal.Losses {
			if loss.Object == recorded.Record.Ref {
				keys = append(keys, key)
			}
		}
	}
	return keys
}
