package bundle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// cleanUpLimit bounds the deletes that follow a hook which has used up the operation's time.
const cleanUpLimit = 30 * time.Second

// step is one hook at one event.
type step struct {
	Hook
	event  event
	policy deletePolicy
	// twin is the ordinary document of the same name, or nil. The hook stands in for it, and it is sent again afterwards.
	twin *Document
}

// steps returns what is done at the events, in order. Namespace is the connection's, or "" if that is not known.
func (s Spec) steps(namespace string, events ...event) []step {
	placed := func(ref cluster.Ref) cluster.Ref {
		ref.Namespace = cmp.Or(ref.Namespace, namespace)
		return ref.AnyVersion()
	}
	var all []step
	for _, e := range events {
		for _, hook := range hooksAt(s.Hooks, e) {
			next := step{Hook: hook, event: e}
			at := slices.IndexFunc(s.Documents, func(d Document) bool { return hook.Ref.Name != "" && placed(d.Ref) == placed(hook.Ref) })
			// After an uninstall, only an ordinary object that is kept is still there.
			if at >= 0 && (e != postDelete || isKept(s.Documents[at].Manifest)) {
				next.twin = &s.Documents[at]
			}
			next.policy = hook.deletePolicy(next.twin != nil || s.Policy == object.Keep)
			all = append(all, next)
		}
	}
	return all
}

// runHooks runs an event's hooks in turn, and stops at one that fails. Only then does it
// delete those whose policy says so, since a later hook may need an earlier one, such as its account.
func (r *run) runHooks(ctx context.Context, e event) error {
	var (
		spent   []object.Deletion
		failure error
	)
	for _, next := range r.steps(r.cluster.Namespace, e) {
		result, err := r.runHook(ctx, next)
		deletes := next.policy.succeeded
		if err != nil {
			deletes, failure = next.policy.failed, next.failed(err)
		}
		if deletes && result != nil {
			d := r.hookDeletion(result.Record)
			d.KeptLive = whyLiveIsKept
			spent = append(spent, d)
		}
		if failure != nil {
			break
		}
	}
	return errors.Join(failure, r.cleanUp(ctx, spent))
}

func (r *run) cleanUp(ctx context.Context, spent []object.Deletion) error {
	switch {
	case errors.Is(context.Cause(ctx), context.DeadlineExceeded):
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), cleanUpLimit)
		defer cancel()
	case ctx.Err() != nil:
		// The user has interrupted the run, and no hook has failed by that.
		return nil
	}
	for _, d := range slices.Backward(spent) {
		if err := object.Delete(ctx, r.cluster, d); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) hookDeletion(record object.Record) object.Deletion {
	return object.Deletion{Record: record, Why: object.Replaced, Owner: r.Owner, Sensitive: r.Each.Sensitive}
}

// runHook has a result, also with an error, if the object was written.
func (r *run) runHook(ctx context.Context, next step) (*object.Result, error) {
	if gone, err := r.namespaceIsGone(ctx, next); gone || err != nil {
		return nil, err
	}
	result, err := r.sendHook(ctx, next)
	if result != nil && next.twin != nil {
		r.displace(*next.twin, result)
	}
	if err != nil {
		return result, err
	}
	block, isAwaited := hookWaits[next.Ref.GroupKind()]
	if !isAwaited {
		return result, nil
	}
	done, err := wait.Compile(block)
	if err != nil {
		return result, err
	}
	return result, result.Await(ctx, done)
}

// hookWaits say when a hook is done. Any other kind is done once it exists.
var hookWaits = map[kinds.Kind]wait.Block{
	kinds.CRD: {Ready: true},
	kinds.Job: {Ready: true},
	kinds.Pod: {Ready: true, Fields: map[string]string{"status.phase": "^Succeeded$"}},
}

// namespaceIsGone keeps a delete hook that has nowhere to run from blocking a destroy for good.
func (r *run) namespaceIsGone(ctx context.Context, next step) (bool, error) {
	if !slices.Contains(Uninstall.events(), next.event) || next.Ref.GroupKind().ClusterScoped() {
		return false, nil
	}
	name := cmp.Or(next.Ref.Namespace, r.cluster.Namespace)
	seen, err := r.look(ctx, Document{Ref: cluster.Ref{APIVersion: "v1", Kind: kinds.Namespace.Name, Name: name}})
	if errors.Is(err, cluster.ErrNoAccess) {
		return false, err
	}
	// One who may not read the namespace can still run a hook in it.
	if exists := seen != nil && !seen.Record.Terminating; exists || err != nil {
		return false, nil
	}
	problem.Warn(ctx, problem.New("A hook was skipped: "+next.name(), "The %s hook %s did not run, because the namespace %q has been deleted.", next.event, next.name(), name))
	return true, nil
}

// occupant returns the object that has the hook's name, or nil, and whether the hook may take its place.
// No state records a hook, so an earlier run, be it Helm's, is known by its annotation.
func (r *run) occupant(ctx context.Context, hook Hook) (_ *object.Observation, ours bool, err error) {
	seen, err := r.look(ctx, hook.Document)
	if seen == nil {
		return nil, false, err
	}
	_, ours = annotation(seen.Live, hookAnnotation)
	for _, member := range r.prior.With(r.Former) {
		ours = ours || member.Record.UID == seen.Record.UID
	}
	mayGo := ours && r.hookDeletion(seen.Record).Deletes()
	return seen, mayGo || seen.Record.Released(), nil
}

