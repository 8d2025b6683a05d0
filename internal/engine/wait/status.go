package wait

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// trails reports whether a status, or a part of one, describes an earlier generation.
// Controllers that keep no count leave the field out or write 0.
func (n node) trails(part node) bool {
	observed := part.number("observedGeneration")
	return observed != 0 && observed < n.generation()
}

// stale reports whether the status as a whole describes an earlier generation.
func (n node) stale() bool { return n.trails(n.child("status")) }

func (n node) lag(part node) string {
	return fmt.Sprintf("describes generation %d, not yet %d", part.number("observedGeneration"), n.generation())
}

// current returns the object without what is stale. A stale part of the status
// is emptied and not removed, so that the items after it keep their indexes.
func (n node) current() node {
	current := maps.Clone(n)
	delete(current, "status")
	if n["status"] == nil || n.stale() {
		return current
	}
	current["status"] = rebuild(n["status"], func(value any) any {
		// Other parts may count the generations of other objects.
		if part, ok := value.(map[string]any); ok && part["type"] != nil && n.trails(part) {
			return map[string]any{}
		}
		return value
	})
	return current
}

// reported returns the condition of that type, stale or not. As in kubectl wait, letter case is ignored.
func (n node) reported(conditionType string) node {
	conditions := n.children("status.conditions")
	if i := slices.IndexFunc(conditions, func(c node) bool { return strings.EqualFold(c.text("type"), conditionType) }); i >= 0 {
		return conditions[i]
	}
	return nil
}

// dating returns what tells a condition's generation: its own word wins over that of the status.
func (n node) dating(condition node) node {
	if condition.number("observedGeneration") != 0 {
		return condition
	}
	return n.child("status")
}

// condition returns the condition of that type if it has that status and is not stale, and else nil.
func (n node) condition(conditionType, status string) node {
	found := n.reported(conditionType)
	if !strings.EqualFold(found.text("status"), status) || n.trails(n.dating(found)) {
		return nil
	}
	return found
}

// checkCondition is condition with words for what there is instead.
func (n node) checkCondition(conditionType, status string) progress {
	found := n.reported(conditionType)
	switch {
	case found == nil:
		return notYet("there is no condition %s", conditionType)
	case n.trails(n.dating(found)):
		return notYet("the condition %s %s", conditionType, n.lag(n.dating(found)))
	}
	return progress{n.condition(conditionType, status) != nil, found.asCondition()}
}

// asCondition gives a condition in the cluster's words: "Ready=False: BadPassword: too short".
func (n node) asCondition() string {
	return phrase(n.text("type")+"="+n.text("status"), n.text("reason"), n.text("message"))
}

// phrase joins the parts that are there with colons.
func phrase(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}
