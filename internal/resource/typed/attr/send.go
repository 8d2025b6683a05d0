package attr

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Object returns the JSON that arguments ask for. What the server has yet to choose is left out, and so is a zero value,
// unless it was written. An empty block is kept. A map is always there, so that an update drops its keys one by one.
func (fields Fields) Object(arguments map[string]any, written ExplicitlySet) map[string]any {
	return fields.buildObject(arguments, written, "")
}

func (fields Fields) buildObject(arguments map[string]any, written ExplicitlySet, at argumentKey) map[string]any {
	sent := map[string]any{}
	for _, f := range fields {
		if f.key == "" || f.readOnly || !f.appliesBeside(arguments) {
			continue
		}
		switch converted := f.toObject(arguments[f.name], written, at.atField(f.name)); {
		case f.inline:
			maps.Copy(sent, payload.Object(converted))
		case converted != nil:
			sent[f.key] = converted
		}
	}
	return sent
}

// toObject returns nil for a field that is left out.
func (f Field) toObject(value any, written ExplicitlySet, at argumentKey) any {
	items := payload.List(value)
	switch {
	case f.shape == mapping:
		return f.entriesToObject(payload.Object(value))
	case f.shape == single && !f.isBlock():
		isUnset := isZero(value) && !f.sendsZeroAt(written, at)
		isNull := value == nil && f.exact
		if isUnset || isNull || value == unknown {
			return nil
		}
		return f.scalar.toObject(value)
	case len(items) == 0 && f.implied != nil:
		return f.impliedObject()
	case len(items) == 0:
		return nil
	case f.shape == single && !f.inList:
		return f.itemsToObject(items[:1], written, at)[0]
	}
	return f.itemsToObject(items, written, at)
}

func (f Field) sendsZeroAt(written ExplicitlySet, at argumentKey) bool {
	// A number or boolean whose default is another can only be zero by choice.
	chosen := f.scalar.sdk != schema.TypeString && !isZero(f.defaultValue)
	return f.sendsZero || f.required || chosen || written.asZero(at)
}

func (f Field) impliedObject() map[string]any {
	return f.fields.Object(f.fields.Show(f.implied, nil, Authors{}), nil)
}

func (f Field) entriesToObject(entries map[string]any) map[string]any {
	converted := make(map[string]any, len(entries))
	for key, entry := range entries {
		if entry != nil {
			converted[key] = f.scalar.toObject(entry)
		}
	}
	return converted
}

func (f Field) itemsToObject(items []any, written ExplicitlySet, at argumentKey) []any {
	converted := make([]any, len(items))
	if f.isBlock() {
		for i, place := range f.itemKeys(items, at) {
			object := f.fields.buildObject(payload.Object(items[i]), written, place)
			converted[i] = object
			if f.conversion != nil {
				converted[i] = f.conversion.Send(object)
			}
		}
		return converted
	}
	for i, item := range items {
		converted[i] = f.scalar.toObject(item)
	}
	if f.shape == set {
		slices.SortFunc(converted, func(a, b any) int { return cmp.Compare(setSortKey(a), setSortKey(b)) })
	}
	return converted
}

// setSortKey returns the key by which the SDK orders a set. Sorting by it sends the items in the same order as
// hashicorp/kubernetes.
func setSortKey(item any) string {
	text := fmt.Sprint(item)
	if _, isNumber := item.(json.Number); isNumber {
		// Append ";" as the SDK's default hash function does, which is the function that a set of numbers uses.
		text += ";"
	}
	return strconv.Itoa(schema.HashString(text))
}
