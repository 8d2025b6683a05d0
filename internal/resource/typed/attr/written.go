package attr

import (
	"strconv"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/pairing"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// ExplicitlySet records which arguments the applied configuration set, where the state cannot tell. An entry is true
// for a computed argument that had a value, and false for an argument that was set to its zero value. The map is nil if
// the state is from an import or an earlier provider. It is stored in the private data, so the form of its keys must
// not change.
type ExplicitlySet map[argumentKey]bool

// argumentKey names an argument in a way that outlasts a change of order: ".spec.container[web].resources.limits".
type argumentKey string

func (p argumentKey) atField(name string) argumentKey { return p + "." + argumentKey(name) }

func (p argumentKey) atItem(label string) argumentKey { return p + "[" + argumentKey(label) + "]" }

func (w ExplicitlySet) asZero(at argumentKey) bool {
	hadValue, isWritten := w[at]
	return isWritten && !hadValue
}

// copyFrom takes over what another has at and below one place, under a new name.
func (w ExplicitlySet) copyFrom(other ExplicitlySet, from, to argumentKey) {
	for at, hadValue := range other {
		if rest, ok := strings.CutPrefix(string(at), string(from)+"."); ok {
			w[to.atField(rest)] = hadValue
		}
	}
}

// itemKeys names each item of a block by its identity, or else by its position.
func (f Field) itemKeys(items []any, at argumentKey) []argumentKey {
	places, seen := make([]argumentKey, len(items)), map[string]int{}
	for i, item := range items {
		label := strconv.Itoa(i)
		if len(f.identities) > 0 {
			label, _ = f.itemIdentity(item, f.identities[0])
			seen[label]++
			if seen[label] > 1 {
				label += "#" + strconv.Itoa(seen[label])
			}
		}
		places[i] = at
		if f.shape != single {
			places[i] = at.atItem(label)
		}
	}
	return places
}

// itemIdentity returns the values of an item's identifying arguments, and whether they are known.
func (f Field) itemIdentity(item any, arguments []string) (_ string, known bool) {
	values := make([]string, len(arguments))
	for i, argument := range arguments {
		value := f.fields.lookUp(item, argument)
		if value == unknown {
			return "", false
		}
		values[i], _ = payload.Spell(value)
	}
	return strings.Join(values, "/"), true
}

// lookUp returns the argument at a path with dots, or what stands for it if it is not set.
func (fields Fields) lookUp(arguments any, path string) any {
	name, rest, deeper := strings.Cut(path, ".")
	f, value := fields[fields.indexOf(name)], payload.At(arguments, name)
	switch {
	case arguments == unknown, value == unknown:
		return unknown
	case deeper:
		return f.fields.lookUp(itemAt(value, 0), rest)
	case value != nil:
		return value
	case f.defaultValue != nil:
		return f.defaultValue
	}
	return f.scalar.zero
}

// matchItems returns for each item the position of the same one among the priors, or -1.
// Items that share an identity, as repeated env names do, are matched in order.
func (f Field) matchItems(items, priors []any) []int {
	m := pairing.New(len(items), len(priors))
	if len(f.identities) == 0 {
		m.Pair(func(i, j int) bool { return i == j })
	}
	for _, arguments := range f.identities {
		names := make([]string, len(priors))
		for j, prior := range priors {
			names[j], _ = f.itemIdentity(prior, arguments)
		}
		m.Pair(func(i, j int) bool {
			name, known := f.itemIdentity(items[i], arguments)
			return known && name == names[j]
		})
	}
	return m.To
}
