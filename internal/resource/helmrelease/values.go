package helmrelease

import (
	"encoding/json"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// chosenValues are the values of a new revision.
type chosenValues struct {
	// plain is all but the write-only values, which outrank it.
	plain, writeOnly map[string]any
	// sendsWriteOnly says that the write-only values are the configuration's, and not those of the last revision.
	sendsWriteOnly bool
	reused         *chart.Reused
	hidden         []morph.Path
	// derived is set once the chart has been rendered; see [recordNote].
	derived []morph.Path
}

// chooseValues merges the arguments' values with what an upgrade keeps of the base revision, which is nil for an install.
func chooseValues(library chart.Library, a Arguments, storedRevision int, base *revision) (chosenValues, error) {
	given, err := library.MergeValues(a.Inputs)
	if err != nil {
		return chosenValues{}, err
	}
	chosen := chosenValues{plain: given.Stored, hidden: chart.Leaves(given.Sensitive)}
	switch {
	case a.WriteOnlyRevision == 0:
	case base == nil, a.WriteOnlyRevision > storedRevision:
		chosen.writeOnly, chosen.sendsWriteOnly = given.WriteOnly, len(given.WriteOnly) > 0
	default:
		chosen.writeOnly = base.valuesAt(slices.Concat(base.note.writeOnlyBeside(given.Stored), chart.Leaves(given.WriteOnly)))
	}

	hasNoValues := len(chosen.plain)+len(chosen.writeOnly) == 0
	if base != nil && !a.ResetValues && (a.ReuseValues || hasNoValues) {
		chosen.plain = library.MergeTrees(base.values(), chosen.plain)
		for _, path := range slices.Concat(base.note.Hidden, base.note.WriteOnly) {
			if path.Get(given.Stored) == nil {
				chosen.hidden = append(chosen.hidden, path)
			}
		}
	}
	if base != nil && !a.ResetValues && a.ReuseValues {
		chosen.reused = &chart.Reused{Chart: base.Chart, Values: base.values()}
	}

	// A failed apply stores no new sensitive_values, so the record has to tell of them.
	wrapped := map[string]any{"values": asTree(chosen.plain)}
	listed := morph.Visibility{Values: a.SensitiveValues}.NamedMask(wrapped).Pick(wrapped)
	for _, path := range chart.Leaves(payload.At(listed, "values")) {
		if redact(payload.Text(path.Get(wrapped["values"])), a.SensitiveValues) != payload.Text(path.Get(wrapped["values"])) {
			chosen.hidden = append(chosen.hidden, path)
		}
	}
	return chosen, nil
}

// writeOnlyBeside returns the paths that are known to have write-only values, and for which the other arguments give none.
func (n recordNote) writeOnlyBeside(given map[string]any) []morph.Path {
	return slices.DeleteFunc(slices.Clone(n.WriteOnly), func(path morph.Path) bool { return n.Inferred || path.Get(given) != nil })
}

// valuesAt returns the part of the record's values at some paths. A list comes whole, as set_wo has made it, and an integer keeps its digits.
func (r *revision) valuesAt(paths []morph.Path) map[string]any {
	recorded, _ := payload.Parse(r.Config)
	picked := map[string]any{}
	for _, path := range paths {
		if at := slices.IndexFunc(path, func(step morph.Step) bool { _, isItem := step.Index(); return isItem }); at >= 0 {
			path = path[:at]
		}
		if value := path.Get(recorded); value != nil {
			picked = payload.With(picked, withGoNumbers(value), path.Keys()...)
		}
	}
	return picked
}

// withGoNumbers returns a tree with int64 and float64 for its numbers, as templates expect.
func withGoNumbers(tree any) any {
	return mapLeaves(tree, func(leaf any) any {
		number, isNumber := leaf.(json.Number)
		if !isNumber {
			return leaf
		}
		if integer, err := number.Int64(); err == nil {
			return integer
		}
		// A number that is too large becomes infinite, as in Helm.
		fraction, _ := number.Float64()
		return fraction
	})
}

// mapLeaves returns a copy of a tree with each scalar replaced.
func mapLeaves(tree any, replace func(leaf any) any) any {
	switch tree := tree.(type) {
	case map[string]any:
		fields := make(map[string]any, len(tree))
		for key, value := range tree {
			fields[key] = mapLeaves(value, replace)
		}
		return fields
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			items[i] = mapLeaves(item, replace)
		}
		return items
	}
	return replace(tree)
}

func (v chosenValues) all(library chart.Library) map[string]any {
	return library.MergeTrees(v.plain, v.writeOnly)
}

func (v chosenValues) note() recordNote {
	return recordNote{Hidden: v.hidden, WriteOnly: chart.Leaves(v.writeOnly), Derived: v.derived}
}
