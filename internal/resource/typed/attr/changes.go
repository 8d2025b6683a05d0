package attr

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Change is an argument that differs between a state and its plan.
type Change struct {
	Path morph.Path
	// Replaces says that it is declared to need a new object.
	Replaces bool
	// Steers says that it has no bearing on the object.
	Steers bool
}

// Changes returns what a plan changes, without the results that follow from it.
func (fields Fields) Changes(config, state, plan map[string]any) []Change {
	return fields.changes(config, state, plan, nil, false)
}

func (fields Fields) changes(config, state, plan map[string]any, at morph.Path, replacing bool) []Change {
	var all []Change
	for _, f := range fields {
		before, after := state[f.name], plan[f.name]
		if f.readOnly || payload.Equal(before, after) {
			continue
		}
		isDerived := f.computed && f.follows != nil && f.isUnset(config[f.name]) && after == unknown
		replacesHere := f.replacesIf != nil && f.replacesIf(state)
		isDeclared := replacing || f.replaces || replacesHere
		change := Change{Path: at.Field(f.name), Replaces: isDeclared && !isDerived, Steers: f.steers}
		olds, news := payload.List(before), payload.List(after)
		if !f.isBlock() || f.shape == set || after == unknown || len(olds) != len(news) {
			if f.isBlock() && f.dropsOrAddsReplacing(olds, news) {
				change.Replaces = true
			}
			all = append(all, change)
			continue
		}
		for i := range news {
			all = append(all, f.fields.changes(itemAt(config[f.name], i), itemAt(olds, i), itemAt(news, i), change.Path.Item(i), isDeclared)...)
		}
	}
	return all
}

// dropsOrAddsReplacing reports whether a single block that comes or goes has a value in it that replaces the object.
func (f Field) dropsOrAddsReplacing(olds, news []any) bool {
	if f.shape != single {
		return false
	}
	return slices.ContainsFunc(f.fields, func(inner Field) bool {
		before, after := itemAt(olds, 0)[inner.name], itemAt(news, 0)[inner.name]
		return inner.replaces && !inner.computed && differ(before, after)
	})
}

// SameLocals reports whether a plan keeps the top-level arguments that Object leaves out.
// One that steers and that the state lacks, as after an import, counts as kept.
func (fields Fields) SameLocals(state, plan map[string]any) bool {
	return !slices.ContainsFunc(fields, func(f Field) bool {
		isUntold := f.steers && state[f.name] == nil
		return f.key == "" && !f.readOnly && !isUntold && !payload.Equal(state[f.name], plan[f.name])
	})
}

// WithoutComputed returns a state as the CLI passes it for the configuration under ignore_changes = all.
func (fields Fields) WithoutComputed(state map[string]any) map[string]any {
	config := make(map[string]any, len(fields))
	for _, f := range fields {
		switch value := state[f.name]; {
		case f.readOnly, f.computed && !f.isBlock():
			config[f.name] = nil
		case f.isBlock() && value != nil:
			items := make([]any, len(payload.List(value)))
			for i := range items {
				items[i] = f.fields.WithoutComputed(itemAt(value, i))
			}
			config[f.name] = items
		default:
			config[f.name] = value
		}
	}
	return config
}
