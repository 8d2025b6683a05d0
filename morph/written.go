package morph

import (
	"encoding/json"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Respell calls choose for each number and boolean of the manifest whose source text differs from its value, and
// returns the manifest with the results. Written is the same tree with every scalar as its source text, such as "1.10"
// for 1.1. If written is nil, nothing changes.
func Respell(manifest, written map[string]any, choose func(path Path, value any, text string) any) map[string]any {
	if written == nil {
		return manifest
	}
	return payload.Object(respellAll(manifest, written, newWalkPath(nil), choose))
}

func respellAll(tree, written any, at walkPath, choose func(Path, any, string) any) any {
	switch tree := tree.(type) {
	case map[string]any:
		fields := make(map[string]any, len(tree))
		for key, value := range tree {
			fields[key] = respellAll(value, payload.At(written, key), at.atField(key), choose)
		}
		return fields
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			source, _ := Step{index: i}.lookUp(written)
			items[i] = respellAll(item, source, at.atItem(i), choose)
		}
		return items
	case json.Number, bool:
		read, _ := payload.Spell(tree)
		if text, known := written.(string); known && text != read {
			return choose(at.copyPath(), tree, text)
		}
	}
	return tree
}

// AsWritten returns manifest with the source text wherever [Body] would make a string of a number or boolean.
func AsWritten(manifest, written map[string]any, schema *openapi.Schema) map[string]any {
	return Respell(manifest, written, func(path Path, value any, text string) any {
		wanted := path.Schema(schema)
		becomesText := wanted.Is(openapi.IntOrString) && strings.Contains(payload.Text(value), ".")
		if becomesText || wanted.Is(openapi.String) {
			return text
		}
		return value
	})
}
