package typed

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// validityTimeout is how long the plan of a create waits for a cluster that it can do without.
const validityTimeout = 5 * time.Second

// slowCluster says that a check of validity has run out of time in this session.
type slowCluster struct{ atomic.Bool }

// checkValidity refuses a new object that the server finds invalid. Any other outcome is left to the apply:
// hashicorp/kubernetes plans a create without the cluster, and modules rely on that.
func (p planning) checkValidity(ctx context.Context, c *session.Cluster, spec object.Spec) error {
	isSlow := session.Shared[slowCluster](&p.session.Slots)
	if c == nil || spec.Incomplete || p.session.Applying() || isSlow.Load() {
		return nil
	}
	quiet, _ := problem.Collect(ctx)
	bounded, cancel := context.WithTimeout(quiet, validityTimeout)
	defer cancel()
	trial := object.DryRunCreate(bounded, c, spec)
	if bounded.Err() != nil {
		isSlow.Store(true)
	}
	if trial.Outcome != object.Refused || object.IsDoubt(trial.Verdict) {
		return nil
	}
	return trial.Verdict
}
