package morph

import (
	"encoding/json"
	"maps"
	"slices"

	"pgregory.net/rapid"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// dice draws schemas, values and changes to them. Few keys and values make for many coincidences.
type dice struct{ *rapid.T }

var (
	someKeys    = []string{"a", "b", "name"}
	someScalars = map[openapi.Type][]any{
		openapi.String:  {"", "x", "y", json.Number("7")},
		openapi.Integer: {json.Number("0"), json.Number("1"), json.Number("2"), "3"},
		openapi.Boolean: {false, true},
	}
)

func oneOf[T any](d dice, choices ...T) T { return rapid.SampledFrom(choices).Draw(d.T, "choice") }

// oneIn is false when shrunk. It spreads the draw, since rapid favours the ends of a range.
func (d dice) oneIn(n int) bool { return rapid.IntRange(0, 10*n-1).Draw(d.T, "chance")%n == n-1 }

func (d dice) schema(depth int) *openapi.Schema {
	if depth == 0 {
		return &openapi.Schema{Type: oneOf(d, openapi.String, openapi.Integer, openapi.Boolean)}
	}
	switch oneOf(d, "struct", "map", "keyed", "open", "atomic", "none", "set", "scalar") {
	case "struct":
		return d.structSchema(depth)
	case "map":
		return &openapi.Schema{Type: openapi.Object, Open: true, Element: d.schema(depth - 1)}
	case "open":
		return &openapi.Schema{Type: openapi.Object, Open: true, Fields: map[string]*openapi.Schema{"a": d.schema(depth - 1)}}
	case "keyed":
		item, key := d.structSchema(depth), oneOf(d, "name", "b")
		item.Fields[key] = &openapi.Schema{Type: openapi.String}
		return &openapi.Schema{Type: openapi.List, Element: item, Keys: []string{key}}
	case "atomic":
		return &openapi.Schema{Type: openapi.List, Element: d.schema(depth - 1)}
	case "set":
		return &openapi.Schema{Type: openapi.List, Element: &openapi.Schema{Type: openapi.String}, Set: true}
	case "none":
		return nil
	}
	return d.schema(0)
}

func (d dice) structSchema(depth int) *openapi.Schema {
	return &openapi.Schema{Type: openapi.Object, Fields: map[string]*openapi.Schema{
		"a": d.schema(depth - 1), "b": d.schema(depth - 1), "name": d.schema(0),
	}}
}

// value draws what a user might write for a schema, nulls included.
func (d dice) value(schema *openapi.Schema) any {
	switch {
	case schema == nil:
		return d.value(d.schema(oneOf(d, 0, 1, 2)))
	case schema.Is(openapi.Object):
		fields := map[string]any{}
		for _, key := range someKeys {
			if field, _ := schema.Field(key); !d.oneIn(3) {
				fields[key] = d.valueOrNull(field)
			}
		}
		return fields
	case schema.Is(openapi.List):
		items := []any{}
		for range oneOf(d, 1, 2, 0, 3) {
			items = d.withItem(items, schema)
		}
		return items
	}
	return oneOf(d, someScalars[schema.Type]...)
}

func (d dice) valueOrNull(schema *openapi.Schema) any {
	if d.oneIn(10) {
		return nil
	}
	return d.value(schema)
}

// withItem inserts an item, unless the list merges and has it already.
func (d dice) withItem(items []any, list *openapi.Schema) []any {
	item := d.valueOrNull(list.Item())
	if fields, ok := item.(map[string]any); ok && list.Merges() {
		fields[list.Keys[0]] = oneOf(d, "p", "q", "r", "s")
	}
	if list.Merges() && list.Find(items, item) >= 0 {
		return items
	}
	return slices.Insert(slices.Clone(items), rapid.IntRange(0, len(items)).Draw(d.T, "place"), item)
}

// edit returns a value with some parts replaced, added, removed or moved. The keys of a list item stay.
func (d dice) edit(value any, schema *openapi.Schema, keys ...string) any {
	switch value := value.(type) {
	case map[string]any:
		return d.editFields(maps.Clone(value), schema, keys)
	case []any:
		return d.editItems(slices.Clone(value), schema)
	}
	if d.oneIn(3) {
		return d.value(schema)
	}
	return value
}

func (d dice) editFields(fields map[string]any, schema *openapi.Schema, keys []string) any {
	for _, key := range someKeys {
		switch field, _ := schema.Field(key); {
		case slices.Contains(keys, key), d.oneIn(2):
		case d.oneIn(5):
			delete(fields, key)
		case d.oneIn(4):
			fields[key] = d.valueOrNull(field)
		default:
			fields[key] = d.edit(fields[key], field)
		}
	}
	return fields
}

func (d dice) editItems(items []any, schema *openapi.Schema) any {
	for i, item := range items {
		if !schema.Merges() {
			items[i] = d.edit(item, schema.Item())
		} else if item != nil && !schema.Set {
			items[i] = d.edit(item, schema.Item(), schema.Keys...)
		}
	}
	switch {
	case d.oneIn(6):
		return d.withItem(items, schema)
	case d.oneIn(5):
		slices.Reverse(items)
	case d.oneIn(6) && len(items) > 0:
		return items[1:]
	}
	return items
}

// rebuild copies a tree from the leaves up, passing each value through change.
func rebuild(tree any, path Path, change func(value any, path Path) any) any {
	switch original := tree.(type) {
	case map[string]any:
		fields := map[string]any{}
		for _, key := range sortedKeys(original) {
			fields[key] = rebuild(original[key], path.Field(key), change)
		}
		tree = fields
	case []any:
		items := []any{}
		for i, item := range original {
			items = append(items, rebuild(item, path.Item(i), change))
		}
		tree = items
	}
	return change(tree, path)
}

func clone(tree any) any { return rebuild(tree, nil, func(value any, _ Path) any { return value }) }

// veil makes parts of a manifest unknown, so that each resolves to whatever the manifest has there.
func (d dice) veil(manifest map[string]any) any {
	return rebuild(manifest, nil, func(value any, path Path) any {
		if specPath.Covers(path) && len(path) > 1 && d.oneIn(7) || d.oneIn(60) {
			return payload.Unknown{}
		}
		return value
	})
}

var specPath = Path{}.Field("spec")

// specPaths lists the paths below spec whose values pass the test.
func specPaths(object any, test func(value any) bool) (paths []Path) {
	rebuild(specPath.Get(object), specPath, func(value any, path Path) any {
		if len(path) > 1 && test(value) {
			paths = append(paths, path)
		}
		return value
	})
	return paths
}

// patterns draws paths as a user would list them: into the object, with [*] for each index.
func (d dice) patterns(object any) []Path {
	paths := specPaths(object, func(any) bool { return true })
	if len(paths) == 0 || !d.oneIn(2) {
		return nil
	}
	path := slices.Clone(oneOf(d, paths...))
	for i, step := range path {
		if step.index >= 0 {
			path[i].index = every
		}
	}
	return []Path{path}
}

// meddle is a server that drops zeros, rewrites values, fills in defaults and adds keys and items.
func (d dice) meddle(live map[string]any, root *openapi.Schema) map[string]any {
	return rebuild(live, nil, func(value any, path Path) any {
		if !specPath.Covers(path) || !d.oneIn(4) {
			return value
		}
		if fields, ok := value.(map[string]any); ok && d.oneIn(2) {
			maps.DeleteFunc(fields, func(_ string, field any) bool { return IsZero(field) })
			return fields
		}
		var c converter
		return c.convertValue(d.edit(value, path.Schema(root)), path.Schema(root), newWalkPath(path))
	}).(map[string]any)
}

// add is another manager, who sets keys that are unset and puts items into lists that merge.
func (d dice) add(live map[string]any, root *openapi.Schema) map[string]any {
	return rebuild(live, nil, func(value any, path Path) any {
		if fields, ok := value.(map[string]any); ok && d.oneIn(2) {
			fields["theirs"] = "x"
		}
		if items, ok := value.([]any); ok && path.Schema(root).Merges() && d.oneIn(2) {
			return slices.Insert(items, oneOf(d, 0, len(items)), theirItem(path.Schema(root)))
		}
		return value
	}).(map[string]any)
}

func theirItem(list *openapi.Schema) any {
	if list.Set {
		return "theirs"
	}
	return map[string]any{list.Keys[0]: "theirs"}
}
