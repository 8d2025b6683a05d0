package attr

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Change is an argument that differs between a state and its plan.
type Change struct {
	Path morph.Path
	// Replaces says that it is declared to need a new object. OnceKnown and MayReplace are as the methods of [Field].
	Replaces, OnceKnown, MayReplace bool
	// Steers says that the argument only controls the provider, as wait_for_rollout does, and does not change the
	// object.
	Steers bool
}

// Changes returns what a plan changes, without the results that follow from it.
func (fields Fields) Changes(config, state, plan map[string]any) []Change {
	return fields.findBlockChanges(config, state, plan, Change{})
}

// findBlockChanges returns the changes in one block. Outer has the block's path, and what the declarations around it pass down.
func (fields Fields) findBlockChanges(config, state, plan map[string]any, outer Change) []Change {
	var all []Change
	for _, f := range fields {
		before, after := state[f.name], plan[f.name]
		if f.readOnly || payload.Equal(before, after) {
			continue
		}
		change := f.changeIn(outer, state)
		olds, news := payload.List(before), payload.List(after)
		if f.isBlock() && f.shape != set && after != unknown && len(olds) == len(news) {
			all = append(all, f.itemChanges(payload.List(config[f.name]), olds, news, change)...)
			continue
		}

		// A value that is unknown only because the server derives it again does not force a replacement. The exception
		// is a field with a derive function, which is known to get another value.
		isDerived := f.computed && f.follows != nil && f.derive == nil && f.isUnset(config[f.name]) && after == unknown
		change.Replaces = change.Replaces && !isDerived
		if f.isBlock() {
			change.Replaces = change.Replaces || f.dropsOrAddsReplacing(olds, news)
			// Ignore the block's own OnceKnown, which applies to the values in the block, and not to adding or removing
			// the block.
			change.OnceKnown = change.OnceKnown && outer.OnceKnown && !f.hasEvenIfUnknownField()
		}
		if f.isBlock() && config[f.name] == unknown {
			change.OnceKnown = f.awaitsForEach(olds)
		}
		all = append(all, change)
	}
	return all
}

// awaitsForEach reports whether a dynamic block leaves the object in place while its for_each is unknown. Olds are the state's blocks.
func (f Field) awaitsForEach(olds []any) bool {
	return f.ifDynamic == dynamicOnceKnown || (f.ifDynamic == dynamicReplacesIfSet && len(olds) == 0)
}

// hasEvenIfUnknownField reports whether a block has an EvenIfUnknown field, for which the second plan would replace the object.
func (f Field) hasEvenIfUnknownField() bool {
	return slices.ContainsFunc(f.fields, func(inner Field) bool { return inner.ifUnknown == replaceAtOnce || inner.hasEvenIfUnknownField() })
}

// changeIn returns what a change of the field means inside a block whose arguments in the state are siblings.
func (f Field) changeIn(outer Change, siblings map[string]any) Change {
	replacesHere := f.replacesIf != nil && f.replacesIf(siblings)
	onceKnown := outer.OnceKnown
	switch f.ifUnknown {
	case replaceAtOnce:
		onceKnown = false
	case replaceOnceKnown:
		onceKnown = true
	case replaceZeroOnceKnown:
		onceKnown = onceKnown || isZero(siblings[f.name])
	}
	return Change{
		Path:       outer.Path.Field(f.name),
		Replaces:   outer.Replaces || f.replaces || replacesHere,
		OnceKnown:  onceKnown,
		MayReplace: outer.MayReplace || f.mayReplace,
		Steers:     f.steers,
	}
}

func (f Field) itemChanges(config, olds, news []any, block Change) []Change {
	var all []Change
	for i := range news {
		item := block
		item.Path = block.Path.Item(i)
		changes := f.fields.findBlockChanges(itemAt(config, i), itemAt(olds, i), itemAt(news, i), item)
		// A renamed item is planned from scratch, so its other changes may be caused by the new name alone.
		isRenamed := len(f.identities) > 0 && !f.mayBeSameItem(olds[i], news[i])
		for j := range changes {
			changes[j].OnceKnown = changes[j].OnceKnown || (isRenamed && block.OnceKnown)
		}
		all = append(all, changes...)
	}
	return all
}

// dropsOrAddsReplacing reports whether adding or removing a single block changes a value in it that forces a
// replacement.
func (f Field) dropsOrAddsReplacing(olds, news []any) bool {
	if f.shape != single {
		return false
	}
	return slices.ContainsFunc(f.fields, func(inner Field) bool {
		before, after := itemAt(olds, 0)[inner.name], itemAt(news, 0)[inner.name]
		return inner.replaces && !inner.computed && mayDiffer(before, after)
	})
}

// SameLocals reports whether a plan leaves unchanged the top-level arguments that are not sent to the cluster. An
// argument declared with Steers counts as unchanged if the state lacks it, as after an import.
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

// WithSortedSets returns the arguments with the texts of each set in order, so that equal sets compare as equal.
func (fields Fields) WithSortedSets(arguments map[string]any) map[string]any {
	sorted := maps.Clone(arguments)
	for _, f := range fields {
		items := slices.Clone(payload.List(arguments[f.name]))
		for i, item := range items {
			if block, isBlock := item.(map[string]any); isBlock {
				items[i] = f.fields.WithSortedSets(block)
			}
		}
		if f.shape == set && !f.isBlock() {
			slices.SortFunc(items, func(a, b any) int { return cmp.Compare(payload.Text(a), payload.Text(b)) })
		}
		if len(items) > 0 {
			sorted[f.name] = items
		}
	}
	return sorted
}
