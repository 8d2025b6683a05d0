package morph

import (
	"encoding/json"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// WriteDrift returns the manifest with the live value at each drifted path of its body, so that the plan shows the
// change that corrects the drift. It keeps the user's type where it can: "4" drifts to "5". A removed value becomes
// null, and a hidden value becomes the Placeholder.
func WriteDrift(manifest, body map[string]any, drift []Difference, mask Mask) map[string]any {
	result, mask := any(manifest), mask.resolvedForDrift(body, drift)
	for _, d := range drift {
		live := mask.Replace(d.Live, d.Path, func(_ Path, hidden any) any {
			if hidden == nil {
				return nil
			}
			return Placeholder
		})
		result = rewriteAt(result, manifest, body, inManifest(manifest, d.Path), func(_, written, _ any) any { return withWrittenType(live, written) })
	}
	written, _ := result.(map[string]any)
	return written
}

// resolvedForDrift returns the mask for the live values of a drift. Another item may have moved to a list index, so a
// value is hidden if the mask selects its path in either the drifted object or the body.
func (m Mask) resolvedForDrift(body map[string]any, drift []Difference) Mask {
	drifted := any(body)
	for _, d := range drift {
		drifted = d.Path.Set(drifted, d.Live)
	}
	inBody := m.resolvedFor(body).resolved.Sensitive
	m = m.resolvedFor(drifted)
	m.resolved.Sensitive = append(m.resolved.Sensitive, inBody...)
	return m
}

func inManifest(manifest map[string]any, path Path) Path {
	if kinds.Of(manifest) == kinds.Secret && len(path) > 1 && path[0].key == "data" {
		if plain := append(Path{}.Field("stringData"), path[1:]...); plain.Get(manifest) != nil {
			return plain
		}
	}
	return path
}

// rewrite gives the new value for a place, from what is there now, what the user wrote there and what is sent for it.
type rewrite func(current, written, sent any) any

// rewriteAt returns tree with the value at a path of the body rewritten. Written is that part of the manifest before
// any drift went into it, and sent the same part of the body.
func rewriteAt(tree, written, sent any, path Path, change rewrite) any {
	if text, ok := tree.(string); ok && isContainer(sent) {
		return rewriteJSONText(text, written, sent, path, change)
	}
	if len(path) == 0 {
		return change(tree, written, sent)
	}
	step := path[0]
	sentPart, _ := step.lookUp(sent)
	if items, ok := written.([]any); ok {
		step.index = writtenIndex(items, sent, step.index)
	}
	part, present := step.lookUp(tree)
	if !present {
		return tree
	}
	writtenPart, _ := step.lookUp(written)
	return step.setIn(tree, rewriteAt(part, writtenPart, sentPart, path[1:], change))
}

// rewriteJSONText is rewriteAt for an object or list that the user gave as JSON text.
func rewriteJSONText(text string, written, sent any, path Path, change rewrite) any {
	original, _ := written.(string)
	tree, err := payload.Parse([]byte(text))
	writtenTree, writtenErr := payload.Parse([]byte(original))
	if err != nil || writtenErr != nil {
		return change(nil, nil, sent)
	}
	changed := rewriteAt(tree, writtenTree, sent, path, change)
	rewritten, err := json.Marshal(changed)
	if err != nil || changed == nil {
		return changed
	}
	return string(rewritten)
}

// writtenIndex finds the written item for an item of the body, from which nulls may have been dropped.
func writtenIndex(written []any, sent any, index int) int {
	if items, _ := sent.([]any); len(items) == len(written) {
		return index
	}
	for at, item := range written {
		if item != nil {
			if index == 0 {
				return at
			}
			index--
		}
	}
	return len(written)
}

// withWrittenType gives a live scalar the type that the user wrote, unless the change would then be invisible.
func withWrittenType(live, written any) any {
	spelt, ok := live, false
	switch written.(type) {
	case string:
		spelt, ok = payload.Spell(live)
	case json.Number:
		var number json.Number
		text, _ := payload.Spell(live)
		number, ok = asNumber(live)
		spelt, ok = number, ok && string(number) == text
	case bool:
		spelt, ok = live == "true", live == "true" || live == "false"
	}
	if !ok || spelt == written {
		return live
	}
	return spelt
}
