package sequence

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func parse(t *testing.T, text string) any {
	tree, err := payload.Parse([]byte(text))
	require.NoError(t, err)
	return tree
}

func spell(t *testing.T, tree any) string {
	text, err := json.Marshal(tree)
	require.NoError(t, err)
	return string(text)
}

func pathOf(t *testing.T, text string) morph.Path {
	path, err := morph.ParsePath(text)
	require.NoError(t, err)
	return path
}

// at returns the value at a path that is known to parse.
func at(tree any, path string) any {
	parsed, err := morph.ParsePath(path)
	if err != nil {
		panic(err)
	}
	return parsed.Get(tree)
}

// null has with write a null that is spelt out.
type null struct{}

// with returns tree with value at path, or without that key if value is nil.
func with(tree any, path morph.Path, value any) any {
	if len(path) == 0 {
		return value
	}
	if index, ok := path[0].Index(); ok {
		items := slices.Clone(tree.([]any))
		items[index] = with(items[index], path[1:], value)
		return items
	}
	if tree == nil && value == nil {
		return nil
	}
	key, _ := path[0].Key()
	old, _ := tree.(map[string]any)
	fields := map[string]any{}
	maps.Copy(fields, old)
	fields[key] = with(old[key], path[1:], value)
	switch fields[key] {
	case nil:
		delete(fields, key)
	case null{}:
		fields[key] = nil
	}
	return fields
}

// holds reports whether live is the wanted value. Only list items, which get defaults, may have more keys.
func holds(live, wanted any, inItem bool) bool {
	switch wanted := wanted.(type) {
	case map[string]any:
		fields, ok := live.(map[string]any)
		for key, value := range wanted {
			ok = ok && holds(fields[key], value, inItem)
		}
		return ok && (inItem || len(fields) == len(wanted))
	case []any:
		items, ok := live.([]any)
		return ok && slices.EqualFunc(items, wanted, func(item, want any) bool { return holds(item, want, true) })
	}
	return live == wanted
}
