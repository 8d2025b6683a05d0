package wait

import (
	"cmp"
	"time"
)

// The exit codes of a process that SIGKILL or SIGTERM ended.
const (
	exitKilled     = 137
	exitTerminated = 143
)

// longestCrashRun is the longest run whose end is taken for a turn of a crash loop.
const longestCrashRun = 2 * time.Minute

// settlingTime is how long a container without a probe must have run, since Kubernetes calls it ready as soon as it starts.
const settlingTime = 5 * time.Second

func wasSignalled(exit node) bool {
	code := exit.numberAt("exitCode")
	return (code == exitKilled || code == exitTerminated) && exit.textAt("reason") != "OOMKilled"
}

// isAwaitingRestart reports whether the container has exited and is to be restarted.
// Between restarts a kubelet may report the exit and not the back-off.
func (c container) isAwaitingRestart() bool {
	if c.terminatedState() == nil {
		return waitingReasons[c.waitingReason()] == crashLoop
	}
	if hasEnded(c.pod) || c.pod.isTerminating() {
		return false
	}
	policy := cmp.Or(c.spec.textAt("restartPolicy"), c.pod.textAt("spec.restartPolicy"))
	if c.terminatedState().numberAt("exitCode") != 0 {
		return policy != "Never"
	}
	runsOnce := c.isInit && !c.isSidecar()
	return policy == "Always" && !runsOnce
}

// requiredUptime is how long a container must run to show that it is out of a crash loop: longer than
// its last run, by a margin that grows with the restarts. It is 0 if the last run was no such crash.
func (c container) requiredUptime() time.Duration {
	const marginPerRestart, mostRestarts = 10 * time.Second, 3
	last := c.lastTerminatedState()
	if last == nil || c.stoppedForNewImage(last) {
		return 0
	}
	var lasted time.Duration
	// A container that could not be started has no start time, or that of the epoch.
	if started := last.timeAt("startedAt"); started.Unix() > 0 {
		lasted = max(0, last.timeAt("finishedAt").Sub(started))
	}
	if lasted > longestCrashRun {
		return 0
	}
	return lasted + marginPerRestart*time.Duration(min(c.numberAt("restartCount"), mostRestarts))
}

// minimumUptime returns how long a container has surely been running. The node's clock may differ from ours, so what was seen here counts first.
func (s snapshot) minimumUptime(c container) time.Duration {
	state, seen := s.history.containers[c.containerKey()]
	// The start is cut to whole seconds, so it may have been up to a second later.
	uptime := s.now.Sub(c.timeAt("state.running.startedAt").Add(time.Second))
	switch {
	case state.changed:
		uptime = s.now.Sub(state.since)
	case seen:
		uptime = max(uptime, s.now.Sub(state.since))
	}
	return max(uptime, 0)
}

// mayCrashAgain reports whether a running container may be just between two crashes.
func (s snapshot) mayCrashAgain(c container) bool { return s.minimumUptime(c) < c.requiredUptime() }

// hasJustStarted reports whether a running container has neither passed a probe nor had the time to crash.
func (s snapshot) hasJustStarted(c container) bool {
	hasProbe := c.spec.objectAt("readinessProbe") != nil || c.spec.objectAt("startupProbe") != nil
	runsOnce := c.isInit && !c.isSidecar()
	return !hasProbe && !runsOnce && s.minimumUptime(c) < settlingTime
}

// inCrashLoop also holds during the runs between the crashes.
func (s snapshot) inCrashLoop(c container) bool {
	if !c.isRunning() {
		return c.isAwaitingRestart()
	}
	notBackYet := c.lastTerminatedState() != nil && c.valueAt("ready") != true
	return notBackYet || s.mayCrashAgain(c)
}
