package lifecycle

import (
	"context"
	"errors"
	"net/http"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/refusal"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/writeonly"
)

// Observation is what a refresh found.
type Observation struct {
	*Result
	// Manifest is the applied one with the drift written in.
	Manifest map[string]any
	// Retired says that the object exists, but no longer in the manifest's version. Nothing else is then known.
	Retired bool
	// LostWriteOnly says that a write-only value is no longer in the object.
	LostWriteOnly bool
}

// Refresh reads an object and finds its drift from spec.Manifest, which is the stored one.
// It returns nil only on the server's word that the object, or its whole kind, does not exist.
func Refresh(ctx context.Context, c *session.Cluster, spec Spec, record Record) (*Observation, error) {
	in := recordedIntent(spec, record)
	r, live, err := locate(ctx, c, in, wholeObject)
	switch {
	case err != nil || live == nil:
		return nil, in.subject(r).explain(err, "read")
	case record.Unconfirmed && !record.describes(live):
		// Our create never arrived.
		return nil, nil
	case r.handle.Ref.APIVersion != record.Ref.APIVersion:
		problem.Warn(ctx, problem.New("The API version is retired", "%s exists, but the cluster no longer serves it as %s, "+
			"so drift is not shown. Move the manifest to %s.", in.ref, record.Ref.APIVersion, r.handle.Ref.APIVersion))
		return &Observation{Retired: true}, nil
	}
	schema, err := c.Schema(ctx, r.handle.Resource)
	if err != nil {
		return nil, in.subject(r).explain(err, "read")
	}
	return observe(r, in.converted(r.handle.Ref, schema), record, live), nil
}

func observe(r remote, in intent, record Record, live map[string]any) *Observation {
	seen := &Observation{}
	seen.Manifest, record.Drift = in.driftIn(live, record)
	if record.Applied = nil; len(record.Drift) > 0 {
		record.Applied = in.Manifest
	}
	if record.WriteOnly != nil {
		_, complete := writeonly.Pick(live, record.WriteOnly)
		seen.LostWriteOnly = !complete
	}
	seen.Result = newResult(r, in, live, record)
	return seen
}

func wholeObject(handle cluster.Handle) cluster.Handle { return handle }

// locate reads the chosen extent of a recorded object, in another version if need be. Live is nil if the object is gone.
func locate(ctx context.Context, c *session.Cluster, in intent, extent func(cluster.Handle) cluster.Handle) (r remote, live map[string]any, err error) {
	handle, err := c.Open(ctx, in.ref)
	if r = (remote{extent(handle), in.redactor()}); err == nil {
		live, err = r.get(ctx)
	}
	// Discovery trails a CRD's changes by a moment.
	for backoff := (cluster.Backoff{}); errors.Is(err, cluster.ErrNoKind); {
		resource, missing := c.AnyVersion(ctx, in.kind())
		if errors.Is(missing, cluster.ErrNoKind) {
			return r, nil, confirmKindGone(ctx, c, in.prior.Record)
		}
		if missing != nil {
			return r, nil, missing
		}
		r.handle = extent(c.Handle(resource, in.ref))
		if live, err = r.get(ctx); errors.Is(err, cluster.ErrNoKind) && !backoff.Wait(ctx, schemaLag) {
			break
		}
	}
	return r, live, err
}

// confirmKindGone tells a deleted CRD from one that serves no version for now, where the user may look.
func confirmKindGone(ctx context.Context, c *session.Cluster, record Record) error {
	kind := record.Ref.GroupKind()
	if record.Plural == "" || kind.BuiltIn() {
		return nil
	}
	crds := cluster.Resource{APIVersion: kinds.CRD.Group + "/v1", Kind: kinds.CRD.Name, Plural: "customresourcedefinitions"}
	name := record.Plural + "." + kind.Group
	crd, err := c.Handle(crds, cluster.Ref{Name: name}).Get(ctx)
	if crd != nil && !isTerminating(crd) {
		return problem.New("The kind is not served", "The CRD %s exists but serves no version, so its objects may still be stored. "+
			"Serve a version again, or remove this resource from the state.", name)
	}
	if refusal.Code(err) == http.StatusForbidden {
		return nil
	}
	return err
}
