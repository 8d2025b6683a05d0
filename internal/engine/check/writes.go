package check

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/parallel"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// writeCheck is the dry runs of one change set.
type writeCheck struct {
	*checker
	phase session.Phase
	// first is an object that is deleted before anything is written, or nil. Every refusal would then leave a gap, and is an error.
	first       *change.Deletion
	portHolders *PortHolders

	mu      sync.Mutex
	found   findings
	untried []string
}

// checkWrites tries each write by a dry run. It goes by stage, which lets the later objects know which namespaces and kinds are on their way.
func (k *checker) checkWrites(ctx context.Context, set change.Set, phase session.Phase) (findings, error) {
	w := &writeCheck{checker: k, phase: phase, found: findings{set: set, compared: true}}
	for _, step := range set.Leading() {
		if w.first == nil && k.StartsOver && step.Deletion.Deletes() {
			w.first = &step.Deletion
		}
	}
	var err error
	if k.cluster == nil {
		err = w.checkWithoutCluster(ctx, set)
	} else {
		err = w.checkByStage(ctx, set)
	}
	k.announceUntried(ctx, w.untried)
	return w.found, err
}

func (w *writeCheck) checkWithoutCluster(ctx context.Context, set change.Set) error {
	w.found.compared = false
	writes := set.Steps(change.Verb.Writes)
	if len(writes) == 0 {
		return nil
	}
	faults := []error{w.requireCluster(ctx)}
	for _, step := range writes {
		w.warnOfDrift(ctx, step)
		w.noteUntried(step)
		faults = append(faults, w.checkUntriedScaleDown(ctx, step, w.SpecForStep(step)))
	}
	return errors.Join(faults...)
}