func (r *run) hookSpec(hook Hook) object.Spec {
	spec := r.specFor(hook.Document)
	// Only an object that the hook finds is adopted, since one that is claimed is never deleted.
	spec.AdoptionID, spec.Computed = "", nil
	spec.Advice.Replan, spec.Advice.Replace = "This hook is updated in place.", "delete that object first"
	return spec
}

// replaces reports whether the object that is there is deleted for the hook, and not updated.
func (s step) replaces(live map[string]any) bool {
	return s.policy.before && (s.executes() || !isKept(live))
}

// inPlace returns the prior for updating the object that is there, whose fields may be Helm's.
func (s step) inPlace(seen *object.Observation) object.Prior {
	return object.Prior{Manifest: s.Manifest, SourceText: s.SourceText, Record: object.Record{Ref: seen.Record.Ref, UID: seen.Record.UID, Takeover: true}}
}

func (r *run) sendHook(ctx context.Context, next step) (*object.Result, error) {
	spec := r.hookSpec(next.Hook)
	seen, ours, err := r.occupant(ctx, next.Hook)
	switch {
	case err != nil:
		return nil, err
	case seen == nil:
		return object.Apply(ctx, r.cluster, spec, nil)
	case !ours && next.policy.before:
		return nil, next.nameIsTaken()
	case !ours:
		return object.Apply(ctx, r.cluster, r.specFor(next.Document), nil)
	case !next.replaces(seen.Live):
		prior := next.inPlace(seen)
		result, err := object.Apply(ctx, r.cluster, spec, &prior)
		if !errors.Is(err, object.ErrImmutable) || !r.mayRecreateTwin(next) || isKept(seen.Live) {
			return result, err
		}
	}
	if err := object.CheckSuccessor(ctx, r.cluster, spec, seen.Record); err != nil {
		return nil, err
	}
	d := r.hookDeletion(seen.Record)
	if progressOf(seen.Live) == running {
		// Two runs of a migration must not overlap.
		d.Policy = object.Foreground
	}
	if err := object.Delete(ctx, r.cluster, d); err != nil {
		return nil, err
	}
	return object.Apply(ctx, r.cluster, spec, nil)
}

func (s Spec) mayRecreateTwin(next step) bool {
	return next.twin != nil && s.Policy != object.Keep && !isKept(next.twin.Manifest) && !next.Ref.GroupKind().HoldsData()
}

// displace records that the twin's object now holds a hook.
func (r *run) displace(twin Document, result *object.Result) {
	key := cmp.Or(r.pairs[twin.Key], twin.Key)
	member := r.current(key)
	if member.manifest == nil {
		member.manifest, member.sourceText = twin.Manifest, twin.SourceText
	}
	member = member.remember(result)
	member.Displaced, member.adopted = true, member.adopted || result.Adopted
	r.move(key, key, member.showing(member.manifest, r.Each.Visibility()))
}

func (s step) nameIsTaken() error {
	return problem.New("The object already exists", "%s already exists, and is no earlier run of this hook: it lacks the annotation %s, or another resource has adopted it. "+
		"A hook never deletes what is somebody else's. Delete that object, or give the hook another name.", s.name(), hookAnnotation)
}

// failed adds to the explanation which hook it is about, and how to go on.
func (s step) failed(err error) error {
	if errors.Is(err, cluster.ErrNoAccess) {
		return err
	}
	skip := fmt.Sprintf("To go on without it, take it out of yaml, or set its annotation %q to \"test\" in patches", hookAnnotation)
	advice := "Nothing that follows the hook was done. The next apply runs the hooks again. " + skip + "."
	if slices.Contains(Uninstall.events(), s.event) {
		advice = "Nothing that follows the hook was done, and the next attempt runs it again. " + skip + ", and apply that first."
	}
	fault := problem.List(err)[0]
	return problem.New(fmt.Sprintf("The %s hook %s failed", s.event, s.name()), "%s\n\n%s", fault.Detail, advice).Because(err)
}

// withSpentHooks returns the prior state with the objects that a hook has left under the name of a new ordinary one, as when helm_hooks is turned off.
func (r *run) withSpentHooks(ctx context.Context) (State, error) {
	hooks := map[string]bool{}
	for _, hook := range slices.Concat(r.Before.Hooks, r.Hooks) {
		hooks[hook.Key] = true
	}
	for _, document := range r.Documents {
		if _, exists := r.member(document); exists || !hooks[document.Key] {
			continue
		}
		seen, ours, err := r.occupant(ctx, Hook{Document: document})
		if err != nil {
			return r.state, err
		}
		if ours && !seen.Record.Released() {
			member := Member{manifest: document.Manifest, sourceText: document.SourceText, Displaced: true}.remember(seen.Result)
			member.Record.Drift, member.Record.Takeover = nil, true
			r.move("", document.Key, member.showing(document.Manifest, r.Each.Visibility()))
		}
	}
	return r.state, nil
}
