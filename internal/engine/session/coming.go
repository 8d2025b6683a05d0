package session

import (
	"context"
	"errors"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// ClusterIsComing reports whether the apply may still make a failed connection work, so that a refresh
// or a plan goes on without the cluster. A missing kubeconfig may as well be a mistake, and so gets a warning.
func ClusterIsComing(ctx context.Context, err error) bool {
	if errors.Is(err, cluster.ErrNotInKubeconfig) {
		problem.Warn(ctx, problem.New("The plan is made without the cluster",
			"%v\n\nNothing is refreshed or checked, and the apply fails unless the kubeconfig has been written by then.", err))
		return true
	}
	return errors.Is(err, cluster.ErrUnknownSettings)
}
