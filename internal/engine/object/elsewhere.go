package object

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// identityPatience bounds the request for a cluster's identity, where that is only to be recorded.
const identityPatience = 5 * time.Second

// OtherClusterError refuses to take an object of another cluster for the recorded one of the same name.
type OtherClusterError struct {
	Object cluster.Ref
	// Connected is the cluster that the connection leads to.
	Connected cluster.Identity
}

// Problem words the error.
func (e *OtherClusterError) Problem() *problem.Problem {
	return problem.New("The connection leads to another cluster", "%s was applied to another cluster than the one that the provider now connects to. "+
		"This one has an object of that name too, which was left alone. Check the kubeconfig, its context and the host.\n\n"+
		"If the objects have been moved to this cluster, as from a backup, set this in the provider block for one apply:\n\n  moved_to_clusters = [%q]", e.Object, e.Connected)
}

func (e *OtherClusterError) Error() string { return e.Problem().Detail }

// Unwrap makes it a fault of the connection, which every further object would meet too.
func (e *OtherClusterError) Unwrap() error { return cluster.ErrNoAccess }

// MatchCluster says whether the connection leads to the cluster that the record is from.
func (r Record) MatchCluster(ctx context.Context, c Cluster) (cluster.Match, error) {
	if r.Cluster == "" {
		return cluster.SameCluster, nil
	}
	connected, err := c.Identity(ctx)
	if err != nil || c.Accepts(connected) {
		return cluster.SameCluster, Explain(err, r.Ref, "told from another cluster's object")
	}
	return r.Cluster.Compare(connected), nil
}

// checkCluster refuses a live object that is another cluster's. One that has the recorded uid needs no request.
func (r Record) checkCluster(ctx context.Context, c Cluster, live map[string]any) error {
	if live == nil || r.UID == payload.Meta(live, "uid") {
		return nil
	}
	match, err := r.MatchCluster(ctx, c)
	if match == cluster.SameCluster {
		return err
	}
	connected, err := c.Identity(ctx)
	return cmp.Or[error](err, &OtherClusterError{Object: r.Ref, Connected: connected})
}

// mayAdoptElsewhere reports whether another cluster's object may be adopted, as an object that a cloud installs in each new cluster may.
// What Terraform has written there is another state's.
func (s Spec) mayAdoptElsewhere(refusal error, live map[string]any) bool {
	_, isElsewhere := errors.AsType[*OtherClusterError](refusal)
	isTerraforms := func(m ownership.Manager) bool { return m.Name == s.manager() || ownership.IsTerraform(m) }
	return isElsewhere && s.AdoptionID != "" && !ownership.Owned(live, isTerraforms).Any()
}

// InCluster returns the record with the identity of the cluster that has its object. Earlier is the record before the operation.
func (r Record) InCluster(ctx context.Context, c Cluster, earlier Record) Record {
	r.Cluster = earlier.Cluster
	// An object that is not the recorded one says nothing of where that is.
	if r.Recreated || (earlier.Cluster != "" && earlier.UID == r.UID) {
		return r
	}
	r.Cluster = IdentityToRecord(ctx, c)
	return r
}

// IdentityToRecord returns the cluster's identity, or "" if the cluster does not tell it in time. The next refresh then records it.
func IdentityToRecord(ctx context.Context, c Cluster) cluster.Identity {
	ctx, cancel := context.WithTimeout(ctx, identityPatience)
	defer cancel()
	identity, _ := c.Identity(ctx)
	return identity
}

// Recognize returns the record as a read of the live object leaves it. It refuses an object of another cluster.
func (r Record) Recognize(ctx context.Context, c Cluster, handle cluster.Handle, live map[string]any) (Record, error) {
	if err := r.checkCluster(ctx, c, live); err != nil {
		return r, err
	}
	return r.withLiveState(handle, live).InCluster(ctx, c, r), nil
}
