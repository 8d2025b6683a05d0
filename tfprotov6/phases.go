package tfprotov6

import (
	"context"
	"errors"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// This file says how each phase of a resource's life gets to the cluster, and what it does if it cannot.

// Reasons for `pending` when a refresh did not get to the cluster.
const (
	pendingUnknownCluster = "not refreshed: the provider's settings were not known"
	pendingStoredAccess   = "not refreshed: the stored kube_config does not work"
)

// refreshing runs a refresh's work. If that cannot reach the cluster for a reason that the plan may
// mend, it returns the state with `pending` set. A refresh sees only the stored kube_config,
// and must not stand in the way of a plan that carries a new one.
func (s *server) refreshing(ctx context.Context, state attributes, work func(*cluster.Client) error) (_ attributes, reached bool, err error) {
	client, err := s.connect(state)
	if err == nil {
		err = work(client)
	}
	switch {
	case errors.Is(err, cluster.ErrUnknownSettings):
		return state.with(map[string]any{"pending": pendingUnknownCluster}), false, nil
	case errors.Is(err, cluster.ErrNoAccess) && state.get("kube_config") != nil:
		problem.Warn(ctx, problem.New("The stored kube_config does not work",
			"%s\n\nThe state is kept as it is, and the next apply uses the kube_config in the configuration.", strings.TrimSpace(err.Error())))
		return state.with(map[string]any{"pending": pendingStoredAccess}), false, nil
	}
	return state, err == nil, err
}

// checking runs a plan's checks, if the cluster is known. During an apply there is no need: the apply itself follows.
func (s *server) checking(config attributes, work func(*cluster.Client) error) error {
	if s.applying.Load() {
		return nil
	}
	client, err := s.connect(config)
	switch {
	case errors.Is(err, cluster.ErrUnknownSettings):
		return nil
	case err != nil:
		return err
	}
	return work(client)
}

// planName compares a manifest with the prior object, and warns of drift. Settled says that no more is to be
// checked: either it names another object, or this is the second plan, in which Terraform accepts no new replacement.
// That is taken to be so if a refresh wrote the private data and this process served none.
func (s *server) planName(ctx context.Context, manifest map[string]any, prior lifecycle.Prior, refreshed bool) (replace, settled bool) {
	renamed := lifecycle.Renamed(manifest, prior)
	second := refreshed && !s.wasRefreshed(prior.Record.Ref) || s.applying.Load()
	switch {
	case renamed != nil && second:
		problem.Warn(ctx, problem.New("The manifest names another object", "%s now has another %s, and the apply will refuse that. "+
			"Only a plan that refreshes and knows the new name can replace it.", prior.Record.Ref, renamed))
	case renamed != nil:
		problem.Warn(ctx, problem.New("The resource must be replaced",
			"%s is no longer the object that the manifest names: its %s changes, or is not known until apply.", prior.Record.Ref, renamed))
	case !second && manifest != nil:
		lifecycle.WarnOfDrift(ctx, manifest, prior)
	}
	return renamed != nil && !second, renamed != nil || second
}

func (s *server) noteRefreshed(ref cluster.Ref) {
	s.refreshed.Store(ref.AnyVersion(), true)
	s.managed.Store(ref.AnyVersion(), true)
}

func (s *server) wasRefreshed(ref cluster.Ref) bool {
	_, ok := s.refreshed.Load(ref.AnyVersion())
	return ok
}

func (s *server) manages(ref cluster.Ref) bool {
	_, ok := s.managed.Load(ref.AnyVersion())
	return ok
}

// forcing returns the attribute to mark as forcing a replacement, or "" if there is to be none.
// Terraform ignores one that did not change. It prints no mark on a value of open type, so a warning says why.
func forcing(before, after attributes, replace bool) string {
	switch {
	case !replace:
		return ""
	case !before.same(after, "manifest"):
		return "manifest"
	case !before.same(after, "manifest_wo_revision"):
		return "manifest_wo_revision"
	}
	return "object"
}

// working runs an apply's work under the operation's timeout.
func (s *server) working(ctx context.Context, values attributes, operation string, work func(context.Context, *cluster.Client) error) error {
	client, err := s.connect(values)
	if err != nil {
		return err
	}
	return timed(ctx, values, operation, func(ctx context.Context) error { return work(ctx, client) })
}

// deleting runs a destroy's work, unless the policy is to keep everything, which needs no cluster.
func (s *server) deleting(ctx context.Context, state attributes, work func(context.Context, *cluster.Client, lifecycle.Policy) error) error {
	policy, err := deletionPolicy(state)
	if err != nil || policy == lifecycle.Keep {
		return err
	}
	err = s.working(ctx, state, "delete", func(ctx context.Context, client *cluster.Client) error { return work(ctx, client, policy) })
	if errors.Is(err, cluster.ErrNoAccess) && state.get("kube_config") != nil {
		fault := problem.List(err)[0]
		return problem.New(fault.Summary, "%s\n\nA delete uses the kube_config in the state. "+
			"Apply the resource once with a working one, or remove it from the state if the cluster is gone.", fault.Detail)
	}
	return err
}
