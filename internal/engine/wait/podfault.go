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

// A kubelet's pace.
const (
	// syncDelay is how long after its time a retry may come.
	syncDelay         = 15 * time.Second
	firstBackOff      = 10 * time.Second
	longestBackOff    = 300 * time.Second
	longestMountPause = 122 * time.Second
)

// waitingCause is a family of waiting reasons that a container moves among while one thing is wrong.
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

// waitingReasons has those for which a kubelet holds a container back.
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
	// A workload that has the pods that it needs may also have some that it does not.
	statusIsReady, current := s.checkReadiness().reached, s.currentRevision()
	var faults []fault
	for _, pod := range current.pods {
		// A pod that has ended is for its workload to replace or to count.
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
		// The reason stays until the new image has been pulled.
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

// lastPossibleFixAt returns when the wait began or the pod's sources last changed. An apply
// often follows a repair that nothing in the cluster shows, such as an image that was pushed.
func (s snapshot) lastPossibleFixAt(pod node) time.Time {
	// The cluster cuts its times to whole seconds, and the write came a moment before the wait.
	const leeway = 2 * time.Second
	began := s.history.began.Add(-leeway)
	// A source that was written in the pod's own second came with it, and is no repair.
	changed := s.lastChangeOf(slices.DeleteFunc(sourcesOf(pod), configSource.isRootCABundle))
	if !changed.After(pod.createdAt().Add(time.Second)) {
		return began
	}
	return laterOf(began, changed)
}

func (s snapshot) pullRetries(c container) retries {
	events := s.containerEvents(c)
	r := retries{
		maySucceed: slices.Contains([]string{"Pulling", "Pulled", "Started"}, lastStartupReason(events)),
		failedAt:   laterOf(c.pod.createdAt(), lastOccurredAt(findLatestEvent(events, isFailedAttempt))),
		fixedAt:    s.lastPossibleFixAt(c.pod), longestBackOff: longestBackOff + syncDelay,
	}
	// Events may be dropped or forbidden, but a change from the back-off to an error is an attempt too.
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

func (s snapshot) createRetries(c container) retries {
	events, missing := s.containerEvents(c), parseMissingSources(c.textAt("state.waiting.message"))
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

// mountFaults finds the volumes whose ConfigMap or Secret is missing, which only Events tell.
func (s snapshot) mountFaults(pod node) []fault {
	if !awaitsVolumes(pod) {
		return nil
	}
	var faults []fault
	for _, event := range slices.Backward(s.eventsOf(pod)) {
		// Images are pulled after the volumes are mounted.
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

// mountRetries goes by the volume's source, since no Event tells of a mount that succeeds.
func (s snapshot) mountRetries(event node, sources []configSource) retries {
	const pause = longestMountPause + syncDelay
	missing, r := parseMissingSources(event.textAt("message")), retries{failedAt: lastOccurredAt(event)}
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

func awaitsVolumes(pod node) bool {
	containers := containersOf(pod)
	if len(containers) == 0 || pod.currentCondition("PodReadyToStartContainers", "True") != nil {
		return false
	}
	return slices.Contains([]string{"ContainerCreating", "PodInitializing"}, containers[0].waitingReason())
}

// failedCreateFaults finds a refusal to create a pod that came after the last change and the last pod.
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
