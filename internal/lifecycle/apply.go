package lifecycle

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// errNotYet marks a fault that the rest of the same apply may mend.
var errNotYet = errors.New("not yet")

const (
	// schemaLag is how long a CRD's published schema is given to catch up with the CRD.
	schemaLag = 3 * time.Second
	// lastLook bounds the read that settles whether an unanswered create took effect.
	lastLook = 3 * time.Second
	// webhookPatience allows for a webhook's image to be pulled.
	webhookPatience = 2 * time.Minute
)

// Apply creates or adopts the object, or with a prior updates it, making it anew if it is gone.
// With an error there is a result only if a new object may have been made.
func Apply(ctx context.Context, client *cluster.Client, spec Spec, prior *Prior) (*Result, error) {
	o := newOperation(client, spec, prior)
	ctx, done := o.relay(ctx)
	defer done()
	if prior != nil && Renamed(spec.Manifest, *prior) != nil {
		return nil, o.renamedProblem()
	}
	o.announce()
	return o.persist(ctx, o.tryApply)
}

// persist repeats an attempt while its fault is one that the rest of the apply may mend.
// Stale tells the attempt that an earlier one failed, perhaps on an outdated schema.
func (o *operation) persist(ctx context.Context, try func(ctx context.Context, stale bool) (*Result, error)) (*Result, error) {
	var backoff cluster.Backoff
	for earlier := error(nil); ; {
		result, err := try(ctx, earlier != nil)
		if err == nil {
			return result, nil
		}
		// What was being waited out says more than the timeout that cut this attempt short.
		if earlier != nil && errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, cluster.ErrUncertain) {
			err = earlier
		}
		earlier = err
		again, limit := o.mayPass(err), cluster.Patience
		if o.Patient && cluster.Refused(err).WebhookDown() {
			again, limit = true, webhookPatience
		}
		if result != nil || !again || !backoff.Wait(ctx, limit) {
			return result, o.explain(err, o.verb())
		}
	}
}

func (o *operation) verb() string {
	switch {
	case o.editing:
		return "patched"
	case o.prior == nil:
		return "created"
	}
	return "updated"
}

func (o *operation) tryApply(ctx context.Context, stale bool) (*Result, error) {
	if err := o.open(ctx); err != nil {
		return nil, err
	}
	if err := o.catchUp(ctx, stale); err != nil {
		return nil, err
	}
	defer o.lock()()
	if err := o.find(ctx); err != nil {
		return nil, err
	}
	if err := o.confirmFindings(ctx); err != nil {
		return nil, err
	}
	answer, err := o.send(ctx)
	if errors.Is(err, cluster.ErrUncertain) && o.live == nil {
		return o.settleCreate(ctx, err)
	}
	if err != nil {
		return nil, err
	}
	result := o.result(answer, o.record(answer))
	result.answer = answer
	return result, nil
}

// catchUp fetches a custom kind's schema again while it seems to trail the CRD.
func (o *operation) catchUp(ctx context.Context, stale bool) error {
	if o.kind().BuiltIn() {
		return nil
	}
	behind := func() bool {
		return len(o.faults()) > 0 && !stale || o.schema == nil && (stale || o.kindIsChanging())
	}
	if !stale && !behind() {
		return nil
	}
	for backoff := (cluster.Backoff{}); ; {
		if err := o.convert(o.client.FreshSchema(ctx, o.handle.Resource)); err != nil {
			return err
		}
		if !behind() || !backoff.Wait(ctx, schemaLag) {
			return nil
		}
	}
}

// busy holds a lock for each object in work, so that two resources which name the same one take turns.
var busy sync.Map

func (o *operation) lock() (unlock func()) {
	type key struct {
		client *cluster.Client
		ref    cluster.Ref
	}
	stored, _ := busy.LoadOrStore(key{o.client, o.ref.AnyVersion()}, &sync.Mutex{})
	mutex, _ := stored.(*sync.Mutex)
	mutex.Lock()
	return mutex.Unlock
}

// find reads the object, and refuses one that is somebody else's.
func (o *operation) find(ctx context.Context) (err error) {
	if o.live, err = o.handle.Get(ctx); err != nil {
		return err
	}
	ours := o.prior != nil && (!o.prior.Moved || cluster.Meta(o.live, "uid") == o.prior.Record.UID)
	o.adopting = o.live != nil && !ours
	switch {
	case !o.adopting:
		return nil
	case cluster.Meta(o.live, "deletionTimestamp") != "":
		return problem.New("The object is still being deleted", "%s cannot be created while the one before it is being deleted.%s",
			o.ref, heldBy(o.live)).Because(errNotYet)
	case o.Owner == "":
		return o.existsProblem()
	}
	return nil
}

// confirmFindings stops at what the schema objects to. A custom kind's published schema
// may be out of date, so there the server has the last word, as long as it keeps the values.
func (o *operation) confirmFindings(ctx context.Context) error {
	o.warnOfText(ctx)
	faults := o.faults()
	if len(faults) == 0 {
		return nil
	}
	if o.kind().BuiltIn() {
		return o.findingsProblem(faults)
	}
	answer, err := o.handle.Apply(ctx, o.outgoing(), cluster.Write{Manager: o.manager(), Force: true, DryRun: true})
	if cluster.Refused(err).Mistyped() || err == nil && o.dropsAny(answer, faults) {
		if o.kindIsChanging() || !slices.ContainsFunc(faults, isWrongShape) {
			return o.findingsProblem(faults).Because(errNotYet)
		}
		return o.findingsProblem(faults)
	}
	return nil
}

func (o *operation) dropsAny(answer map[string]any, faults []morph.Finding) bool {
	return slices.ContainsFunc(morph.NewBaseline(o.outgoing(), answer, o.schema).Differences, func(d morph.Difference) bool {
		return d.Live == nil && slices.ContainsFunc(faults, func(f morph.Finding) bool { return f.Path.Covers(d.Path) })
	})
}

// settleCreate finds out whether a create that got no answer took effect. If it cannot,
// the object is recorded all the same: a refresh drops what does not exist, but never finds what is not recorded.
func (o *operation) settleCreate(ctx context.Context, failure error) (*Result, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastLook)
	defer cancel()
	live, err := o.handle.Get(ctx)
	switch {
	case err != nil:
		return o.result(nil, o.record(nil)), failure
	case live == nil:
		return nil, failure
	}
	return o.result(live, o.record(live)), nil
}

// comingSoon are refusals for want of an object that a controller or the same apply is about to make.
var comingSoon = []string{"error looking up service account", "no PriorityClass with name", "status unknown for quota"}

func (o *operation) mayPass(err error) bool {
	refusal := cluster.Refused(err)
	switch {
	case errors.Is(err, errNotYet):
		return true
	case errors.Is(err, cluster.ErrNoKind), refusal.Mistyped():
		return !o.kind().BuiltIn()
	case refusal.Code == http.StatusConflict:
		// Without causes it is no conflict of ownership: the object changed since it was read.
		return len(refusal.Causes) == 0
	case refusal.Code == http.StatusUnprocessableEntity:
		return o.kindIsChanging() && !byAdmission(refusal) && o.immutableCause(refusal) == nil
	}
	return refusal.Code == http.StatusNotFound ||
		slices.ContainsFunc(comingSoon, func(words string) bool { return strings.Contains(refusal.Message, words) })
}
