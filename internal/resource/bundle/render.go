package bundle

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Plan returns the text that each document shows as. A member that has become a hook keeps its stored text. Plan needs no cluster.
func (s State) Plan(documents []change.Desired, becameHooks State, visibility morph.Visibility) map[string]any {
	texts := make(map[string]any, len(documents))
	for key, member := range becameHooks {
		texts[key] = member.text
	}
	for _, document := range documents {
		texts[document.Key] = plannedText(document, revise(s[document.Key].Revisions, s[document.Key].Manifest, document.Manifest, visibility), visibility)
	}
	return texts
}

// revise returns an object's revisions once its manifest has changed. Counting
// changes shows in a plan that a hidden value changed, and nothing about the value.
func revise(counts map[string]int, earlier, manifest map[string]any, visibility morph.Visibility) map[string]int {
	if earlier == nil || payload.Equal(earlier, manifest) {
		return counts
	}
	before, _ := morph.Body(earlier, nil)
	after, _ := morph.Body(manifest, nil)
	revisions := map[string]int{}
	visibility.Mask(after).Replace(after, nil, func(path morph.Path, value any) any {
		count := counts[path.String()]
		if old := path.Get(before); old != nil && !payload.Equal(old, value) {
			count++
		}
		if count > 0 {
			revisions[path.String()] = count
		}
		return nil
	})
	return revisions
}

// spelt returns a version of an object's manifest with each number that has not drifted as it was written, where JSON allows that spelling.
// A plan cannot know whether the schema wants 1.10 as a number or as text, and this reads right for both.
func spelt(written change.Desired, manifest map[string]any) map[string]any {
	return morph.Respell(manifest, written.SourceText, func(path morph.Path, value any, text string) any {
		if _, isNumber := value.(json.Number); isNumber && json.Valid([]byte(text)) && value == path.Get(written.Manifest) {
			return json.Number(text)
		}
		return value
	})
}

func render(manifest map[string]any, revisions map[string]int, visibility morph.Visibility) string {
	body, _ := morph.Body(withDigests(manifest), nil)
	shown := visibility.Mask(body).Replace(body, nil, func(path morph.Path, value any) any {
		if value == morph.Placeholder {
			return value
		}
		return morph.CountedValue(revisions[path.String()] + 1)
	})
	return Text(shown)
}

// Text returns a tree as `objects` has it.
func Text(shown any) string {
	// A tree without unknowns always marshals.
	text, _ := json.Marshal(shown)
	return escapeUnlessNFC(string(text))
}

// escapeUnlessNFC keeps JSON text from being composed by Terraform. That would change a name in it,
// or merge an accent with the n of a \n before it, after which the text no longer parses.
func escapeUnlessNFC(text string) string {
	if norm.NFC.IsNormalString(text) {
		return text
	}
	var escaped []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < utf8.RuneSelf {
			escaped = append(escaped, byte(unit))
		} else {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return string(escaped)
}

// withDigests shortens a CRD's schemas, which run to thousands of lines.
func withDigests(manifest map[string]any) map[string]any {
	versions, ok := payload.At(manifest, "spec", "versions").([]any)
	if !ok || kinds.Of(manifest) != kinds.CRD {
		return manifest
	}
	versions = slices.Clone(versions)
	inVersion := morph.Path{}.Field("schema").Field("openAPIV3Schema")
	for i, version := range versions {
		if schema := inVersion.Get(version); schema != nil {
			text, _ := json.Marshal(schema)
			digest := sha256.Sum256(text)
			versions[i] = inVersion.Set(version, fmt.Sprintf("(schema sha256:%x)", digest[:8]))
		}
	}
	return payload.With(manifest, versions, "spec", "versions")
}
