package wait

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The kubelet's retry intervals.
const (
	// syncDelay is how late the kubelet may be with a retry.
	syncDelay         = 15 * time.Second
	firstBackOff      = 10 * time.Second
	longestBackOff    = 300 * time.Second
	longestMountPause = 122 * time.Second
)

// waitingCause groups the waiting reasons that a container alternates between while one thing is wrong, such as
// ErrImagePull and ImagePullBackOff.
type waitingCause struct {
	name  string
	grace time.Duration
}

var (
	unusableImage = waitingCause{"image", atOnce}
	failingPull   = waitingCause{"pull", pullGrace}
	crashLoop     = waitingCause{"crash", slowGrace}
	misconfigured = waitingCause{"configuration", slowGrace}
)

// waitingReasons maps each reason for which the kubelet cannot start a container to its cause.
var waitingReasons = map[string]waitingCause{
	"InvalidImageName":           unusableImage,
	"ErrImageNeverPull":          unusableImage,
	"ErrImagePull":               failingPull,
	"ImagePullBackOff":           failingPull,
	"ImageInspectError":          failingPull,
	"RegistryUnavailable":        failingPull,
	"SignatureValidationFailed":  failingPull,
	"CrashLoopBackOff":           crashLoop,
	"RunContainerError":          crashLoop,
	"CreateContainerConfigError": misconfigured,
	"CreateContainerError":       misconfigured,
}

func (c waitingCause) listReasons() []string {
	var reasons []string
	for reason, family := range waitingReasons {
		if family == c {
			reasons = append(reasons, reason)
		}
	}
	return reasons
}

// revisionFaults finds the faults that show in the current pods and in Events.
func (s snapshot) revisionFaults() []fault {
	if s.kindTraits().pods == nil {
		return nil
	}
	// If the workload's status is ready, only unstable pods are checked. The workload may have failing pods that it
	// does not need.
	statusIsReady, current := s.checkReadiness().reached, s.currentRevision()
	var faults []fault
	for _, pod := range current.pods {
		// Skip a pod that has ended, which its controller replaces or counts, and a pod with a stale status.
		if hasEnded(pod) || pod.hasStaleStatus() {
			continue
		}
		if statusIsReady && s.explainUnstablePod(pod) == "" {
			continue
		}
		for _, c := range containersOf(pod) {
			faults = append(faults, s.containerFaults(c)...)
		}
		faults = append(faults, s.mountFaults(pod)...)
	}
	if statusIsReady {
		return faults
	}
	return append(faults, s.failedCreateFaults(current)...)
}

// containerFaults returns one fault if the kubelet cannot start the container or the container is in a crash loop. A
// Job's crash loop is not a fault, because its backoffLimit decides.
func (s snapshot) containerFaults(c container) []fault {
	why, found := waitingReasons[c.waitingReason()]
	if s.inCrashLoop(c) {
		why, found = crashLoop, !s.kindTraits().hasBackoffLimit
	}
	if !found {
		return nil
	}
	f := fault{
		key: c.containerKey() + " " + why.name, text: "pod " + c.pod.getName() + ": " + s.explainUnreadyContainer(c),
		states: why.listReasons(), grace: why.grace, sources: sourcesOf(c.pod),
	}
	switch message := c.textAt("state.waiting.message"); why {
	case unusableImage:
		// If the image has been changed, the error may be about the old image. The kubelet keeps the reason until it
		// has pulled the new image.
		f.retries.maySucceed = c.hasOtherImage() && !strings.Contains(message, strconv.Quote(c.spec.textAt("image")))
		f.sources = nil
	case failingPull:
		f.retries = s.pullRetries(c)
	case crashLoop:
		f.retries = s.restartRetries(c)
	case misconfigured:
		f.retries = s.createRetries(c)
		f.sources = append(parseMissingSources(message), f.sources...)
	}
	return []fault{f}
}

// lastPossibleFixAt returns the last time at which somebody may have fixed a pod's fault: the start of the wait, or a
// later change to the pod's ConfigMaps and Secrets. The start counts because an apply often follows a fix that the
// cluster does not show, such as pushing an image.
func (s snapshot) lastPossibleFixAt(pod node) time.Time {
	// Allow some leeway, because the cluster truncates times to whole seconds, and the write came just before the wait.
	const leeway = 2 * time.Second
	began := s.history.began.Add(-leeway)
	// Ignore a ConfigMap or Secret that was written within a second of the pod's creation. It was deployed with the
	// pod, and is not a fix.
	changed := s.lastChangeOf(slices.DeleteFunc(sourcesOf(pod), configSource.isRootCABundle))
	if !changed.After(pod.createdAt().Add(time.Second)) {
		return began
	}
	return laterOf(began, changed)
}

