package wait

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"
)

// ailment is a family of reasons that a container moves among while one cause lasts.
type ailment struct {
	name  string
	grace time.Duration
}

var (
	unusableImage = ailment{"image", atOnce}
	failingPull   = ailment{"pull", pullGrace}
	crashLoop     = ailment{"crash", slowGrace}
	misconfigured = ailment{"configuration", slowGrace}
)

// ailments has the reasons for which a kubelet keeps a container waiting.
var ailments = map[string]ailment{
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

// container is one container of a pod, with its status.
type container struct {
	node
	role string
	// outdated says that the pod has been given another image than the status speaks of.
	outdated bool
}

func containersOf(pod node) []container {
	return append(containersIn(pod, "init container", "spec.initContainers", "status.initContainerStatuses"),
		containersIn(pod, "container", "spec.containers", "status.containerStatuses")...)
}

func containersIn(pod node, role, specs, statuses string) []container {
	var containers []container
	for _, status := range pod.children(statuses) {
		changed := func(spec node) bool {
			return spec.text("name") == status.text("name") && spec.text("image") != status.text("image")
		}
		containers = append(containers, container{status, role, pod.generation() != 1 && slices.ContainsFunc(pod.children(specs), changed)})
	}
	return containers
}

func (c container) ailment() (ailment, bool) {
	// Between restarts, a kubelet may report the exit and not the back-off.
	if c.number("restartCount") > 0 && c.number("state.terminated.exitCode") != 0 {
		return crashLoop, true
	}
	found, ok := ailments[c.text("state.waiting.reason")]
	return found, ok && (found != unusableImage || !c.outdated)
}

// trouble says what keeps the container from being ready, or "" if nothing does.
func (c container) trouble() string {
	var state string
	switch ended := c.child("state.terminated"); {
	case c.get("ready") == true || ended != nil && ended.number("exitCode") == 0:
		return ""
	case ended != nil:
		return fmt.Sprintf("%s %s: %s", c.role, c.text("name"), exitOf(ended))
	case c.child("state.running") != nil:
		state = "running, but not ready"
	default:
		state = cmp.Or(phrase(c.text("state.waiting.reason"), c.text("state.waiting.message")), "waiting")
	}
	if last := c.child("lastState.terminated"); last != nil {
		state += fmt.Sprintf(" (restarts: %d, last run: %s)", c.number("restartCount"), exitOf(last))
	}
	return fmt.Sprintf("%s %s: %s", c.role, c.text("name"), state)
}

func exitOf(ended node) string {
	return phrase(fmt.Sprintf("%s with exit code %d", cmp.Or(ended.text("reason"), "ended"), ended.number("exitCode")), ended.text("message"))
}

// podTroubles says what keeps a pod from being ready, a line for each cause.
func podTroubles(pod node) []string {
	if pod.text("status.phase") == "Succeeded" || pod.condition("Ready", "True") != nil {
		return nil
	}
	var troubles []string
	if unscheduled := pod.condition("PodScheduled", "False"); unscheduled != nil {
		troubles = append(troubles, unscheduled.asCondition())
	}
	for _, c := range containersOf(pod) {
		if trouble := c.trouble(); trouble != "" {
			troubles = append(troubles, trouble)
		}
	}
	if reason := pod.text("status.reason"); reason != "" || troubles == nil {
		troubles = append(troubles, phrase(pod.text("status.phase"), reason, pod.text("status.message")))
	}
	return troubles
}

// revisionFaults finds the faults that show in the current pods and in Events.
func (s sighting) revisionFaults(ctx context.Context) ([]fault, error) {
	if s.traits().pods == nil || s.readiness(ctx).reached {
		return nil, nil
	}
	current, err := s.revision(ctx)
	if err != nil {
		return nil, err
	}
	var faults []fault
	for _, pod := range current.pods {
		faults = append(faults, s.containerFaults(pod)...)
	}
	// What ends the wait at once is not held up by more requests.
	if slices.ContainsFunc(faults, func(f fault) bool { return f.grace == atOnce }) {
		return faults, nil
	}
	return slices.Concat(faults, s.mountFaults(ctx, current), s.refusalFaults(ctx, current)), nil
}

func (s sighting) containerFaults(pod node) []fault {
	// A pod that has ended is for its workload to replace or to count.
	if phase := pod.text("status.phase"); phase == "Failed" || phase == "Succeeded" || pod.stale() {
		return nil
	}
	var faults []fault
	for _, c := range containersOf(pod) {
		if found, ok := c.ailment(); ok && (found != crashLoop || !s.traits().retries) {
			faults = append(faults, fault{
				key: phrase(pod.uid(), c.text("name"), found.name), text: "pod " + pod.name() + ": " + c.trouble(),
				states: found.reasons(), grace: found.grace, recurring: found == crashLoop,
			})
		}
	}
	return faults
}

func (a ailment) reasons() []string {
	var reasons []string
	for reason, family := range ailments {
		if family == a {
			reasons = append(reasons, reason)
		}
	}
	return reasons
}

// missingVolumeSource is compiled on use, as it is seldom needed.
const missingVolumeSource = `(configmap|secret)s? "[^"]*" not found|references non-existent (config|secret) key`

// mountFaults finds a volume whose ConfigMap or Secret is missing, which only Events tell.
// The pods share a template, so one speaks for all.
func (s sighting) mountFaults(ctx context.Context, current revision) []fault {
	i := slices.IndexFunc(current.pods, beingSetUp)
	if i < 0 {
		return nil
	}
	pod := current.pods[i]
	for _, event := range slices.Backward(s.lookout.events(ctx, pod)) {
		// Images are pulled after the volumes are mounted.
		if hasReason("Pulling", "Pulled")(event) {
			break
		}
		if missing, _ := regexp.MatchString(missingVolumeSource, event.text("message")); missing && hasReason("FailedMount")(event) {
			return []fault{{key: phrase(pod.uid(), "mount"), text: "pod " + pod.name() + ": " + eventText(event), grace: slowGrace}}
		}
	}
	return nil
}

func beingSetUp(pod node) bool {
	containers := containersOf(pod)
	return len(containers) > 0 && slices.Contains([]string{"ContainerCreating", "PodInitializing"}, containers[0].text("state.waiting.reason"))
}

// refusalFaults finds a refusal to create a pod that came after the last change and the last pod.
func (s sighting) refusalFaults(ctx context.Context, current revision) []fault {
	if !s.traits().refusedInEvents || current.maker == nil {
		return nil
	}
	for _, event := range slices.Backward(s.lookout.events(ctx, s.node)) {
		overtaken := func(pod node) bool { return !pod.time("metadata.creationTimestamp").Before(occurred(event)) }
		if hasReason("FailedCreate")(event) && !occurred(event).Before(s.lastWritten()) && !slices.ContainsFunc(current.pods, overtaken) {
			return []fault{{key: fmt.Sprint("refused ", len(current.pods)), text: eventText(event), grace: slowGrace}}
		}
	}
	return nil
}

func eventText(event node) string { return phrase(event.text("reason"), event.text("message")) }
