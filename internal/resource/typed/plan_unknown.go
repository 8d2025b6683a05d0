package typed

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// This file keeps the two plans of an update in agreement when the first has unknown values.

// allowForUnknowns makes the draft compatible with the plan in which every unknown value turns out to be unchanged.
// That assumed plan may keep more of the state, and has only the changes that are certain. Adjust must apply the same
// rules to the assumed plan as were applied to this draft.
func (d *draftPlan) allowForUnknowns(fields attr.Fields, adjust func(*draftPlan)) {
	if payload.Known(d.config) {
		return
	}
	assumed := newDraft(fields, fields.AssumeUnchanged(d.config, d.state), d.state, d.private)
	adjust(assumed)

	d.plan = payload.Object(attr.Either(d.plan, assumed.plan))
	for i, changed := range d.changes {
		replacesUnknown := changed.Replaces && !changed.OnceKnown && !payload.Known(changed.Path.Get(d.config))
		// No dry run can tell whether the server takes the change in place.
		d.changes[i].Replaces = replacesUnknown || (changed.MayReplace && !changed.OnceKnown)
	}
	for _, certain := range assumed.changes {
		if certain.Replaces {
			d.changes = slices.DeleteFunc(d.changes, func(c attr.Change) bool { return slices.Equal(c.Path, certain.Path) })
			d.changes = append(d.changes, certain)
		}
	}
}

// dropLateReplacements removes the replacements from the plan that Terraform makes during apply, because Terraform
// fails on a replacement that the first plan lacked. The server then rejects the update, and the next plan replaces the
// object.
//
// A plan without a refresh may also be a first plan with -refresh=false. Such a plan keeps the replacements that
// hashicorp/kubernetes would plan.
func (p planning) dropLateReplacements() error {
	if p.session.PhaseOf(p.kind.refIn(p.state), false) == session.FirstPlan {
		return nil
	}
	isSecondPlan := p.session.IsSurelyApply()
	for i, changed := range p.changes {
		// An update under a new name would write to the old object.
		isRename := changed.Replaces && morph.PathOf("metadata").Covers(changed.Path)
		if isSecondPlan && isRename {
			return problem.New("The name has turned out to be another", "%s gets a new value in %s, which the plan did not know. The object was not changed. "+
				"Plan again, with refreshing on, and the plan shows its replacement.", p.kind.refIn(p.state), changed.Path)
		}
		if isSecondPlan || (changed.OnceKnown && p.kind.replacesOnceRefreshed) {
			p.changes[i].Replaces = false
		}
	}
	return nil
}
