package run

import (
	"context"
	"slices"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/parallel"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// unmarkLimit bounds the removal of the marks after a timeout or an interrupt.
const unmarkLimit = 5 * time.Second

// noteAdditions lists the objects that an update adds on one that the state knows. If the run is killed and its change is
// reverted, the next refresh finds them by that list, and the next apply prunes them. The apply goes on without the list if need be.
func (r *runner) noteAdditions(ctx context.Context, set change.Set) {
	refs, holder, found := set.Additions()
	if !found || r.request.Operation != change.Apply || r.request.Single || r.request.Moved {
		return
	}
	if holder.Verb == change.MayRecreate && !r.isAsPlanned(ctx, holder.Key, holder.Recorded) {
		// The new version would hide that the object has changed since the plan.
		r.record(holder.Key, holder.Key, holder.Recorded, nil)
		return
	}
	// What an earlier killed run has listed stays listed, since no state has it yet.
	if metadata, _ := object.NoteAdding(ctx, r.cluster, holder.Recorded.Record, slices.Concat(holder.Recorded.Record.Adding, refs)); metadata != nil {
		r.record(holder.Key, holder.Key, holder.Recorded.Annotated(metadata), nil)
	}
}

// markFinished removes the marks, also after a failure: the state is about to have the objects, and no other resource may take them for a killed run's.
func (r *runner) markFinished(ctx context.Context) {
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), unmarkLimit)
		defer cancel()
	}
	marked := change.Inventory{}
	for key, recorded := range r.objects {
		if !r.request.Single && (recorded.Record.MarkedUnfinished || len(recorded.Record.Adding) > 0) {
			marked[key] = recorded
		}
	}
	_ = parallel.Each(ctx, r.cluster.Width, marked.Keys(), func(key string) error {
		metadata, err := object.MarkFinished(ctx, r.cluster, marked[key].Record)
		if err != nil {
			// The server's words may quote a hidden value.
			ref := marked[key].Record.Ref
			problem.Warn(ctx, problem.New("An object keeps the mark of an unfinished apply: "+ref.String(),
				"%s has the annotation kubemorph/unfinished or kubemorph/adding, which could not be removed. The next apply tries again.", ref))
			return err
		}
		r.record(key, key, marked[key].Annotated(metadata), nil)
		return nil
	})
}
