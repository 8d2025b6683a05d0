package wait

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

// zeros are the values that Kubernetes' own types leave out of their JSON.
var zeros = map[openapi.Type]string{openapi.String: "", openapi.Integer: "0", openapi.Number: "0", openapi.Boolean: "false"}

type fieldGoal struct {
	path morph.Path
	// pattern is nil for any value.
	pattern *regexp.Regexp
}

func compileField(path, pattern string) (goal fieldGoal, err error) {
	goal.path, err = morph.ParsePath(path)
	if err != nil {
		return goal, fmt.Errorf("has a bad key: %w", err)
	}
	for _, step := range goal.path {
		_, isKey := step.Key()
		_, _, isSelector := step.Selector()
		if _, isIndex := step.Index(); !isKey && !isIndex && !isSelector {
			return goal, fmt.Errorf(`cannot follow [*] in %s. Give an index, pick an item as in [type="Ready"], or use until with all() or exists()`, path)
		}
	}
	if pattern == "*" {
		return goal, nil
	}
	goal.pattern, err = regexp.Compile(pattern)
	if err != nil {
		return goal, fmt.Errorf(`needs a regular expression or "*" for %s: %s`, path, strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return goal, nil
}

func (g fieldGoal) checkProgress(s snapshot) (progress, error) {
	value := g.path.Get(map[string]any(s.withoutStaleStatus()))
	matchesZero := value == nil && g.matchesOmitted(s)
	return progress{g.matchesValue(value) || matchesZero, s.describeField(g.path)}, nil
}

// matchesOmitted reports whether the pattern matches the zero value of a declared field that the object omits.
// hashicorp/kubernetes does the same. Without this, no wait could ask for status.unavailableReplicas to be 0.
func (g fieldGoal) matchesOmitted(s snapshot) bool {
	if g.pattern == nil || !slices.ContainsFunc([]string{"", "0", "false"}, g.matchesText) || s.isGenerationUnobserved() {
		return false
	}
	parent := g.path[:len(g.path)-1]
	key, _ := g.path[len(parent)].Key()
	if fields, _ := parent.Get(map[string]any(s.withoutStaleStatus())).(map[string]any); len(fields) == 0 {
		return false
	}
	schema := parent.Schema(s.schema())
	if schema == nil || schema.Fields[key] == nil {
		return false
	}
	zero, scalar := zeros[schema.Fields[key].Type]
	return scalar && g.matchesText(zero)
}

func (g fieldGoal) matchesValue(value any) bool {
	switch value := value.(type) {
	case nil:
		return false
	case map[string]any:
		return len(value) > 0 && g.matchesText(asJSON(value))
	case []any:
		return len(value) > 0 && g.matchesText(asJSON(value))
	}
	// hashicorp/kubernetes spells a fraction with six decimals.
	if fraction, ok := nativeNumber(value).(float64); ok && g.matchesText(fmt.Sprintf("%f", fraction)) {
		return true
	}
	return g.matchesText(formatScalar(value))
}

func (g fieldGoal) matchesText(text string) bool {
	return g.pattern == nil || g.pattern.MatchString(text)
}

func (g fieldGoal) describeGoal(s snapshot) string {
	switch {
	case g.pattern == nil:
		return fmt.Sprintf("%s to be set", g.path)
	case s.isHidden(g.path):
		// Leave out the pattern, because it may be the hidden value.
		return fmt.Sprintf("%s to match its pattern", g.path)
	}
	return fmt.Sprintf(`%s to match "%s"`, g.path, g.pattern)
}

func (g fieldGoal) asksForState(state string) bool {
	if last, _ := g.path[len(g.path)-1].Key(); last == state {
		return true
	}
	for _, step := range g.path {
		if _, value, isSelector := step.Selector(); isSelector && value == state {
			return g.matchesText("True")
		}
	}
	// A pattern such as ".+" matches every state and asks for none.
	return g.pattern != nil && g.pattern.MatchString(state) && !g.pattern.MatchString("Unnamed")
}

func (fieldGoal) dependsOnPods() bool { return false }
