package chart

import (
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// Inputs are the arguments that give values, in the order in which they are merged.
type Inputs struct {
	Texts     []string      `json:"values"`
	Set       []Setting     `json:"set"`
	Lists     []ListSetting `json:"set_list"`
	Sensitive []Setting     `json:"set_sensitive"`
	WriteOnly []Setting     `json:"set_wo"`
}

// Setting is one value in the notation of Helm's --set.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Type is one of SettingTypes.
	Type string `json:"type"`
}

// SettingTypes lists the types for validation.
var SettingTypes = []string{"", "auto", "string", "literal"}

// ListSetting is a list of values under one name.
type ListSetting struct {
	Name  string   `json:"name"`
	Value []string `json:"value"`
}

// Values are the inputs as trees. Their numbers are float64 or int64, as Helm has them, since templates print the two differently.
type Values struct {
	// Stored is all that the state has too.
	Stored map[string]any
	// Sensitive is the part of Stored that set_sensitive gives.
	Sensitive map[string]any
	// WriteOnly is what set_wo gives.
	WriteOnly map[string]any
}

// Leaves returns the paths of a tree's scalars, other than nulls, in order.
func Leaves(tree any) []morph.Path { return appendLeaves(nil, tree, nil) }

func appendLeaves(paths []morph.Path, tree any, at morph.Path) []morph.Path {
	switch tree := tree.(type) {
	case nil:
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(tree)) {
			paths = appendLeaves(paths, tree[key], at.Field(key))
		}
	case []any:
		for i, item := range tree {
			paths = appendLeaves(paths, item, at.Item(i))
		}
	default:
		paths = append(paths, at)
	}
	return paths
}
