package typed

import "github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"

func selectorFields() attr.Fields {
	return attr.Fields{
		labelsField("match_labels", "Labels that must have these values."),
		attr.Blocks("match_expressions", "Further requirements, which must all hold.",
			attr.Value("key", attr.String, "The label."),
			attr.Value("operator", attr.String, "In, NotIn, Exists or DoesNotExist.").Check(selectorOperators),
			attr.Set("values", attr.String, "The values for In and NotIn.")),
	}
}

func selectorField(name, doc string) attr.Field { return attr.Block(name, doc, selectorFields()...) }

var selectorOperators = attr.OneOf("In", "NotIn", "Exists", "DoesNotExist")

// fixedSelector is a selector whose match_expressions replace the object for an unknown for_each, as with hashicorp/kubernetes.
func fixedSelector(name, doc string) attr.Field {
	return attr.Block(name, doc, selectorFields().Edit(attr.Field.DynamicReplacesIfSet, "match_expressions")...)
}
