package wait

import (
	"slices"
	"strings"
	"time"
)

// killDelay is ample time for a kubelet to begin to replace a container whose image was changed.
const killDelay = 30 * time.Second

// hasOtherImage reports whether the pod may have been given another image than the status speaks of.
// Before Kubernetes 1.33 a pod has no generation to rule that out.
func (c container) hasOtherImage() bool {
	if c.pod.getGeneration() == 1 {
		return false
	}
	wanted := c.spec.textAt("image")
	if _, digest, pinned := strings.Cut(wanted, "@"); pinned {
		return !strings.HasSuffix(c.textAt("imageID"), digest) && !strings.HasSuffix(c.textAt("image"), digest)
	}
	return shortImage(wanted) != shortImage(c.textAt("image"))
}

// shortImage takes out what a runtime adds to an image's name.
func shortImage(image string) string {
	for _, implied := range []string{"index.docker.io/", "docker.io/", "library/"} {
		image = strings.TrimPrefix(image, implied)
	}
	return strings.TrimSuffix(image, ":latest")
}

// beganBeforeTheSpec reports whether a run is older than the pod's present spec. Times are in whole seconds.
func (c container) beganBeforeTheSpec(run node) bool {
	started, written := run.timeAt("startedAt"), c.pod.specWritten()
	if started.Equal(written) {
		// Where pods have no generation, only the image tells of a change.
		return c.pod.getGeneration() > 1 || c.hasOtherImage()
	}
	return started.Before(written)
}

// runsOldImage reports whether a running container has yet to be replaced. The kubelet reports
// the pod's new generation first, and leaves the status so while it kills the container and pulls.
func (s snapshot) runsOldImage(c container) bool {
	run := c.objectAt("state.running")
	if !c.hasOtherImage() || !c.beganBeforeTheSpec(run) {
		return false
	}
	// A runtime may report any of an image's names. Then the kubelet has nothing to replace, and its Events show that.
	replacing := slices.ContainsFunc(s.eventsOf(c.pod), func(event node) bool {
		return hasReason("Killing")(event) && !lastOccurredAt(event).Before(run.timeAt("startedAt"))
	})
	return replacing || s.events == nil || s.now.Before(c.pod.specWritten().Add(killDelay))
}

// stoppedForNewImage reports whether a run ended in good order, and was under way when the pod's spec changed.
func (c container) stoppedForNewImage(exit node) bool {
	orderly := exit.numberAt("exitCode") == 0 || wasSignalled(exit)
	spansTheChange := c.beganBeforeTheSpec(exit) && !exit.timeAt("finishedAt").Before(c.pod.specWritten())
	return c.pod.getGeneration() != 1 && orderly && spansTheChange
}
