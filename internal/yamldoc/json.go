package yamldoc

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// meantAsJSON chooses whose complaint to give when a section is neither JSON nor YAML.
func (s section) meantAsJSON() bool {
	rest, opens := strings.CutPrefix(strings.TrimLeft(s.text, space), "{")
	return opens && strings.HasPrefix(strings.TrimLeft(rest, space), `"`)
}

// readJSON reads a stream of objects and arrays. With a fault, it returns those before it.
func readJSON(s section) (documents []Document, _ *fault) {
	for {
		rest := strings.TrimLeft(s.text, space)
		if rest == "" {
			return documents, nil
		}
		s = section{rest, s.lineAt(len(s.text) - len(rest))}
		value, length, f := readJSONValue(s, len(documents) == 0)
		if f != nil {
			return documents, f
		}
		documents = append(documents, Document{Line: s.line, Value: value})
		s = section{s.text[length:], s.lineAt(length)}
	}
}

// readJSONValue reads the value that the section begins with. The first is mostly the only one, so its end need not be looked for.
func readJSONValue(s section, first bool) (value any, length int, _ *fault) {
	const invalid = "it is not valid JSON"
	if s.text[0] != '{' && s.text[0] != '[' {
		return nil, 0, &fault{s.line, invalid}
	}
	if first {
		if only, err := payload.Parse([]byte(s.text)); err == nil && !nestsBeyond(only, maxDepth) {
			return only, len(s.text), nil
		}
	}
	var raw json.RawMessage
	err := json.NewDecoder(strings.NewReader(s.text)).Decode(&raw)
	syntax, malformed := errors.AsType[*json.SyntaxError](err)
	switch {
	case malformed && strings.Contains(err.Error(), "exceeded max depth"):
		return nil, 0, &fault{s.line, tooDeep}
	case malformed:
		return nil, 0, &fault{s.lineAt(max(0, int(syntax.Offset)-1)), invalid}
	case err != nil:
		return nil, 0, &fault{s.lineAt(len(s.text)), "its JSON ends too early"}
	}
	if value, err = payload.Parse(raw); err != nil {
		return nil, 0, &fault{s.line, err.Error()}
	}
	if nestsBeyond(value, maxDepth) {
		return nil, 0, &fault{s.line, tooDeep}
	}
	return value, len(raw), nil
}

func nestsBeyond(tree any, levels int) bool {
	var children []any
	switch tree := tree.(type) {
	case map[string]any:
		children = slices.Collect(maps.Values(tree))
	case []any:
		children = tree
	default:
		return false
	}
	return levels == 0 || slices.ContainsFunc(children, func(child any) bool { return nestsBeyond(child, levels-1) })
}
