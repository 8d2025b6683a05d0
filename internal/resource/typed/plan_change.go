package typed

import (
	"cmp"
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// This file passes a draft plan to the engine, which checks it against the cluster.

// newPlanner returns the engine's planner. It ignores a connection error, which the calls that need the cluster report.
func (p planning) newPlanner() check.Planner {
	c, _ := p.session.Provider()
	return check.Planner{Session: p.session, Cluster: c}
}

func (p planning) priorRecord() object.Record {
	return p.private.toRecord(p.kind.refIn(p.state), p.state)
}

func (p planning) planDestroy(ctx context.Context) error {
	plan, err := p.newPlanner().Destroy(ctx, p.kind.storedRequest(p.priorRecord(), p.private))
	p.private.Note = plan.Note
	return err
}

// planCreate checks a create, and keeps the private data that the delete of a replaced object will need.
func (p planning) planCreate(ctx context.Context) error {
	planner, note := p.newPlanner(), p.private.Note
	p.private = privateData{Prior: p.private.Prior, AdoptionID: p.private.AdoptionID, RefreshSkipped: p.private.RefreshSkipped, Next: p.private.Next}
	// A new object has no live value for a placeholder to stand for. In a replacement, this error saves the old object.
	if err := object.RefuseUnfilled("The configuration", p.config); err != nil {
		return err
	}
	request, err := p.changeRequest(ctx, planner.Cluster, nil)
	if err != nil {
		return err
	}
	if p.kind.builtInName != "" {
		// Plan without a manifest. The cluster recreates a built-in object itself, so there is no create to dry-run,
		// and nothing to hand off to.
		request = p.kind.changeRequest(p.kind.specOf(nil), nil, p.private)
	}
	plan, err := planner.Create(ctx, request, note)
	p.private.Note = plan.Note
	if err == nil && p.private.Prior == nil && p.kind.builtInName == "" {
		err = p.checkValidity(ctx, planner.Cluster, request.Spec)
	}
	if p.private.Prior == nil {
		tainted := decodePrivateData(plan.Private)
		p.private.Prior, p.private.AdoptionID = tainted.Prior, tainted.AdoptionID
	}
	return err
}

// planUpdate checks an update. If the engine finds that the object must be replaced, it marks the changed arguments as
// forcing the replacement.
func (p planning) planUpdate(ctx context.Context) error {
	planner, record := p.newPlanner(), p.priorRecord()
	p.private.Prior = &record
	if p.session.Applying() {
		return nil
	}
	request, err := p.updateRequest(ctx, planner.Cluster)
	if err != nil {
		return err
	}
	// Pass false for the refresh, because these resource types store no sign of having been refreshed.
	plan, err := planner.Update(ctx, request, request.Ownership, false)
	p.private.Note = plan.Note
	switch {
	case plan.MustReplace && !request.MustReplace:
		p.forceReplacement()
	case !plan.MustReplace && request.Resend:
		p.warnOfRepeatedWait(ctx, record.Ref)
	}
	return err
}

// updateRequest returns the engine's request for an update. It makes no API request if the plan does not write to the
// object.
func (p planning) updateRequest(ctx context.Context, c *session.Cluster) (change.Request, error) {
	prior := &object.Prior{Record: p.priorRecord()}
	// Set the timeouts key on both sides before comparing. A type without a timeouts block has no such key in its
	// state.
	isChanged := !payload.Equal(payload.With(p.state, p.state["timeouts"], "timeouts"), payload.With(p.plan, p.plan["timeouts"], "timeouts"))
	mustReplace := len(p.pathsRequiringReplace()) > 0
	if !isChanged && !p.kind.groupKind().Scalable() {
		return p.kind.storedRequest(prior.Record, p.private), nil
	}
	needsWrite := p.changesObject() || p.private.UnrecordedWrite
	if mustReplace || !needsWrite {
		c = nil
	}
	request, err := p.changeRequest(ctx, c, prior)
	request.Resend, request.MustReplace = isChanged, mustReplace
	return request, err
}

// changeRequest returns the request that the apply will make. Without a cluster, or while a value is unknown, it is unfit for a dry run.
func (p planning) changeRequest(ctx context.Context, c *session.Cluster, prior *object.Prior) (change.Request, error) {
	o := p.newOperation(c)
	if c != nil && payload.Known(p.config) {
		request, _, err := o.changeRequest(ctx, prior)
		return request, err
	}
	before, after := o.buildOldAndNewObjects()
	if prior != nil {
		prior.Manifest = before
	}
	if namespace := attr.In(p.config, "metadata")["namespace"]; prior == nil && (namespace == unknown || p.config["metadata"] == unknown) {
		after = payload.With(after, unknown, "metadata", "namespace")
	}
	spec := p.kind.specOf(after)
	spec.Incomplete = true
	if c == nil {
		return p.kind.changeRequest(spec, prior, p.private), nil
	}
	return p.kind.changeRequest(spec, prior, p.private), p.checkOverlay(ctx, c)
}

func (p planning) checkOverlay(ctx context.Context, c *session.Cluster) error {
	o := p.newOperation(c)
	l, err := loadOverlay(ctx, c, o.ref, payload.Text(p.config, "overlay"))
	if l.IsBlank() {
		return nil
	}
	if err = cmp.Or(err, l.Check(o.ref, l.schema)); err != nil || !payload.Known(p.config["metadata"]) {
		return err
	}
	_, after := o.buildOldAndNewObjects()
	_, err = l.mergeOver(after)
	return err
}

// forceReplacement marks the changed arguments, once a dry run has shown that only a new object can take them.
func (p planning) forceReplacement() {
	for i, changed := range p.changes {
		p.changes[i].Replaces = !changed.Steers && changed.Path[0] != morph.PathOf("metadata")[0]
	}
	if len(p.pathsRequiringReplace()) == 0 {
		// Mark resource_version as forcing the replacement. Terraform ignores RequiresReplace on an unchanged argument,
		// and resource_version always changes.
		p.changes = append(p.changes, attr.Change{Path: morph.KnownPath("metadata[0].resource_version"), Replaces: true})
	}
}
