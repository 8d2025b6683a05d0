package legacy

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/legacy/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/refusal"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// operation is one create, read, update or delete of a kind's object.
type operation struct {
	request
	kind *kind
	// ref has no name while that is yet to be generated.
	ref cluster.Ref
	// written is set once a create or update has reached the cluster.
	written *lifecycle.Result
}

func (k *kind) handler(action string, work func(*operation, context.Context) error) handler {
	return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		ref, limit := k.refIn(attr.Arguments(d.GetRawPlan())), lifecycle.DefaultTimeout
		if _, settable := k.timeouts[action]; settable {
			limit = d.Timeout(action)
		}
		if action != schema.TimeoutCreate {
			// The SDK demands an identity even of a read that cannot reach the cluster, and older states have none.
			var err error
			if ref, err = k.parseID(d.Id()); err == nil {
				err = identify(d, ref)
			}
			if err != nil {
				return diagnose(ctx, func(context.Context) error { return err })
			}
		}
		return serve(ctx, d, meta, action, limit, func(ctx context.Context, r request) error {
			return work(&operation{request: r, kind: k, ref: ref}, ctx)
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
	return o.write(ctx, &lifecycle.Prior{Record: o.record(ctx)})
}

func (o *operation) read(ctx context.Context) error {
	_, live, err := lifecycle.Get(ctx, o.client, o.ref)
	switch {
	case err != nil:
		return err
	case live == nil:
		o.d.SetId("")
		return nil
	}
	record := o.record(ctx)
	if record.Recreated = record.UID != "" && record.UID != payload.Meta(live, "uid"); record.Recreated {
		memoOf(ctx).Made = record.UID
	}
	o.client.Manage(o.ref, memo{Prior: &record}.into(nil))
	return o.show(live, o.state)
}

func (o *operation) delete(ctx context.Context) error {
	return lifecycle.Delete(ctx, o.client, lifecycle.Deletion{Record: o.record(ctx), Why: lifecycle.Destroyed})
}

func (o *operation) record(ctx context.Context) lifecycle.Record {
	return memoOf(ctx).record(o.ref, o.state)
}

// write applies the plan, and records an object that was made even if what follows fails.
func (o *operation) write(ctx context.Context, prior *lifecycle.Prior) error {
	before, after, err := o.objects(ctx)
	if err != nil {
		return err
	}
	if prior != nil {
		prior.Manifest = before
	}
	o.written, err = lifecycle.Apply(ctx, o.client, typedSpec(after), prior)
	if err = inArguments(err, o.kind.arguments()); o.written == nil {
		return err
	}
	// Whichever object was written to is ours now.
	memoOf(ctx).Made = ""
	if err == nil && o.kind.await != nil {
		err = o.kind.await(ctx, o)
	}
	if o.written.Live != nil {
		err = errors.Join(err, o.show(o.written.Live, o.plan))
	}
	return errors.Join(err, identify(o.d, o.written.Record.Ref))
}

// typedSpec makes an update do what its plan shows and no more. What changes is taken from any manager.
// All else counts as computed, so a value that the state merely mirrors stays with its owner.
func typedSpec(object map[string]any) lifecycle.Spec {
	return lifecycle.Spec{
		Manifest: object, Manager: typedManager, Force: new(true), Computed: []morph.Path{{}},
		// The state shows keys that others added, so any manager may lose some. A whole takeover
		// would also remove what the provider ignores, and what the arguments cannot express.
		Removes: ownership.Dropped,
		Advice:  lifecycle.Advice{Exists: "import it", Replan: "Only a new object can have that value."},
	}
}

// typedManager writes for the typed resources. It is not lifecycle.DefaultManager, since an apply removes
// what its manager owns and does not send, and other resources set parts of the same objects under that name.
const typedManager = "terraform-provider-kubernetes"

// objects returns what the state and the plan stand for.
func (o *operation) objects(ctx context.Context) (before, after map[string]any, err error) {
	before, after = map[string]any{}, lifecycle.WithName(o.kind.arguments().Object(o.plan), o.ref)
	if o.state != nil {
		before = lifecycle.WithName(o.kind.arguments().Object(o.state), o.ref)
	}
	if o.kind.send != nil {
		err = o.kind.send(ctx, o, before, after)
	}
	return before, after, err
}

func (o *operation) show(live, prior map[string]any) error {
	shown := o.kind.arguments().Show(live, prior)
	hideForeign(shown, prior, o.settings)
	if o.kind.show != nil {
		o.kind.show(shown, live, prior)
	}
	return store(o.d, shown)
}

// asked reports whether this is a create whose argument of that name is true.
func (o *operation) asked(argument string) bool { return o.state == nil && o.plan[argument] == true }

// await waits for the object that was just written.
func (o *operation) await(ctx context.Context, block wait.Block) error {
	spec, err := wait.Compile(block)
	if err != nil {
		return err
	}
	return o.written.Await(ctx, spec)
}

// awaitObject waits for an object that a controller makes.
func (o *operation) awaitObject(ctx context.Context, ref cluster.Ref) error {
	handle, err := lifecycle.OpenWhenServed(ctx, o.client, ref)
	if err == nil {
		_, err = new(wait.Spec).For(ctx, handle, wait.Options{})
	}
	return err
}

// readyIf returns the await of a kind that has an argument to wait for its readiness.
func readyIf(argument string) func(context.Context, *operation) error {
	return func(ctx context.Context, o *operation) error {
		if !o.asked(argument) {
			return nil
		}
		return wayOut(o.await(ctx, wait.Block{Ready: true}), argument)
	}
}

// wayOut adds to a failed wait the argument that asked for it.
func wayOut(err error, argument string) error {
	failed, ok := errors.AsType[*problem.Problem](err)
	if !ok {
		return err
	}
	return problem.New(failed.Summary, "%s\n\nTo go on without waiting, set %s = false.", failed.Detail, argument).At(argument).Because(err)
}

// inArguments rewrites a refusal so that it names fields as the configuration does.
func inArguments(err error, fields attr.Fields) error {
	refused, ok := errors.AsType[*problem.Problem](err)
	if !ok {
		return err
	}
	reworded := *refused
	reworded.Summary = strings.Replace(refused.Summary, "The manifest", "The configuration", 1)
	for _, cause := range refusal.Of(err).Causes {
		path, _ := morph.ParsePath(cause.Field)
		if argument := fields.Argument(path); argument != nil {
			reworded.Detail = strings.ReplaceAll(reworded.Detail, "  "+path.String()+": ", "  "+argument.String()+": ")
			if reworded.Attribute == "" {
				reworded.Attribute = argument.String()
			}
		}
	}
	return &reworded
}
