package kubectl

import (
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/run"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
)

// Apply creates the object, takes one that exists, or updates the state's. With an error the result is nil if the prior state still holds.
func (p Provider) Apply(ctx context.Context, c *session.Cluster, prior State, a Arguments) (*State, error) {
	request, err := p.request(prior, a)
	if err != nil {
		return nil, err
	}
	apply := run.Create
	if prior.exists() {
		apply, request.Resend = run.Update, true
	}
	outcome, failure := apply(ctx, c, request)
	result := outcome.Result
	switch {
	case result == nil && failure != nil:
		return nil, failure
	case result == nil:
		// A Job that has run and removed itself was not run again.
		prior.Arguments = a
		return new(prior.expired(prior.Private.Record)), nil
	}

	state := State{Arguments: a, Private: Private{Record: result.Record, AdoptionID: prior.Private.AdoptionID, Run: change.ProgressOf(result.Live)}}
	if result.Adopted && !a.ApplyOnly {
		state.Private.AdoptionID = request.Spec.AdoptionID
	}
	if failure != nil {
		state.Private.Unfinished = object.Unfinished(failure)
	}
	return new(p.describe(state, result.Live)), failure
}

// expired returns the state of a Job that has removed itself. It shows the Job as it was last seen.
func (s State) expired(record object.Record) State {
	s.Private = Private{Record: record, AdoptionID: s.Private.AdoptionID, Run: s.Private.Run, Expired: true}
	s.Pending, s.Drift, s.LiveFingerprint = "", "", s.Fingerprint
	return s
}
