package object

import (
	"context"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// A body that repeats a list's key is written by a plain create or a merge patch, since server-side apply refuses it.
// Its fields are then moved to our manager, so that all else goes on as after an apply.

// takesRepeats reports whether the server may accept a repeated key. It checks a custom kind's keys in every write.
func (in intent) takesRepeats() bool { return in.kind().BuiltIn() && !in.Partial }

func (in intent) hasRepeats() bool {
	return in.takesRepeats() && slices.ContainsFunc(in.findings, func(f morph.Finding) bool { return f.Issue == morph.RepeatedKey })
}

// appliable returns what a dry run of server-side apply can take of the write. That is enough to find its conflicts.
func (w write) appliable() map[string]any {
	if !w.hasRepeats() {
		return w.sent
	}
	return morph.WithoutRepeats(w.sent, w.schema)
}

// writeWithRepeats does in one write what server-side apply would, so that the pods roll once.
func writeWithRepeats(ctx context.Context, r remote, w write) (map[string]any, error) {
	if w.live == nil {
		answer, err := r.create(ctx, w.sent, cluster.Write{Manager: w.manager()})
		return ownAsApplied(ctx, r, w, answer, w.manager()), err
	}
	// The patch reports any other refusal.
	if _, err := serverSideApply(ctx, r, w, true); isConflict(err) {
		return nil, err
	}
	answer, err := r.rewrite(ctx, w.live, w.predictObject(nil), cluster.Write{Manager: ownership.StandIn})
	return ownAsApplied(ctx, r, w, answer, ownership.StandIn), err
}

// ownAsApplied moves to our manager the fields that a plain write has left under a name. The values are
// right by now, so it returns the answer, which may be nil, if it cannot. The next write then moves them.
func ownAsApplied(ctx context.Context, r remote, w write, answer map[string]any, name string) map[string]any {
	isPlainWrite := func(m ownership.Manager) bool { return m == ownership.Manager{Name: name} }
	takeover := ownership.Takeover{Manager: w.manager(), Predecessor: isPlainWrite, Only: w.sent}
	var backoff cluster.Backoff
	for live := answer; live != nil && payload.Meta(live, "uid") == payload.Meta(answer, "uid"); live, _ = r.get(ctx) {
		w.live = live
		moved, err := moveFields(ctx, r, w, takeover)
		if err == nil {
			return moved
		}
		// The object's controller writes its status at once.
		if !apierror.Is(err, apierror.Stale) || !backoff.Wait(ctx, cluster.Patience) {
			break
		}
	}
	return answer
}
