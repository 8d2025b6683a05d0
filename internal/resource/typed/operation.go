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
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/run"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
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

// newHandler adapts one method of operation to the SDK. Action is the name of its timeout, such as "create".
func (k *kind) newHandler(action string, work func(*operation, context.Context) error) handler {
	return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		var (
			ref cluster.Ref
			err error
		)
		if action != schema.TimeoutCreate {
			// Set the identity first. The SDK requires an identity even from a read that cannot reach the cluster, and
			// older states have none.
			ref, err = k.parseID(d.Id())
			if err == nil {
				err = setIdentity(d, ref)
			}
		}
		if err != nil {
			return diagnose(ctx, func(context.Context) error { return err })
		}
		if sessions, ok := meta.(*session.Holder); ok && action == schema.TimeoutRead {
			// Record the refresh even if the cluster cannot be reached. It shows that the next plan is the first plan,
			// and not the plan during apply.
			sessions.Current().NoteRefreshed(ref)
		}
		return serve(ctx, d, meta, action, k.timeouts, func(ctx context.Context, r request) error {
			o := &operation{request: r, kind: k, ref: cmp.Or(ref, k.refIn(r.plan)), private: privateDataOf(ctx)}
			return work(o, ctx)
		})
	}
}

// createObject creates the object. For an object that the cluster creates itself, such as the default ServiceAccount,
// it waits for the object and updates it.
func (o *operation) createObject(ctx context.Context) error {
	if o.kind.builtInName == "" {
		return o.applyPlan(ctx, nil)
	}
	if err := o.waitForObject(ctx, o.ref); err != nil {
		return err
	}
	return o.updateObject(ctx)
}

func (o *operation) updateObject(ctx context.Context) error {
	record := o.priorRecord()
	if o.kind.builtInName != "" {
		// Skip the check that the cluster is the same. Every cluster creates this object itself, so another cluster's
		// copy can be updated just as well.
		record.Cluster = ""
	}
	return o.applyPlan(ctx, &object.Prior{Record: record})
}

// readObject refreshes the state from the live object.
func (o *operation) readObject(ctx context.Context) error {
	handle, live, err := object.Get(ctx, o.client, o.ref)
	if err != nil {
		return err
	}
	record := o.priorRecord()
	// Count a missing UID as an unanswered create only if the apply failed. hashicorp/kubernetes stores no UID for an
	// IngressClass even after a successful create.
	record.Unconfirmed = record.Unconfirmed && o.private.Unfinished
	if live == nil || (record.Unconfirmed && !record.Describes(live)) {
		return o.handleMissingObject(ctx)
	}
	record, err = record.Recognize(ctx, o.client, handle, live)
	if _, isElsewhere := errors.AsType[*object.OtherClusterError](err); isElsewhere && o.kind.builtInName != "" {
		// Remove the resource from the state. This other cluster has its own built-in object, which the next create
		// will update.
		o.d.SetId("")
		return nil
	}
	if err != nil {
		return err
	}
	if isImport := attr.In(o.state, "metadata") == nil; isImport {
		o.private.AdoptionID = object.AdoptionIDOf(live)
	}
	o.private.updateFromLive(record, live)
	o.noteRefreshed(record)
	return o.storeRefreshedState(ctx, live)
}

func (o *operation) noteRefreshed(record object.Record) {
	planner := check.Planner{Session: o.session, Cluster: o.client}
	request := o.kind.storedRequest(record, *o.private)
	private := privateData{Prior: &record, AdoptionID: o.private.AdoptionID}
	planner.Refreshed(request, private.encodeInto(nil))
}

// handleMissingObject removes the resource from the state, unless the object is a Job that was deleted after its TTL.
func (o *operation) handleMissingObject(ctx context.Context) error {
	recorded := change.Recorded{Record: o.priorRecord(), Manifest: o.kind.buildObject(o.ref, o.state, o.private.ExplicitlySet), Run: o.private.Run, Expired: o.private.Expired}
	expired, err := check.Expired(ctx, o.client, recorded, o.private.isUnfinished())
	switch {
	case expired != nil:
		o.private.Cluster = expired.Record.Cluster
		o.private.Expired = true
		o.private.Terminating = false
		o.private.Unfinished, o.private.UnrecordedWrite = false, false
		o.noteRefreshed(o.priorRecord())
	case err == nil:
		o.d.SetId("")
	}
	return err
}

// storeRefreshedState stores the live object in the state. If the overlay's fields have drifted, the overlay argument
// shows the live values, and the private data keeps the applied YAML.
func (o *operation) storeRefreshedState(ctx context.Context, live map[string]any) error {
	applied := cmp.Or(o.private.Overlay, payload.Text(o.state, "overlay"))
	l, err := loadOverlay(ctx, o.client, o.ref, applied)
	if err != nil {
		return err
	}
	// A value that only our field manager owns and the state lacks usually comes from admission, and is hidden. After
	// an unrecorded write the value may really be ours, so it must show.
	isOurs := func(m ownership.Manager) bool { return isTypedManager(m) && !o.private.UnrecordedWrite }
	authors := attr.AuthorsOf(live, isOurs)
	shown := o.argumentsToStore(authors, live, o.state, l)
	if isInherited := o.private.ExplicitlySet == nil; isInherited {
		o.private.Admitted = o.kind.arguments().FindAdmitted(live, authors)
	}
	if !l.IsBlank() {
		if !o.private.Removals.Recorded {
			// Record the removals now, because an earlier release of the provider did not.
			o.private.Removals = l.Removals(live, l.schema)
		}
		drifted, err := l.Drifted(live, o.private.Baseline, o.private.Removals, l.schema)
		if err != nil {
			return err
		}
		shown["overlay"], o.private.Overlay = applied, ""
		if drifted != "" {
			shown["overlay"], o.private.Overlay = drifted, applied
		}
	}
	return o.storeObject(ctx, shown)
}

