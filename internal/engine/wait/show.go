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

func (s snapshot) hides(path morph.Path) bool {
	if s.options.Hidden == nil || s.node == nil {
		return false
	}
	places := append(morph.Resolve([]morph.Path{path}, map[string]any(s.node)), path)
	return slices.ContainsFunc(places, func(place morph.Path) bool { return s.options.Hidden(s.node, place) })
}

func (s snapshot) redact(text string, names ...string) string {
	if s.secrets != nil {
		text = s.secrets.Text(text, names...)
	}
	if s.options.Redact == nil || s.node == nil {
		return text
	}
	return s.options.Redact(s.node, text, names...)
}

// show says what is at a path, unless that is hidden.
func (s snapshot) show(path morph.Path) string {
	const longest = 300
	value := path.Get(map[string]any(s.node))
	switch {
	case value == nil:
		return fmt.Sprintf("%s is not set", path)
	case s.hides(path):
		return fmt.Sprintf("%s is hidden", path)
	}
	// Once quoted or cut short, a secret would no longer be recognised.
	text := fmt.Sprintf("%s is %s", path, clip(asJSON(rebuild(value, s.redactLeaf)), longest))
	if path.Get(map[string]any(s.current())) == nil {
		text += " for an earlier generation"
	}
	return text
}

func (s snapshot) redactLeaf(value any) any {
	if text, ok := value.(string); ok {
		return s.redact(text)
	}
	return value
}

// line makes the cluster's words fit to show, as one line.
func (s snapshot) line(text string) string {
	const longest = 1000
	return clip(strings.Join(strings.Fields(printable(s.redact(text, s.names()...))), " "), longest)
}

// names returns those that a message may speak of. Env values are hidden, and often equal one.
func (s snapshot) names() []string {
	current := s.revision()
	names := []string{s.name(), s.text("metadata.namespace"), current.maker.name()}
	for _, pod := range slices.Concat(current.all(), current.gone) {
		names = append(names, pod.name())
		for _, spec := range containerSpecs(pod) {
			names = append(names, spec.text("name"), spec.text("image"))
		}
		for _, used := range sourcesOf(pod) {
			names = append(names, used.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

var colorCode = regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]")

// printable takes out what a terminal would act on, and bytes that the protocol cannot carry.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, colorCode.ReplaceAllString(text, ""))
}

func clip(text string, longest int) string {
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
