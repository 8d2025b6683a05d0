package check

import (
	"context"
	"errors"
	"maps"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
)

// Planner answers Terraform's plan calls for any resource type.
type Planner struct {
	Session *session.Session
	// Cluster is nil if the connection is not known or does not work. ConnectError then says why, if that is to be reported.
	Cluster      *session.Cluster
	ConnectError error
}

// Plan is what a plan call has to pass back to Terraform.
type Plan struct {
	// Note goes into the planned private data.
	Note change.PlanNote
	// MustReplace says that only a new resource can make the change.
	MustReplace bool
	// Private, if set, is the private data of the tainted resource that a create may replace. Its delete gets what the plan returns.
	Private []byte
}

// Refreshed tells the session of a resource that has been read. The request is that of an update which changes nothing.
func (p Planner) Refreshed(request change.Request, private []byte) {
	for _, recorded := range request.Recorded {
		p.Session.NoteRefreshed(recorded.Record.Ref)
	}
	if p.Cluster != nil {
		p.Cluster.Record(session.Resource{Request: request, Private: private})
	}
}

// Update plans a change of a resource that exists. Stored is how the state holds the objects, and
// refreshed says that a refresh wrote the private data.
func (p Planner) Update(ctx context.Context, request change.Request, stored change.Ownership, refreshed bool) (Plan, error) {
	k := p.checker(request)
	plan, err := k.planUpdate(ctx, p.phaseOf(request, refreshed), stored)

	// Terraform may go on to plan a replacement, in a call that has no state.
	first := k.Request
	first.Ownership, first.MustReplace = stored, plan.MustReplace
	first.Recorded = change.Inventory{}
	maps.Copy(first.Recorded, request.Recorded)
	maps.Copy(first.Recorded, request.BecameHooks)
	plan.Note.FirstCall = p.Session.RememberFirstCall(first)
	if p.Cluster != nil {
		// With -refresh=false the session has not heard of the resource yet. One that is updated is not tainted, and needs no private data there.
		p.Cluster.Record(session.Resource{Request: first})
	}
	return plan, err
}

func (p Planner) phaseOf(request change.Request, refreshed bool) session.Phase {
	var ref cluster.Ref
	if request.Single {
		ref = request.Recorded.Records()[0].Ref
	}
	return p.Session.PhaseOf(ref, refreshed)
}

// Create plans a new resource, which may be the second half of a replacement. The note is the one in the call's private data.
func (p Planner) Create(ctx context.Context, request change.Request, note change.PlanNote) (Plan, error) {
	if p.Session.Applying() {
		// The apply itself follows, and no delete gets this note.
		return Plan{}, nil
	}
	return p.checker(request).planCreate(ctx, p.Session.FirstCall(note.FirstCall))
}

// Destroy plans the end of a resource.
func (p Planner) Destroy(ctx context.Context, request change.Request) (Plan, error) {
	if allowed, isDeposed := p.Session.IsDeposed(request.Type); isDeposed {
		return Plan{Note: change.PlanNote{Deposed: true, AllowDataLoss: allowed}}, nil
	}
	request.Operation = change.Destroy
	k := p.checker(request)
	k.warnOfUnmatchedKinds(ctx)
	set := change.Build(k.Request)
	deletes, err := k.inspectAll(ctx, deletionsOf(set.Removals()))
	if err != nil {
		return Plan{}, err
	}
	k.announceDestroy(ctx, deletes)
	plan := Plan{Note: change.PlanNote{Destroy: true, AllowDataLoss: announcedKeys(deletes)}}
	return plan, k.worded(errors.Join(k.pairWithOthers(ctx, nil, deletes), k.planHooks(ctx, change.Uninstall, nil)))
}

// checker is the checks of one request.
type checker struct {
	change.Request
	// cluster is nil in a plan that cannot reach it.
	cluster      *session.Cluster
	connectError error
	// session is nil during the apply.
	session   *session.Session
	protected kinds.Selection
}

