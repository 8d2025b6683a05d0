package check

import (
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// RenameOutcome is how a plan goes on, once it has compared a manifest's name with the recorded object's.
type RenameOutcome int

// The outcomes.
const (
	// CheckUpdate is for the same object.
	CheckUpdate RenameOutcome = iota
	// MustReplace is for another object.
	MustReplace
	// SkipChecks is for the second plan, in which Terraform accepts no new replacement.
	SkipChecks
)

// Rename compares a manifest's name with the recorded object's, and says why a resource is replaced.
func Rename(ctx context.Context, phase session.Phase, spec object.Spec, prior object.Prior) RenameOutcome {
	renamed := object.Renamed(spec.Manifest, prior)
	switch {
	case renamed != nil && phase == session.SecondPlan:
		problem.Warn(ctx, problem.New("The manifest names another object", "%s now has another %s, and the apply will refuse that. "+
			"Only a plan that refreshes and knows the new name can replace it.", prior.Record.Ref, renamed))
		return SkipChecks
	case renamed != nil:
		problem.Warn(ctx, problem.New("The resource must be replaced",
			"%s is no longer the object that the manifest names: its %s changes, or is not known until apply.", prior.Record.Ref, renamed))
		return MustReplace
	case phase == session.SecondPlan:
		return SkipChecks
	}
	return CheckUpdate
}
