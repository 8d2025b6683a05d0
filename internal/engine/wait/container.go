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

// containersOf returns those that have a status, the init containers first.
func containersOf(pod node) []container {
	var containers []container
	specs, inits := containerSpecs(pod), pod.children("status.initContainerStatuses")
	for i, status := range slices.Concat(inits, pod.children("status.containerStatuses")) {
		c := container{node: status, pod: pod, isInit: i < len(inits)}
		if at := slices.IndexFunc(specs, func(spec node) bool { return spec.text("name") == status.text("name") }); at >= 0 {
			c.spec = specs[at]
		}
		containers = append(containers, c)
	}
	return containers
}

func containerSpecs(pod node) []node {
	return slices.Concat(pod.children("spec.initContainers"), pod.children("spec.containers"))
}

func hasEnded(pod node) bool {
	phase := pod.text("status.phase")
	return phase == "Failed" || phase == "Succeeded"
}

func (c container) key() string { return c.pod.uid() + "/" + c.text("name") }

func (c container) isSidecar() bool { return c.isInit && c.spec.text("restartPolicy") == "Always" }

func (c container) isRunning() bool { return c.child("state.running") != nil }

func (c container) waitingReason() string { return c.text("state.waiting.reason") }

// exit returns how the run ended, if that is the container's state.
func (c container) exit() node { return c.child("state.terminated") }

// lastExit returns how the run before the present state ended.
func (c container) lastExit() node { return c.child("lastState.terminated") }

func (c container) stateName() string {
	return fmt.Sprint(c.number("restartCount"), c.isRunning(), c.waitingReason())
}

func (c container) title() string {
	if c.isInit {
		return "init container " + c.text("name")
	}
	return "container " + c.text("name")
}

// containerTrouble says what keeps a container from being ready, or "" if nothing does.
func (s snapshot) containerTrouble(c container) string {
	var state string
	switch {
	case c.isRunning() && s.unproven(c):
		state = "running again after a crash"
	case c.get("ready") == true:
		return ""
	case c.isRunning():
		state = "running, but not ready"
	case c.exit() == nil:
		state = cmp.Or(phrase(c.waitingReason(), c.text("state.waiting.message")), "waiting")
	case c.isDown() || c.failedByItself():
		return phrase(c.title(), s.exitText(c.exit()))
	default:
		return ""
	}
	if last := c.lastExit(); last != nil {
		state += fmt.Sprintf(" (restarts: %d, last run: %s)", c.number("restartCount"), s.exitText(last))
	}
	return phrase(c.title(), state)
}

// exitText spares no name in the termination message: like a log, it is the program's own words.
func (s snapshot) exitText(exit node) string {
	return phrase(fmt.Sprintf("%s with exit code %d", cmp.Or(exit.text("reason"), "ended"), exit.number("exitCode")), s.redact(exit.text("message")))
}

// podTroubles says what keeps a pod from being ready, a line for each cause.
func (s snapshot) podTroubles(pod node) []string {
	if pod.text("status.phase") == "Succeeded" || pod.condition("Ready", "True") != nil {
		return nil
	}
	var troubles []string
	if unscheduled := pod.condition("PodScheduled", "False"); unscheduled != nil {
		troubles = append(troubles, unscheduled.asCondition())
	}
	for _, c := range containersOf(pod) {
		if trouble := s.containerTrouble(c); trouble != "" {
			troubles = append(troubles, trouble)
		}
	}
	if reason := pod.text("status.reason"); reason != "" || troubles == nil {
		troubles = append(troubles, phrase(pod.text("status.phase"), reason, pod.text("status.message")))
	}
	return troubles
}

// doubtAbout says why a pod does not count as ready even if a status has it so, or "".
func (s snapshot) doubtAbout(pod node) string {
	if hasEnded(pod) {
		return ""
	}
	for _, c := range containersOf(pod) {
		var doubt string
		switch {
		case c.isRunning() && s.runsOldImage(c):
			doubt = "still runs the image " + c.text("image")
		case c.isDown():
			doubt = "has crashed"
		case c.isRunning() && s.unproven(c):
			doubt = fmt.Sprintf("has crashed, and must now keep running for %s (restarts: %d)", c.provingTime(), c.number("restartCount"))
		case c.isRunning() && s.hasJustStarted(c) && !s.traits().finishes:
			doubt = fmt.Sprintf("has no readiness probe, and must keep running for %s", settlingTime)
		default:
			continue
		}
		return fmt.Sprintf("pod %s: %s %s", pod.name(), c.title(), doubt)
	}
	return ""
}
