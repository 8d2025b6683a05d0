package wait

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// isHidden reports whether the value at a path must never be shown or logged.
func (s snapshot) isHidden(path morph.Path) bool {
	if s.options.Hidden == nil || s.node == nil {
		return false
	}
	places := append(morph.Resolve([]morph.Path{path}, map[string]any(s.node)), path)
	return slices.ContainsFunc(places, func(place morph.Path) bool { return s.options.Hidden(s.node, place) })
}

func (s snapshot) redactText(text string, names ...string) string {
	if s.secrets != nil {
		text = s.secrets.Text(text, names...)
	}
	if s.options.Redact == nil || s.node == nil {
		return text
	}
	return s.options.Redact(s.node, text, names...)
}

// describeField returns "path is value" for a message, or says that the value is hidden or not set.
func (s snapshot) describeField(path morph.Path) string {
	const longest = 300
	value := path.Get(map[string]any(s.node))
	switch {
	case value == nil:
		return fmt.Sprintf("%s is not set", path)
	case s.isHidden(path):
		return fmt.Sprintf("%s is hidden", path)
	}
	// Redact first. After quoting or truncation, a secret would no longer be recognised.
	text := fmt.Sprintf("%s is %s", path, truncateText(asJSON(transformTree(value, s.redactLeaf)), longest))
	if path.Get(map[string]any(s.withoutStaleStatus())) == nil {
		text += " for an earlier generation"
	}
	return text
}

func (s snapshot) redactLeaf(value any) any {
	if text, ok := value.(string); ok {
		return s.redactText(text)
	}
	return value
}

// formatLine turns a message from the cluster into one redacted, printable line of limited length.
func (s snapshot) formatLine(text string) string {
	const longest = 1000
	return truncateText(strings.Join(strings.Fields(stripControlCharacters(s.redactText(text, s.listPublicNames()...))), " "), longest)
}

// listPublicNames returns the names of objects, containers and images that a message may show. Env values are hidden
// and often equal such a name, which would otherwise be redacted.
func (s snapshot) listPublicNames() []string {
	current := s.currentRevision()
	names := []string{s.getName(), s.textAt("metadata.namespace"), current.podOwner.getName()}
	for _, pod := range slices.Concat(current.allPods(), current.deletedPods) {
		names = append(names, pod.getName())
		for _, spec := range containerSpecs(pod) {
			names = append(names, spec.textAt("name"), spec.textAt("image"))
		}
		for _, used := range sourcesOf(pod) {
			names = append(names, used.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

var colorCode = regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]")

// stripControlCharacters removes colour codes, and replaces control characters and invalid UTF-8, which the plugin
// protocol cannot carry.
func stripControlCharacters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, colorCode.ReplaceAllString(text, ""))
}

func truncateText(text string, longest int) string {
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "..."
	}
	return text
}

func asJSON(tree any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	// A tree that came from JSON always encodes.
	_ = encoder.Encode(tree)
	return strings.TrimSpace(text.String())
}
