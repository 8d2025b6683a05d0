package bundle

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// Apply sends what is new, changed or drifted, stage by stage, then waits, then prunes, all between the hooks of the spec's action.
// It stops after a hook or a stage that had a failure. The state that it returns holds all that was done, also with an error.
func Apply(ctx context.Context, c *session.Cluster, spec Spec, prior State) (State, error) {
	if spec.Action == Uninstall {
		return Delete(ctx, c, spec, prior)
	}
	r := newRun(c, spec, prior)
	if err := r.checkPlaced(); err != nil {
		return prior, err
	}
	state, err := r.withSpentHooks(ctx)
	if err != nil {
		return prior, err
	}
	newRun(c, spec, state).claim()
	phases := []phase{(*applying).sync}
	if spec.Action != "" {
		phases = []phase{(*applying).prepare, (*applying).runPreHooks, (*applying).sync, (*applying).runPostHooks, (*applying).restore}
	}
	for i := 0; i < len(phases) && err == nil; i++ {
		a := &applying{run: newRun(c, spec, state)}
		err = phases[i](a, ctx)
		state = a.state
	}
	return state, err
}

type phase func(*applying, context.Context) error

// applying is one phase of an apply. It starts from the state that the last one left.
type applying struct {
	*run
	// results holds what each sent document came to, by key.
	results sync.Map
}

func (r *run) claim() {
	for _, document := range r.Documents {
		if _, ours := r.member(document); !ours {
			object.Announce(r.cluster, r.specFor(document), nil)
		}
	}
}

// prepare sends the Namespaces and CRDs that the first hooks cannot do without.
// In an install that is every CRD: Helm installs a chart's crds folder first, and a text does not say which came from there.
func (a *applying) prepare(ctx context.Context) error {
	hooks := hooksAt(a.Hooks, a.Action.events()[0])
	if len(hooks) == 0 {
		return nil
	}
	if err := each(ctx, a.cluster.Width, a.Documents, func(d Document) error { return a.checkFree(ctx, d) }); err != nil {
		return err
	}
	return a.sendStages(ctx, slices.DeleteFunc(slices.Clone(a.Documents), func(d Document) bool {
		_, exists := a.member(d)
		switch kind := d.Ref.GroupKind(); {
		case exists && kind == kinds.Namespace:
			return true
		case a.Action == Install:
			return kind.Stage() != kinds.NamespacesAndCRDs
		}
		return !anyNeeds(hooks, d.Manifest, a.cluster.Namespace)
	}))
}

// checkFree refuses a new object whose name is taken before any hook has run.
// Otherwise a forgotten adopt = true would run the install hooks against a live release.
func (a *applying) checkFree(ctx context.Context, document Document) error {
	if _, exists := a.member(document); exists || a.Each.AdoptionID != "" {
		return nil
	}
	seen, err := a.look(ctx, document)
	if seen == nil || seen.Record.Released() || seen.Record.Terminating {
		return err
	}
	// The write has the words for the refusal, and changes nothing.
	return a.apply(ctx, document)
}

func (a *applying) runPreHooks(ctx context.Context) error {
	return a.runHooks(ctx, a.Action.events()[0])
}

func (a *applying) runPostHooks(ctx context.Context) error {
	return a.runHooks(ctx, a.Action.events()[1])
}

func (a *applying) sync(ctx context.Context) error {
	if err := a.sendStages(ctx, a.Documents); err != nil {
		return err
	}
	if err := a.await(ctx); err != nil {
		return err
	}
	return a.prune(ctx)
}

// restore sends the objects that the last hooks stood in for.
func (a *applying) restore(ctx context.Context) error {
	return a.sendStages(ctx, slices.DeleteFunc(slices.Clone(a.Documents), func(d Document) bool { return !a.prior[d.Key].Displaced }))
}

