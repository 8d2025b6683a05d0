package policy

import (
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// toObjectValue returns an argument's value in the object's terms. What is null is left out, and unknowns pass through.
func (f Field) toObjectValue(value any) any {
	if items, isList := value.([]any); isList && f.Type == Objects {
		sent := make([]any, len(items))
		for i, item := range items {
			sent[i] = f.toObjectValue(item)
		}
		return sent
	}
	arguments, isObject := value.(map[string]any)
	if !isObject || f.Fields == nil {
		return value
	}
	sent := map[string]any{}
	for _, field := range f.Fields {
		switch inner := field.toObjectValue(arguments[field.Name]); {
		case inner == nil:
		case field.inline:
			maps.Copy(sent, payload.Object(inner))
		default:
			sent[field.jsonKey()] = inner
		}
	}
	return sent
}

// toArgument returns the argument that describes a live value. The server does not tell
// unset from empty or from the default, so there the prior argument's spelling is kept.
func (f Field) toArgument(live, prior any) any {
	switch shown := f.toNonNullArgument(live, prior); {
	case f.isBlank(shown) && f.isBlank(prior) && (prior != nil || !f.Required):
		return prior
	case f.isBlank(shown) && !f.Required && f.Default == "":
		return nil
	default:
		return shown
	}
}

// toNonNullArgument converts a live value to an argument, and never returns null.
func (f Field) toNonNullArgument(live, prior any) any {
	switch f.Type {
	case Object:
		return f.showFields(live, prior)
	case Objects:
		items := make([]any, len(payload.List(live)))
		for i, item := range payload.List(live) {
			items[i] = f.showFields(item, morph.Path{}.Item(i).Get(prior))
		}
		return items
	case Texts:
		return append([]any{}, payload.List(live)...)
	case Text:
		return payload.Text(live)
	default:
		return live
	}
}

func (f Field) showFields(live, prior any) map[string]any {
	shown := make(map[string]any, len(f.Fields))
	for _, field := range f.Fields {
		value := payload.At(live, field.jsonKey())
		if field.inline {
			value = live
		}
		shown[field.Name] = field.toArgument(value, payload.At(prior, field.Name))
	}
	return shown
}

// isBlank reports whether an argument's value means the same as none.
func (f Field) isBlank(value any) bool {
	if arguments, isObject := value.(map[string]any); isObject && f.Type == Object {
		return !slices.ContainsFunc(f.Fields, func(field Field) bool { return !field.isBlank(arguments[field.Name]) })
	}
	return morph.IsZero(value) || value == f.Default
}

// isEquivalent reports whether two known values of the argument ask for the same.
func (f Field) isEquivalent(a, b any) bool {
	return payload.Equal(f.toArgument(f.toObjectValue(a), nil), f.toArgument(f.toObjectValue(b), nil))
}

// argumentPath returns the path below the argument that stands for a path below its value in the object, as far as there is one.
func (f Field) argumentPath(path morph.Path) morph.Path {
	if len(path) == 0 || f.Fields == nil {
		return path
	}
	key, isKey := path[0].Key()
	if !isKey {
		return append(morph.Path{path[0]}, f.argumentPath(path[1:])...)
	}
	for _, field := range f.Fields {
		switch {
		case field.inline:
			return append(morph.PathOf(field.Name), field.argumentPath(path)...)
		case field.jsonKey() == key:
			return append(morph.PathOf(field.Name), field.argumentPath(path[1:])...)
		}
	}
	return path
}
