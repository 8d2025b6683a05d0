package payload

import (
	"maps"
	"slices"
)

// Unknown stands for a value that Terraform learns only during apply.
type Unknown struct{}

// Known reports whether tree holds no Unknown at any depth.
func Known(tree any) bool {
	switch tree := tree.(type) {
	case Unknown:
		return false
	case map[string]any:
		for _, value := range tree {
			if !Known(value) {
				return false
			}
		}
	case []any:
		return !slices.ContainsFunc(tree, func(item any) bool { return !Known(item) })
	}
	return true
}

// HasNull reports whether tree is null, or holds one at any depth.
func HasNull(tree any) bool {
	switch tree := tree.(type) {
	case map[string]any:
		for _, value := range tree {
			if HasNull(value) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(tree, HasNull)
	}
	return tree == nil
}

// Contains reports whether one of the items is [Equal] to the tree.
func Contains(items []any, tree any) bool {
	return slices.ContainsFunc(items, func(item any) bool { return Equal(item, tree) })
}

// Equal reports whether two trees are certain to be the same.
// An Unknown equals nothing, not even another Unknown.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case Unknown:
		return false
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, Equal)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	}
	return a == b
}
