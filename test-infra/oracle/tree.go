package oracle

import (
	"encoding/json"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Value returns a tree as Terraform holds a literal: objects and tuples, with untyped nulls and unknowns.
func Value(tree any) cty.Value {
	switch tree := tree.(type) {
	case payload.Unknown:
		return cty.DynamicVal
	case string:
		return cty.StringVal(tree)
	case bool:
		return cty.BoolVal(tree)
	case json.Number:
		return cty.MustParseNumberVal(string(tree))
	case map[string]any:
		fields := make(map[string]cty.Value, len(tree))
		for key, field := range tree {
			fields[key] = Value(field)
		}
		return cty.ObjectVal(fields)
	case []any:
		items := make([]cty.Value, len(tree))
		for i, item := range tree {
			items[i] = Value(item)
		}
		return cty.TupleVal(items)
	}
	return cty.NullVal(cty.DynamicPseudoType)
}
