package wait

import (
	"cmp"
	"slices"
	"time"
)

// The exit codes of a process that SIGKILL or SIGTERM ended.
const (
	exitKilled     = 137
	exitTerminated = 143
)

// longestCrashRun is the longest run whose exit still counts as part of a crash loop.
const longestCrashRun = 2 * time.Minute

// settlingTime is how long a container without a probe must run before it counts as ready. Kubernetes marks such a
// container ready as soon as it starts.
const settlingTime = 5 * time.Second

// wasSignalled reports whether a container was ended by SIGTERM or SIGKILL, other than for running out of memory.
func wasSignalled(exit node) bool {
	code := exit.numberAt("exitCode")
	return (code == exitKilled || code == exitTerminated) && exit.textAt("reason") != "OOMKilled"
}

// isAwaitingRestart reports whether the container has exited and will be restarted. Between restarts the kubelet may
// report either the exit or CrashLoopBackOff.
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

// requiredUptime returns how long a container must run to show that its crash loop is over: as long as its last run,
// plus a margin for each restart. It returns 0 if the last run was not a crash.
func (c container) requiredUptime() time.Duration {
	const marginPerRestart, mostRestarts = 10 * time.Second, 3
	last := c.lastTerminatedState()
	if last == nil || c.stoppedForNewImage(last) {
		return 0
	}
	var lasted time.Duration
	// Skip a container that could not be started. Its startedAt is missing, or is the Unix epoch.
	if started := last.timeAt("startedAt"); started.Unix() > 0 {
		lasted = max(0, last.timeAt("finishedAt").Sub(started))
	}
	if lasted > longestCrashRun {
		return 0
	}
	return lasted + marginPerRestart*time.Duration(min(c.numberAt("restartCount"), mostRestarts))
}

// minimumUptime returns how long a container has certainly been running. The node's clock may differ from ours, so a
// state change that we observed takes precedence over startedAt.
func (s snapshot) minimumUptime(c container) time.Duration {
	state, seen := s.history.containers[c.containerKey()]
	// Add a second, because startedAt is truncated to whole seconds.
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
	runsOnce := c.isInit && !c.isSidecar()
	return lacksProbe(c.spec) && !runsOnce && s.minimumUptime(c) < settlingTime
}

func lacksProbe(containerSpec node) bool {
	return containerSpec.objectAt("readinessProbe") == nil && containerSpec.objectAt("startupProbe") == nil
}

// mayHaveJustStarted is hasJustStarted for a workload whose pods cannot be listed. A crash then shows only in the
// workload's status, so the goals must hold for as long as a container would have to run.
func (s snapshot) mayHaveJustStarted() bool {
	hasReadyPods := s.numberAt("status.readyReplicas")+s.numberAt("status.numberReady") > 0
	runsOnce := func(initSpec node) bool { return !container{spec: initSpec, isInit: true}.isSidecar() }
	sidecars := slices.DeleteFunc(s.objectsAt("spec.template.spec.initContainers"), runsOnce)
	anyLacksProbe := slices.ContainsFunc(slices.Concat(s.objectsAt("spec.template.spec.containers"), sidecars), lacksProbe)
	return s.listFailed && hasReadyPods && anyLacksProbe && s.now.Sub(s.history.reachedSince) < settlingTime
}

// inCrashLoop reports whether a container is in a crash loop, even while it runs between two crashes.
func (s snapshot) inCrashLoop(c container) bool {
	if !c.isRunning() {
		return c.isAwaitingRestart()
	}
	notBackYet := c.lastTerminatedState() != nil && c.valueAt("ready") != true
	return notBackYet || s.mayCrashAgain(c)
}