func (w *writeCheck) checkByStage(ctx context.Context, set change.Set) error {
	w.portHolders = NewPortHolders(w.cluster, set)
	for _, step := range set.HookRuns() {
		w.cluster.Expect(step.Object.Manifest)
	}
	Prefetch(ctx, w.cluster, w.Request, set)

	var faults []error
	checked := map[string]bool{}
	for _, stage := range set.Stages {
		var steps []change.Step
		for _, step := range stage.Steps {
			if isOrdinary(step.Verb) && !checked[step.Object.Key] {
				checked[step.Object.Key] = true
				steps = append(steps, step)
			}
		}
		err := parallel.Each(ctx, w.cluster.Width, steps, func(step change.Step) error { return w.check(ctx, step) })
		if parallel.HitsAll(ctx, err) {
			return err
		}
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

// Prefetch spares each later stage its wait for discovery and schemas.
func Prefetch(ctx context.Context, c *session.Cluster, request change.Request, set change.Set) {
	for _, step := range set.Steps(change.Verb.Writes) {
		if request.Spec.Method == object.ServerSideApply {
			object.Prefetch(ctx, c, step.Object.Ref)
		}
	}
}

func (w *writeCheck) check(ctx context.Context, step change.Step) error {
	if step.Verb == change.Unchanged {
		w.warnOfUnchanged(ctx, step)
		return nil
	}
	w.cluster.Expect(step.Object.Manifest)
	w.warnOfDrift(ctx, step)
	spec := w.SpecForStep(step)
	spec.Guard = w.guardFor(step.Deletion)
	if err := w.checkOrphanedPods(ctx, step); err != nil {
		return err
	}

	trial, old := w.dryRun(ctx, step, spec)
	if old != nil && trial.Verdict == nil {
		trial.Verdict = checkNodePorts(step.Object.Manifest, w.Recorded)
	}
	w.mu.Lock()
	w.found.compared = w.found.compared && (trial.Outcome == object.Accepted || trial.Outcome == object.NeedsNewObject)
	w.found.refused = w.found.refused || (trial.Verdict != nil && trial.Outcome != object.Untried && !object.IsWaitedOut(trial.Verdict))
	w.mu.Unlock()

	if trial.Outcome == object.NeedsNewObject {
		if isDecided, err := w.checkRecreation(ctx, step, spec, trial); isDecided {
			return err
		}
	}
	if old != nil && w.blocksDelete(trial) {
		return blockDelete(trial.Verdict, old.Record.Ref)
	}
	if trial.Outcome != object.Accepted && trial.Outcome != object.NeedsNewObject && (trial.Verdict == nil || object.IsDoubt(trial.Verdict)) {
		w.noteUntried(step)
	}
	if trial.Outcome == object.Untried && trial.Verdict == nil {
		return w.checkUntriedScaleDown(ctx, step, spec)
	}
	return object.Report(ctx, trial.Verdict)
}

// dryRun tries one write. Old is an object that is deleted on the strength of it, or nil.
func (w *writeCheck) dryRun(ctx context.Context, step change.Step, spec object.Spec) (_ object.Trial, old *change.Deletion) {
	isSameName := step.Key != "" && step.Object.Ref.Name == step.Recorded.Record.Ref.Name
	switch {
	case step.Verb != change.Create:
		return object.DryRunUpdate(ctx, w.cluster, spec, w.PriorOf(step.Recorded)), w.first
	case step.Key != "" && step.Deletion.Deletes() && !spec.IsKnown():
		// Terraform deletes a renamed object before it tells the new one's values, so only the plan can object.
		return object.DryRunKnownValues(ctx, w.cluster, spec, object.Prior{Manifest: step.Recorded.Manifest, Record: step.Recorded.Record}), &step.Deletion
	case step.Key != "" && step.Deletion.Deletes():
		return object.DryRunSuccessor(ctx, w.cluster, spec, object.Prior{Record: step.Recorded.Record}), &step.Deletion
	case isSameName && !step.Deletion.IsOurs():
		// The old object stays, and is in the way unless it is adopted.
		if w.Note.Forced && spec.AdoptionID == "" {
			return object.Trial{Outcome: object.Refused, Verdict: notOursToReplace(step.Deletion)}, nil
		}
		return object.DryRunUpdate(ctx, w.cluster, spec, nil), w.first
	case w.SkipsCreateDryRun:
		return object.Trial{Outcome: object.Untried}, nil
	}
	if holder, found := w.portHolders.Of(ctx, step.Object); found {
		trial := object.DryRunSuccessor(ctx, w.cluster, spec, object.Prior{Record: holder.Recorded.Record})
		if trial.Verdict == nil {
			return trial, w.first
		}
	}
	trial := object.DryRunCreate(ctx, w.cluster, spec)
	if trial.Outcome == object.Untried && trial.Verdict == nil {
		w.announceUnknownAdoption(ctx, step, spec)
	}
	if apierror.Is(trial.Verdict, apierror.OverQuota) && w.freesQuotaFor(step) {
		// Quota is the server's last check, so all others have passed.
		return object.Trial{Outcome: object.Accepted}, w.first
	}
	return trial, w.first
}

// freesQuotaFor reports whether an object of the same kind is deleted first.
func (w *writeCheck) freesQuotaFor(step change.Step) bool {
	return slices.ContainsFunc(w.found.set.Leading(), func(removal change.Step) bool {
		return removal.Deletion.Deletes() && removal.Recorded.Record.Ref.GroupKind() == step.Object.Ref.GroupKind()
	})
}

// blocksDelete reports whether a verdict has to stop a replacement now. If the server could not be asked, the create can ask
// again before it deletes, provided that it finds the old objects.
func (w *writeCheck) blocksDelete(trial object.Trial) bool {
	canAskAgain := !w.isApplying() && (!w.Single || w.KeepsName())
	switch {
	case trial.Verdict == nil, object.IsWaitedOut(trial.Verdict):
		return false
	case trial.Outcome == object.Untried:
		return !canAskAgain
	}
	return true
}

// checkRecreation decides a change that only a new object can take. For any other change, the dry run's verdict applies.
func (w *writeCheck) checkRecreation(ctx context.Context, step change.Step, spec object.Spec, trial object.Trial) (isDecided bool, err error) {
	ref := step.Recorded.Record.Ref
	switch {
	case step.Verb == change.MayReplace && w.phase == session.FirstPlan && w.Operation == change.Apply:
		w.mu.Lock()
		w.found.mustReplace = true
		w.mu.Unlock()
	case step.Verb == change.MayRecreate:
		if err := w.checkRecreated(ctx, step, spec); err != nil {
			return true, err
		}
	default:
		err := RefuseRecreation(w.cluster, w.Request, step.Deletion)
		return err != nil, err
	}
	problem.Warn(ctx, problem.New("The object must be replaced: "+ref.String(),
		"%s will be deleted and recreated, because the server refuses this change in place:\n\n%s", ref, trial.Immutable))
	return true, nil
}

// checkRecreated checks the delete of an object that is recreated, and names its dependents.
func (w *writeCheck) checkRecreated(ctx context.Context, step change.Step, spec object.Spec) error {
	deletes, err := w.inspectAll(ctx, []change.Deletion{step.Deletion})
	if err != nil {
		return err
	}
	if err := checkNodePorts(step.Object.Manifest, w.Recorded); err != nil {
		return blockDelete(err, step.Recorded.Record.Ref)
	}
	kind := step.Object.Ref.GroupKind()
	if kind == kinds.Secret || kind == kinds.StatefulSet {
		// The guard has seen the change in place. It also has to see what a new object lacks.
		trial := object.DryRunSuccessor(ctx, w.cluster, spec, object.Prior{Record: step.Recorded.Record})
		if err := blockDelete(trial.Verdict, step.Recorded.Record.Ref); err != nil {
			return err
		}
	}
	deletes[0].announce(ctx, "")
	warnOfClaimTemplates(ctx, step.Recorded, step.Object)
	return nil
}

// RefuseRecreation returns the error for an object that would be recreated if it did not hold data, or nil.
// For a resource that is one object it is nil, since an error would also block -replace.
func RefuseRecreation(c *session.Cluster, request change.Request, d change.Deletion) error {
	if request.Single || !d.Deletes() || d.LossAllowed || !d.Record.Ref.GroupKind().HoldsData() {
		return nil
	}
	k := applying(c, request)
	// allow_data_loss would be no way out for a protected kind.
	return k.worded(cmp.Or(k.judge(inspected{Deletion: d}), error(dataLossOf(inspected{Deletion: d}))))
}

func (w *writeCheck) noteUntried(step change.Step) {
	if step.Verb != change.MayRecreate {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.untried = append(w.untried, inspected{Deletion: step.Deletion}.describe())
}

func (w *writeCheck) warnOfDrift(ctx context.Context, step change.Step) {
	if step.Verb == change.Create || w.Operation == change.Replace {
		return
	}
	prior := object.Prior{Record: step.Recorded.Record, Moved: w.Moved}
	if prior.Record.Applied != nil {
		// The refresh has written the drift into the stored manifest.
		prior.Manifest = step.Recorded.Manifest
	}
	if spec := w.SpecForStep(step); spec.Manifest != nil {
		object.WarnOfDrift(ctx, spec, prior)
	}
	if slices.Contains(w.ResetReplicas, step.Object.Key) {
		ref := step.Recorded.Record.Ref
		problem.Warn(ctx, problem.New("The replica count goes back to 1: "+ref.String(), "%s no longer sets spec.replicas, and no autoscaler names it. "+
			"Unless another manager has set the count, the server scales it from %s to 1.", ref, step.Recorded.ConfiguredReplicas()))
	}
}

func (w *writeCheck) warnOfUnchanged(ctx context.Context, step change.Step) {
	object.WarnOfDroppedFields(ctx, w.cluster, step.Object.Manifest)
	if ref := step.Recorded.Record.Ref; step.Recorded.Record.Terminating {
		problem.Warn(ctx, problem.New("The object is being deleted: "+ref.String(), "%s is being deleted, and goes as soon as its finalizers allow. "+
			"Apply again once it has gone, and it is recreated.", ref))
	}
}
