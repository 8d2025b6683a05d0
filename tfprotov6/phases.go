package tfprotov6

import (
	"context"
	"errors"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// This file says how each phase of a resource's life gets to the cluster, and what it does if it cannot.

// Reasons for `pending` when a refresh did not get to the cluster.
const (
	pendingUnknownCluster = "not refreshed: the provider's settings were not known"
	pendingStoredAccess   = "not refreshed: the stored kube_config does not work"
)

// refreshIfReachable runs a refresh's work. If that cannot reach the cluster for a reason that the plan may
// mend, it returns that reason, for `pending`. A refresh sees only the stored kube_config,
// and must not stand in the way of a plan that carries a new one.
func (s *server) refreshIfReachable(ctx context.Context, state attributes, work func(*session.Cluster) error) (unreached string, err error) {
	c, err := s.connect(state)
	if err == nil {
		err = work(c)
	}
	switch {
	case session.ClusterIsComing(ctx, err):
		return pendingUnknownCluster, nil
	case errors.Is(err, cluster.ErrNoAccess) && state.get("kube_config") != nil:
		problem.Warn(ctx, problem.New("The stored kube_config does not work",
			"%s\n\nThe state is kept as it is, and the next apply uses the kube_config in the configuration.", strings.TrimSpace(err.Error())))
		return pendingStoredAccess, nil
	}
	return "", err
}

// checking runs a plan's checks, if the cluster is known. During an apply there is no need: the apply itself follows.
func (s *server) checking(ctx context.Context, config attributes, work func(*session.Cluster) error) error {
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

// planName compares a manifest with the prior object, and warns of drift. Decided says that no more is to be
// checked: either it names another object, or this is the second plan, in which Terraform accepts no new replacement.
// That is taken to be so if a refresh wrote the private data and this session served none.
func (s *server) planName(ctx context.Context, spec object.Spec, prior object.Prior, refreshed bool) (replace, decided bool) {
	renamed := object.Renamed(spec.Manifest, prior)
	refreshedElsewhere := refreshed && !s.session().Refreshed(prior.Record.Ref)
	second := refreshedElsewhere || s.session().Applying()
	switch {
	case renamed != nil && second:
		problem.Warn(ctx, problem.New("The manifest names another object", "%s now has another %s, and the apply will refuse that. "+
			"Only a plan that refreshes and knows the new name can replace it.", prior.Record.Ref, renamed))
	case renamed != nil:
		problem.Warn(ctx, problem.New("The resource must be replaced",
			"%s is no longer the object that the manifest names: its %s changes, or is not known until apply.", prior.Record.Ref, renamed))
	case !second && spec.Manifest != nil:
		object.WarnOfDrift(ctx, spec, prior)
	}
	return renamed != nil && !second, renamed != nil || second
}

// noteRefreshed tells the session of a refreshed resource and its objects.
func (s *server) noteRefreshed(fresh instance, refs ...cluster.Ref) {
	c, private := s.reachable(fresh.values), withNote(fresh.private, noteOf(fresh.values))
	for _, ref := range refs {
		s.session().NoteRefreshed(ref)
		if c != nil {
			c.Manage(ref, private)
		}
	}
}

// planDelete checks a delete as far as the cluster, which may be nil, allows.
func (s *server) planDelete(ctx context.Context, c *session.Cluster, d object.Deletion) (object.Deletion, error) {
	if c == nil || s.session().Applying() {
		return d, d.CheckKind(s.session().Protected)
	}
	return object.PlanDelete(ctx, c, d)
}

// planHandOver pairs what a plan deletes and takes over with what other resources' plans do. The cluster may be nil.
func (s *server) planHandOver(ctx context.Context, c *session.Cluster, leaving []object.Deletion, arriving []cluster.Ref) error {
	if c == nil || s.session().Applying() {
		return nil
	}
	return errors.Join(object.PlanLeaving(ctx, c, leaving...), object.PlanTaking(ctx, c, arriving...))
}

// forcing returns the attribute to mark as forcing a replacement.
// Terraform ignores one that did not change. It prints no mark on a value of open type, so a warning says why.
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
