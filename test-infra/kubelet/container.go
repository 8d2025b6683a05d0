package kubelet

import (
	"crypto/sha256"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The exit codes of a container that was told to stop, and of one that never ran.
const (
	exitStopped = 143
	exitUnknown = 137
)

type role int

const (
	mainRole role = iota
	initRole
	sidecarRole
)

// container is one container of a pod, over all its runs.
type container struct {
	role      role
	fieldPath string
	status    corev1.ContainerStatus
	// image is the spec's, as of the last step.
	image string
	// pulling says that a pull is under way, and pulled that image is on the node.
	pulling, pulled bool
	// killed says that the run which the status shows was ended for a new image.
	killed bool
	// done says that the container will not run again.
	done                      bool
	runs                      int32
	pullBackOff, crashBackOff backOff
	// logs has the log of each run, by container ID.
	logs map[string]string
}

func newContainer(live *corev1.Pod, spec corev1.Container, isInit bool) *container {
	c := &container{image: spec.Image, fieldPath: fmt.Sprintf("spec.containers{%s}", spec.Name), logs: map[string]string{}}
	if isInit {
		c.role, c.fieldPath = initRole, fmt.Sprintf("spec.initContainers{%s}", spec.Name)
		if spec.RestartPolicy != nil {
			c.role = sidecarRole
		}
	}
	c.status = corev1.ContainerStatus{Name: spec.Name, Image: spec.Image, State: waiting("ContainerCreating", ""), Started: new(false)}
	if len(live.Spec.InitContainers) > 0 {
		c.status.State = waiting("PodInitializing", "")
	}
	return c
}

func (c *container) isRunning() bool { return c.status.State.Running != nil }

func (c *container) hasFailed() bool { return c.done && c.status.State.Terminated.ExitCode != 0 }

// blocksTheNext reports whether the containers after this one must wait for it.
func (c *container) blocksTheNext() bool {
	switch c.role {
	case initRole:
		return !c.done || c.hasFailed()
	case sidecarRole:
		return c.runs == 0
	}
	return false
}

func (c *container) advance(m moment, spec corev1.Container) []event {
	switch image := m.images.find(c.image); {
	case c.done:
		return nil
	case c.pulling:
		return c.endPull(m, spec, image)
	case spec.Image != c.image:
		return c.changeImage(spec.Image)
	case c.isRunning() && !c.killed:
		return c.run(m, image)
	case c.crashBackOff.lasts(m):
		return c.awaitRestart(m)
	case !c.pulled:
		return c.beginPull(m)
	}
	present := c.normal("Pulled", "Container image %q already present on machine", c.image)
	return append([]event{present}, c.start(m, spec)...)
}

// changeImage leaves the status alone: a real kubelet reports again only when the pull has ended.
func (c *container) changeImage(image string) []event {
	c.image, c.pulled, c.pullBackOff, c.crashBackOff = image, false, backOff{}, backOff{}
	if !c.isRunning() || c.killed {
		return nil
	}
	c.killed = true
	return []event{c.normal("Killing", "Container %s definition changed, will be restarted", c.status.Name)}
}

func (c *container) start(m moment, spec corev1.Container) []event {
	for _, needed := range envSources(spec) {
		if m.missing[needed] {
			c.setState(m, waiting("CreateContainerConfigError", needed.notFound()))
			// A real kubelet tries this again at each sync, with no growing delay.
			c.crashBackOff.extend(m.now, firstDelay)
			return []event{c.warning("Failed", "Error: %s", needed.notFound())}
		}
	}
	c.setState(m, corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(m.now)}})
	c.status.RestartCount, c.status.Image = c.runs, runtimeName(c.image)
	c.status.ImageID = fmt.Sprintf("%s@sha256:%x", untagged(c.status.Image), sha256.Sum256([]byte(c.status.Image)))
	c.status.ContainerID = fmt.Sprintf("containerd://%s-%s-%d", m.pod.UID, spec.Name, c.runs)
	c.runs++
	image := m.images.find(c.image)
	c.logs[c.status.ContainerID] = image.Log
	events := []event{c.normal("Created", "Created container: %s", spec.Name), c.normal("Started", "Started container %s", spec.Name)}
	if image.Unready {
		events = append(events, c.probeFailed())
	}
	return append(events, c.run(m, image)...)
}

