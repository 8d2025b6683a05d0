package wait

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// sighting is the object at one moment, with the means to look around it and to speak of it.
type sighting struct {
	node
	lookout *lookout
	options Options
}

func (s sighting) traits() traits { return table[kinds.Of(s.node)] }

func (s sighting) hides(path morph.Path) bool {
	return s.options.Hidden != nil && s.node != nil && s.options.Hidden(s.node, path)
}

func (s sighting) redact(text string) string {
	if s.options.Redact == nil || s.node == nil {
		return text
	}
	return s.options.Redact(s.node, text)
}

// show says what is at a path, unless that is hidden.
func (s sighting) show(path morph.Path) string {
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

func (s sighting) redactLeaf(value any) any {
	if text, ok := value.(string); ok {
		return s.redact(text)
	}
	return value
}

// line makes the cluster's words fit to show, as one line.
func (s sighting) line(text string) string {
	const longest = 1000
	return clip(strings.Join(strings.Fields(s.redact(text)), " "), longest)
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
