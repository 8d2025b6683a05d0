package scalars

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
)

const hookAnnotation = "helm.sh/hook"

// fillBlanks makes "" of each null in a map or list of strings, as the server does for kubectl and Helm.
// A template renders an unset value so, and without its entry a selector would select more, and arguments would shift.
// Keys lead to the tree, without list indexes. The tree is not changed, since aliases share its branches.
func fillBlanks(kind kinds.Kind, keys []string, tree any) any {
	switch tree := tree.(type) {
	case map[string]any:
		fields := make(map[string]any, len(tree))
		for key, value := range tree {
			path := append(slices.Clip(keys), key)
			fields[key] = fillBlanks(kind, path, value)
			// A blank hook annotation makes no hook.
			if value == nil && kind.IsTextEntry(path) && key != hookAnnotation {
				fields[key] = ""
			}
		}
		return fields
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			items[i] = fillBlanks(kind, keys, item)
			if item == nil && kind.IsTextList(keys, tree) {
				items[i] = ""
			}
		}
		return items
	}
	return tree
}
