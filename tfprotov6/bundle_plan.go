package tfprotov6

import (
	"context"
	"errors"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/bundle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/session"
)

func (r bundleResource) plan(ctx context.Context, prior instance, config attributes) (change, error) {
	state, spec, err := r.specFor(prior, config)
	if err != nil {
		return change{}, err
	}
	planned := change{private: prior.private, note: noteOf(prior.values)}
	planned.values = config.with(map[string]any{"objects": unknown, "pending": nil, "owner_id": plannedOwner(config, prior.values.get("owner_id"))})
	if len(state.members) > 0 && !config.known("yaml", "namespace", "kube_config") {
		problem.Warn(ctx, problem.New("The bundle's changes are not known yet", "The bundle depends on values that are known only after apply. "+
			"Objects that turn out to have left it will be deleted, and any whose immutable fields change will be recreated."))
	}
	if !config.known("yaml", "namespace") {
		return planned, nil
	}
	if config.known("sensitive_fields") {
		planned.values = planned.values.with(map[string]any{"objects": textTree(state.members.Plan(spec.Documents, spec.Each.Sensitive))})
	}
	if old, replaces, _ := decodePrivate[bundlePrivate](prior.private); replaces && prior.values == nil {
		return planned, r.planReplacement(ctx, config, spec, bundle.Open(old.Members, nil, nil), noteIn(prior.private))
	}
	if err := r.planDeletes(ctx, config, spec.Deletions(state.members, lifecycle.Destroyed)); err != nil {
		return planned, err
	}
	return planned, r.checking(config, func(c *session.Cluster) error { return bundle.Check(ctx, c, spec, state.members) })
}

func (r bundleResource) planReplacement(ctx context.Context, config attributes, spec bundle.Spec, old bundle.State, first note) error {
	spec.Policy, spec.Owner = first.Policy, first.Owner
	if err := r.planDeletes(ctx, config, bundle.Spec{Policy: first.Policy, Owner: first.Owner}.Deletions(old, lifecycle.Replaced)); err != nil {
		return err
	}
	return r.checking(config, func(c *session.Cluster) error { return bundle.CheckReplacement(ctx, c, spec, old) })
}

func (r bundleResource) planDestroy(ctx context.Context, prior instance) error {
	state, spec, err := r.specFor(prior, prior.values)
	if err != nil {
		return err
	}
	spec.Documents = nil
	return r.planDeletes(ctx, prior.values, spec.Deletions(state.members, lifecycle.Destroyed))
}

func (r bundleResource) planDeletes(ctx context.Context, values attributes, deletions []lifecycle.Deletion) error {
	var faults []error
	for _, d := range deletions {
		d, err := r.planDelete(ctx, r.reachable(values), d)
		if faults = append(faults, err); err == nil && !r.session().Applying() {
			d.Warn(ctx)
		}
	}
	return errors.Join(faults...)
}
