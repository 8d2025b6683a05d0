package switchover

import (
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// fitToType removes from a stored value, at any depth, the attributes that a type lacks. It fails if one that stays has another shape there.
func fitToType(value any, wanted cty.Type, path string) error {
	if wanted == cty.DynamicPseudoType {
		return nil
	}
	switch value := value.(type) {
	case nil:
		return nil
	case map[string]any:
		if wanted.IsObjectType() {
			return fitToObject(value, wanted, path)
		}
		if wanted.IsMapType() {
			return fitEntries(value, wanted.ElementType(), path)
		}
	case []any:
		if wanted.IsListType() || wanted.IsSetType() {
			return fitItems(value, wanted.ElementType(), path)
		}
		if wanted.IsTupleType() {
			return nil
		}
	default:
		if wanted.IsPrimitiveType() {
			return nil
		}
	}
	return fmt.Errorf("%s is of type %s there", path, wanted.FriendlyName())
}

func fitToObject(object map[string]any, wanted cty.Type, path string) error {
	if path != "" {
		path += "."
	}
	for name, value := range object {
		if !wanted.HasAttribute(name) {
			delete(object, name)
		} else if err := fitToType(value, wanted.AttributeType(name), path+name); err != nil {
			return err
		}
	}
	return nil
}

func fitEntries(entries map[string]any, wanted cty.Type, path string) error {
	for _, value := range entries {
		if err := fitToType(value, wanted, path); err != nil {
			return err
		}
	}
	return nil
}

func fitItems(items []any, wanted cty.Type, path string) error {
	for _, item := range items {
		if err := fitToType(item, wanted, path); err != nil {
			return err
		}
	}
	return nil
}

func typeOfBlock(block *tfjson.SchemaBlock) cty.Type {
	types := typesOfAttributes(block.Attributes)
	for name, nested := range block.NestedBlocks {
		types[name] = nestedType(typeOfBlock(nested.Block), nested.NestingMode)
	}
	return cty.Object(types)
}

func typesOfAttributes(attributes map[string]*tfjson.SchemaAttribute) map[string]cty.Type {
	types := map[string]cty.Type{}
	for name, attribute := range attributes {
		types[name] = attribute.AttributeType
		if nested := attribute.AttributeNestedType; nested != nil {
			types[name] = nestedType(cty.Object(typesOfAttributes(nested.Attributes)), nested.NestingMode)
		}
	}
	return types
}

func nestedType(object cty.Type, mode tfjson.SchemaNestingMode) cty.Type {
	switch mode {
	case tfjson.SchemaNestingModeList, tfjson.SchemaNestingModeSet:
		// A state has both as an array.
		return cty.List(object)
	case tfjson.SchemaNestingModeMap:
		return cty.Map(object)
	}
	return object
}

// isInType reports whether a type has every attribute on a path, which is as in a state's sensitive_attributes.
func isInType(steps []any, current cty.Type) bool {
	for _, step := range steps {
		switch {
		case current.IsCollectionType():
			current = current.ElementType()
		case current.IsObjectType() && payload.Text(step, "type") == "get_attr":
			name := payload.Text(step, "value")
			if !current.HasAttribute(name) {
				return false
			}
			current = current.AttributeType(name)
		default:
			return true
		}
	}
	return true
}
