package attr

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// Argument returns the argument behind a path of the object: spec.ports[0].targetPort
// is spec[0].port[0].target_port. It stops at the last step that has a counterpart.
func (fields Fields) Argument(path morph.Path) morph.Path {
	if len(path) == 0 {
		return nil
	}
	key, _ := path[0].Key()
	at := slices.IndexFunc(fields, func(f Field) bool { return f.key == key && key != "" })
	if at < 0 {
		return fields.inlineArgument(path)
	}
	f, rest := fields[at], path[1:]
	found := morph.Path{}.Field(f.name)
	switch {
	case len(rest) == 0 || f.shape == set:
		return found
	case f.scalar != nil:
		return append(found, rest...)
	case f.shape == single && !f.inList:
		return append(found.Item(0), f.fields.Argument(rest)...)
	}
	return append(append(found, rest[0]), f.fields.Argument(rest[1:])...)
}

func (fields Fields) inlineArgument(path morph.Path) morph.Path {
	for _, f := range fields {
		if !f.inline {
			continue
		}
		if found := f.fields.Argument(path); found != nil {
			return append(morph.Path{}.Field(f.name).Item(0), found...)
		}
	}
	return nil
}
