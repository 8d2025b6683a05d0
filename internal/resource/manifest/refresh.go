package manifest

import (
	"cmp"
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/migrate"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// Refresh returns the state as the cluster has it, with its view in that shape, or nil if the object is gone.
func (s State) Refresh(ctx context.Context, c *session.Cluster, shape morph.Shape) (*State, error) {
	seen, err := object.Refresh(ctx, c, s.Spec, s.Record)
	switch {
	case err != nil:
		return nil, err
	case seen == nil:
		return s.ifExpired(ctx, c)
	case seen.Retired:
		return &s, nil
	}
	if !seen.Record.UnrecordedWrite {
		s.Shape = shape
	}
	return new(s.observed(seen)), nil
}

func (s State) observed(seen *object.Observation) State {
	s.Manifest = seen.Manifest
	if s.Stub {
		// The plan of an import prints this manifest, and the refresh has no configuration that could show an env value.
		s.Manifest, s.Stub = morph.WithoutEnvValues(migrate.Extract(seen.Live, seen.Schema)), false
	}
	s.Record, s.Pending = seen.Record, cmp.Or(s.Unfinished, seen.Record.Unsettled())
	s.PendingCode, s.Run, s.Expired = "", change.ProgressOf(seen.Live), false
	if seen.LostWriteOnly {
		s.Pending, s.PendingCode = cmp.Or(s.Unfinished, object.LostWriteOnly.Sentence()), object.LostWriteOnly
	}
	if s.Record.Takeover {
		s.AdoptionID = s.Record.AdoptionID
	}
	if s.Record.UnrecordedWrite {
		// That write may have had write-only values which the state knows nothing of, so the view stays as it was.
		return s
	}
	return s.showing(s.show(seen.Live, seen.Schema, s.Shape, s.Object))
}

// ifExpired returns the state of a Job that has removed itself, or nil for any other object that is gone.
func (s State) ifExpired(ctx context.Context, c *session.Cluster) (*State, error) {
	expired, err := check.Expired(ctx, c, s.recorded(), s.Unfinished != "")
	if expired == nil {
		return nil, err
	}
	s.Manifest = object.Prior{Manifest: s.Spec.Manifest, Record: s.Record}.Applied()
	s.Record, s.Expired = expired.Record, true
	s.Pending, s.PendingCode, s.Unfinished = "", "", ""
	return &s, nil
}
