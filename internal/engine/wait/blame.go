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

// id tells one failed run from another.
func (r failedRun) id() string { return r.key() + " " + r.end.text("finishedAt") }

// failedByItself reports whether the container has exited with an error, other than for being told to stop.
func (c container) failedByItself() bool {
	if c.exit().number("exitCode") == 0 {
		return false
	}
	mainHasEnded := slices.ContainsFunc(c.pod.children("status.containerStatuses"), func(main node) bool {
		return main.child("state.terminated") != nil
	})
	// A sidecar is stopped when the pod is done, and may then exit with any code.
	if c.isSidecar() && hasEnded(c.pod) {
		return !mainHasEnded && !wasSignalled(c.exit())
	}
	return !c.pod.terminating() || !wasSignalled(c.exit())
}

// failedRunOf returns the container's last failed run, unless it has got over that.
func (s snapshot) failedRunOf(c container) (failedRun, bool) {
	last := c.lastExit()
	switch {
	case c.exit() != nil && (c.failedByItself() || c.isDown()):
		return failedRun{c, c.exit(), false}, true
	case last == nil || c.stoppedForNewImage(last):
		return failedRun{}, false
	case c.exit() != nil:
		// It has succeeded at last, or was stopped with its pod.
		stopped := c.pod.terminating() && !c.isInit && c.pod.text("status.phase") != "Succeeded"
		return failedRun{c, last, true}, stopped
	case c.isRunning():
		// A Job gives up at the moment that it sees the restart.
		return failedRun{c, last, true}, s.traits().retries || s.inCrashLoop(c)
	}
	return failedRun{c, last, false}, true
}

// blame returns the run that best explains a failure: that of the fault which ended
// the wait, or else the first to fail in the newest pod that has one, sidecars last.
func (s snapshot) blame(ended fault) (failedRun, bool) {
	current := s.revision()
	var runs []failedRun
	for _, pod := range slices.Concat(current.pods, current.gone) {
		for _, c := range containersOf(pod) {
			if run, found := s.failedRunOf(c); found && pod.text("status.phase") != "Succeeded" {
				runs = append(runs, run)
			}
		}
	}
	if len(runs) == 0 {
		return failedRun{}, false
	}
	rank := func(run failedRun) int {
		switch {
		case strings.HasPrefix(ended.key, run.key()+" "):
			return 0
		case run.isSidecar():
			return 2
		}
		return 1
	}
	return slices.MinFunc(runs, func(a, b failedRun) int {
		return cmp.Or(rank(a)-rank(b), b.pod.created().Compare(a.pod.created()), a.end.time("finishedAt").Compare(b.end.time("finishedAt")))
	}), true
}

func (s snapshot) failedRunText(run failedRun) string {
	text := phrase(run.pod.name(), run.title(), s.exitText(run.end))
	if restarts := run.number("restartCount"); restarts > 0 {
		text += fmt.Sprintf(" (restarts: %d)", restarts)
	}
	return text
}
