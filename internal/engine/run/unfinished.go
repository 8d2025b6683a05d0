package run

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/parallel"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// unmarkLimit bounds the removal of the marks after a timeout or an interrupt.
const unmarkLimit = 5 * time.Second

// noteAdditions lists an update's new objects in an annotation of a recorded object. If the run is killed and its change is
// reverted, the next refresh finds them by that list, and the next apply prunes them. The apply goes on without the list if need be.
func (r *runner) noteAdditions(ctx context.Context, set change.Set) {
	refs := set.Additions()
	holder, found := r.request.ListHolder(set)
	if !found || len(refs) == 0 {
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
// The state may yet be lost, so one stored object first gets the list of what was added.
func (r *runner) markFinished(ctx context.Context, set change.Set) {
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), unmarkLimit)
		defer cancel()
	}
	marked := maps.Clone(r.objects)
	maps.DeleteFunc(marked, func(_ string, recorded change.Recorded) bool {
		isOthers := !change.Deletion{Record: recorded.Record, Ownership: r.request.Ownership}.IsOurs()
		return isOthers || !recorded.Record.HasMarks()
	})

	holder, hasHolder := r.request.ListHolder(set)
	recorded, key, exists := r.current(holder)
	if addition := r.request.AdditionIn(r.objects); hasHolder && exists && addition != nil {
		_ = r.finishObject(ctx, key, recorded, addition)
		delete(marked, key)
	}
	if hasHolder && !exists && len(set.Additions()) > 0 {
		// The object has left the resource. If it has stayed in the cluster, the list would mislead whoever has it now.
		_, _ = object.MarkFinished(ctx, r.cluster, holder.Recorded.Record, nil)
	}
	_ = parallel.Each(ctx, r.cluster.Width, marked.Keys(), func(key string) error { return r.finishObject(ctx, key, marked[key], nil) })
}

// finishObject warns of the error that it returns.
func (r *runner) finishObject(ctx context.Context, key string, recorded change.Recorded, addition *object.Addition) error {
	metadata, err := object.MarkFinished(ctx, r.cluster, recorded.Record, addition)
	switch ref := recorded.Record.Ref; {
	case err == nil:
		r.record(key, key, recorded.Annotated(metadata), nil)
	case recorded.Record.HasMarks():
		// The server's words may quote a hidden value.
		problem.Warn(ctx, problem.New("An object keeps the mark of an earlier apply: "+ref.String(),
			"%s has an annotation that begins with kubemorph/, which could not be removed. The next apply tries again.", ref))
	}
	return err
}
