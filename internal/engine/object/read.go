package object

import (
	"context"
	"errors"
	"math"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

// Get reads an object that is not recorded anywhere. It is nil if it does not exist; a missing kind is cluster.ErrNoKind.
func Get(ctx context.Context, c Cluster, ref cluster.Ref) (cluster.Handle, map[string]any, error) {
	handle, err := c.Open(ctx, ref)
	if err != nil {
		return handle, nil, Explain(err, ref, "read")
	}
	live, err := handle.Get(ctx)
	return handle, live, Explain(err, handle.Ref, "read")
}

// OpenWhenServed is Client.Open for a kind whose CRD may be yet to come. It waits as long as ctx lasts.
func OpenWhenServed(ctx context.Context, c Cluster, ref cluster.Ref) (cluster.Handle, error) {
	handle, err := c.Open(ctx, ref)
	for backoff := (cluster.Backoff{}); errors.Is(err, cluster.ErrNoKind) && !ref.GroupKind().BuiltIn(); {
		if !backoff.Wait(ctx, math.MaxInt64) {
			break
		}
		if again, failure := c.Open(ctx, ref); ctx.Err() == nil {
			handle, err = again, failure
		}
	}
	return handle, Explain(err, ref, "read")
}

// Look reads the object that has a manifest's name, whoever made it, and finds its drift from the manifest. It returns nil if there is none.
func Look(ctx context.Context, c Cluster, spec Spec, ref cluster.Ref) (*Observation, error) {
	if ref.Name == "" {
		return nil, nil
	}
	seen, err := Refresh(ctx, c, spec, Record{Ref: ref})
	if seen == nil || seen.Retired {
		return nil, err
	}
	return seen, nil
}
