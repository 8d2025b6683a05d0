package check

import (
	"context"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// HasExpired reports whether a recorded object that does not exist is a Job which has removed itself, and so is not to be created again.
// It warns if nobody saw how the Job ended.
func HasExpired(ctx context.Context, c *session.Cluster, recorded change.Recorded, waitFailed bool) (bool, error) {
	if !recorded.MayBeGone(waitFailed) || recorded.Record.Unconfirmed || wasDeletedUnfinished(recorded, time.Now()) {
		return false, nil
	}
	if match, err := recorded.Record.MatchCluster(ctx, c); err != nil || match == cluster.OtherCluster {
		return false, err
	}
	if ref := recorded.Record.Ref; recorded.Run == change.Running && !recorded.Expired {
		problem.Warn(ctx, problem.New("Nobody saw how a Job ended: "+ref.String(), "%s has been removed, as its ttlSecondsAfterFinished asks, "+
			"and may have failed. It is not run again until it changes or is replaced. To have the apply report its outcome, wait for it.", ref))
	}
	return true, nil
}

// clockSkew is how far our clock may be behind the server's.
const clockSkew = 5 * time.Minute

// wasDeletedUnfinished reports whether a Job that was last seen unfinished cannot have removed itself: it was suspended, or its time is not up.
func wasDeletedUnfinished(recorded change.Recorded, now time.Time) bool {
	isSuspended := payload.At(recorded.Manifest, "spec", "suspend") == true
	return recorded.Run == change.Running && (isSuspended || now.Add(clockSkew).Before(recorded.Record.EarliestExpiry))
}
