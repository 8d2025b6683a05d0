package policy

import (
	"context"
	"errors"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/run"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/overlay"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// manager is the field manager that all typed resources share.
const manager = "terraform-provider-kubernetes"

// ResourceType is the resource type's name.
const ResourceType = "kubernetes_validating_admission_policy_v1"

// writeInput is what the engine needs for a write, or for its check.
type writeInput struct {
	object.Spec
	Prior      *object.Prior
	adoptionID string
	overlay    overlay.Overlay
	schema     *openapi.Schema
}

func specOf(manifest map[string]any) object.Spec {
	words := object.TypedVocabulary(Field{Fields: []Field{Metadata, Spec}}.argumentPath)
	words.Replan = "Only a new object can have that value."
	return object.Spec{Manifest: manifest, Method: object.CreateOrPatch, Manager: manager, Words: words}
}

func (r writeInput) changeRequest() change.Request {
	request := change.ForObject(ResourceType, r.Spec, r.Prior)
	request.Resend, request.AdoptionID = true, r.adoptionID
	return request
}

// Request returns the stored resource as the engine knows it.
func (s State) Request() change.Request {
	request := change.ForObject(ResourceType, specOf(object.WithName(nil, s.Record.Ref)), s.toPrior())
	request.AdoptionID = s.AdoptionID
	return request
}

func (s State) toPrior() *object.Prior {
	return &object.Prior{Record: s.Record, RefreshSkipped: s.RefreshSkipped}
}

func newWrite(ctx context.Context, c *session.Cluster, wanted Arguments, state *State) (r writeInput, err error) {
	schema, err := schemaOf(ctx, c)
	if err != nil {
		return r, object.Explain(err, wanted.Ref(), "read")
	}
	r.schema = schema
	r.overlay, err = overlay.Parse(payload.Text(wanted.Overlay))
	if err != nil {
		return r, err
	}
	r.Spec = specOf(nil)
	r.Manifest, err = r.overlay.Over(withMaps(wanted.buildManifest()), schema)
	if err = errors.Join(err, r.overlay.Check(wanted.Ref(), schema)); err != nil || state == nil {
		return r, err
	}
	// The stored overlay shows any drift, which the update is to undo.
	stored, err := overlay.Parse(payload.Text(state.Arguments.Overlay))
	if err != nil {
		return r, err
	}
	r.Prior, r.adoptionID = state.toPrior(), state.AdoptionID
	r.Prior.Manifest, err = stored.Over(state.appliedManifest(), schema)
	return r, err
}

// appliedManifest returns the manifest of the state, as far as it has reached the cluster; see withUnsentReasons.
func (s State) appliedManifest() map[string]any {
	manifest := withMaps(s.buildManifest())
	if s.Record.Baseline.Recorded {
		return manifest
	}
	return morph.Remove(manifest, reasons.Expand(manifest))
}

// withMaps lets an update drop labels and annotations one by one, and so keep those of others.
func withMaps(manifest map[string]any) map[string]any {
	for _, name := range []string{"labels", "annotations"} {
		if payload.At(manifest, "metadata", name) == nil {
			manifest = payload.With(manifest, map[string]any{}, "metadata", name)
		}
	}
	return manifest
}

func schemaOf(ctx context.Context, c *session.Cluster) (*openapi.Schema, error) {
	handle, err := c.Open(ctx, Ref(""))
	if err != nil {
		return nil, err
	}
	return c.Schema(ctx, handle.Resource)
}

// PlanRequest returns what a configuration asks of the engine. The state is nil for a new resource, and the cluster may be nil.
// While a value is unknown, the request is unfit for a dry run, and only the overlay is checked.
func PlanRequest(ctx context.Context, c *session.Cluster, config Arguments, state *State) (change.Request, error) {
	// Check the overlay against the cluster only once the name is known. The overlay may set the same name that the
	// arguments turn out to have.
	isNamed := config.Metadata != unknown && payload.At(config.Metadata, "name") != unknown
	if c != nil && isNamed {
		r, err := newWrite(ctx, c, config, state)
		r.Incomplete = !config.isKnown()
		return r.changeRequest(), err
	}
	r := writeInput{Spec: specOf(object.WithName(nil, config.Ref()))}
	r.Incomplete = true
	if state != nil {
		r.Prior, r.adoptionID = state.toPrior(), state.AdoptionID
	}
	return r.changeRequest(), nil
}

// Apply creates the policy, or with a state updates it. With an error there is a new state only if an object may have been made.
func Apply(ctx context.Context, c *session.Cluster, planned Arguments, state *State) (*State, error) {
	r, err := newWrite(ctx, c, planned, state)
	if err != nil {
		return nil, err
	}
	apply := run.Update
	if state == nil {
		apply = run.Create
	}
	outcome, err := apply(ctx, c, r.changeRequest())
	result := outcome.Result
	if result == nil {
		return nil, err
	}
	private := Private{Record: result.Record, Overlay: payload.Text(planned.Overlay), AdoptionID: r.adoptionID}
	if private.Overlay != "" && result.Live != nil {
		private.Baseline = r.overlay.Baseline(result.Live, r.schema)
		private.Removals = r.overlay.Removals(result.Live, r.schema)
	}
	return &State{planned.withUnknownsFrom(result.Record.Ref, result.Live), private}, err
}
