package wire

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// AttributePath returns the path of an argument as both protocol versions take it.
func AttributePath(path morph.Path) *tftypes.AttributePath {
	converted := tftypes.NewAttributePath()
	for _, step := range path {
		if index, ok := step.Index(); ok {
			converted = converted.WithElementKeyInt(index)
		} else if key, ok := step.Key(); ok {
			converted = converted.WithAttributeName(key)
		}
	}
	return converted
}
