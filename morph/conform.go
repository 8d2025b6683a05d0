package morph

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Conform returns planned with its unknowns filled from actual, which is what Terraform demands
// of an apply, and the paths at which actual contradicts a known value. What actual lacks is null.
func Conform(planned, actual any) (result any, contradicted []Path) {
	var c conformer
	return c.conformValue(planned, actual, nil), c.contradicted
}

type conformer struct{ contradicted []Path }

func (c *conformer) conformValue(planned, actual any, path Path) any {
	switch planned := planned.(type) {
	case payload.Unknown:
		return actual
	case map[string]any:
		return c.conformFields(planned, actual, path)
	case []any:
		return c.conformItems(planned, actual, path)
	}
	if !payload.Equal(planned, actual) {
		c.recordContradiction(path)
	}
	return planned
}

// recordContradiction notes the outermost path of each contradiction.
func (c *conformer) recordContradiction(path Path) {
	if !AnyCovers(c.contradicted, path) {
		c.contradicted = append(c.contradicted, path)
	}
}

func (c *conformer) conformFields(planned map[string]any, actual any, path Path) any {
	got, ok := actual.(map[string]any)
	if !ok {
		c.recordContradiction(path)
	}
	result := make(map[string]any, len(planned))
	for _, key := range sortedKeys(planned) {
		result[key] = c.conformValue(planned[key], got[key], path.Field(key))
	}
	for _, key := range sortedKeys(got) {
		if _, foreseen := planned[key]; !foreseen && got[key] != nil {
			c.recordContradiction(path.Field(key))
		}
	}
	return result
}

func (c *conformer) conformItems(planned []any, actual any, path Path) any {
	got, ok := actual.([]any)
	if !ok || len(got) != len(planned) {
		c.recordContradiction(path)
	}
	result := slices.Clone(planned)
	for i, item := range planned {
		var answer any
		if at := findMatchingItem(got, planned, i); at >= 0 {
			answer = got[at]
		} else if i < len(got) {
			answer = got[i]
		}
		result[i] = c.conformValue(item, answer, path.Item(i))
	}
	return result
}
