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

// cause is a family of waiting reasons that a container moves among while one thing is wrong.
type cause struct {
	name  string
	grace time.Duration
}

var (
	unusableImage = cause{"image", atOnce}
	failingPull   = cause{"pull", pullGrace}
	crashLoop     = cause{"crash", slowGrace}
	misconfigured = cause{"configuration", slowGrace}
)

// waitingReasons has those for which a kubelet holds a container back.
var waitingReasons = map[string]cause{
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

func (c cause) reasons() []string {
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
	if s.traits().pods == nil {
		return nil
	}
	// A workload that has the pods that it needs may also have some that it does not.
	statusIsReady, current := s.readiness().reached, s.revision()
	var faults []fault
	for _, pod := range current.pods {
		// A pod that has ended is for its workload to replace or to count.
		if hasEnded(pod) || pod.stale() {
			continue
		}
		if statusIsReady && s.doubtAbout(pod) == "" {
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
	return append(faults, s.refusalFaults(current)...)
}

func (s snapshot) containerFaults(c container) []fault {
	why, found := waitingReasons[c.waitingReason()]
	if s.inCrashLoop(c) {
		why, found = crashLoop, !s.traits().retries
	}
	if !found {
		return nil
	}
	f := fault{
		key: c.key() + " " + why.name, text: "pod " + c.pod.name() + ": " + s.containerTrouble(c),
		states: why.reasons(), grace: why.grace, sources: sourcesOf(c.pod),
	}
	switch message := c.text("state.waiting.message"); why {
	case unusableImage:
		// The reason stays until the new image has been pulled.
		f.retries.promising = c.hasOtherImage() && !strings.Contains(message, strconv.Quote(c.spec.text("image")))
		f.sources = nil
	case failingPull:
		f.retries = s.pullRetries(c)
	case crashLoop:
		f.retries = s.restarts(c)
	case misconfigured:
		f.retries = s.createRetries(c)
		f.sources = append(missingIn(message), f.sources...)
	}
	return []fault{f}
}

// mayBeMendedAt returns when the wait began or the pod's sources last changed. An apply
// often follows a repair that nothing in the cluster shows, such as an image that was pushed.
func (s snapshot) mayBeMendedAt(pod node) time.Time {
	// The cluster cuts its times to whole seconds, and the write came a moment before the wait.
	const leeway = 2 * time.Second
	began := s.history.began.Add(-leeway)
	// A source that was written in the pod's own second came with it, and is no repair.
	changed := s.lastChangeOf(slices.DeleteFunc(sourcesOf(pod), source.isClustersOwn))
	if !changed.After(pod.created().Add(time.Second)) {
		return began
	}
	return later(began, changed)
}

func (s snapshot) pullRetries(c container) retries {
	events := s.containerEvents(c)
	r := retries{
		promising: slices.Contains([]string{"Pulling", "Pulled", "Started"}, lastStep(events)),
		failedAt:  later(c.pod.created(), occurred(latest(events, isFailedAttempt))),
		mendedAt:  s.mayBeMendedAt(c.pod), longestBackOff: longestBackOff + syncDelay,
	}
	// Events may be dropped or forbidden, but a change from the back-off to an error is an attempt too.
	if state := s.history.containers[c.key()]; state.changed && c.waitingReason() != "ImagePullBackOff" {
		r.failedAt = later(r.failedAt, state.since)
	}
	var pulls int64
	for _, event := range events {
		if hasReason("Pulling")(event) {
			pulls += max(1, event.number("count"))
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

func (s snapshot) restarts(c container) retries {
	exit, backOff := c.exit(), longestBackOff
	if exit == nil {
		exit = c.lastExit()
	}
	if stated := statedBackOff.FindStringSubmatch(c.text("state.waiting.message")); stated != nil {
		parsed, _ := time.ParseDuration(stated[1])
		backOff = cmp.Or(parsed, backOff)
	}
	ofOldImage := c.hasOtherImage() && c.beganBeforeTheSpec(exit)
	return retries{
		promising: c.isRunning() || ofOldImage || lastStep(s.containerEvents(c)) == "Pulling",
		failedAt:  later(c.pod.created(), exit.time("finishedAt")),
		mendedAt:  s.mayBeMendedAt(c.pod), longestBackOff: backOff + syncDelay,
	}
}

func (s snapshot) createRetries(c container) retries {
	events, missing := s.containerEvents(c), missingIn(c.text("state.waiting.message"))
	if s.anySource(missing, absent) {
		return retries{}
	}
	return retries{
		promising: s.anySource(missing, present) || lastStep(events) == "Pulling",
		failedAt:  later(c.pod.created(), occurred(latest(events, isFailedAttempt))),
		mendedAt:  s.lastChangeOf(sourcesOf(c.pod)), longestBackOff: longestMountPause,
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
		message := event.text("message")
		sources := missingIn(message)
		if missingKey.MatchString(message) {
			sources = sourcesOf(pod)
		}
		if hasReason("FailedMount")(event) && len(sources) > 0 {
			faults = append(faults, fault{
				key: pod.uid() + " mount", text: "pod " + pod.name() + ": " + eventText(event),
				grace: slowGrace, sources: sources, retries: s.mountRetries(event, sources),
			})
		}
	}
	return faults
}

// mountRetries goes by the volume's source, since no Event tells of a mount that succeeds.
func (s snapshot) mountRetries(event node, sources []source) retries {
	const pause = longestMountPause + syncDelay
	missing, r := missingIn(event.text("message")), retries{failedAt: occurred(event)}
	if s.anySource(missing, absent) || s.anySource(sources, notLookedUp) {
		return r
	}
	notRepeated := s.now.Sub(r.failedAt) >= pause
	r.promising = notRepeated || s.anySource(missing, present) || s.lastChangeOf(sources).After(r.failedAt)
	if s.anySource(sources, unreadableSource) {
		r.backOff = pause
	}
	return r
}

func awaitsVolumes(pod node) bool {
	containers := containersOf(pod)
	if len(containers) == 0 || pod.condition("PodReadyToStartContainers", "True") != nil {
		return false
	}
	return slices.Contains([]string{"ContainerCreating", "PodInitializing"}, containers[0].waitingReason())
}

// refusalFaults finds a refusal to create a pod that came after the last change and the last pod.
func (s snapshot) refusalFaults(current revision) []fault {
	if !s.traits().refusedInEvents || current.maker == nil {
		return nil
	}
	event := latest(s.eventsOf(s.node), hasReason("FailedCreate"))
	overtaken := func(pod node) bool { return !pod.created().Before(occurred(event)) }
	if event == nil || occurred(event).Before(s.lastWritten()) || slices.ContainsFunc(current.pods, overtaken) {
		return nil
	}
	return []fault{{key: fmt.Sprint("refused ", len(current.pods)), text: eventText(event), grace: slowGrace}}
}
