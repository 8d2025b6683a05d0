package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/writeonly"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Observation is what a refresh found.
type Observation struct {
	*Result
	// Manifest is the applied one with the drift written in.
	Manifest map[string]any
	// Mark is the id of the owner that adopted the object, or "".
	Mark string
	// Retired says that the object exists, but no longer in the manifest's version. Nothing else is then known.
	Retired bool
	// LostWriteOnly says that a write-only value is no longer in the object.
	LostWriteOnly bool
}

// Refresh reads an object and finds its drift from spec.Manifest, which is the stored one.
// It returns nil only on the server's word that the object, or its whole kind, does not exist.
func Refresh(ctx context.Context, client *cluster.Client, spec Spec, record Record) (*Observation, error) {
	if record.Applied != nil {
		spec.Manifest = record.Applied
	}
	o := newOperation(client, spec, &Prior{Manifest: spec.Manifest, Record: record})
	o.ref = record.Ref
	ctx, done := o.relay(ctx)
	defer done()
	err := o.locate(ctx)
	if err == nil && o.live != nil && o.handle.Ref.APIVersion != record.Ref.APIVersion {
		problem.Warn(ctx, problem.New("The API version is retired", "%s exists, but the cluster no longer serves it as %s, "+
			"so drift is not shown. Move the manifest to %s.", o.ref, record.Ref.APIVersion, o.handle.Ref.APIVersion))
		return &Observation{Retired: true}, nil
	}
	if err == nil && o.live != nil {
		o.ref = o.handle.Ref
		err = o.convert(client.Schema(ctx, o.handle.Resource))
	}
	if err != nil {
		return nil, o.explain(err, "read")
	}
	if o.live == nil {
		return nil, nil
	}
	return o.observe(record), nil
}

func (o *operation) observe(record Record) *Observation {
	drift := slices.DeleteFunc(record.Baseline.Drift(o.body, record.Visible(o.live), o.schema),
		func(d morph.Difference) bool { return o.isComputed(d.Path) })
	seen := &Observation{Manifest: o.Manifest, Mark: Mark(o.live)}
	record.Applied, record.Drift = nil, nil
	if len(drift) > 0 {
		record.Applied, seen.Manifest = o.Manifest, morph.WriteDrift(o.Manifest, o.body, drift, o.mask())
	}
	for _, d := range drift {
		var by []string
		if d.Live != nil {
			by = ownership.Owners(o.live, o.body, o.schema, d.Path)
		}
		record.Drift = append(record.Drift, Drift{d.Path, by})
	}
	if record.WriteOnly != nil {
		_, complete := writeonly.Pick(o.live, record.WriteOnly)
		seen.LostWriteOnly = !complete
	}
	seen.Result = o.result(o.live, record)
	return seen
}

// locate reads a recorded object, in another version if need be. It leaves live nil if the object is gone.
func (o *operation) locate(ctx context.Context) error {
	handle, err := o.client.Open(ctx, o.ref)
	if err == nil {
		err = o.readAt(ctx, handle)
	}
	// Discovery trails a CRD's changes by a moment.
	for backoff := (cluster.Backoff{}); errors.Is(err, cluster.ErrNoKind); {
		resource, missing := o.client.AnyVersion(ctx, o.kind())
		if errors.Is(missing, cluster.ErrNoKind) {
			return o.confirmKindGone(ctx)
		}
		if missing != nil {
			return missing
		}
		if err = o.readAt(ctx, o.client.Handle(resource, o.ref)); errors.Is(err, cluster.ErrNoKind) && !backoff.Wait(ctx, schemaLag) {
			break
		}
	}
	return err
}

func (o *operation) readAt(ctx context.Context, handle cluster.Handle) (err error) {
	if o.handle = handle; o.metadataOnly {
		o.handle = handle.Metadata()
	}
	o.live, err = o.handle.Get(ctx)
	return err
}

// confirmKindGone tells a deleted CRD from one that serves no version for now, where the user may look.
func (o *operation) confirmKindGone(ctx context.Context) error {
	plural := o.prior.Record.Plural
	if plural == "" || o.kind().BuiltIn() {
		return nil
	}
	crds := cluster.Resource{APIVersion: kinds.CRD.Group + "/v1", Kind: kinds.CRD.Name, Plural: "customresourcedefinitions"}
	name := plural + "." + o.kind().Group
	crd, err := o.client.Handle(crds, cluster.Ref{Name: name}).Get(ctx)
	if crd != nil && cluster.Meta(crd, "deletionTimestamp") == "" {
		return problem.New("The kind is not served", "The CRD %s exists but serves no version, so its objects may still be stored. "+
			"Serve a version again, or remove this resource from the state.", name)
	}
	if cluster.Code(err) == http.StatusForbidden {
		return nil
	}
	return err
}

// WarnOfDrift says who changed the fields that applying after puts back.
func WarnOfDrift(ctx context.Context, after map[string]any, prior Prior) {
	// Without a schema the bodies keep the manifests' own spelling, and so compare as those do.
	wanted, _ := morph.Body(after, nil)
	refreshed, _ := morph.Body(prior.Manifest, nil)
	var lines []string
	for _, drift := range prior.Record.Drift {
		switch {
		case payload.Equal(drift.Path.Get(wanted), drift.Path.Get(refreshed)):
		case len(drift.By) == 0:
			lines = append(lines, fmt.Sprintf("  %s was removed", drift.Path))
		default:
			lines = append(lines, fmt.Sprintf("  %s was changed by %s", drift.Path, strings.Join(drift.By, " and ")))
		}
	}
	if len(lines) > 0 {
		problem.Warn(ctx, problem.New("The object was changed outside Terraform", "%s differs from what was applied:\n\n%s\n\n"+
			"Applying restores the configured values. To leave a field to others, list it in computed_fields.", prior.Record.Ref, listed(lines)))
	}
}