func (c *container) run(m moment, image Image) []event {
	exits := image.Exits
	if c.role == initRole && !image.Unready {
		exits = true
	}
	if exits && m.now.Sub(c.status.State.Running.StartedAt.Time) >= image.RunsFor {
		c.exit(m, image.ExitCode, image.TerminationMessage)
		c.done = !c.restartsAfter(image.ExitCode, m.pod.Spec.RestartPolicy)
		c.status.Ready = c.role == initRole && image.ExitCode == 0
		if c.runs > 1 {
			c.crashBackOff.extend(m.now, longestDelay)
		}
		return nil
	}
	wasReady := c.status.Ready
	c.status.Ready = c.role != initRole && !image.Unready
	if wasReady && image.Unready {
		return []event{c.probeFailed()}
	}
	return nil
}

func (c *container) restartsAfter(code int32, policy corev1.RestartPolicy) bool {
	switch {
	case c.role == sidecarRole:
		return true
	case code != 0:
		return policy != corev1.RestartPolicyNever
	}
	return c.role == mainRole && policy == corev1.RestartPolicyAlways
}

func (c *container) awaitRestart(m moment) []event {
	if c.status.State.Terminated == nil {
		return nil
	}
	name, pod := c.status.Name, fmt.Sprintf("%s_%s(%s)", m.pod.Name, m.pod.Namespace, m.pod.UID)
	c.setState(m, waiting("CrashLoopBackOff", fmt.Sprintf("back-off %s restarting failed container=%s pod=%s", c.crashBackOff.delay, name, pod)))
	return []event{c.warning("BackOff", "Back-off restarting failed container %s in pod %s", name, pod)}
}

// stop ends the container for good, because its pod is deleted or has finished.
func (c *container) stop(m moment) []event {
	var events []event
	switch {
	case c.isRunning():
		c.exit(m, exitStopped, "")
		events = append(events, c.normal("Killing", "Stopping container %s", c.status.Name))
	case c.status.State.Terminated != nil:
	case c.runs > 0:
		c.status.State, c.status.LastTerminationState = c.status.LastTerminationState, corev1.ContainerState{}
	case m.pod.DeletionTimestamp != nil:
		c.status.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "ContainerStatusUnknown", ExitCode: exitUnknown}}
	default:
		// It never started, and goes on waiting behind the init container that failed.
		return nil
	}
	c.done = true
	return events
}

func (c *container) exit(m moment, code int32, message string) {
	reason := "Completed"
	if code != 0 {
		reason = "Error"
	}
	c.status.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		Reason: reason, ExitCode: code, Message: message, ContainerID: c.status.ContainerID,
		StartedAt: c.status.State.Running.StartedAt, FinishedAt: metav1.NewTime(m.now),
	}}
	c.status.Ready, c.status.Started, c.killed = false, new(false), false
}

// setState moves a run that has ended to lastState.
func (c *container) setState(m moment, state corev1.ContainerState) {
	if c.killed {
		c.exit(m, exitStopped, "")
	}
	if c.status.State.Terminated != nil {
		c.status.LastTerminationState = c.status.State
	}
	c.status.State, c.status.Started = state, new(state.Running != nil)
}

func waiting(reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

func (c *container) probeFailed() event {
	return c.warning("Unhealthy", "Readiness probe failed: connection refused")
}

func (c *container) normal(reason, format string, args ...any) event {
	return event{corev1.EventTypeNormal, reason, fmt.Sprintf(format, args...), c.fieldPath}
}

func (c *container) warning(reason, format string, args ...any) event {
	return event{corev1.EventTypeWarning, reason, fmt.Sprintf(format, args...), c.fieldPath}
}
