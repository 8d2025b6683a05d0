package morph

import (
	"fmt"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

// This file tells whether a path that the user wrote can stand for anything.

// MayMatch reports whether tree has a value at the path, or may have once its unknowns are known.
func (p Path) MayMatch(tree any) bool {
	if tree == nil || tree == unknown || len(p) == 0 {
		return tree != nil
	}
	return slices.ContainsFunc(stepsInto(tree), func(step Step) bool {
		below := step.valueIn(tree)
		field, _, isSelector := p[0].Selector()
		isUndecided := isSelector && (below == unknown || keyStep(field).valueIn(below) == unknown)
		return (isUndecided || p[0].matchesStep(step, below)) && p[1:].MayMatch(below)
	})
}

// IsDeclared reports whether the schema names each key of the path as a field. A map's keys and free-form content are not declared.
func (p Path) IsDeclared(root *openapi.Schema) bool {
	for i, step := range p {
		if key, isKey := step.Key(); isKey && !declaresField(p[:i].Schema(root), key) {
			return false
		}
	}
	return p.Misfit(root) == ""
}

// Misfit says, in whole sentences, why no object of the schema can have a value at the path. It is "" if one can.
func (p Path) Misfit(root *openapi.Schema) string {
	for i, step := range p {
		at, schema := p[:i], p[:i].Schema(root)
		key, isKey := step.Key()
		field, _, isSelector := step.Selector()
		switch {
		case schema.Is(openapi.Any):
			return ""
		case !schema.Is(openapi.Object) && !schema.Is(openapi.List):
			return fmt.Sprintf("%s is %s, and has no parts.", at, conversionsByType[schema.Type].words)
		case isKey && schema.Is(openapi.List):
			return fmt.Sprintf("%s is a list. Write %s[*].%s for each of its items.", at, at, key)
		case !isKey && step.index != every && schema.Is(openapi.Object):
			return fmt.Sprintf("%s is not a list.", at)
		case isKey && !allowsField(schema, key):
			return fmt.Sprintf("%s is not a field of this kind.%s", p[:i+1], problem.Suggest(key, sortedKeys(schema.Fields)))
		case isSelector && !allowsField(schema.Item(), field):
			return fmt.Sprintf("The items of %s have no field %s.%s", at, field, problem.Suggest(field, sortedKeys(schema.Item().Fields)))
		}
	}
	return ""
}

func allowsField(schema *openapi.Schema, key string) bool {
	_, allowed := schema.Field(key)
	return allowed
}
