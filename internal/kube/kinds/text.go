package kinds

import "slices"

var (
	// textMaps and textLists hold only strings, wherever they stand in a built-in kind.
	textMaps  = []string{"annotations", "labels", "matchLabels", "nodeSelector", "selector"}
	textLists = []string{"args", "command", "values"}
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
	case len(keys) == 2 && slices.Contains([]string{"binaryData", "data", "stringData"}, parent):
		return k.Group == ""
	}
	isEnvValue := parent == "env" && key == "value"
	return isEnvValue || slices.Contains(textMaps, parent) || slices.Contains(textLists, key)
}
