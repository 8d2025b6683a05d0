package kubectl

import (
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// PlanCreate tries a new resource. The note is the one in the call's private data.
func (p Provider) PlanCreate(ctx context.Context, planner check.Planner, a Arguments, note change.PlanNote) (check.Plan, error) {
	request, err := p.request(State{}, a)
	if err != nil {
		return check.Plan{}, err
	}
	a.warnOfIgnored(ctx, planner)
	return planner.Create(ctx, request, note)
}

// PlanUpdate tries a change of a resource that exists. Resends says that the apply is to write to the object.
func (p Provider) PlanUpdate(ctx context.Context, planner check.Planner, s State, a Arguments, resends bool) (check.Plan, error) {
	request, err := p.request(s, a)
	if err != nil {
		return check.Plan{}, err
	}
	a.warnOfIgnored(ctx, planner)
	request.Resend, request.MustReplace = resends, s.needsNewResource(a, request.Spec)
	if request.MustReplace && planner.Session.IsSurelyApply() {
		// Terraform fails on a replacement that the first plan lacked.
		return check.Plan{}, problem.New("The manifest names another object", "yaml_body has turned out to have another apiVersion, kind, name or namespace than %s, "+
			"which the plan did not know. The object was not changed. Plan again, and the plan shows its replacement.", s.Private.Record.Ref)
	}
	return planner.Update(ctx, request, request.Ownership, false)
}

// needsNewResource reports whether the arguments themselves call for a replacement. A text that is unknown does so only under force_new.
func (s State) needsNewResource(a Arguments, spec object.Spec) bool {
	if a.ForceNew && a.YAML != s.YAML {
		return true
	}
	if a.IsUnknown {
		return false
	}
	// The stored text has been read by now.
	stored, _ := s.manifest()
	hasOtherVersion := spec.Manifest["apiVersion"] != stored["apiVersion"] && !a.UpgradeAPIVersion
	return hasOtherVersion || object.Renamed(spec.Manifest, object.Prior{Manifest: stored, Record: s.Private.Record}) != nil
}

func (a Arguments) warnOfIgnored(ctx context.Context, planner check.Planner) {
	if read, err := readBody(a.YAML); err == nil && !planner.Session.Applying() {
		read.warnOfIgnored(ctx)
	}
}
