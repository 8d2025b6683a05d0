package wait

import (
	"slices"
	"strings"
	"time"
)

// killDelay is ample time for a kubelet to begin to replace a container whose image was changed.
const killDelay = 30 * time.Second

// hasOtherImage reports whether the image in the pod's spec may differ from the image in the container's status.
// Generation 1 rules that out, but pods have no generation before Kubernetes 1.33.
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

// shortImage removes the default registry and tag, which a container runtime adds to an image's name.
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
		// Within the same second, rely on the pod's generation. On a cluster whose pods have no generation, only the
		// image shows a change.
		return c.pod.getGeneration() > 1 || c.hasOtherImage()
	}
	return started.Before(written)
}

// runsOldImage reports whether a running container has yet to be replaced for a new image. The kubelet reports the
// pod's new generation first, and does not update the container's status while it kills the container and pulls the
// image.
func (s snapshot) runsOldImage(c container) bool {
	run := c.objectAt("state.running")
	if !c.hasOtherImage() || !c.beganBeforeTheSpec(run) {
		return false
	}
	// Look for a Killing Event. The runtime may just be reporting another name of the same image, and then the kubelet
	// replaces nothing.
	replacing := slices.ContainsFunc(s.eventsOf(c.pod), func(event node) bool {
		return hasReason("Killing")(event) && !lastOccurredAt(event).Before(run.timeAt("startedAt"))
	})
	return replacing || s.events == nil || s.now.Before(c.pod.specWritten().Add(killDelay))
}

// stoppedForNewImage reports whether a run was stopped because its image changed: it ended cleanly or by a signal, and
// was running when the pod's spec changed.
func (c container) stoppedForNewImage(exit node) bool {
	orderly := exit.numberAt("exitCode") == 0 || wasSignalled(exit)
	spansTheChange := c.beganBeforeTheSpec(exit) && !exit.timeAt("finishedAt").Before(c.pod.specWritten())
	return c.pod.getGeneration() != 1 && orderly && spansTheChange
}