// pullRetries infers from the Events when the kubelet last failed to pull the image, and when it will try again.
func (s snapshot) pullRetries(c container) retries {
	events := s.containerEvents(c)
	r := retries{
		maySucceed: slices.Contains([]string{"Pulling", "Pulled", "Started"}, lastStartupReason(events)),
		failedAt:   laterOf(c.pod.createdAt(), lastOccurredAt(findLatestEvent(events, isFailedAttempt))),
		fixedAt:    s.lastPossibleFixAt(c.pod), longestBackOff: longestBackOff + syncDelay,
	}
	// Count a change from ImagePullBackOff to an error as a failed attempt too, because Events may be dropped, or
	// forbidden by RBAC.
	if state := s.history.containers[c.containerKey()]; state.changed && c.waitingReason() != "ImagePullBackOff" {
		r.failedAt = laterOf(r.failedAt, state.since)
	}
	var pulls int64
	for _, event := range events {
		if hasReason("Pulling")(event) {
			pulls += max(1, event.numberAt("count"))
		}
	}
	const mostDoublings = 5
	switch {
	case s.events == nil:
		r.backOff = r.longestBackOff
	case pulls > 0:
		r.backOff = min(firstBackOff<<min(pulls-1, mostDoublings), longestBackOff) + syncDelay
	}
	return r
}

var statedBackOff = regexp.MustCompile(`^back-off (\w+) restarting`)

// restartRetries infers when a crashing container last exited, and when the kubelet will restart it.
func (s snapshot) restartRetries(c container) retries {
	exit, backOff := c.terminatedState(), longestBackOff
	if exit == nil {
		exit = c.lastTerminatedState()
	}
	if stated := statedBackOff.FindStringSubmatch(c.textAt("state.waiting.message")); stated != nil {
		parsed, _ := time.ParseDuration(stated[1])
		backOff = cmp.Or(parsed, backOff)
	}
	ofOldImage := c.hasOtherImage() && c.beganBeforeTheSpec(exit)
	return retries{
		maySucceed: c.isRunning() || ofOldImage || lastStartupReason(s.containerEvents(c)) == "Pulling",
		failedAt:   laterOf(c.pod.createdAt(), exit.timeAt("finishedAt")),
		fixedAt:    s.lastPossibleFixAt(c.pod), longestBackOff: backOff + syncDelay,
	}
}

// createRetries infers whether the kubelet may yet create a container that has a configuration error, such as a missing
// Secret.
func (s snapshot) createRetries(c container) retries {
	events := s.containerEvents(c)
	missing := parseMissingSources(c.textAt("state.waiting.message"))
	if s.anySource(missing, absent) {
		return retries{}
	}
	return retries{
		maySucceed: s.anySource(missing, present) || lastStartupReason(events) == "Pulling",
		failedAt:   laterOf(c.pod.createdAt(), lastOccurredAt(findLatestEvent(events, isFailedAttempt))),
		fixedAt:    s.lastChangeOf(sourcesOf(c.pod)), longestBackOff: longestMountPause,
	}
}

var missingKey = regexp.MustCompile(`references non-existent (config|secret) key`)

// mountFaults finds the volumes whose ConfigMap or Secret is missing. Only Events report that.
func (s snapshot) mountFaults(pod node) []fault {
	if !awaitsVolumes(pod) {
		return nil
	}
	var faults []fault
	for _, event := range slices.Backward(s.eventsOf(pod)) {
		// Stop at the latest pull. The kubelet pulls images after it has mounted the volumes, so older mount errors are
		// resolved.
		if hasReason("Pulling", "Pulled")(event) {
			break
		}
		message := event.textAt("message")
		sources := parseMissingSources(message)
		if missingKey.MatchString(message) {
			sources = sourcesOf(pod)
		}
		if hasReason("FailedMount")(event) && len(sources) > 0 {
			faults = append(faults, fault{
				key: pod.getUID() + " mount", text: "pod " + pod.getName() + ": " + eventText(event),
				grace: slowGrace, sources: sources, retries: s.mountRetries(event, sources),
			})
		}
	}
	return faults
}

// mountRetries infers the kubelet's retries from the state of the volume's ConfigMap or Secret, because a successful
// mount has no Event.
func (s snapshot) mountRetries(event node, sources []configSource) retries {
	const pause = longestMountPause + syncDelay
	missing := parseMissingSources(event.textAt("message"))
	r := retries{failedAt: lastOccurredAt(event)}
	if s.anySource(missing, absent) || s.anySource(sources, notLookedUp) {
		return r
	}
	notRepeated := s.now.Sub(r.failedAt) >= pause
	r.maySucceed = notRepeated || s.anySource(missing, present) || s.lastChangeOf(sources).After(r.failedAt)
	if s.anySource(sources, unreadableSource) {
		r.backOff = pause
	}
	return r
}

// awaitsVolumes reports whether the pod may still be waiting for its volumes to be mounted.
func awaitsVolumes(pod node) bool {
	containers := containersOf(pod)
	if len(containers) == 0 || pod.currentCondition("PodReadyToStartContainers", "True") != nil {
		return false
	}
	return slices.Contains([]string{"ContainerCreating", "PodInitializing"}, containers[0].waitingReason())
}

// failedCreateFaults returns a fault if the controller's last FailedCreate Event is newer than both the last change to
// the workload and its newest pod.
func (s snapshot) failedCreateFaults(current revision) []fault {
	if !s.kindTraits().reportsFailedCreateInEvents || current.podOwner == nil {
		return nil
	}
	event := findLatestEvent(s.eventsOf(s.node), hasReason("FailedCreate"))
	overtaken := func(pod node) bool { return !pod.createdAt().Before(lastOccurredAt(event)) }
	if event == nil || lastOccurredAt(event).Before(s.lastWritten()) || slices.ContainsFunc(current.pods, overtaken) {
		return nil
	}
	return []fault{{key: fmt.Sprint("refused ", len(current.pods)), text: eventText(event), grace: slowGrace}}
}
