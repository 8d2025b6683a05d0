package wait

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// outcome says whether the wait goes on, has succeeded or has failed.
type outcome int

const (
	pending outcome = iota
	succeeded
	failed
)

// decision is the result of evaluating one snapshot.
type decision struct {
	outcome outcome
	// err is the waitError, if the outcome is failed.
	err error
	// progress has an entry for each goal.
	progress []progress
	// provisional says that the outcome depends on pods, Events or the clock. A watch may lag, so the caller must
	// confirm the outcome with a snapshot from fresh reads.
	provisional bool
}

// evaluateSnapshot decides whether the wait goes on, has succeeded or has failed. It also returns the history to pass
// with the next snapshot. It makes no requests.
func (spec *Spec) evaluateSnapshot(s snapshot, past history) (decision, history) {
	s.history = past.withContainers(s)
	var (
		d   decision
		err error
	)
	d.progress, err = spec.checkGoals(s)
	if err == nil {
		err = spec.checkFailIf(s)
		if err != nil && spec.awaitsNewStatus(s) {
			return d, s.history
		}
	}
	done := !slices.ContainsFunc(d.progress, func(p progress) bool { return !p.reached })
	s.history = s.history.withGoalsReached(done, s.now)
	if at := slices.IndexFunc(spec.goals, goal.dependsOnPods); done && at >= 0 && s.mayHaveJustStarted() {
		done, d.progress[at] = false, notYet("its pods cannot be listed, so it must stay ready for %s", settlingTime)
	}
	if err == nil {
		err = spec.checkDeletion(s, done)
	}
	if err == nil && s.options.IsUndone != nil && s.options.IsUndone(s.node) {
		err = waitError{
			summary: "The change was undone during the wait", headline: "no longer has the spec that was applied",
			cause: "somebody else has changed it, as `kubectl rollout undo` does", advice: "The next plan shows the change again.",
		}
	}
	if err != nil {
		d.outcome, d.err = failed, err
		return d, s.history
	}
	// Succeed as soon as every goal is reached, even if the object has faults. The goals are all that the user asked
	// for.
	if done && len(spec.goals) > 0 {
		d.outcome = succeeded
		keepsPodsRunning := s.kindTraits().pods != nil && !s.kindTraits().runsToCompletion
		d.provisional = keepsPodsRunning && slices.ContainsFunc(spec.goals, goal.dependsOnPods)
		return d, s.history
	}
	own := spec.withoutAwaitedFaults(s.ownFaults())
	if spec.asksForReadiness() {
		own = append(own, spec.withoutAwaitedFaults(s.reportedFaults())...)
	}
	faults := slices.Concat(own, spec.withoutAwaitedFaults(s.revisionFaults()))
	next := s.history.withFaults(faults, s.now)
	for i, found := range faults {
		grace := spec.graceOf(found)
		firstSeen := next.faults[found.key]
		if found.endsWait(firstSeen, grace, s.now) {
			d.outcome, d.err = failed, graceExceededError(found, grace)
			isFromPodsOrEvents := i >= len(own)
			dependsOnClock := found.grace != atOnce
			d.provisional = isFromPodsOrEvents || dependsOnClock
			return d, next
		}
	}
	if done {
		d.outcome, d.provisional = succeeded, s.kindTraits().pods != nil
	}
	return d, next
}

func (spec *Spec) checkGoals(s snapshot) (all []progress, err error) {
	all = make([]progress, len(spec.goals))
	for i, g := range spec.goals {
		all[i], err = g.checkProgress(s)
		if err != nil {
			break
		}
	}
	return all, err
}

// awaitsNewStatus reports whether the controller still has time to replace the status from before the change.
// Many operators report no observedGeneration, so an unchanged status is the only sign that they have not seen the change yet.
func (spec *Spec) awaitsNewStatus(s snapshot) bool {
	outdated := s.options.OutdatedStatus
	isUnchanged := outdated != nil && payload.Equal(outdated, map[string]any(s.objectAt("status")))
	return isUnchanged && s.now.Sub(s.history.began) < spec.graceOf(fault{grace: slowGrace})
}

func (spec *Spec) checkFailIf(s snapshot) error {
	if spec.failIf == nil {
		return nil
	}
	result, err := spec.failIf.checkProgress(s)
	if !result.reached {
		return err
	}
	v := objectFailedError(joinWithColons(spec.failIf.describeGoal(s)+" is true", result.seen))
	v.attribute = "wait[0]." + spec.failIf.argument
	return v
}

// checkDeletion fails the wait if the object is terminating, unless it is a Job that has reached its goals, or the
// block waits for the deletion.
func (spec *Spec) checkDeletion(s snapshot, done bool) error {
	clearedAway := done && s.kindTraits().runsToCompletion
	if !s.isTerminating() || clearedAway || spec.asksFor("deletionTimestamp") {
		return nil
	}
	return objectDeletedError("is being deleted")
}

// withoutAwaitedFaults removes the faults that the block waits for, or may be waiting for.
func (spec *Spec) withoutAwaitedFaults(faults []fault) []fault {
	return slices.DeleteFunc(faults, func(found fault) bool {
		mayYetHold := found.notFinal && spec.freeForm
		return mayYetHold || spec.asksFor(found.states...)
	})
}
