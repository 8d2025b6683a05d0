package kinds

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Selector picks a kind by its name, and by its group if it gives one.
type Selector struct{ name, group string }

var selectorForm = regexp.MustCompile(`^[A-Z][A-Za-z0-9-]*(\.[a-z0-9-]+)*$`)

// ParseSelector reads Kind or Kind.group. It refuses the spellings that kubectl takes and that would pick nothing here.
func ParseSelector(text string) (Selector, error) {
	name, group, _ := strings.Cut(text, ".")
	if !selectorForm.MatchString(text) || version.MatchString(group) {
		return Selector{}, fmt.Errorf("%q is not a kind. Write it as a manifest's kind is written, like PersistentVolumeClaim, "+
			"or with its group and no version, like StatefulSet.apps", text)
	}
	for known := range table {
		if group == "" && strings.EqualFold(name, known.Name+"s") {
			return Selector{}, fmt.Errorf("%q is a plural. Write %q", text, known.Name)
		}
	}
	return Selector{name, group}, nil
}

var version = regexp.MustCompile(`^v\d+((alpha|beta)\d+)?(\.|$)`)

// String returns the selector as it is written.
func (s Selector) String() string { return strings.TrimSuffix(s.name+"."+s.group, ".") }

// HasGroup reports whether the selector names a group.
func (s Selector) HasGroup() bool { return s.group != "" }

// Selection is the kinds that any of some selectors picks.
type Selection []Selector

// Has reports whether the kind is picked.
func (s Selection) Has(kind Kind) bool {
	return slices.ContainsFunc(s, func(selector Selector) bool {
		return selector.matchesGroup(kind.Group) && strings.EqualFold(selector.name, kind.Name)
	})
}

// Without returns the selectors that pick none of the kinds.
func (s Selection) Without(known ...Kind) Selection {
	return slices.DeleteFunc(slices.Clone(s), func(selector Selector) bool { return slices.ContainsFunc(known, Selection{selector}.Has) })
}

// WithoutBuiltIn returns the selectors that pick none of the kinds that this package knows.
func (s Selection) WithoutBuiltIn() Selection { return s.Without(slices.Collect(maps.Keys(table))...) }

// MayHave reports whether any kind of the group may be picked.
func (s Selection) MayHave(group string) bool {
	return slices.ContainsFunc(s, func(selector Selector) bool { return selector.matchesGroup(group) })
}

// matchesGroup reports whether the selector allows an API group. The core group may be written as "core".
func (s Selector) matchesGroup(group string) bool {
	return s.group == "" || s.group == cmp.Or(group, "core")
}
