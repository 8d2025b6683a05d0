package tfprotov6

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// attributes are the values of a configuration, plan or state, by name. Nil is the null object.
type attributes map[string]attribute

// attribute is a value as a tree, with the encoding that it came in, if any.
type attribute struct {
	tree    any
	encoded []byte
	// edited says that encoded now only guides the types.
	edited bool
}

var unknown = payload.Unknown{}

func (a attributes) get(name string) any { return a[name].tree }

func (a attributes) text(name string) string {
	text, _ := a.get(name).(string)
	return text
}

func (a attributes) object(name string) map[string]any {
	fields, _ := a.get(name).(map[string]any)
	return fields
}

// with returns a copy that has those trees, as objects and tuples where the schema leaves the type open.
func (a attributes) with(trees map[string]any) attributes {
	changed := make(attributes, len(a)+len(trees))
	maps.Copy(changed, a)
	for name, tree := range trees {
		changed[name] = attribute{tree: tree}
	}
	return changed
}

// withUnknown returns a copy in which those attributes are unknown.
func (a attributes) withUnknown(names ...string) attributes {
	trees := make(map[string]any, len(names))
	for _, name := range names {
		trees[name] = unknown
	}
	return a.with(trees)
}

// edit returns a copy with a new tree for an argument, keeping the user's types as far as they fit.
func (a attributes) edit(name string, tree any) attributes {
	if payload.Equal(a.get(name), tree) {
		return a
	}
	changed := maps.Clone(a)
	changed[name] = attribute{tree, a[name].encoded, true}
	return changed
}

// keep returns a copy with those attributes exactly as they are in from.
func (a attributes) keep(from attributes, names ...string) attributes {
	changed := maps.Clone(a)
	for _, name := range names {
		changed[name] = from[name]
	}
	return changed
}

// same reports whether the named attributes are known, and equal in both.
func (a attributes) same(other attributes, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !payload.Equal(a.get(name), other.get(name)) })
}

func (a attributes) known(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !payload.Known(a.get(name)) })
}

// bind decodes an attribute into a Go value by its JSON tags. What is unknown counts as unset.
func (a attributes) bind(name string, into any) error { return bindTree(a.get(name), into) }

// trees returns the attributes' values by name.
func (a attributes) trees() map[string]any {
	trees := make(map[string]any, len(a))
	for name := range a {
		trees[name] = a.get(name)
	}
	return trees
}

// bindBlock is bind for a block that occurs at most once.
func (a attributes) bindBlock(name string, into any) error {
	if blocks, _ := a.get(name).([]any); len(blocks) > 0 {
		return bindTree(blocks[0], into)
	}
	if one := a.object(name); one != nil {
		return bindTree(one, into)
	}
	return nil
}

func bindTree(tree, into any) error {
	text, err := json.Marshal(withoutUnknowns(tree))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func withoutUnknowns(tree any) any {
	switch tree := tree.(type) {
	case payload.Unknown:
		return nil
	case map[string]any:
		fields := make(map[string]any, len(tree))
		for key, value := range tree {
			value = withoutUnknowns(value)
			if value != nil {
				fields[key] = value
			}
		}
		return fields
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			items[i] = withoutUnknowns(item)
		}
		return items
	}
	return tree
}

// orNull returns text as a tree, with null for "".
func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}
