package payload

import (
	"maps"
	"slices"

	"golang.org/x/text/unicode/norm"
)

// NFC returns the tree with its keys and strings in Unicode normalization form C. Terraform silently normalizes
// strings, and fails on an object with a key that is not normalized. If two keys normalize to the same key, the key
// that was already normalized wins.
func NFC(tree any) any {
	if isNFC(tree) {
		return tree
	}
	switch tree := tree.(type) {
	case map[string]any:
		fields := make(map[string]any, len(tree))
		for _, key := range slices.Sorted(maps.Keys(tree)) {
			composed := norm.NFC.String(key)
			if _, taken := fields[composed]; !taken || key == composed {
				fields[composed] = NFC(tree[key])
			}
		}
		return fields
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			items[i] = NFC(item)
		}
		return items
	case string:
		return norm.NFC.String(tree)
	}
	return tree
}

func isNFC(tree any) bool {
	switch tree := tree.(type) {
	case map[string]any:
		for key, value := range tree {
			if !isComposed(key) || !isNFC(value) {
				return false
			}
		}
	case []any:
		return !slices.ContainsFunc(tree, func(item any) bool { return !isNFC(item) })
	case string:
		return isComposed(tree)
	}
	return true
}

// isComposed tries the quick check first, which allocates nothing and settles nearly all text.
func isComposed(text string) bool {
	return norm.NFC.QuickSpanString(text) == len(text) || norm.NFC.IsNormalString(text)
}
