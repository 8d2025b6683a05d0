package oracle

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// SecondPlan checks the plan that is made during the apply against the one that the user approved.
func SecondPlan(first, second cty.Value) error { return keeps(first, second, "") }

// Result checks the state after an apply against its plan.
func Result(planned, result cty.Value) error {
	if !result.IsWhollyKnown() {
		return errors.New("the result holds an unknown")
	}
	return keeps(planned, result, "")
}

func keeps(planned, later cty.Value, path string) error {
	switch {
	case !planned.IsKnown() && later.Type().TestConformance(planned.Type()) == nil:
		return nil
	case !planned.IsKnown(), !sameSort(planned, later):
		return fmt.Errorf("%s: the type was %s, and is now %s", path, planned.Type().FriendlyName(), later.Type().FriendlyName())
	case !later.IsKnown():
		return fmt.Errorf("%s: was known, and is now unknown", path)
	case planned.IsNull() || later.IsNull() || planned.Type().IsPrimitiveType():
		return keepsValue(planned, later, path)
	case planned.Type().IsObjectType() || planned.Type().IsMapType():
		return keepsFields(planned.AsValueMap(), later.AsValueMap(), path)
	}
	return keepsItems(planned.AsValueSlice(), later.AsValueSlice(), path)
}

// sameSort leaves the members of objects and tuples to the walk, which can name them.
func sameSort(planned, later cty.Value) bool {
	was, now := planned.Type(), later.Type()
	return was.IsObjectType() && now.IsObjectType() || was.IsTupleType() && now.IsTupleType() || now.TestConformance(was) == nil
}

func keepsValue(planned, later cty.Value, path string) error {
	if planned.IsNull() && later.IsNull() || planned.RawEquals(later) {
		return nil
	}
	return fmt.Errorf("%s: was %#v, and is now %#v", path, planned, later)
}

func keepsFields(planned, later map[string]cty.Value, path string) error {
	keys, laterKeys := slices.Sorted(maps.Keys(planned)), slices.Sorted(maps.Keys(later))
	if !slices.Equal(keys, laterKeys) {
		return fmt.Errorf("%s: the keys were %q, and are now %q", path, keys, laterKeys)
	}
	var faults []error
	for _, key := range keys {
		faults = append(faults, keeps(planned[key], later[key], path+"."+key))
	}
	return errors.Join(faults...)
}

func keepsItems(planned, later []cty.Value, path string) error {
	if len(planned) != len(later) {
		return fmt.Errorf("%s: the length was %d, and is now %d", path, len(planned), len(later))
	}
	var faults []error
	for i := range planned {
		faults = append(faults, keeps(planned[i], later[i], fmt.Sprintf("%s[%d]", path, i)))
	}
	return errors.Join(faults...)
}