// argumentsToStore returns the arguments to store for a live object. Prior is the state or the plan. An import has neither.
func (o *operation) argumentsToStore(authors attr.Authors, live, prior map[string]any, l schemaOverlay) map[string]any {
	live = o.withHiddenValuesMasked(live, prior)
	shown := o.kind.argumentsFromLiveByAuthors(authors, live, prior, o.private.ExplicitlySet, l, o.session.Settings)
	if o.kind.groupKind() == kinds.Secret {
		hideUnstoredValues(shown, prior, *o.private)
	}
	return shown
}

func (o *operation) deleteObject(ctx context.Context) error {
	return run.Delete(ctx, o.client, o.kind.storedRequest(o.priorRecord(), *o.private).Deleting(o.private.Note))
}

func (o *operation) priorRecord() object.Record { return o.private.toRecord(o.ref, o.state) }

// applyPlan creates or updates the object, and waits for it. Once the object is written it is stored in the state, even
// if the wait fails.
func (o *operation) applyPlan(ctx context.Context, prior *object.Prior) error {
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
	if o.result == nil && err == nil {
		// There is no result because the object is a Job that was deleted after its TTL. Keep the metadata that was
		// last seen.
		o.private.configured, o.private.Expired = o.private.plannedConfig(), true
		return store(o.d, map[string]any{"metadata": o.state["metadata"]})
	}
	if o.result == nil {
		return err
	}
	if err == nil && o.kind.await != nil {
		err = o.kind.await(ctx, o)
	}
	// Reset the private data. The object that was written is now this resource's, even if it had been recreated.
	*o.private = privateData{configured: o.private.plannedConfig(), Unfinished: err != nil, AdoptionID: o.private.AdoptionID}
	o.private.updateFromLive(o.result.Record, o.result.Live)
	if live := o.result.Live; live != nil {
		if !l.IsBlank() {
			o.private.Baseline = l.Baseline(live, l.schema)
			o.private.Removals = l.Removals(live, l.schema)
		}
		authors := attr.AuthorsOf(live, isTypedManager)
		arguments := o.argumentsToStore(authors, live, o.plan, l)
		err = errors.Join(err, o.storeObject(ctx, arguments))
	}
	return errors.Join(err, setIdentity(o.d, o.result.Record.Ref))
}

// changeRequest returns the request that leads from the state to the plan, and the plan's overlay.
func (o *operation) changeRequest(ctx context.Context, prior *object.Prior) (change.Request, schemaOverlay, error) {
	old, oldErr := loadOverlay(ctx, o.client, o.ref, payload.Text(o.state, "overlay"))
	l, err := loadOverlay(ctx, o.client, o.ref, payload.Text(o.plan, "overlay"))
	if err = cmp.Or(err, oldErr, l.Check(o.ref, l.schema)); err != nil {
		return change.Request{}, l, err
	}
	o, err = o.withLiveValues(ctx, old)
	before, after := o.buildOldAndNewObjects()
	if err == nil && o.kind.prepare != nil {
		err = o.kind.prepare(ctx, o, before, after)
	}
	if err != nil {
		return change.Request{}, l, err
	}

	if o.state["overlay"] != o.plan["overlay"] {
		old.Overlay = old.WithPlaceholders()
	}
	if prior != nil {
		prior.Manifest, oldErr = old.mergeOver(before)
	}
	after, err = l.mergeOver(after)
	request := o.kind.changeRequest(o.kind.specOf(after), prior, *o.private)
	request.Resend = true
	if err = cmp.Or(err, oldErr); err == nil && o.state != nil {
		request.Spec.AsNew, err = o.buildReplacementObject(ctx)
	}
	return request, l, err
}

// buildReplacementObject returns the object to create if the update turns into a replacement. It is built from the
// configuration alone, because the update's object has values that the cluster assigned to the old object, and lacks
// the write-only values.
func (o *operation) buildReplacementObject(ctx context.Context) (map[string]any, error) {
	d := newDraft(o.kind.arguments(), o.config, nil, privateData{})
	d.private.Next.WriteOnly = o.private.plannedConfig().WriteOnly
	anew := planning{d, o.kind, o.session}.newOperation(o.client)
	anew.ref = o.ref
	request, _, err := anew.changeRequest(ctx, nil)
	return request.Spec.Manifest, err
}

// buildOldAndNewObjects returns the Kubernetes objects for the state and for the plan.
func (o *operation) buildOldAndNewObjects() (before, after map[string]any) {
	was, is := o.private.ExplicitlySet, o.private.plannedConfig().ExplicitlySet
	if was == nil {
		// Assume that the same zero values were set before. An earlier provider did not record which it sent, so none
		// of them counts as a change.
		was = is
	}
	before = map[string]any{}
	if o.state != nil {
		before = o.kind.buildObject(o.ref, o.state, was)
	}
	return before, o.kind.buildObject(o.ref, o.plan, is)
}