func (p Planner) checker(request change.Request) *checker {
	if p.Cluster != nil {
		request.Namespace = p.Cluster.Namespace
	}
	return &checker{Request: request.WithUnfinishedID(), cluster: p.Cluster, connectError: p.ConnectError, session: p.Session, protected: p.Session.Protected}
}

func (k *checker) isApplying() bool { return k.session == nil }

// requireCluster reports a connection that does not work, unless the apply may yet bring it.
func (k *checker) requireCluster(ctx context.Context) error {
	if session.ClusterIsComing(ctx, k.connectError) {
		return nil
	}
	return k.connectError
}

func (k *checker) planUpdate(ctx context.Context, phase session.Phase, stored change.Ownership) (Plan, error) {
	outcome := CheckUpdate
	if k.Single && k.MustReplace {
		outcome = MustReplace
	} else if k.Single && k.Resend {
		outcome = Rename(ctx, phase, k.Spec, *k.PriorOf(k.Recorded[k.Recorded.Keys()[0]]))
	}
	if outcome == SkipChecks || k.session.Applying() {
		return Plan{MustReplace: outcome == MustReplace}, nil
	}

	var (
		found findings
		err   error
	)
	if outcome == CheckUpdate {
		found, err = k.checkChange(ctx, phase)
	}
	mustReplace := outcome == MustReplace || found.mustReplace
	if mustReplace {
		// The CLI drops the warnings of a replacement's second call.
		k.announceReplacement(ctx, stored)
	}
	return Plan{MustReplace: mustReplace}, err
}

// findings are what the checks of a change have found.
type findings struct {
	set change.Set
	// mustReplace says that a resource which is one object needs a new one.
	mustReplace bool
	// compared says that the server has accepted every write, and refused that it has objected to one.
	compared, refused bool
}

// checkChange tries and announces a create, an update or a replacement.
func (k *checker) checkChange(ctx context.Context, phase session.Phase) (findings, error) {
	if k.Unknown {
		return findings{}, k.pairWithOthers(ctx, nil, k.announceUnknownContent(ctx))
	}
	possibleActions := k.PossibleActions()
	if k.cluster != nil {
		// The checks that follow report what else keeps an object from being read.
		if err := k.complete(ctx); errors.Is(err, cluster.ErrNoAccess) {
			return findings{}, err
		}
	}
	if err := k.CheckPlaced(); err != nil {
		return findings{}, err
	}

	set := change.Build(k.Request)
	if err := k.refusePlaceholders(set); err != nil {
		return findings{}, err
	}
	warnOfAdopted(ctx, k.refuseAdopted(set))
	deletes, deletesErr := k.checkRemovals(ctx, set)
	if deletesErr == nil {
		k.announceRemovals(ctx, deletes)
		k.announceUncertain(ctx, set.Removals())
	}
	found, writesErr := k.checkWrites(ctx, set, phase)
	if errors.Is(writesErr, cluster.ErrNoAccess) {
		return found, writesErr
	}
	k.warnOfUnmatchedKinds(ctx)
	k.warnOfUnusedRules(ctx)
	k.announceRestarts(ctx, set)
	k.announceRollback(ctx, set)

	var pairingErr error
	if !found.mustReplace {
		pairingErr = k.pairWithOthers(ctx, set.Steps(isOrdinary), deletes)
	}
	hooksErr := k.planHooks(ctx, k.Action, possibleActions)
	return found, k.worded(errors.Join(deletesErr, writesErr, pairingErr, hooksErr))
}

func isOrdinary(verb change.Verb) bool { return verb == change.Unchanged || verb.Writes() }

func deletionsOf(steps []change.Step) []change.Deletion {
	deletions := make([]change.Deletion, len(steps))
	for i, step := range steps {
		deletions[i] = step.Deletion
	}
	return deletions
}
