package object

import (
	"context"
	"errors"
	"net/http"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// extent is how much of an object is read.
type extent func(cluster.Handle) cluster.Handle

func wholeObject(handle cluster.Handle) cluster.Handle { return handle }

// locate reads the chosen extent of a recorded object, in another version if need be. Live is nil if the object is gone.
func locate(ctx context.Context, c Cluster, in intent, extent extent) (r remote, live map[string]any, err error) {
	return Listing(nil).locate(ctx, c, in, extent)
}

// locate refuses an object of another cluster. A part of an object never was ours, and may be set in any cluster.
func (l Listing) locate(ctx context.Context, c Cluster, in intent, extent extent) (r remote, live map[string]any, err error) {
	r, live, err = l.read(ctx, c, in, extent)
	if err != nil || in.Partial {
		return r, live, err
	}
	err = in.prior.Record.checkCluster(ctx, c, live)
	switch {
	case in.mayAdoptElsewhere(err, live):
		// Ours is not here. The create that follows adopts this one, and its plan says what that changes.
		return r, nil, nil
	case err != nil:
		return r, nil, err
	}
	return r, live, nil
}

// read goes straight to the recorded address, which saves the round trip of discovery.
func (l Listing) read(ctx context.Context, c Cluster, in intent, extent extent) (r remote, live map[string]any, err error) {
	resource, known := in.prior.Record.resource()
	if !known {
		return discover(ctx, c, in, extent)
	}
	r = remote{extent(c.Handle(resource, in.ref)), in.redactor()}
	if listed := l[in.ref]; listed != nil {
		r.redactor.Note(listed)
		return r, listed, nil
	}
	live, err = r.get(ctx)
	// Only discovery tells whether a refusal is about the object, its kind or the connection.
	if refused := cluster.Denied(err) && !errors.Is(err, cluster.ErrNoAccess); refused || errors.Is(err, cluster.ErrNoKind) {
		return discover(ctx, c, in, extent)
	}
	return r, live, err
}

// discover is locate by way of discovery.
func discover(ctx context.Context, c Cluster, in intent, extent extent) (r remote, live map[string]any, err error) {
	handle, err := c.Open(ctx, in.ref)
	r = (remote{extent(handle), in.redactor()})
	if err == nil {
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
		live, err = r.get(ctx)
		if errors.Is(err, cluster.ErrNoKind) && !backoff.Wait(ctx, schemaLag) {
			break
		}
	}
	return r, live, err
}

// confirmKindGone tells a deleted CRD from a CRD that serves no version for now, if RBAC lets the user read CRDs.
func confirmKindGone(ctx context.Context, c Cluster, record Record) error {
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
	if apierror.Code(err) == http.StatusForbidden {
		return nil
	}
	return err
}
