package attr

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Object returns the JSON that arguments ask for. The SDK cannot tell a zero value from
// an absent one, so both are left out, as is what the server has yet to choose. An empty block is kept.
func (fields Fields) Object(arguments map[string]any) map[string]any {
	sent := map[string]any{}
	for _, f := range fields {
		value := arguments[f.name]
		if f.key == "" || f.readOnly || value == (payload.Unknown{}) || !f.appliesBeside(arguments) {
			continue
		}
		if converted, isSet := f.toObject(value); isSet || f.sendsZero || f.required && f.scalar != nil {
			sent[f.key] = converted
		}
	}
	return sent
}

func (f Field) appliesBeside(siblings map[string]any) bool {
	return f.applies == nil || f.applies(siblings)
}

func (f Field) toObject(value any) (converted any, isSet bool) {
	items, _ := value.([]any)
	switch {
	case f.shape == mapping:
		entries := map[string]any{}
		for key, entry := range payload.Object(value) {
			if entry != nil {
				entries[key] = f.scalar.toObject(entry)
			}
		}
		return entries, len(entries) > 0
	case f.shape != single || f.inList:
		return f.itemsToObject(items), len(items) > 0
	case f.scalar == nil:
		return f.fields.Object(itemAt(items, 0)), len(items) > 0
	}
	return f.scalar.toObject(value), !isZero(value)
}

func (f Field) itemsToObject(items []any) []any {
	converted := make([]any, len(items))
	for i, item := range items {
		if f.scalar == nil {
			converted[i] = f.fields.Object(payload.Object(item))
		} else {
			converted[i] = f.scalar.toObject(item)
		}
	}
	if f.shape == set && f.scalar != nil {
		slices.SortFunc(converted, func(a, b any) int { return cmp.Compare(rank(a), rank(b)) })
	}
	return converted
}

// rank orders a set as the SDK does, and so as hashicorp/kubernetes sends it.
func rank(item any) string { return strconv.Itoa(schema.HashString(fmt.Sprint(item))) }
