package wait

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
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

type fieldGoal struct {
	path morph.Path
	// pattern is nil for any value.
	pattern *regexp.Regexp
}

func compileField(path, pattern string) (goal fieldGoal, err error) {
	if goal.path, err = morph.ParsePath(path); err != nil {
		return goal, invalid("fields", "has a bad key: %v.", err)
	}
	for _, step := range goal.path {
		_, isKey := step.Key()
		if _, isIndex := step.Index(); !isKey && !isIndex {
			return goal, invalid("fields", "cannot follow [*] in %s. Give an index, or use until with all() or exists().", path)
		}
	}
	if pattern == "*" {
		return goal, nil
	}
	if goal.pattern, err = regexp.Compile(pattern); err != nil {
		return goal, invalid("fields", `needs a regular expression or "*" for %s: %s.`, path, strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return goal, nil
}

func (g fieldGoal) check(_ context.Context, s sighting) (progress, error) {
	return progress{g.matches(g.path.Get(map[string]any(s.current()))), s.show(g.path)}, nil
}

func (g fieldGoal) matches(value any) bool {
	switch value := value.(type) {
	case nil:
		return false
	case map[string]any:
		return len(value) > 0 && g.accepts(asJSON(value))
	case []any:
		return len(value) > 0 && g.accepts(asJSON(value))
	}
	// hashicorp/kubernetes spells a fraction with six decimals.
	if fraction, ok := nativeNumber(value).(float64); ok && g.accepts(fmt.Sprintf("%f", fraction)) {
		return true
	}
	return g.accepts(spell(value))
}

func (g fieldGoal) accepts(text string) bool { return g.pattern == nil || g.pattern.MatchString(text) }

func (g fieldGoal) describe(s sighting) string {
	switch {
	case g.pattern == nil:
		return fmt.Sprintf("%s to be set", g.path)
	case s.hides(g.path):
		// The pattern may well be the value.
		return fmt.Sprintf("%s to match its pattern", g.path)
	}
	return fmt.Sprintf(`%s to match "%s"`, g.path, g.pattern)
}

func (g fieldGoal) names(state string) bool {
	if last, _ := g.path[len(g.path)-1].Key(); last == state {
		return true
	}
	// A pattern such as ".+" matches every state and asks for none.
	return g.pattern != nil && g.pattern.MatchString(state) && !g.pattern.MatchString("Unnamed")
}
