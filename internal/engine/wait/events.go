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
	return cmp.Or(lastOccurredAt(a).Compare(lastOccurredAt(b)), cmp.Compare(a.numberAt(version), b.numberAt(version)))
}

// lastOccurredAt returns when an Event last happened. The two Event APIs keep that in different fields.
func lastOccurredAt(event node) time.Time {
	for _, field := range []string{"series.lastObservedTime", "lastTimestamp", "eventTime"} {
		if moment := event.timeAt(field); !moment.IsZero() {
			return moment
		}
	}
	return event.createdAt()
}

func hasReason(reasons ...string) func(node) bool {
	return func(event node) bool { return slices.Contains(reasons, event.textAt("reason")) }
}

// findLatestEvent returns the last Event that matches, or nil.
func findLatestEvent(events []node, match func(node) bool) node {
	for _, event := range slices.Backward(events) {
		if match(event) {
			return event
		}
	}
	return nil
}

func eventText(event node) string {
	return joinWithColons(event.textAt("reason"), event.textAt("message"))
}

// containerEvents returns the pod's Events that are about one container. One that names none goes by its image.
func (s snapshot) containerEvents(c container) []node {
	return slices.DeleteFunc(slices.Clone(s.eventsOf(c.pod)), func(event node) bool {
		if path := event.textAt("involvedObject.fieldPath"); path != "" {
			return !strings.HasSuffix(path, "{"+c.textAt("name")+"}")
		}
		return !strings.Contains(event.textAt("message"), strconv.Quote(c.spec.textAt("image")))
	})
}

// lastStartupReason returns the reason of the kubelet's latest Event on the way to a running container.
func lastStartupReason(events []node) string {
	return findLatestEvent(events, hasReason("Pulling", "Pulled", "Started", "Failed", "InspectFailed", "BackOff")).textAt("reason")
}

// isFailedAttempt leaves out the warning that a kubelet repeats all through a back-off.
func isFailedAttempt(event node) bool {
	return hasReason("Failed", "InspectFailed")(event) && event.textAt("message") != "Error: ImagePullBackOff"
}
