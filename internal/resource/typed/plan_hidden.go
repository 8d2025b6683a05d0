package typed

import (
	"context"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// This file plans an update of a state that has placeholders. A configured value always differs from its placeholder,
// although the cluster may have that very value. The plan keeps the update, so that dependent resources get the
// configured value. Only the live values can tell whether the object changes.

// compareWithLiveValues replaces the object only for what really changes, and says so if nothing does.
func (p planning) compareWithLiveValues(ctx context.Context, c *session.Cluster) error {
	if !p.changesObject() || !hasPlaceholder(p.state) {
		return nil
	}
	o := p.newOperation(c)
	var (
		l   schemaOverlay
		err error
	)
	if c != nil {
		l, err = loadOverlay(ctx, c, o.ref, payload.Text(p.state, "overlay"))
	}
	if err != nil {
		return err
	}
	o, err = o.withLiveValues(ctx, l)
	if err != nil {
		return err
	}
	actual := p.keepActualReplacements(ctx, o.config, o.state)
	if c != nil && !actual.changesObject() && !p.private.needsApply() {
		problem.Warn(ctx, problem.New("The cluster already has the configured values: "+o.ref.String(),
			"The state has a placeholder for each hidden value of %s that was imported or had drifted. "+
				"The apply stores the configured values in their place, and does not change the object.", o.ref))
	}
	return nil
}

// keepActualReplacements drafts the plan again from a configuration and a state without placeholders, and keeps only
// the replacements which that draft has too. The returned draft has live values, and must not be shown.
func (p planning) keepActualReplacements(ctx context.Context, config, state map[string]any) *draftPlan {
	quiet, _ := problem.Collect(ctx)
	actual := planning{newDraft(p.kind.arguments(), config, state, p.private), p.kind, p.session}
	actual.findChanges(quiet)
	for i, changed := range p.changes {
		p.changes[i].Replaces = changed.Replaces && slices.ContainsFunc(actual.changes, func(other attr.Change) bool {
			return other.Replaces && slices.Equal(other.Path, changed.Path)
		})
	}
	return actual.draftPlan
}
