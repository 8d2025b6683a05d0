package wait

import "time"

// history is what evaluateSnapshot carries from one snapshot to the next. Its methods return a changed copy.
type history struct {
	// began is when the wait started.
	began time.Time
	// reachedSince is when the goals were last reached, or zero while one of them is not.
	reachedSince time.Time
	// faults has the time at which each present fault was first seen, by key.
	faults map[string]time.Time
	// containers has the current state of each container, by containerKey.
	containers map[string]containerState
}

// containerState is a container's state, and since when we have observed that state.
type containerState struct {
	// name is different for each state, so that a change of state can be detected.
	name  string
	since time.Time
	// changed says that another state was seen before it.
	changed bool
}

func (h history) withGoalsReached(areReached bool, now time.Time) history {
	switch {
	case !areReached:
		h.reachedSince = time.Time{}
	case h.reachedSince.IsZero():
		h.reachedSince = now
	}
	return h
}

func (h history) withFaults(faults []fault, now time.Time) history {
	earlier := h.faults
	h.faults = make(map[string]time.Time, len(faults))
	for _, found := range faults {
		since, known := earlier[found.key]
		if !known {
			since = now
		}
		h.faults[found.key] = since
	}
	return h
}

func (h history) withContainers(s snapshot) history {
	earlier := h.containers
	h.containers = map[string]containerState{}
	for _, pod := range s.currentRevision().allPods() {
		for _, c := range containersOf(pod) {
			state, known := earlier[c.containerKey()]
			if name := c.stateName(); name != state.name {
				state = containerState{name: name, since: s.now, changed: known}
			}
			h.containers[c.containerKey()] = state
		}
	}
	return h
}
