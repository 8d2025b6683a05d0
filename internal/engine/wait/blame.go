package wait

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// failedRun is a run of a container that ended badly.
type failedRun struct {
	container
	end node
	// previous says that the container has been started again since.
	previous bool
}

// runID tells one failed run from another.
func (r failedRun) runID() string { return r.containerKey() + " " + r.end.textAt("finishedAt") }

// failedByItself reports whether the container has exited with an error, other than for being told to stop.
func (c container) failedByItself() bool {
	if c.terminatedState().numberAt("exitCode") == 0 {
		return false
	}
	mainHasEnded := slices.ContainsFunc(c.pod.objectsAt("status.containerStatuses"), func(main node) bool {
		return main.objectAt("state.terminated") != nil
	})
	// A sidecar is stopped when the pod is done, and may then exit with any code.
	if c.isSidecar() && hasEnded(c.pod) {
		return !mainHasEnded && !wasSignalled(c.terminatedState())
	}
	return !c.pod.isTerminating() || !wasSignalled(c.terminatedState())
}

// failedRunOf returns the container's last failed run, unless it has got over that.
func (s snapshot) failedRunOf(c container) (failedRun, bool) {
	last := c.lastTerminatedState()
	switch {
	case c.terminatedState() != nil && (c.failedByItself() || c.isAwaitingRestart()):
		return failedRun{c, c.terminatedState(), false}, true
	case last == nil || c.stoppedForNewImage(last):
		return failedRun{}, false
	case c.terminatedState() != nil:
		// It has succeeded at last, or was stopped with its pod.
		stopped := c.pod.isTerminating() && !c.isInit && c.pod.textAt("status.phase") != "Succeeded"
		return failedRun{c, last, true}, stopped
	case c.isRunning():
		// A Job gives up at the moment that it sees the restart.
		return failedRun{c, last, true}, s.kindTraits().hasBackoffLimit || s.inCrashLoop(c)
	}
	return failedRun{c, last, false}, true
}

// findFailedRun returns the run that best explains a failure: that of the fault which ended
// the wait, or else the first to fail in the newest pod that has one, sidecars last.
func (s snapshot) findFailedRun(ended fault) (failedRun, bool) {
	current := s.currentRevision()
	var runs []failedRun
	for _, pod := range slices.Concat(current.pods, current.deletedPods) {
		for _, c := range containersOf(pod) {
			if run, found := s.failedRunOf(c); found && pod.textAt("status.phase") != "Succeeded" {
				runs = append(runs, run)
			}
		}
	}
	if len(runs) == 0 {
		return failedRun{}, false
	}
	rank := func(run failedRun) int {
		switch {
		case strings.HasPrefix(ended.key, run.containerKey()+" "):
			return 0
		case run.isSidecar():
			return 2
		}
		return 1
	}
	return slices.MinFunc(runs, func(a, b failedRun) int {
		return cmp.Or(rank(a)-rank(b), b.pod.createdAt().Compare(a.pod.createdAt()), a.end.timeAt("finishedAt").Compare(b.end.timeAt("finishedAt")))
	}), true
}

func (s snapshot) failedRunText(run failedRun) string {
	text := joinWithColons(run.pod.getName(), run.displayName(), s.exitText(run.end))
	if restarts := run.numberAt("restartCount"); restarts > 0 {
		text += fmt.Sprintf(" (restarts: %d)", restarts)
	}
	return text
}
