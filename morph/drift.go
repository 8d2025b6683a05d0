package morph

import (
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Difference is a path of a body at which the live object holds something else.
type Difference struct {
	Path Path `json:"path"`
	// Live is nil where the live object has nothing.
	Live any `json:"live,omitempty"`
}

// Baseline remembers where the server's answer to an apply differed from the body: dropped zero
// values, admission and the like. Those are not drift. The zero Baseline remembers no apply,
// and then a dropped zero value is taken on trust.
type Baseline struct {
	Recorded    bool         `json:"recorded,omitempty"`
	Differences []Difference `json:"differences,omitempty"`
}

// NewBaseline records the answer to an apply of body.
func NewBaseline(body, answer map[string]any, schema *openapi.Schema) Baseline {
	return Baseline{Recorded: true, Differences: findDifferences(body, answer, schema)}
}

// Drift returns the paths that body sets and whose live value changed since the apply.
// What others add to an object, or to a list that merges, is not drift.
func (b Baseline) Drift(body, live map[string]any, schema *openapi.Schema) []Difference {
	return slices.DeleteFunc(findDifferences(body, live, schema), func(d Difference) bool {
		if !b.Recorded {
			return d.Live == nil && IsZero(d.Path.Get(body))
		}
		return slices.ContainsFunc(b.Differences, func(known Difference) bool {
			return slices.Equal(known.Path, d.Path) && len(findDifferences(known.Live, d.Live, d.Path.Schema(schema))) == 0
		})
	})
}

// IsZero reports whether a value is one that built-in kinds leave out: null, false, 0, "", {} or [].
func IsZero(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == false || value == "" || value == json.Number("0")
}

func findDifferences(sent, live any, schema *openapi.Schema) []Difference {
	return differencesAt(sent, live, schema, newWalkPath(nil))
}

// differencesAt returns the paths at or below at where the live value differs from the sent value.
func differencesAt(sent, live any, schema *openapi.Schema, at walkPath) []Difference {
	fields, isObject := sent.(map[string]any)
	items, isList := sent.([]any)
	liveFields, liveIsObject := live.(map[string]any)
	liveItems, liveIsList := live.([]any)
	// Where the live object has nothing, each part that was sent is a difference of its own.
	isAllMissing := live == nil && len(fields)+len(items) > 0
	var found []Difference
	switch {
	case isObject && (liveIsObject || isAllMissing):
		for _, key := range sortedKeys(fields) {
			field, _ := schema.Field(key)
			found = append(found, differencesAt(fields[key], liveFields[key], field, at.atField(key))...)
		}
	case isList && schema.Merges() && (liveIsList || isAllMissing):
		for i, match := range schema.Pair(items, liveItems) {
			if match >= 0 {
				found = append(found, differencesAt(items[i], liveItems[match], schema.Item(), at.atItem(i))...)
			} else {
				found = append(found, Difference{Path: at.atItem(i).copyPath()})
			}
		}
	case isList && liveIsList && len(items) == len(liveItems):
		for i, item := range items {
			found = append(found, differencesAt(item, liveItems[i], schema.Item(), at.atItem(i))...)
		}
	case !sameValue(sent, live, schema):
		found = []Difference{{at.copyPath(), live}}
	}
	return found
}

// sameValue takes text that differs only in its Unicode normal form as equal, since no plan could show the difference.
func sameValue(sent, live any, schema *openapi.Schema) bool {
	if null, isKeptNull := sent.(keptNull); isKeptNull {
		return null.isStoredAs(live)
	}
	if payload.Equal(sent, live) || payload.Equal(payload.NFC(sent), payload.NFC(live)) {
		return true
	}
	return schema.Is(openapi.Quantity) && sameQuantity(sent, live)
}

func sameQuantity(a, b any) bool {
	textA, _ := payload.Spell(a)
	textB, _ := payload.Spell(b)
	x, okA := parseQuantity(textA)
	y, okB := parseQuantity(textB)
	return okA && okB && x.Cmp(y) == 0
}

func parseQuantity(text string) (resource.Quantity, bool) {
	quantity, err := resource.ParseQuantity(strings.TrimSpace(text))
	return quantity, err == nil
}
