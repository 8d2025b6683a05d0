package wait

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// failedRun is one run of a container that failed.
type failedRun struct {
	container
	end node
	// previous says that the container has been started again since.
	previous bool
}

// runID returns a key that is unique to this run of the container.
func (r failedRun) runID() string { return r.containerKey() + " " + r.end.textAt("finishedAt") }

// failedByItself reports whether the container exited with an error that was not caused by the kubelet stopping it.
func (c container) failedByItself() bool {
	if c.terminatedState().numberAt("exitCode") == 0 {
		return false
	}
	mainHasEnded := slices.ContainsFunc(c.pod.objectsAt("status.containerStatuses"), func(main node) bool {
		return main.objectAt("state.terminated") != nil
	})
	// The kubelet stops a sidecar when the pod is done, and the sidecar may then exit with any code.
	if c.isSidecar() && hasEnded(c.pod) {
		return !mainHasEnded && !wasSignalled(c.terminatedState())
	}
	return !c.pod.isTerminating() || !wasSignalled(c.terminatedState())
}

// failedRunOf returns the container's last failed run. It reports false if there is none, or if the container has
// recovered since.
func (s snapshot) failedRunOf(c container) (failedRun, bool) {
	last := c.lastTerminatedState()
	switch {
	case c.terminatedState() != nil && (c.failedByItself() || c.isAwaitingRestart()):
		return failedRun{container: c, end: c.terminatedState()}, true
	case last == nil || c.stoppedForNewImage(last):
		return failedRun{}, false
	case c.terminatedState() != nil:
		// The container finally succeeded, or was stopped with its pod. The earlier failure counts only in the second
		// case.
		stopped := c.pod.isTerminating() && !c.isInit && c.pod.textAt("status.phase") != "Succeeded"
		return failedRun{container: c, end: last, previous: true}, stopped
	case c.isRunning():
		// For a Job the earlier failure always counts, because the Job may reach its backoffLimit as soon as the
		// container restarts.
		return failedRun{container: c, end: last, previous: true}, s.kindTraits().hasBackoffLimit || s.inCrashLoop(c)
	}
	return failedRun{container: c, end: last}, true
}

// findFailedRun returns the container run that best explains a failed wait. It prefers the container of the fault that
// ended the wait, and takes sidecars last. Among equals it takes the newest pod, and then the earliest failure.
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
		newestPodFirst := b.pod.createdAt().Compare(a.pod.createdAt())
		earliestFailureFirst := a.end.timeAt("finishedAt").Compare(b.end.timeAt("finishedAt"))
		return cmp.Or(rank(a)-rank(b), newestPodFirst, earliestFailureFirst)
	}), true
}

func (s snapshot) failedRunText(run failedRun) string {
	text := joinWithColons(run.pod.getName(), run.displayName(), s.exitText(run.end))
	if restarts := run.numberAt("restartCount"); restarts > 0 {
		text += fmt.Sprintf(" (restarts: %d)", restarts)
	}
	return text
}
