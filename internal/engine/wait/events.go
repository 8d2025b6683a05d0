package wait

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// byOccurrence goes by the order of writing within one second, which is as fine as a kubelet's times are.
func byOccurrence(a, b node) int {
	const version = "metadata.resourceVersion"
	return cmp.Or(occurred(a).Compare(occurred(b)), cmp.Compare(a.number(version), b.number(version)))
}

// occurred returns when an Event last happened. The two Event APIs keep that in different fields.
func occurred(event node) time.Time {
	for _, field := range []string{"series.lastObservedTime", "lastTimestamp", "eventTime"} {
		if moment := event.time(field); !moment.IsZero() {
			return moment
		}
	}
	return event.created()
}

func hasReason(reasons ...string) func(node) bool {
	return func(event node) bool { return slices.Contains(reasons, event.text("reason")) }
}

// latest returns the last Event that matches, or nil.
func latest(events []node, match func(node) bool) node {
	for _, event := range slices.Backward(events) {
		if match(event) {
			return event
		}
	}
	return nil
}

func eventText(event node) string { return phrase(event.text("reason"), event.text("message")) }

// containerEvents returns the pod's Events that are about one container. One that names none goes by its image.
func (s snapshot) containerEvents(c container) []node {
	return slices.DeleteFunc(slices.Clone(s.eventsOf(c.pod)), func(event node) bool {
		if path := event.text("involvedObject.fieldPath"); path != "" {
			return !strings.HasSuffix(path, "{"+c.text("name")+"}")
		}
		return !strings.Contains(event.text("message"), strconv.Quote(c.spec.text("image")))
	})
}

// lastStep returns the reason of the kubelet's latest Event on the way to a running container.
func lastStep(events []node) string {
	return latest(events, hasReason("Pulling", "Pulled", "Started", "Failed", "InspectFailed", "BackOff")).text("reason")
}

// isFailedAttempt leaves out the warning that a kubelet repeats all through a back-off.
func isFailedAttempt(event node) bool {
	return hasReason("Failed", "InspectFailed")(event) && event.text("message") != "Error: ImagePullBackOff"
}
