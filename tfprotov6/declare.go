package tfprotov6

import (
	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Short names for declaring schemas.
type (
	declared = proto.SchemaAttribute
	nested   = proto.SchemaNestedBlock
)

var (
	dynamic    = tftypes.DynamicPseudoType
	stringList = tftypes.List{ElementType: tftypes.String}
	stringMap  = tftypes.Map{ElementType: tftypes.String}
)

func optional(name string, t tftypes.Type, description string) *declared {
	return &declared{Name: name, Type: t, Optional: true, Description: description, DescriptionKind: proto.StringKindMarkdown}
}

func required(name string, t tftypes.Type, description string) *declared {
	attribute := optional(name, t, description)
	attribute.Optional, attribute.Required = false, true
	return attribute
}

func computed(name string, t tftypes.Type, description string) *declared {
	attribute := optional(name, t, description)
	attribute.Optional, attribute.Computed = false, true
	return attribute
}

// orComputed lets the provider fill in an optional attribute.
func orComputed(attribute *declared) *declared {
	attribute.Computed = true
	return attribute
}

func optionalObject(name, description string, members ...*declared) *declared {
	attribute := optional(name, nil, description)
	attribute.NestedType = &proto.SchemaObject{Nesting: proto.SchemaObjectNestingModeSingle, Attributes: members}
	return attribute
}

// optionalObjects declares a list of objects.
func optionalObjects(name, description string, members ...*declared) *declared {
	attribute := optionalObject(name, description, members...)
	attribute.NestedType.Nesting = proto.SchemaObjectNestingModeList
	return attribute
}

func sensitive(attribute *declared) *declared {
	attribute.Sensitive = true
	return attribute
}

func writeOnly(attribute *declared) *declared {
	attribute.WriteOnly = true
	return attribute
}

func deprecated(attribute *declared) *declared {
	attribute.Deprecated = true
	return attribute
}

func body(description string, attributes []*declared, blocks ...*nested) *proto.SchemaBlock {
	return &proto.SchemaBlock{Description: description, DescriptionKind: proto.StringKindMarkdown, Attributes: attributes, BlockTypes: blocks}
}

// blocks declares a block that may be repeated.
func blocks(name, description string, attributes []*declared, inner ...*nested) *nested {
	return &nested{TypeName: name, Nesting: proto.SchemaNestedBlockNestingModeList, Block: body(description, attributes, inner...)}
}

// block declares a block that occurs at most once. It is still a list, as in hashicorp/kubernetes' state.
func block(name, description string, attributes []*declared, inner ...*nested) *nested {
	one := blocks(name, description, attributes, inner...)
	one.MaxItems = 1
	return one
}

// single makes a block an object or null, and no list.
func single(one *nested) *nested {
	one.Nesting, one.MaxItems = proto.SchemaNestedBlockNestingModeSingle, 0
	return one
}

func mandatory(one *nested) *nested {
	one.MinItems = 1
	return one
}
