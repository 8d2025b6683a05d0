package wait

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// isFromOlderGeneration reports whether a status or a condition describes an earlier generation of the object. A
// missing or zero observedGeneration does not count, because some controllers never set it.
func (n node) isFromOlderGeneration(part node) bool {
	observed := part.numberAt("observedGeneration")
	return observed != 0 && observed < n.getGeneration()
}

// hasStaleStatus reports whether the status as a whole describes an earlier generation.
func (n node) hasStaleStatus() bool { return n.isFromOlderGeneration(n.objectAt("status")) }

func (n node) describeGenerationLag(part node) string {
	return fmt.Sprintf("describes generation %d, not yet %d", part.numberAt("observedGeneration"), n.getGeneration())
}

// withoutStaleStatus returns the object without its stale status or stale conditions. A stale condition is emptied and
// not removed, so that the later conditions keep their indexes.
func (n node) withoutStaleStatus() node {
	current := maps.Clone(n)
	delete(current, "status")
	if n["status"] == nil || n.hasStaleStatus() {
		return current
	}
	current["status"] = transformTree(n["status"], func(value any) any {
		// Check only the objects that have a type, as conditions do. Elsewhere observedGeneration may refer to another
		// object.
		if part, ok := value.(map[string]any); ok && part["type"] != nil && n.isFromOlderGeneration(part) {
			return map[string]any{}
		}
		return value
	})
	return current
}

// findCondition returns the condition of that type, stale or not. As in kubectl wait, letter case is ignored.
func (n node) findCondition(conditionType string) node {
	conditions := n.objectsAt("status.conditions")
	if i := slices.IndexFunc(conditions, func(c node) bool { return strings.EqualFold(c.textAt("type"), conditionType) }); i >= 0 {
		return conditions[i]
	}
	return nil
}

// observedGenerationHolder returns the node whose observedGeneration applies to a condition: the condition itself if it
// has that field, and otherwise the status.
func (n node) observedGenerationHolder(condition node) node {
	if condition.numberAt("observedGeneration") != 0 {
		return condition
	}
	return n.objectAt("status")
}

// currentCondition returns the condition of that type if it has that status and is not stale, and else nil.
func (n node) currentCondition(conditionType, status string) node {
	found := n.findCondition(conditionType)
	if !strings.EqualFold(found.textAt("status"), status) || n.isFromOlderGeneration(n.observedGenerationHolder(found)) {
		return nil
	}
	return found
}

// checkCondition reports whether the object has a current condition of that type and status, and describes what the
// object has instead.
func (n node) checkCondition(conditionType, status string) progress {
	found := n.findCondition(conditionType)
	switch {
	case found == nil:
		return notYet("there is no condition %s", conditionType)
	case n.isFromOlderGeneration(n.observedGenerationHolder(found)):
		return notYet("the condition %s %s", conditionType, n.describeGenerationLag(n.observedGenerationHolder(found)))
	}
	return progress{n.currentCondition(conditionType, status) != nil, found.formatCondition()}
}

// formatCondition gives a condition in the cluster's words: "Ready=False: BadPassword: too short".
func (n node) formatCondition() string {
	return joinWithColons(n.textAt("type")+"="+n.textAt("status"), n.textAt("reason"), n.textAt("message"))
}

// joinWithColons joins the non-empty parts with colons.
func joinWithColons(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}
