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

func selector(name, doc string) attr.Field { return attr.Block(name, doc, selectorFields()...) }

var selectorOperators = attr.OneOf("In", "NotIn", "Exists", "DoesNotExist")
