package wait

import (
	"fmt"
	"strings"
)

// goal is one thing that a wait block asks for.
type goal interface {
	checkProgress(s snapshot) (progress, error)
	// describeGoal returns the words that follow "Waiting for" in a message.
	describeGoal(s snapshot) string
	// asksForState reports whether the goal explicitly waits for a state. A state is a reason, a phase, the type of a
	// True condition, or "Type=False".
	asksForState(state string) bool
	// dependsOnPods reports whether reaching the goal implies that the workload's containers are working.
	dependsOnPods() bool
}

// progress says whether a goal is reached, and what was observed instead.
type progress struct {
	reached bool
	seen    string
}

var reached = progress{reached: true}

func notYet(format string, args ...any) progress { return progress{seen: fmt.Sprintf(format, args...)} }

// readyGoal serves both ready and rollout: a workload is ready when it has rolled out.
type readyGoal struct{ rollout bool }

func (readyGoal) checkProgress(s snapshot) (progress, error) {
	if status := s.checkReadiness(); !status.reached {
		return status, nil
	}
	return s.checkPodsStable(), nil
}

func (g readyGoal) describeGoal(snapshot) string {
	if g.rollout {
		return "the rollout"
	}
	return "readiness"
}

func (readyGoal) asksForState(string) bool { return false }

func (readyGoal) dependsOnPods() bool { return true }

// steadyGoal asks that no container is crashing, whether or not it is ready.
type steadyGoal struct{}

func (steadyGoal) checkProgress(s snapshot) (progress, error) { return s.checkPodsStable(), nil }

func (steadyGoal) describeGoal(snapshot) string { return "its containers to keep running" }

func (steadyGoal) asksForState(string) bool { return false }

func (steadyGoal) dependsOnPods() bool { return true }

// checkPodsStable checks that no pod is crashing or has only just started. The workload's status is not enough, because
// Kubernetes counts a container without a probe as ready whenever it runs.
func (s snapshot) checkPodsStable() progress {
	for _, pod := range s.currentRevision().allPods() {
		if doubt := s.explainUnstablePod(pod); doubt != "" {
			return notYet("%s", doubt)
		}
	}
	return reached
}

type conditionGoal Condition

func (g conditionGoal) checkProgress(s snapshot) (progress, error) {
	status := s.checkCondition(g.Type, g.Status)
	if !status.reached || !g.dependsOnPods() {
		return status, nil
	}
	// Require one ready pod that is stable. A condition such as Available may be True with some pods down, but must not
	// count if every ready pod is unstable.
	for _, pod := range s.currentRevision().allPods() {
		doubt := s.explainUnstablePod(pod)
		if doubt == "" && pod.currentCondition("Ready", "True") != nil {
			return reached, nil
		}
		if doubt != "" {
			status = notYet("%s", doubt)
		}
	}
	return status, nil
}

func (g conditionGoal) dependsOnPods() bool {
	return g.asksForState("Ready") || g.asksForState("ContainersReady") || g.asksForState("Available")
}

func (g conditionGoal) describeGoal(snapshot) string {
	return "the condition " + g.Type + "=" + g.Status
}

func (g conditionGoal) asksForState(state string) bool {
	asked := g.Type + "=" + g.Status
	return strings.EqualFold(asked, state) || strings.EqualFold(asked, state+"=True")
}
