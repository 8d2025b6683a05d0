package tfprotov6

import (
	"context"
	"errors"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/run"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// This file says how each phase of a resource's life gets to the cluster, and what it does if it cannot.

// refreshIfReachable runs a refresh's work. If that cannot reach the cluster for a reason that the plan may
// mend, it returns that reason, for `pending`. A refresh sees only the stored kube_config,
// and must not stand in the way of a plan that carries a new one.
func (s *server) refreshIfReachable(ctx context.Context, state attributes, work func(*session.Cluster) error) (unreached object.Pending, err error) {
	c, err := s.connect(state)
	if err == nil {
		err = work(c)
	}
	switch {
	case session.ClusterIsComing(ctx, err):
		return object.UnknownCluster, nil
	case errors.Is(err, cluster.ErrNoAccess) && state.get("kube_config") != nil:
		problem.Warn(ctx, problem.New("The stored kube_config does not work",
			"%s\n\nThe state is kept as it is, and the next apply uses the kube_config in the configuration.", strings.TrimSpace(err.Error())))
		return object.StoredAccess, nil
	}
	return "", err
}

// ifClusterKnown runs a plan's checks, if the cluster is known. During an apply there is no need: the apply itself follows.
func (s *server) ifClusterKnown(ctx context.Context, config attributes, work func(*session.Cluster) error) error {
	if s.session().Applying() {
		return nil
	}
	client, err := s.connect(config)
	switch {
	case session.ClusterIsComing(ctx, err):
		return nil
	case err != nil:
		return err
	}
	return work(client)
}

// planner returns the engine's planner for a resource.
func (s *server) planner(values attributes) check.Planner {
	c, err := s.connect(values)
	return check.Planner{Session: s.session(), Cluster: c, ConnectError: err}
}

// deleteObjects is Terraform's delete of a resource whose stored request that is.
func (s *server) deleteObjects(ctx context.Context, prior instance, stored change.Request) error {
	request := stored.Deleting(noteIn(prior.private))
	if request.LeavesClusterAlone() {
		return nil
	}
	return s.deleting(ctx, prior.values, func(ctx context.Context, c *session.Cluster) error { return run.Delete(ctx, c, request) })
}

// forcing returns the attribute to mark as forcing a replacement.
// Terraform ignores an unchanged attribute. It prints no mark on a value of dynamic type, so a warning gives the reason.
func forcing(before, after attributes) string {
	switch {
	case !before.same(after, "manifest"):
		return "manifest"
	case !before.same(after, "manifest_wo_revision"):
		return "manifest_wo_revision"
	}
	return "object"
}

// withTimeout runs an apply's work under the operation's timeout.
func (s *server) withTimeout(ctx context.Context, values attributes, operation string, work func(context.Context, *session.Cluster) error) error {
	client, err := s.connect(values)
	if err != nil {
		return err
	}
	return timed(ctx, values, operation, func(ctx context.Context) error { return work(ctx, client) })
}

// deleting runs a destroy's work.
func (s *server) deleting(ctx context.Context, state attributes, work func(context.Context, *session.Cluster) error) error {
	err := s.withTimeout(ctx, state, "delete", work)
	if errors.Is(err, cluster.ErrNoAccess) && state.get("kube_config") != nil {
		fault := problem.List(err)[0]
		return problem.New(fault.Summary, "%s\n\nA delete uses the kube_config in the state. "+
			"Apply the resource once with a working one, or remove it from the state if the cluster is gone.", fault.Detail)
	}
	return err
}
