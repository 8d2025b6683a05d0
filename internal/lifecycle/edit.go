package lifecycle

import (
	"context"
	"errors"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Edit is a change to some fields of an object that is somebody else's. It goes as a merge patch
// for the version that was read, so it never creates the object, and removes only what it is told to.
type Edit struct {
	Spec
	// Prior is nil the first time.
	Prior *Prior
	// Undo says that the edit takes something back: a missing object is no fault then, nor is a manifest that no longer fits.
	Undo bool
	// Change returns the object as it shall be. It is called again if the object changes meanwhile.
	Change func(Draft) (map[string]any, error)
}

// Draft is what an edit starts from.
type Draft struct {
	Ref    cluster.Ref
	Live   map[string]any
	Schema *openapi.Schema
	// Body is what the manifest asks for, and Before the same for the prior one as it was applied.
	Body, Before map[string]any
}

func (e Edit) operation(client *cluster.Client) *operation {
	o := newOperation(client, e.Spec, e.Prior)
	o.editing = true
	return o
}

// Run makes the edit. The result is nil if there was nothing to undo it on.
func (e Edit) Run(ctx context.Context, client *cluster.Client) (*Result, error) {
	o := e.operation(client)
	ctx, done := o.relay(ctx)
	defer done()
	if e.Prior != nil && Renamed(e.Manifest, *e.Prior) != nil {
		return nil, o.renamedProblem()
	}
	return o.persist(ctx, func(ctx context.Context, stale bool) (*Result, error) {
		if err := e.prepare(ctx, o, stale); err != nil || o.live == nil {
			return nil, err
		}
		answer, err := e.send(ctx, o, false)
		if err != nil {
			return nil, err
		}
		return o.result(answer, Record{Manager: o.manager(), Baseline: morph.NewBaseline(o.body, answer, o.schema)}), nil
	})
}

func (e Edit) prepare(ctx context.Context, o *operation, stale bool) error {
	if e.Undo {
		if err := o.locate(ctx); err != nil || o.live == nil {
			return err
		}
		return o.convert(o.client.Schema(ctx, o.handle.Resource))
	}
	if err := o.open(ctx); err != nil {
		return err
	}
	if err := o.catchUp(ctx, stale); err != nil {
		return err
	}
	o.warnOfText(ctx)
	if faults := o.faults(); len(faults) > 0 {
		return o.findingsProblem(faults)
	}
	return o.findTarget(ctx)
}

func (o *operation) findTarget(ctx context.Context) (err error) {
	if o.live, err = o.handle.Get(ctx); err == nil && o.live == nil {
		return problem.New("The object does not exist", "%s cannot be patched, because it does not exist. "+
			"Check its name. If something else is yet to make it, add depends_on for that or for a kubernetes_wait.", o.ref).Because(errNotYet)
	}
	return err
}

func (e Edit) send(ctx context.Context, o *operation, dryRun bool) (map[string]any, error) {
	draft := Draft{Ref: o.ref, Live: o.live, Schema: o.schema, Body: withoutName(o.body)}
	if e.Prior != nil {
		before, _ := o.bodyOf(e.Prior.Manifest)
		draft.Before = withoutName(before)
	}
	wanted, err := e.Change(draft)
	if err != nil {
		return nil, err
	}
	patch := mergePatch(o.live, wanted)
	if len(patch) == 0 {
		return o.live, nil
	}
	return o.handle.MergePatch(ctx, o.forVersionRead(patch), cluster.Write{Manager: o.manager(), DryRun: dryRun})
}

// Check tries the edit as the package's Check does an apply.
func (e Edit) Check(ctx context.Context, client *cluster.Client) error {
	o := e.operation(client)
	ctx, done := o.relay(ctx)
	defer done()
	if !o.knowsKind() {
		return nil
	}
	if err := o.open(ctx); err != nil {
		return o.judge(ctx, err)
	}
	if fit, err := o.checkFindings(ctx); !fit || !payload.Known(o.Manifest) {
		return err
	}
	err := o.findTarget(ctx)
	if err == nil {
		_, err = e.send(ctx, o, true)
	}
	if errors.Is(err, errNotYet) && o.client.Announced(cluster.Subject{Namespace: o.ref.Namespace}) {
		return nil
	}
	return o.judge(ctx, err)
}
