package typed

import (
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// This file plans an update of a state that has placeholders. A configured value always differs from its placeholder,
// although the cluster may have that very value. The plan keeps the update, so that dependent resources get the
// configured value. Only the live values can tell whether the object changes.

// compareWithLiveValues narrows the draft's changes to those that reach the object, and says so if there is none.
func (p planning) compareWithLiveValues(ctx context.Context) error {
	if !p.changesObject() || !hasPlaceholder(p.state) {
		return nil
	}
	var (
		l   schemaOverlay
		err error
	)
	o := p.newOperation(nil)
	// The plan during apply does not ask. It must not find a change that the first plan lacked.
	if c := p.newPlanner().Cluster; c != nil && !p.session.IsSurelyApply() {
		o.client = c
		l, err = loadOverlay(ctx, c, o.ref, payload.Text(p.state, "overlay"))
	}
	if err == nil {
		o, err = o.withLiveValues(ctx, l)
	}
	if err != nil {
		return err
	}
	// This draft has live values, so only its paths may be used.
	actual := planning{newDraft(p.kind.arguments(), o.config, o.state, p.private), p.kind, p.session}
	quiet, _ := problem.Collect(ctx)
	actual.findChanges(quiet)
	p.changes = actual.changes
	if o.client != nil && !p.changesObject() && !p.private.needsApply() {
		problem.Warn(ctx, problem.New("The cluster already has the configured values: "+o.ref.String(),
			"The state has a placeholder for each hidden value of %s that was imported or had drifted. "+
				"The apply stores the configured values in their place, and does not change the object.", o.ref))
	}
	return nil
}
