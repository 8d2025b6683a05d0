// Package oracle holds a provider to the checks that Terraform makes of plans and
// results, so that a test needs no CLI to learn that Terraform would object.
//
// It is stricter in one respect: an untyped null in a plan must stay null.
package oracle

import (
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
)

// Plan checks a planned state against the configuration. Prior is null for a create.
// A nested block is checked as one configured attribute, so it may hold nothing computed.
func Plan(block *tfprotov6.SchemaBlock, prior, config, planned cty.Value) error {
	if planned.IsNull() || !planned.IsKnown() {
		return errors.New("the plan for a configured resource is null or unknown")
	}
	var faults []error
	check := func(attribute *tfprotov6.SchemaAttribute) {
		name := attribute.Name
		if fault := plannedAttribute(attribute, member(prior, name), config.GetAttr(name), planned.GetAttr(name)); fault != "" {
			faults = append(faults, fmt.Errorf("%s: %s", name, fault))
		}
	}
	for _, attribute := range block.Attributes {
		check(attribute)
	}
	for _, nested := range block.BlockTypes {
		check(&tfprotov6.SchemaAttribute{Name: nested.TypeName})
	}
	return errors.Join(faults...)
}

func member(object cty.Value, name string) cty.Value {
	if object.IsNull() {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return object.GetAttr(name)
}

func plannedAttribute(attribute *tfprotov6.SchemaAttribute, prior, config, planned cty.Value) (fault string) {
	switch {
	case attribute.WriteOnly && !planned.IsNull():
		return "is write-only, but planned with a value"
	case attribute.WriteOnly, config.IsNull() && (attribute.Computed || planned.IsNull()):
		return ""
	case config.IsNull():
		return "is neither configured nor computed, but planned with a value"
	case planned.RawEquals(config), !prior.IsNull() && planned.RawEquals(prior):
		return ""
	}
	return "is planned as neither the configuration nor the prior value"
}
