package policy

import (
	"context"
	"errors"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/overlay"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// manager is that of every typed resource.
const manager = "terraform-provider-kubernetes"

// request is what package object needs for a write, or for its check.
type request struct {
	object.Save
	overlay overlay.Overlay
	schema  *openapi.Schema
}

func newRequest(ctx context.Context, c *session.Cluster, wanted Arguments, state *State) (r request, err error) {
	schema, err := schemaOf(ctx, c)
	if err != nil {
		return r, object.Explain(err, wanted.Ref(), "read")
	}
	r.schema = schema
	r.overlay, err = overlay.Parse(payload.Text(wanted.Overlay))
	if err != nil {
		return r, err
	}
	r.Spec = object.Spec{
		Manager: manager,
		Advice:  object.Advice{Exists: "import it", Replan: "Only a new object can have that value."},
	}
	r.Manifest, err = r.overlay.Over(withMaps(wanted.manifest()), schema)
	if err = errors.Join(err, r.overlay.Check(wanted.Ref(), schema)); err != nil || state == nil {
		return r, err
	}
	// The stored overlay shows any drift, which the update is to undo.
	stored, err := overlay.Parse(payload.Text(state.Arguments.Overlay))
	if err != nil {
		return r, err
	}
	r.Prior = &object.Prior{Record: state.Record}
	r.Prior.Manifest, err = stored.Over(state.sent(), schema)
	return r, err
}

// sent returns the manifest of the state, as far as it has reached the cluster; see withUnsentReasons.
func (s State) sent() map[string]any {
	manifest := withMaps(s.manifest())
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

// Check tries a configuration by a dry run: as an update of the state if there is one, else in place of the old object if there is one.
// While a value is unknown, only the overlay is checked.
func Check(ctx context.Context, c *session.Cluster, config Arguments, state *State, old *object.Record) error {
	if config.Metadata == unknown || payload.At(config.Metadata, "name") == unknown {
		// The overlay may name the object as the arguments turn out to.
		return nil
	}
	r, err := newRequest(ctx, c, config, state)
	switch {
	case err != nil || !config.known():
	case state != nil:
		object.WarnOfDrift(ctx, r.Spec, *r.Prior)
		_, err = r.Check(ctx, c, r.Manifest)
	case old != nil:
		err = object.CheckSuccessor(ctx, c, r.Spec, *old)
	default:
		err = object.CheckCreate(ctx, c, r.Spec)
	}
	return inArguments(err)
}

// Apply creates the policy, or with a state updates it. With an error there is a new state only if an object may have been made.
func Apply(ctx context.Context, c *session.Cluster, planned Arguments, state *State) (*State, error) {
	r, err := newRequest(ctx, c, planned, state)
	if err != nil {
		return nil, err
	}
	result, err := r.Run(ctx, c)
	if result == nil {
		return nil, inArguments(err)
	}
	private := Private{Record: result.Record, Overlay: payload.Text(planned.Overlay)}
	if private.Overlay != "" && result.Live != nil {
		private.Baseline = r.overlay.Baseline(result.Live, r.schema)
	}
	return &State{planned.filledIn(result.Record.Ref, result.Live), private}, err
}

// inArguments rewrites a refusal so that it names fields as the configuration does.
func inArguments(err error) error {
	refused, isProblem := errors.AsType[*problem.Problem](err)
	causes := apierror.Of(err).Causes
	if !isProblem || len(causes) == 0 {
		return err
	}
	reworded := *refused
	reworded.Summary = strings.Replace(refused.Summary, "The manifest", "The configuration", 1)
	for _, cause := range causes {
		// A field that is no path is left as the server wrote it.
		path, _ := morph.ParsePath(cause.Field)
		argument := Field{Fields: []Field{Metadata, Spec}}.argument(path)
		reworded.Detail = strings.ReplaceAll(reworded.Detail, "  "+path.String()+": ", "  "+argument.String()+": ")
	}
	return &reworded
}
