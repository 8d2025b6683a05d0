package wait

import (
	"cmp"
	"strings"
	"time"
)

// How long a fault may last unless the block sets grace.
const (
	atOnce    = 0
	pullGrace = time.Minute
	slowGrace = 3 * time.Minute
	// leftoverGrace gives a controller time to clear a failure condition that it set for the previous spec.
	leftoverGrace = 10 * time.Second
)

// fault is a state that ends a wait once it has lasted for its grace.
type fault struct {
	// key identifies the fault across snapshots.
	key string
	// text describes the fault with the reasons and messages that the cluster gave.
	text string
	// states are the reasons, phases and conditions that name this fault. A wait that asks for one of them does not
	// fail on the fault.
	states []string
	grace  time.Duration
	// notFinal says that the object is bound to fail, though its status may still change.
	notFinal bool
	// retries is zero for a fault that no kubelet retries.
	retries retries
	// sources are the ConfigMaps and Secrets whose change may fix the fault.
	sources []configSource
}

// ownFaults returns the faults that show in the object's own status, without a look at pods or Events.
func (s snapshot) ownFaults() []fault {
	faults := conditionFault(s.node, "Stalled", "True")
	if find := s.kindTraits().faults; find != nil {
		faults = append(faults, find(s.node)...)
	}
	return faults
}

// conditionFault returns one fault if the object has that condition, and else none.
func conditionFault(object node, conditionType, status string, otherNames ...string) []fault {
	condition := object.currentCondition(conditionType, status)
	if condition == nil {
		return nil
	}
	state := strings.TrimSuffix(conditionType+"="+status, "=True")
	return []fault{{key: state, text: condition.formatCondition(), states: append(otherNames, state, condition.textAt("reason"))}}
}

func deploymentFaults(deployment node) []fault {
	progressing := deployment.currentCondition("Progressing", "False")
	if progressing.textAt("reason") != "ProgressDeadlineExceeded" {
		return replicaFaults(deployment)
	}
	faults := conditionFault(deployment, "Progressing", "False")
	// Allow a short grace if the condition is older than the last write. After a rollback, the controller reports the
	// new generation together with the old condition.
	if !progressing.timeAt("lastUpdateTime").After(deployment.lastWritten()) {
		faults[0].grace = leftoverGrace
	}
	return faults
}

func replicaFaults(workload node) []fault {
	faults := conditionFault(workload, "ReplicaFailure", "True")
	for i := range faults {
		// Put the replica count in the key, so that each new pod restarts the grace. A rollout that a ResourceQuota
		// limits gets many FailedCreate errors, and still makes progress.
		faults[i].key += cmp.Or(workload.textAt("status.updatedReplicas"), workload.textAt("status.replicas"))
		faults[i].grace = slowGrace
	}
	return faults
}

func jobFaults(job node) []fault {
	if failed := conditionFault(job, "Failed", "True", "FailureTarget"); failed != nil {
		return failed
	}
	// FailureTarget comes first. The Job controller sets Failed only when the last pod has stopped.
	failing := conditionFault(job, "FailureTarget", "True", "Failed")
	for i := range failing {
		failing[i].notFinal = true
	}
	return failing
}

func podFaults(pod node) []fault {
	if pod.textAt("status.phase") != "Failed" {
		return nil
	}
	reason := pod.textAt("status.reason")
	return []fault{{text: joinWithColons("the phase is Failed", reason, pod.textAt("status.message")), states: []string{"Failed", reason}}}
}

func crdFaults(definition node) []fault {
	return conditionFault(definition, "NamesAccepted", "False")
}
