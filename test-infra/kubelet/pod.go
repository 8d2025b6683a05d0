package kubelet

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// moment is all that one step of a pod goes by.
type moment struct {
	now         time.Time
	pod         *corev1.Pod
	images      registry
	missing     map[source]bool
	retriesHeld bool
}

// pod is what the kubelet knows of a pod on its node.
type pod struct {
	name    string
	started metav1.Time
	// containers are in the order of containerSpecs.
	containers   []*container
	mounted      bool
	mountBackOff backOff
	// reported is the last status that the server took.
	reported corev1.PodStatus
}

func newPod(live *corev1.Pod, now time.Time) *pod {
	p := &pod{name: live.Name, started: metav1.NewTime(now)}
	for i, spec := range containerSpecs(live) {
		p.containers = append(p.containers, newContainer(live, spec, i < len(live.Spec.InitContainers)))
	}
	return p
}

// advance takes one step, and returns the Events that tell of it.
func (p *pod) advance(m moment) []event {
	var events []event
	if m.pod.DeletionTimestamp != nil || p.hasFinished() {
		for _, c := range p.containers {
			events = append(events, c.stop(m)...)
		}
		return events
	}
	if !p.mounted {
		return p.mount(m)
	}
	for i, spec := range containerSpecs(m.pod) {
		c := p.containers[i]
		blocks := c.blocksTheNext()
		events = append(events, c.advance(m, spec)...)
		if blocks {
			break
		}
	}
	return events
}

func (p *pod) mount(m moment) []event {
	if p.mountBackOff.lasts(m) {
		return nil
	}
	var events []event
	for _, needed := range mounts(m.pod) {
		if m.missing[needed.source] {
			events = append(events, event{kind: corev1.EventTypeWarning, reason: "FailedMount",
				message: fmt.Sprintf("MountVolume.SetUp failed for volume %q : %s", needed.volume, needed.notFound())})
		}
	}
	p.mounted = len(events) == 0
	if !p.mounted {
		p.mountBackOff.extend(m.now, longestMountDelay)
	}
	return events
}

// hasFinished reports whether nothing but sidecars is left to run.
func (p *pod) hasFinished() bool {
	initFailed := slices.ContainsFunc(p.containers, func(c *container) bool { return c.role == initRole && c.hasFailed() })
	return initFailed || !slices.ContainsFunc(p.containers, func(c *container) bool { return c.role == mainRole && !c.done })
}
