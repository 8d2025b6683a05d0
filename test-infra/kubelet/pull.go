package kubelet

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
)

const errImagePull = "ErrImagePull"

// beginPull leaves the status as it is, so that only an Event tells of a pull under way.
func (c *container) beginPull(m moment) []event {
	if c.pullBackOff.lasts(m) {
		return c.awaitPull(m)
	}
	switch untagged(c.image) {
	case Invalid:
		return c.failPull(m, "InvalidImageName", "invalid reference format",
			c.warning("InspectFailed", "Failed to apply default image tag %q: invalid reference format", c.image))
	case NeverPulled:
		message := fmt.Sprintf("Container image %q is not present with pull policy of Never", c.image)
		return c.failPull(m, "ErrImageNeverPull", message, c.warning("ErrImageNeverPull", "%s", message))
	}
	c.pulling = true
	return []event{c.normal("Pulling", "Pulling image %q", c.image)}
}

func (c *container) endPull(m moment, spec corev1.Container, image Image) []event {
	if image.PullHangs {
		return nil
	}
	c.pulling = false
	if image.PullError != "" {
		return c.failPull(m, errImagePull, image.PullError, c.warning("Failed", "Failed to pull image %q: %s", c.image, image.PullError))
	}
	c.pulled = true
	return append([]event{c.normal("Pulled", "Successfully pulled image %q", c.image)}, c.start(m, spec)...)
}

func (c *container) failPull(m moment, reason, message string, cause event) []event {
	c.setState(m, waiting(reason, message))
	c.pullBackOff.extend(m.now, longestDelay)
	return []event{cause, c.warning("Failed", "Error: %s", reason)}
}

// awaitPull turns a failed pull into a back-off. Its Events are warnings, but no new attempt.
func (c *container) awaitPull(m moment) []event {
	failed := c.status.State.Waiting
	if failed.Reason != errImagePull {
		return nil
	}
	c.setState(m, waiting("ImagePullBackOff", fmt.Sprintf("Back-off pulling image %q: %s: %s", c.image, failed.Reason, failed.Message)))
	return []event{c.normal("BackOff", "Back-off pulling image %q", c.image), c.warning("Failed", "Error: ImagePullBackOff")}
}
