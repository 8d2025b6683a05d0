package object

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

const (
	// schemaLag is how long a CRD's published schema is given to catch up with the CRD.
	schemaLag = 3 * time.Second
	// lastLook bounds the read that settles whether an unanswered create took effect.
	lastLook = 3 * time.Second
)

// Apply creates or adopts the object, or with a prior updates it, and creates it again if it was deleted.
// With an error there is a result only if a new object may have been made.
func Apply(ctx context.Context, c Cluster, spec Spec, prior *Prior) (*Result, error) {
	if err := checkSameObject(spec.Manifest, prior); err != nil {
		return nil, err
	}
	in := newIntent(spec, prior)
	var earlier Record
	if prior != nil {
		earlier = prior.Record
	}
	if earlier.Cluster == "" {
		c.PrefetchIdentity(ctx)
	}
	result, err := retry(ctx, c, in, func(again bool) (*Result, error) {
		r, in, err := openFresh(ctx, c, in, again)
		if err != nil {
			return nil, in.subject(r).explain(err, in.verb())
		}
		defer c.Lock(in.ref)()
		w, err := readAndPlanWrite(ctx, c, r, in)
		if err == nil {
			err = w.guard(ctx, r)
		}
		var result *Result
		if err == nil {
			result, err = validateAndApply(ctx, c, r, w)
		}
		return result, w.subject(r).explain(err, in.verb())
	})
	if result != nil {
		result.Record = result.Record.InCluster(ctx, c, earlier)
	}
	return result, err
}

func (in intent) verb() string {
	if in.prior == nil {
		return "created"
	}
	return "updated"
}

// openFresh is open, but fetches a custom kind's schema again while it seems to trail the CRD.
// Again says that an earlier attempt failed, perhaps on an outdated schema.
func openFresh(ctx context.Context, c Cluster, in intent, again bool) (remote, intent, error) {
	r, in, err := open(ctx, c, in)
	if err != nil || in.kind().BuiltIn() {
		return r, in, err
	}
	var backoff cluster.Backoff
	for fetch := again || in.schemaTrails(again, c.Redefines(in.kind())); fetch; {
		schema, err := c.FreshSchema(ctx, r.handle.Resource)
		if err != nil {
			return r, in, err
		}
		in = in.withSchema(in.ref, schema)
		fetch = in.schemaTrails(again, c.Redefines(in.kind())) && backoff.Wait(ctx, schemaLag)
	}
	return r, in, nil
}

func (in intent) schemaTrails(again, redefined bool) bool {
	if in.schema == nil {
		return again || redefined
	}
	// Findings that outlasted one attempt are for the server to judge.
	return !again && (len(in.faults()) > 0 || redefined && len(in.unknownFields) > 0)
}

// readAndPlanWrite reads the object, and refuses one that cannot be written to.
func readAndPlanWrite(ctx context.Context, c Cluster, r remote, in intent) (write, error) {
	live, err := r.get(ctx)
	if err == nil && in.liveStatusOf(live) == managed {
		err = in.prior.Record.checkCluster(ctx, c, live)
	}
	if in.mayAdoptElsewhere(err, live) {
		moved := *in.prior
		moved.Moved = true
		in.prior, err = &moved, nil
	}
	w := in.planWrite(live)
	if err != nil {
		return w, err
	}
	return w, w.checkWritable()
}

// planWrite works out the write that brings the live object, which may be nil, to the intent.
func (in intent) planWrite(live map[string]any) write {
	plan := in.planApply
	if in.Method == CreateOrPatch {
		plan = in.planMergePatch
	}
	w := plan(live)
	if w.takesOverReplicas() {
		w.sent = payload.With(w.sent, in.Replicas, replicasPath.Keys()...)
	}
	return w
}

func (w write) checkWritable() error {
	switch {
	case isTerminating(w.live):
		return terminatingProblem(w.ref, w.live)
	case w.liveStatus == foreign && w.AdoptionID == "":
		return w.existsProblem()
	case w.liveStatus == managed && w.prior.isSurprisedBy(w.live):
		return problem.New("The object was recreated outside Terraform", "%s has been deleted since it was last read, and another object has its name. "+
			"Nothing was changed. Plan again, with refreshing on, to see whether to take that one over.", w.ref)
	}
	return nil
}

