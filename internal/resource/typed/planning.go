package typed

import (
	"cmp"
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// planning completes the draft of a whole object's resource, and checks it against the cluster.
type planning struct {
	*draft
	kind    *kind
	session *session.Session
}

func (p planning) complete(ctx context.Context) error {
	if p.config == nil {
		return p.checkDestroy(ctx)
	}
	if p.kind.plan != nil {
		p.kind.plan(ctx, p.draft)
	}
	if p.state == nil {
		return p.checkCreate(ctx)
	}
	if p.ignoresAll() || p.onlyRespells() {
		p.keepState()
	}
	p.unsettleResults()
	p.private.Prior = new(p.deletion().Record)
	if p.session.Applying() || payload.Equal(p.state, p.plan) {
		return nil
	}
	return p.checkChange(ctx)
}

func (p planning) ignoresAll() bool {
	arguments := payload.Without(payload.Without(p.config, "id"), "timeouts")
	return payload.Equal(arguments, p.kind.arguments().WithoutComputed(p.state))
}

// onlyRespells reports whether the configuration asks, in other words, for the object that an import or an earlier provider has described.
func (p planning) onlyRespells() bool {
	if p.private.ExplicitlySet != nil || len(p.changes) == 0 || !payload.Known(p.config) {
		return false
	}
	isSameObject := p.kind.refIn(p.state) == p.kind.refIn(p.plan)
	return isSameObject && p.kind.arguments().SameLocals(p.state, p.plan) && payload.Equal(p.operation(nil).objects())
}

// unsettleResults makes unknown what any write changes, so that dependents get the new values in the same apply.
func (p planning) unsettleResults() {
	if !p.changesObject() && !p.private.Unfinished {
		return
	}
	p.set("metadata[0].resource_version", unknown)
	if attr.Digits(attr.In(p.state, "metadata")["generation"]) != "" {
		p.set("metadata[0].generation", unknown)
	}
	if _, has := p.state["status"]; has && p.private.Unfinished {
		p.set("status", unknown)
	}
}

// operation returns the one that would carry the plan out.
func (p planning) operation(c *session.Cluster) *operation {
	named := p.state
	if named == nil {
		named = p.plan
	}
	r := request{client: c, session: p.session, state: p.state, plan: p.plan, config: p.config}
	return &operation{request: r, kind: p.kind, ref: p.kind.refIn(named), private: &p.private}
}

func (p planning) deletion() object.Deletion {
	return object.Deletion{Record: p.private.record(p.kind.refIn(p.state), p.state), Policy: p.kind.deletion}
}

// checkChange is for the first call of a plan. The CLI drops the warnings of a replacement's second.
func (p planning) checkChange(ctx context.Context) error {
	d := p.deletion()
	if len(p.replacing()) == 0 {
		if err := p.checkUpdate(ctx); err != nil {
			return inArguments(err, p.kind.arguments())
		}
	}
	switch ref := d.Record.Ref; {
	case len(p.replacing()) == 0:
		object.WarnOfDrift(ctx, object.Spec{}, object.Prior{Record: d.Record})
		p.warnOfUnseen(ctx, ref)
	case d.Deletes() && d.HoldsData() && d.TakesAlong() == "":
		problem.Warn(ctx, problem.New("Data may be lost with "+ref.String(), "This plan deletes %s and creates it anew, for a change of:\n\n%s\n\n"+
			"The data in its volume may be deleted with it. To keep it, undo the change.", ref, problem.Indented(morph.Texts(p.replacing()))))
	default:
		d.Warn(ctx)
	}
	return nil
}

// warnOfUnseen explains an update for which the plan has no changed argument to show.
func (p planning) warnOfUnseen(ctx context.Context, ref cluster.Ref) {
	if p.private.Unfinished && !p.changesObject() {
		problem.Warn(ctx, problem.New("The last apply did not finish: "+ref.String(), "The wait for %s failed, so this plan waits for it again.", ref))
	}
	if len(p.zeroed) > 0 {
		problem.Warn(ctx, problem.New("A zero value will be set on "+ref.String(), "These arguments are now written as false or 0. "+
			"The state shows the same for one that is not set, but the cluster tells them apart:\n\n%s", problem.Indented(p.zeroed)))
	}
}

// checkUpdate tries the update by a dry run, and makes it a replacement if the server takes the change only in a new object.
// The second plan may not add a replacement, and is told from the first by the refresh that it lacks.
func (p planning) checkUpdate(ctx context.Context) error {
	c, unreachable := p.session.Provider()
	if unreachable != nil || !p.changesObject() {
		return nil
	}
	o := p.operation(c)
	if !payload.Known(p.config) || !p.session.Refreshed(o.ref) {
		return p.checkOverlay(ctx, c)
	}
	save, _, err := o.save(ctx, &object.Prior{Record: o.record()})
	if err != nil {
		return err
	}
	anew := planning{newDraft(p.kind.arguments(), p.config, nil, privateData{}), p.kind, p.session}.operation(c)
	successor, _, err := anew.save(ctx, nil)
	if err != nil {
		return err
	}
	replace, err := save.Check(ctx, c, successor.Manifest)
	if replace {
		for i, change := range p.changes {
			p.changes[i].Replaces = !change.Steers && change.Path[0] != morph.PathOf("metadata")[0]
		}
	}
	if replace && len(p.replacing()) == 0 {
		// The CLI heeds only an argument that changes, and this one always does.
		p.changes = append(p.changes, attr.Change{Path: morph.KnownPath("metadata[0].resource_version"), Replaces: true})
	}
	return err
}

func (p planning) checkOverlay(ctx context.Context, c *session.Cluster) error {
	o := p.operation(c)
	l, err := layerOf(ctx, c, o.ref, payload.Text(p.config, "overlay"))
	if l.IsBlank() {
		return nil
	}
	if err = cmp.Or(err, l.Check(o.ref, l.schema)); err != nil || !payload.Known(p.config["metadata"]) {
		return err
	}
	_, after := o.objects()
	_, err = l.over(after)
	return err
}

// checkCreate learns of a replacement from the first call or, for a tainted resource, from its refresh.
func (p planning) checkCreate(ctx context.Context) error {
	// A connection that does not work has its error where it is needed.
	c, _ := p.session.Provider()
	o, old := p.operation(c), p.private.Prior
	if c != nil {
		c.Expect(object.WithName(nil, o.ref))
		if private, found := c.Manager(o.ref); found && old == nil {
			old = decodePrivateData(private).Prior
		}
		if err := p.checkOverlay(ctx, c); err != nil {
			return err
		}
	}
	p.private = (privateData{Prior: old, Next: p.private.Next})
	if old == nil || p.session.Applying() {
		return nil
	}
	d := object.Deletion{Record: *old, Why: object.Replaced}
	if err := p.checkDelete(ctx, &d); err != nil || c == nil || !payload.Known(p.config) || p.kind.builtInName != "" {
		return err
	}
	d.Warn(ctx)
	save, _, err := o.save(ctx, nil)
	if err == nil {
		err = object.CheckSuccessor(ctx, c, save.Spec, *old)
	}
	return inArguments(err, p.kind.arguments())
}

func (p planning) checkDestroy(ctx context.Context) error {
	d := p.deletion()
	d.Why, p.private.Destroying = object.Destroyed, true
	if err := p.checkDelete(ctx, &d); err != nil {
		return err
	}
	d.Warn(ctx)
	if c, unreachable := p.session.Provider(); unreachable == nil && !p.session.Applying() {
		return object.PlanLeaving(ctx, c, d)
	}
	return nil
}

// checkDelete also adds to the deletion the names of what goes along.
func (p planning) checkDelete(ctx context.Context, d *object.Deletion) (err error) {
	c, unreachable := p.session.Provider()
	if unreachable != nil {
		return d.CheckKind(p.session.Protected)
	}
	*d, err = object.PlanDelete(ctx, c, *d)
	return err
}