func (a *applying) sendStages(ctx context.Context, documents []Document) error {
	a.prefetch(ctx, documents)
	var failure error
	for stage, documents := range documentStages(documents) {
		// Supplies only come after the accounts, and don't depend on them.
		if failure != nil && kinds.Stage(stage) != kinds.WorkloadDependencies {
			break
		}
		failure = errors.Join(failure, each(ctx, a.cluster.Width, documents, func(d Document) error { return a.apply(ctx, d) }))
		if hitsAll(ctx, failure) {
			break
		}
	}
	return failure
}

func (a *applying) apply(ctx context.Context, document Document) error {
	member, _ := a.member(document)
	var (
		result *object.Result
		err    error
	)
	if a.needsSending(document) {
		result, err = a.send(ctx, document)
		if result == nil {
			return err
		}
		member = member.remember(result)
		member.adopted, member.Displaced = member.adopted || result.Adopted, false
	}
	member.Revisions, member.manifest = a.prior[document.Key].revise(document.Manifest, a.Each.Visibility()), document.Manifest
	member.sourceText, member.Tainted = document.SourceText, false
	a.move(a.pairs[document.Key], document.Key, member.showing(document.Manifest, a.Each.Visibility()))
	if err != nil || result == nil {
		return err
	}
	if document.Ref.GroupKind() == kinds.CRD {
		return result.Await(ctx, wait.Established())
	}
	// A Job may be gone before its wait begins. Only a watch from the write's answer then sees how it ended.
	if !member.expires() {
		result = result.Later()
	}
	if a.Wait != nil {
		a.results.Store(document.Key, result)
	}
	return nil
}

func (a *applying) send(ctx context.Context, document Document) (*object.Result, error) {
	spec := a.specFor(document)
	member, exists := a.member(document)
	var prior *object.Prior
	if exists {
		prior = member.prior(a.Spec)
	}
	result, err := object.Apply(ctx, a.cluster, spec, prior)
	switch {
	case exists && errors.Is(err, object.ErrImmutable) && a.wasAnnounced(ctx, member):
		if document.Ref.Name != "" {
			// It stays in the namespace that it was first given.
			document.Ref.Namespace = member.Record.Ref.Namespace
			spec.Manifest = object.WithName(document.Manifest, document.Ref)
		}
		return a.createInPlaceOf(ctx, a.pairs[document.Key], spec, object.Replaced)
	case !apierror.Is(err, apierror.Allocated):
		return result, err
	}
	if key, found := a.predecessorOf(ctx, document); found && !exists {
		return a.createInPlaceOf(ctx, key, spec, object.Destroyed)
	}
	return nil, a.withRivals(err, document)
}

var errSiblingFailed = errors.New("another object of the bundle failed")

// await waits for all objects at once, so that a failure is seen at once. It then ends the other waits.
func (a *applying) await(ctx context.Context) error {
	most := func() int { return 256 }
	if a.Wait == nil {
		return nil
	}
	documents := slices.DeleteFunc(slices.Clone(a.Documents), func(d Document) bool { return !a.Rewait && !a.needsSending(d) })
	waiting, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	return each(ctx, most, documents, func(d Document) error {
		err := a.awaitOne(waiting, d)
		if err == nil || errors.Is(err, errSiblingFailed) {
			return nil
		}
		stop(errSiblingFailed)
		return err
	})
}

func (a *applying) awaitOne(ctx context.Context, document Document) error {
	member := a.current(document.Key)
	stored, _ := a.results.Load(document.Key)
	result, sent := stored.(*object.Result)
	if !sent {
		seen, err := object.Refresh(ctx, a.cluster, a.specFor(member.document()), member.Record)
		switch {
		case err != nil, seen == nil && member.mayBeGone():
			return err
		case seen == nil:
			return problem.New("The object is gone", "%s was deleted before it was seen to be ready. Apply again, and it is made anew.", member.Record.Ref)
		case seen.Retired, member.Run == complete:
			return nil
		}
		result = seen.Result
	}
	err := result.Await(ctx, a.Wait)
	member.Run = progressOf(result.Live)
	a.move(document.Key, document.Key, member)
	return err
}
