package wait

import (
	"context"
	"fmt"
	"strings"
)

// goal is one thing that a wait block asks for.
type goal interface {
	check(ctx context.Context, s sighting) (progress, error)
	// describe completes "Waiting for".
	describe(s sighting) string
	// names reports whether the goal spells out a state: a reason, a phase, the type
	// of a true condition, or "Type=False".
	names(state string) bool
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

func (readyGoal) check(ctx context.Context, s sighting) (progress, error) {
	return s.readiness(ctx), nil
}

func (g readyGoal) describe(sighting) string {
	if g.rollout {
		return "the rollout"
	}
	return "readiness"
}

func (readyGoal) names(string) bool { return false }

type conditionGoal Condition

func (g conditionGoal) check(_ context.Context, s sighting) (progress, error) {
	return s.checkCondition(g.Type, g.Status), nil
}

func (g conditionGoal) describe(sighting) string { return "the condition " + g.Type + "=" + g.Status }

func (g conditionGoal) names(state string) bool {
	asked := g.Type + "=" + g.Status
	return strings.EqualFold(asked, state) || strings.EqualFold(asked, state+"=True")
}
