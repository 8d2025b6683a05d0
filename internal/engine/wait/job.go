package wait

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// completedJob returns a Job that is gone with the condition that it must have had, if
// its last status or its controller's Event shows that it completed. Otherwise it returns nil.
func completedJob(s snapshot) node {
	evidence := s.condition("SuccessCriteriaMet", "True")
	if evidence == nil {
		evidence = latest(s.eventsOf(s.node), hasReason("Completed"))
	}
	if evidence == nil {
		return nil
	}
	complete := map[string]any{"type": "Complete", "status": "True", "message": evidence.text("message")}
	return payload.With(s.node, append(slices.Clone(payload.List(s.get("status.conditions"))), complete), "status", "conditions")
}

// judgeGone decides on an object that was deleted, given the last snapshot of it and its Events.
// It also returns the object's last state.
func (spec *Spec) judgeGone(s snapshot, past history) (node, error) {
	if !s.traits().finishes {
		return s.node, deleted("was deleted during the wait")
	}
	v := deleted("was deleted before it was seen to complete")
	v.brief = false
	if s.get("spec.ttlSecondsAfterFinished") != nil {
		v.advice = "If it removes itself too soon to be seen, raise spec.ttlSecondsAfterFinished."
	}
	completed := completedJob(s)
	if completed == nil {
		return s.node, v
	}
	s.node = completed
	if d, _ := spec.judge(s, past); d.outcome != pending {
		return completed, d.err
	}
	v.headline = "completed, and was deleted before it was seen to be as awaited"
	return completed, v
}
