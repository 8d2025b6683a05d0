package typed

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/run"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// operation is one create, read, update or delete of a kind's object.
type operation struct {
	request
	kind *kind
	// ref has no name while that is yet to be generated.
	ref cluster.Ref
	// private is the private data, which the operation may change.
	private *privateData
	// result is set once a create or update has reached the cluster.
	result *object.Result
}

func (k *kind) handler(action string, work func(*operation, context.Context) error) handler {
	return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		var (
			ref cluster.Ref
			err error
		)
		if action != schema.TimeoutCreate {
			// The SDK demands an identity even of a read that cannot reach the cluster, and older states have none.
			ref, err = k.parseID(d.Id())
			if err == nil {
				err = identify(d, ref)
			}
		}
		if err != nil {
			return diagnose(ctx, func(context.Context) error { return err })
		}
		return serve(ctx, d, meta, action, k.timeouts, func(ctx context.Context, r request) error {
			return work(&operation{request: r, kind: k, ref: cmp.Or(ref, k.refIn(r.plan)), private: privateDataOf(ctx)}, ctx)
		})
	}
}

func (o *operation) create(ctx context.Context) error {
	if o.kind.builtInName == "" {
		return o.write(ctx, nil)
	}
	if err := o.awaitObject(ctx, o.ref); err != nil {
		return err
	}
	return o.update(ctx)
}

func (o *operation) update(ctx context.Context) error {
	return o.write(ctx, &object.Prior{Record: o.record()})
}

func (o *operation) read(ctx context.Context) error {
	_, live, err := object.Get(ctx, o.client, o.ref)
	switch {
	case err != nil:
		return err
	case live == nil:
		o.d.SetId("")
		return nil
	}
	o.private.DeletesPVCs = kinds.DeletesPVCs(live)
	o.private.Terminating = payload.Meta(live, "deletionTimestamp") != ""
	record := o.record()
	record.Recreated = record.UID != "" && record.UID != payload.Meta(live, "uid")
	if record.Recreated {
		o.private.AppliedUID = record.UID
	}
	planner := check.Planner{Session: o.session, Cluster: o.client}
	planner.Refreshed(o.kind.storedRequest(record), privateData{Prior: &record}.into(nil))
	return o.refresh(ctx, live)
}

// refresh stores the live object. The overlay's own drift shows in its text, and the applied text is kept aside meanwhile.
func (o *operation) refresh(ctx context.Context, live map[string]any) error {
	applied := cmp.Or(o.private.Overlay, payload.Text(o.state, "overlay"))
	l, err := layerOf(ctx, o.client, o.ref, applied)
	if err != nil {
		return err
	}
	shown := o.kind.describe(live, o.state, o.private.ExplicitlySet, l, o.session.Settings)
	if !l.IsBlank() {
		drifted, err := l.Drifted(live, o.private.Baseline, l.schema)
		if err != nil {
			return err
		}
		shown["overlay"], o.private.Overlay = applied, ""
		if drifted != "" {
			shown["overlay"], o.private.Overlay = drifted, applied
		}
	}
	return store(o.d, shown)
}

func (o *operation) delete(ctx context.Context) error {
	return run.Delete(ctx, o.client, o.kind.storedRequest(o.record()).Deleting(o.private.Note))
}

func (o *operation) record() object.Record { return o.private.record(o.ref, o.state) }

// write applies the plan, and records an object that was made even if what follows fails.
func (o *operation) write(ctx context.Context, prior *object.Prior) error {
	request, l, err := o.changeRequest(ctx, prior)
	if err != nil {
		return err
	}
	apply := run.Update
	if prior == nil {
		apply = run.Create
	}
	outcome, err := apply(ctx, o.client, request)
	o.result = outcome.Result
	if o.result == nil {
		return err
	}
	if err == nil && o.kind.await != nil {
		err = o.kind.await(ctx, o)
	}
	// Whichever object was written to is ours now.
	*o.private = privateData{configured: o.private.next(), Unfinished: err != nil}
	if live := o.result.Live; live != nil {
		o.private.DeletesPVCs = kinds.DeletesPVCs(live)
		if !l.IsBlank() {
			o.private.Baseline = l.Baseline(live, l.schema)
		}
		err = errors.Join(err, store(o.d, o.kind.describe(live, o.plan, o.private.ExplicitlySet, l, o.session.Settings)))
	}
	return errors.Join(err, identify(o.d, o.result.Record.Ref))
}

// changeRequest returns the request that leads from the state to the plan, and the plan's overlay.
func (o *operation) changeRequest(ctx context.Context, prior *object.Prior) (change.Request, layer, error) {
	before, after := o.objects()
	var unprepared error
	if o.kind.prepare != nil {
		unprepared = o.kind.prepare(ctx, o, before, after)
	}
	old, oldErr := layerOf(ctx, o.client, o.ref, payload.Text(o.state, "overlay"))
	l, err := layerOf(ctx, o.client, o.ref, payload.Text(o.plan, "overlay"))
	if err = cmp.Or(unprepared, err, oldErr, l.Check(o.ref, l.schema)); err != nil {
		return change.Request{}, l, err
	}
	if prior != nil {
		prior.Manifest, oldErr = old.over(before)
	}
	after, err = l.over(after)
	request := o.kind.changeRequest(o.kind.specOf(after), prior)
	request.Resend = true
	return request, l, cmp.Or(err, oldErr)
}

// objects returns what the state and the plan stand for.
func (o *operation) objects() (before, after map[string]any) {
	was, is := o.private.ExplicitlySet, o.private.next().ExplicitlySet
	if was == nil {
		// Nothing tells which zeros an earlier provider sent, so none of them counts as a change.
		was = is
	}
	before = map[string]any{}
	if o.state != nil {
		before = o.kind.object(o.ref, o.state, was)
	}
	return before, o.kind.object(o.ref, o.plan, is)
}
