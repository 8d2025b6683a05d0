package attr

import (
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// NullPaths returns the exact arguments that are null. The SDK would store each as its zero value, which means something else.
func (fields Fields) NullPaths(arguments map[string]any) []morph.Path {
	return fields.nullPaths(arguments, nil)
}

func (fields Fields) nullPaths(arguments map[string]any, at morph.Path) []morph.Path {
	var paths []morph.Path
	for _, f := range fields {
		if f.exact && arguments[f.name] == nil {
			paths = append(paths, at.Field(f.name))
		}
		if !f.isBlock() || f.shape == set {
			continue
		}
		for i, item := range payload.List(arguments[f.name]) {
			paths = append(paths, f.fields.nullPaths(payload.Object(item), at.Field(f.name).Item(i))...)
		}
	}
	return paths
}
