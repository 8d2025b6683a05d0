package wait

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// byOccurrence orders Events by time. The kubelet's timestamps are in whole seconds, so the resourceVersion breaks
// ties.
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

// containerEvents returns the pod's Events about one container. An Event without a fieldPath is matched by the image in
// its message.
func (s snapshot) containerEvents(c container) []node {
	return slices.DeleteFunc(slices.Clone(s.eventsOf(c.pod)), func(event node) bool {
		if path := event.textAt("involvedObject.fieldPath"); path != "" {
			return !strings.HasSuffix(path, "{"+c.textAt("name")+"}")
		}
		return !strings.Contains(event.textAt("message"), strconv.Quote(c.spec.textAt("image")))
	})
}

// lastStartupReason returns the reason of the kubelet's latest Event about pulling or starting a container.
func lastStartupReason(events []node) string {
	return findLatestEvent(events, hasReason("Pulling", "Pulled", "Started", "Failed", "InspectFailed", "BackOff")).textAt("reason")
}

// isFailedAttempt reports whether an Event records a failed attempt to start a container. The warning that the kubelet
// repeats during ImagePullBackOff is not an attempt.
func isFailedAttempt(event node) bool {
	return hasReason("Failed", "InspectFailed")(event) && event.textAt("message") != "Error: ImagePullBackOff"
}
