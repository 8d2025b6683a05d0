package kinds

import "slices"

var (
	// textMaps and textLists hold only strings, wherever they stand in a built-in kind.
	textMaps  = []string{"annotations", "labels", "matchLabels", "nodeSelector", "selector"}
	textLists = []string{"args", "command", "values"}
	// textFields are strings wherever they stand in a built-in kind.
	textFields = []string{"image", "key", "mountPath", "name", "path", "subPath"}
	// namedValues are the lists whose items have a string under "value".
	namedValues = []string{"env", "httpHeaders", "options", "sysctls", "taints", "tolerations"}
)

// IsText reports whether the value under those keys, list indexes left out, is known to be a string without asking for the schema.
func (k Kind) IsText(keys []string) bool {
	if len(keys) < 2 {
		return false
	}
	parent, key := keys[len(keys)-2], keys[len(keys)-1]
	switch {
	case keys[0] == "metadata":
		return slices.Contains([]string{"annotations", "labels", "generateName", "name", "namespace"}, keys[1])
	case !k.BuiltIn() || k == CRD:
		return false
	case len(keys) == 2 && parent == "parameters", parent == "volumeAttributes":
		return true
	case len(keys) == 2 && slices.Contains([]string{"binaryData", "data", "stringData"}, parent):
		return k.Group == ""
	}
	return IsNamedValue(parent, key) || slices.Contains(textFields, key) || slices.Contains(textMaps, parent) || slices.Contains(textLists, key)
}

// IsNamedValue reports whether the key is the value of a variable, a header or the like, which is a string in any kind that has one.
func IsNamedValue(parent, key string) bool {
	return key == "value" && slices.Contains(namedValues, parent)
}

// IsTextEntry reports whether the keys, list indexes left out, lead to an entry of a map of strings, and not to a field.
func (k Kind) IsTextEntry(keys []string) bool {
	if len(keys) < 2 {
		return false
	}
	parent, key := keys[len(keys)-2], keys[len(keys)-1]
	switch {
	case keys[0] == "metadata":
		return len(keys) == 3 && (parent == "annotations" || parent == "labels")
	case !k.BuiltIn() || k == CRD:
		return false
	case len(keys) == 2:
		return k.IsText(keys)
	}
	// Some kinds have an object under the name that others have for a map.
	isField := slices.Contains([]string{"matchExpressions", "matchLabels", "nodeSelectorTerms"}, key)
	return !isField && (slices.Contains(textMaps, parent) || parent == "volumeAttributes")
}

// IsTextList reports whether a list of a built-in kind holds strings, going by its name or its items.
func (k Kind) IsTextList(keys []string, items []any) bool {
	if len(keys) == 0 || !k.BuiltIn() || k == CRD {
		return false
	}
	name := keys[len(keys)-1]
	return slices.Contains(textLists, name) || name == "apiGroups" || slices.ContainsFunc(items, func(item any) bool {
		_, isText := item.(string)
		return isText
	})
}
