package check

import (
	"context"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Expired judges a recorded object that does not exist. It returns the record of a Job that has removed itself, which is not to be
// created again, and nil for any other object. It warns if nobody saw how the Job ended, or if the object is in another cluster.
func Expired(ctx context.Context, c *session.Cluster, recorded change.Recorded, waitFailed bool) (*change.Recorded, error) {
	ref := recorded.Record.Ref
	match, err := recorded.Record.MatchCluster(ctx, c)
	switch {
	case err != nil:
		return nil, err
	case match == cluster.OtherCluster:
		problem.Warn(ctx, problem.New("The connection leads to another cluster", "%s was applied to another cluster than the one that the provider now connects to, "+
			"and this one does not have it. That is right if the cluster was rebuilt. Otherwise check the kubeconfig and do not apply: the state would forget the object.", ref))
		return nil, nil
	case !recorded.MayBeGone(waitFailed), recorded.Record.Unconfirmed, wasDeletedUnfinished(recorded, time.Now()):
		return nil, nil
	case recorded.Run == change.Running && !recorded.Expired:
		problem.Warn(ctx, problem.New("Nobody saw how a Job ended: "+ref.String(), "%s has been removed, as its ttlSecondsAfterFinished asks, "+
			"and may have failed. It is not run again until it changes or is replaced. To have the apply report its outcome, wait for it.", ref))
	}

	known := recorded.Record
	recorded.Expired = true
	recorded.Record = object.Record{Ref: ref, Plural: known.Plural, UID: known.UID, Manager: known.Manager, Cluster: known.Cluster}
	if match == cluster.SameCluster {
		// The user may have accepted this cluster for one apply only.
		recorded.Record = recorded.Record.InCluster(ctx, c, object.Record{})
	}
	return &recorded, nil
}

// clockSkew is how far our clock may be behind the server's.
const clockSkew = 5 * time.Minute

// wasDeletedUnfinished reports whether a Job that was last seen unfinished cannot have removed itself: it was suspended, or its time is not up.
func wasDeletedUnfinished(recorded change.Recorded, now time.Time) bool {
	isSuspended := payload.At(recorded.Manifest, "spec", "suspend") == true
	return recorded.Run == change.Running && (isSuspended || now.Add(clockSkew).Before(recorded.Record.EarliestExpiry))
}
