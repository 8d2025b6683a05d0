package yamldoc

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Flatten replaces each List, ConfigMapList and the like by its items, at any depth.
// The Item numbers run on through the nested lists of one document.
func Flatten(documents []Document) []Document {
	var flat []Document
	for _, document := range documents {
		items, isList := itemsOf(document.Value)
		if !isList {
			flat = append(flat, document)
		}
		document.ListAnnotations = payload.Object(document.Value, "metadata", "annotations")
		written, _ := itemsOf(document.SourceText)
		for i, item := range items {
			document.Item, document.Value = i+1, item
			if i < len(written) {
				document.SourceText = written[i]
			}
			flat = append(flat, document)
		}
	}
	return flat
}

func itemsOf(value any) (flat []any, isList bool) {
	list, _ := value.(map[string]any)
	kind, _ := list["kind"].(string)
	items, hasItems := list["items"].([]any)
	itemKind, suffixed := strings.CutSuffix(kind, "List")
	switch {
	case kind == "List" && list["items"] == nil:
		return nil, true
	case !suffixed || !hasItems:
		return nil, false
	case itemKind != "" && slices.ContainsFunc(items, notObject):
		// A custom kind, such as an AllowList of addresses.
		return nil, false
	}
	for _, item := range items {
		if inner, nested := itemsOf(item); nested {
			flat = append(flat, inner...)
		} else {
			flat = append(flat, withKind(item, list["apiVersion"], itemKind))
		}
	}
	return flat, true
}

func notObject(value any) bool {
	_, ok := value.(map[string]any)
	return !ok
}

// withKind fills in what the API server leaves out of the items of a typed list.
func withKind(item, apiVersion any, kind string) any {
	object, _ := item.(map[string]any)
	ownVersion, _ := object["apiVersion"].(string)
	ownKind, _ := object["kind"].(string)
	if kind == "" || cmp.Or(ownVersion, ownKind) != "" {
		return item
	}
	object = maps.Clone(object)
	object["apiVersion"], object["kind"] = apiVersion, kind
	return object
}

// Blank reports whether the document is {}, which templates leave behind and which stands for no object.
func (d Document) Blank() bool {
	fields, ok := d.Value.(map[string]any)
	return ok && len(fields) == 0
}