func terminatingProblem(ref cluster.Ref, live map[string]any) error {
	return problem.New("The object is still being deleted", "%s is being deleted, and would vanish with whatever is applied to it.%s "+
		"Apply again once it has gone, and it is recreated.", ref, describeFinalizers(live)).Because(errNotYet)
}

func (in intent) existsProblem() error {
	return problem.New("The object already exists", "%s already exists, and this resource did not create it. "+
		"To manage it here, %s. Otherwise choose another name.", in.ref, in.Words.WithDefaults().Exists(in.ref))
}

// validateAndApply sends the write and verifies the answer.
func validateAndApply(ctx context.Context, c Cluster, r remote, w write) (*Result, error) {
	if w.Method == CreateOrPatch {
		return createOrPatch(ctx, r, w)
	}
	if err := confirmFindings(ctx, r, w, c.Redefines(w.kind())); err != nil {
		return nil, err
	}
	answer, err := send(ctx, r, w)
	if err == nil && w.takesOverReplicas() {
		answer = disownReplicas(ctx, r, w, answer)
	}
	return resultFromResponse(ctx, r, w, answer, err)
}

// resultFromResponse turns the outcome of a write into its result.
func resultFromResponse(ctx context.Context, r remote, w write, answer map[string]any, err error) (*Result, error) {
	switch {
	case errors.Is(err, cluster.ErrUncertain) && w.live == nil:
		return recoverUnansweredCreate(ctx, r, w, err)
	case err != nil:
		return nil, err
	case isTerminating(answer):
		return nil, terminatingProblem(w.ref, answer)
	}
	result := w.result(r, answer)
	result.answer, result.rollout, result.isNew = answer, w.rolloutOf(answer), w.live == nil
	result.Overwritten = w.overwrittenManifest()
	return result, nil
}

func (w write) result(r remote, answer map[string]any) *Result {
	result := newResult(r, w.intent, answer, w.record(answer))
	result.Adopted, result.Inherited = w.liveStatus == foreign, w.liveStatus == inherited
	return result
}

// confirmFindings stops at what the schema objects to. A custom kind's published schema
// may be out of date, so there the server has the last word, as long as it keeps the values.
func confirmFindings(ctx context.Context, r remote, w write, redefined bool) error {
	w.warnOfText(ctx)
	w.warnOfUnknownFields(ctx)
	faults := w.faults()
	if len(faults) == 0 {
		return nil
	}
	if w.kind().BuiltIn() {
		return w.findingsProblem()
	}
	answer, err := r.apply(ctx, w.sent, cluster.Write{Manager: w.manager(), Force: true, DryRun: true})
	dropped := err == nil && w.dropsAny(answer, faults)
	switch {
	case !dropped && !apierror.Is(err, apierror.Mistyped):
		return nil
	case redefined || !slices.ContainsFunc(faults, isWrongShape):
		return w.findingsProblem().Because(errNotYet)
	}
	return w.findingsProblem()
}

func (w write) dropsAny(answer map[string]any, faults []morph.Finding) bool {
	return slices.ContainsFunc(morph.NewBaseline(w.sent, answer, w.schema).Differences, func(d morph.Difference) bool {
		return d.Live == nil && slices.ContainsFunc(faults, func(f morph.Finding) bool { return f.Path.Covers(d.Path) })
	})
}

// recoverUnansweredCreate looks whether a create that got no answer took effect. If not, it still may, so the object
// is recorded all the same: a refresh drops what does not exist, but never finds what is not recorded.
func recoverUnansweredCreate(ctx context.Context, r remote, w write, failure error) (*Result, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastLook)
	defer cancel()
	// Neither a failed read nor a missing object tells whether the write took effect.
	live, _ := r.get(ctx)
	if live == nil || !(Record{Manager: w.manager(), Unconfirmed: true}).Describes(live) {
		return w.result(r, nil), failure
	}
	return w.result(r, live), nil
}
