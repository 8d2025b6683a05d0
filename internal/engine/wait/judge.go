package wait

import (
	"slices"
)

// outcome is the judge's answer.
type outcome int

const (
	pending outcome = iota
	succeeded
	failed
)

// decision is what the judge makes of one snapshot.
type decision struct {
	outcome outcome
	// err is the verdict, if the outcome is failed.
	err error
	// progress has an entry for each goal.
	progress []progress
	// provisional says that the outcome rests on pods, Events or the clock. A watch may lag
	// behind those, so the outcome holds only if a snapshot that is read afresh gives it too.
	provisional bool
}

// evaluateSnapshot decides on a snapshot, and returns the history to judge the next one with. It is pure.
func (spec *Spec) evaluateSnapshot(s snapshot, past history) (decision, history) {
	s.history = past.withContainers(s)
	var (
		d   decision
		err error
	)
	d.progress, err = spec.checkGoals(s)
	if err == nil {
		err = spec.checkFailIf(s)
	}
	done := !slices.ContainsFunc(d.progress, func(p progress) bool { return !p.reached })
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
	// Goals that hold were asked for, whatever else is the matter.
	if done && len(spec.goals) > 0 {
		d.outcome = succeeded
		d.provisional = s.kindTraits().pods != nil && !s.kindTraits().runsToCompletion && slices.ContainsFunc(spec.goals, goal.dependsOnPods)
		return d, s.history
	}
	own := spec.withoutAwaitedFaults(s.ownFaults())
	if spec.asksForReadiness() {
		own = append(own, spec.withoutAwaitedFaults(s.reportedFaults())...)
	}
	faults := slices.Concat(own, spec.withoutAwaitedFaults(s.revisionFaults()))
	next := s.history.withFaults(faults, s.now)
	for i, found := range faults {
		if grace := spec.graceOf(found); found.endsWait(next.faults[found.key], grace, s.now) {
			d.outcome, d.err = failed, graceExceededError(found, grace)
			d.provisional = i >= len(own) || found.grace != atOnce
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

func (spec *Spec) checkDeletion(s snapshot, done bool) error {
	clearedAway := done && s.kindTraits().runsToCompletion
	if !s.isTerminating() || clearedAway || spec.asksFor("deletionTimestamp") {
		return nil
	}
	return objectDeletedError("is being deleted")
}

// withoutAwaitedFaults leaves out the faults that the block waits for, or may be waiting for.
func (spec *Spec) withoutAwaitedFaults(faults []fault) []fault {
	return slices.DeleteFunc(faults, func(found fault) bool {
		mayYetHold := found.notFinal && spec.freeForm
		return mayYetHold || spec.asksFor(found.states...)
	})
}
