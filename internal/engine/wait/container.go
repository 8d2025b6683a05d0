package wait

import (
	"cmp"
	"fmt"
	"slices"
)

// container is the status of one container of a pod.
type container struct {
	node
	pod, spec node
	isInit    bool
}

// containersOf returns the pod's containers that have a status, with the init containers first.
func containersOf(pod node) []container {
	var containers []container
	specs := containerSpecs(pod)
	inits := pod.objectsAt("status.initContainerStatuses")
	for i, status := range slices.Concat(inits, pod.objectsAt("status.containerStatuses")) {
		c := container{node: status, pod: pod, isInit: i < len(inits)}
		if at := slices.IndexFunc(specs, func(spec node) bool { return spec.textAt("name") == status.textAt("name") }); at >= 0 {
			c.spec = specs[at]
		}
		containers = append(containers, c)
	}
	return containers
}

func containerSpecs(pod node) []node {
	return slices.Concat(pod.objectsAt("spec.initContainers"), pod.objectsAt("spec.containers"))
}

func hasEnded(pod node) bool {
	phase := pod.textAt("status.phase")
	return phase == "Failed" || phase == "Succeeded"
}

func (c container) containerKey() string { return c.pod.getUID() + "/" + c.textAt("name") }

func (c container) isSidecar() bool { return c.isInit && c.spec.textAt("restartPolicy") == "Always" }

func (c container) isRunning() bool { return c.objectAt("state.running") != nil }

func (c container) waitingReason() string { return c.textAt("state.waiting.reason") }

// terminatedState returns the container's state.terminated, or nil if the container is not terminated.
func (c container) terminatedState() node { return c.objectAt("state.terminated") }

// lastTerminatedState returns the container's lastState.terminated, which tells how the previous run ended.
func (c container) lastTerminatedState() node { return c.objectAt("lastState.terminated") }

func (c container) stateName() string {
	return fmt.Sprint(c.numberAt("restartCount"), c.isRunning(), c.waitingReason())
}

func (c container) displayName() string {
	if c.isInit {
		return "init container " + c.textAt("name")
	}
	return "container " + c.textAt("name")
}

// explainUnreadyContainer says why a container is not ready. It returns "" for a container that is ready or has
// completed.
func (s snapshot) explainUnreadyContainer(c container) string {
	var state string
	switch {
	case c.isRunning() && s.mayCrashAgain(c):
		state = "running again after a crash"
	case c.valueAt("ready") == true:
		return ""
	case c.isRunning():
		state = "running, but not ready"
	case c.terminatedState() == nil:
		state = cmp.Or(joinWithColons(c.waitingReason(), c.textAt("state.waiting.message")), "waiting")
	case c.isAwaitingRestart() || c.failedByItself():
		return joinWithColons(c.displayName(), s.exitText(c.terminatedState()))
	default:
		return ""
	}
	if last := c.lastTerminatedState(); last != nil {
		state += fmt.Sprintf(" (restarts: %d, last run: %s)", c.numberAt("restartCount"), s.exitText(last))
	}
	return joinWithColons(c.displayName(), state)
}

// exitText describes how a container exited. The termination message is the program's own output, so hidden values are
// redacted from it even where they equal an object's name.
func (s snapshot) exitText(exit node) string {
	return joinWithColons(fmt.Sprintf("%s with exit code %d", cmp.Or(exit.textAt("reason"), "ended"), exit.numberAt("exitCode")), s.redactText(exit.textAt("message")))
}

// explainUnreadyPod says why a pod is not ready, with one line for each cause.
func (s snapshot) explainUnreadyPod(pod node) []string {
	if pod.textAt("status.phase") == "Succeeded" || pod.currentCondition("Ready", "True") != nil {
		return nil
	}
	var troubles []string
	if unscheduled := pod.currentCondition("PodScheduled", "False"); unscheduled != nil {
		troubles = append(troubles, unscheduled.formatCondition())
	}
	for _, c := range containersOf(pod) {
		if trouble := s.explainUnreadyContainer(c); trouble != "" {
			troubles = append(troubles, trouble)
		}
	}
	if reason := pod.textAt("status.reason"); reason != "" || troubles == nil {
		troubles = append(troubles, joinWithColons(pod.textAt("status.phase"), reason, pod.textAt("status.message")))
	}
	return troubles
}

// explainUnstablePod says why we do not count a pod as ready, even if its status does. It returns "" for a stable pod.
func (s snapshot) explainUnstablePod(pod node) string {
	if hasEnded(pod) {
		return ""
	}
	for _, c := range containersOf(pod) {
		var doubt string
		switch {
		case c.isRunning() && s.runsOldImage(c):
			doubt = "still runs the image " + c.textAt("image")
		case c.isAwaitingRestart():
			doubt = "has crashed"
		case c.isRunning() && s.mayCrashAgain(c):
			doubt = fmt.Sprintf("has crashed, and must now keep running for %s (restarts: %d)", c.requiredUptime(), c.numberAt("restartCount"))
		case c.isRunning() && s.hasJustStarted(c) && !s.kindTraits().runsToCompletion:
			doubt = fmt.Sprintf("has no readiness probe, and must keep running for %s", settlingTime)
		default:
			continue
		}
		return fmt.Sprintf("pod %s: %s %s", pod.getName(), c.displayName(), doubt)
	}
	return ""
}
