package wait

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// completedJob returns a deleted Job with the condition Complete added, if its last status or an Event shows that the
// Job completed. Otherwise it returns nil.
func completedJob(s snapshot) node {
	evidence := s.currentCondition("SuccessCriteriaMet", "True")
	if evidence == nil {
		evidence = findLatestEvent(s.eventsOf(s.node), hasReason("Completed"))
	}
	if evidence == nil {
		return nil
	}
	complete := map[string]any{"type": "Complete", "status": "True", "message": evidence.textAt("message")}
	return payload.With(s.node, append(slices.Clone(payload.List(s.valueAt("status.conditions"))), complete), "status", "conditions")
}

// evaluateDeletedObject decides on an object that was deleted, given the last snapshot of it and its Events.
// It also returns the object's last state.
func (spec *Spec) evaluateDeletedObject(s snapshot, past history) (node, error) {
	if !s.kindTraits().runsToCompletion {
		return s.node, objectDeletedError("was deleted during the wait")
	}
	v := objectDeletedError("was deleted before it was seen to complete")
	v.brief = false
	if s.valueAt("spec.ttlSecondsAfterFinished") != nil {
		v.advice = "If it removes itself too soon to be seen, raise spec.ttlSecondsAfterFinished."
	}
	completed := completedJob(s)
	if completed == nil {
		return s.node, v
	}
	s.node = completed
	if d, _ := spec.evaluateSnapshot(s, past); d.outcome != pending {
		return completed, d.err
	}
	v.headline = "completed, and was deleted before it was seen to be as awaited"
	return completed, v
}
