package object

import (
	"context"
	"encoding/json"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var replicasPath = morph.PathOf("spec", "replicas")

// ReplicasOf returns the replica count that a manifest or a live object has, or "".
func ReplicasOf(tree map[string]any) json.Number {
	count, _ := payload.Spell(replicasPath.Get(tree))
	if _, err := json.Number(count).Int64(); err != nil {
		return ""
	}
	return json.Number(count)
}

// IsScalable reports whether an autoscaler may set a live object's spec.replicas. For a custom kind, one must have done so.
func IsScalable(live map[string]any) bool {
	scalers := func(m ownership.Manager) bool { return m.Subresource == "scale" }
	return kinds.Of(live).Scalable() || ownership.Owned(live, scalers).Along(live, replicasPath).Any()
}

func (w write) takesOverReplicas() bool { return w.live == nil && w.Replicas != "" }

// keepsReplicas reports whether a count that is not sent stays as it is. The server would set a dropped one to 1.
// A count of 0 is not kept, since no autoscaler scales up from there.
func (w write) keepsReplicas() bool {
	count, _ := ReplicasOf(w.live).Int64()
	isOurs := w.policy.TakesOverFields || ownership.Owned(w.live, w.policy.Ours).Along(w.live, replicasPath).Any()
	return w.kind().Scalable() && isOurs && !w.ResetsReplicas && count > 1
}

// disownReplicas gives up the count that a new object took over from its predecessor, so that it is left to others again.
// The object is as it should be, so a failure here is none of the write's.
func disownReplicas(ctx context.Context, r remote, w write, answer map[string]any) map[string]any {
	disowning := ownership.Takeover{Manager: w.manager(), Predecessor: func(ownership.Manager) bool { return false }, Except: []morph.Path{replicasPath}}
	live := answer
	for backoff := (cluster.Backoff{}); live != nil; live, _ = r.get(ctx) {
		w.live = live
		disowned, err := moveFields(ctx, r, w, disowning)
		if err == nil {
			return disowned
		}
		// A new workload's controller writes its status at once.
		if !apierror.Is(err, apierror.Stale) || !backoff.Wait(ctx, cluster.Patience) {
			break
		}
	}
	return answer
}
