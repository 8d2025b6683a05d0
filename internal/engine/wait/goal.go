package wait

import (
	"fmt"
	"strings"
)

// goal is one thing that a wait block asks for.
type goal interface {
	check(s snapshot) (progress, error)
	// describe completes "Waiting for".
	describe(s snapshot) string
	// names reports whether the goal spells out a state: a reason, a phase, the type
	// of a true condition, or "Type=False".
	names(state string) bool
	// restsOnPods reports whether the goal says of a workload that its containers work.
	restsOnPods() bool
}

// progress is whether a goal holds, and what was seen of it.
type progress struct {
	reached bool
	seen    string
}

var reached = progress{reached: true}

func notYet(format string, args ...any) progress { return progress{seen: fmt.Sprintf(format, args...)} }

// readyGoal serves both ready and rollout: a workload is ready when it has rolled out.
type readyGoal struct{ rollout bool }

func (readyGoal) check(s snapshot) (progress, error) {
	if status := s.readiness(); !status.reached {
		return status, nil
	}
	return s.steadiness(), nil
}

func (g readyGoal) describe(snapshot) string {
	if g.rollout {
		return "the rollout"
	}
	return "readiness"
}

func (readyGoal) names(string) bool { return false }

func (readyGoal) restsOnPods() bool { return true }

// steadyGoal asks that no container is crashing, whether or not it is ready.
type steadyGoal struct{}

func (steadyGoal) check(s snapshot) (progress, error) { return s.steadiness(), nil }

func (steadyGoal) describe(snapshot) string { return "its containers to keep running" }

func (steadyGoal) names(string) bool { return false }

func (steadyGoal) restsOnPods() bool { return true }

// steadiness doubts a status, which counts a container as ready whenever it runs.
func (s snapshot) steadiness() progress {
	for _, pod := range s.revision().all() {
		if doubt := s.doubtAbout(pod); doubt != "" {
			return notYet("%s", doubt)
		}
	}
	return reached
}

type conditionGoal Condition

func (g conditionGoal) check(s snapshot) (progress, error) {
	status := s.checkCondition(g.Type, g.Status)
	if !status.reached || !g.restsOnPods() {
		return status, nil
	}
	// Such a condition may hold with some pods down, but not on account of doubtful ones alone.
	for _, pod := range s.revision().all() {
		doubt := s.doubtAbout(pod)
		if doubt == "" && pod.condition("Ready", "True") != nil {
			return reached, nil
		}
		if doubt != "" {
			status = notYet("%s", doubt)
		}
	}
	return status, nil
}

func (g conditionGoal) restsOnPods() bool {
	return g.names("Ready") || g.names("ContainersReady") || g.names("Available")
}

func (g conditionGoal) describe(snapshot) string { return "the condition " + g.Type + "=" + g.Status }

func (g conditionGoal) names(state string) bool {
	asked := g.Type + "=" + g.Status
	return strings.EqualFold(asked, state) || strings.EqualFold(asked, state+"=True")
}
