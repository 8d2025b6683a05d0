package manifest

import (
	"context"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/run"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// Plan is what an apply carries out.
type Plan struct {
	Config
	// View is the planned one, with its unknowns.
	View morph.View
	// Shape is that of a new object's view. An update keeps the state's.
	Shape morph.Shape
	// Wait is nil for no wait.
	Wait *wait.Spec
}

// Create makes or adopts the object. With an error there is a state only if an object may have been made, or has been inherited.
// The state's AdoptionID is set if the object was adopted.
func Create(ctx context.Context, c *session.Cluster, plan Plan) (*State, error) {
	request := plan.CreateRequest()
	request.Wait = plan.Wait
	outcome, err := run.Create(ctx, c, request)
	return applied(ctx, plan, outcome.Result, err), err
}

// Update changes the object. With an error the state is nil if the prior one still holds.
func (s State) Update(ctx context.Context, c *session.Cluster, plan Plan, changes Changes) (*State, error) {
	plan.Shape = s.Shape
	request := s.UpdateRequest(plan.Config, changes)
	request.Wait = plan.Wait
	outcome, err := run.Update(ctx, c, request)
	if err == nil && outcome.Result == nil {
		return new(s.leftExpired(plan)), nil
	}
	return applied(ctx, plan, outcome.Result, err), err
}

// leftExpired returns the state after an update that did not run an expired Job again. It shows the Job as it was last seen.
func (s State) leftExpired(plan Plan) State {
	s.Config = plan.Config
	s.Object, _ = morph.Conform(plan.View.Object, s.Object)
	s.Hidden, _ = morph.Conform(plan.View.Hidden, s.Hidden)
	s.Expired, s.Refreshed, s.Pending, s.PendingCode, s.Unfinished = true, false, "", "", ""
	return s
}

// applied is what was planned, with the unknowns filled in. The next refresh corrects the rest.
func applied(ctx context.Context, plan Plan, result *object.Result, failure error) *State {
	if result == nil {
		return nil
	}
	live := result.Live
	if live == nil {
		live = object.WithName(nil, result.Record.Ref)
	}
	view := plan.show(live, result.Schema, plan.Shape, plan.View.Object)
	conformed, contradicted := morph.Conform(plan.View.Object, view.Object)
	// A plan that begins to hide a value has left it in place on purpose.
	contradicted = slices.DeleteFunc(contradicted, func(path morph.Path) bool { return path.Get(view.Object) == morph.HiddenValue })
	view.Object = conformed
	view.Hidden, _ = morph.Conform(plan.View.Hidden, view.Hidden)
	state := State{Config: plan.Config, Private: Private{Record: result.Record, Run: change.ProgressOf(result.Live), Shape: plan.Shape}}.showing(view)
	if result.Adopted {
		state.AdoptionID = plan.Spec.AdoptionID
	}
	if failure != nil {
		state.Unfinished = object.Unfinished(failure)
		state.Pending = state.Unfinished
	} else {
		warnOfContradictions(ctx, result, contradicted)
	}
	return &state
}

func warnOfContradictions(ctx context.Context, result *object.Result, paths []morph.Path) {
	fields := morph.Texts(slices.DeleteFunc(paths, morph.PathOf("metadata").Covers))
	if len(fields) > 0 {
		problem.Warn(ctx, problem.New("The cluster changed more than was planned", "%s was applied, and the cluster also has other values than planned at %s. "+
			"`object` shows them after the next refresh. List such fields in computed_fields to have them in the same apply.",
			result.Record.Ref, strings.Join(fields, ", ")))
	}
}
