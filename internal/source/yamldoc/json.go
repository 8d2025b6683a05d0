package yamldoc

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// meantAsJSON reports whether the section looks like JSON. That decides which parser's error to report when the section
// is neither JSON nor YAML.
func (s section) meantAsJSON() bool {
	rest, opens := strings.CutPrefix(strings.TrimLeft(s.text, space), "{")
	return opens && strings.HasPrefix(strings.TrimLeft(rest, space), `"`)
}

// readJSON reads a stream of JSON objects and arrays. With an error, it also returns the documents before the error.
func (r *reader) readJSON(s section) (documents []Document, _ *lineError) {
	for {
		rest := strings.TrimLeft(s.text, space)
		if rest == "" {
			return documents, nil
		}
		s = section{text: rest, line: s.lineAt(len(s.text) - len(rest))}
		value, length, f := readJSONValue(s)
		if f != nil {
			return documents, f
		}
		document := Document{Line: s.line, Value: value}
		if needsExactReading(s.text[:length]) {
			// Parse the value as YAML too, because only the YAML parser keeps the source text. The rare JSON that it
			// cannot read gets no source text.
			source, _ := r.readYAML(section{text: s.text[:length] + "\n", line: s.line})
			document.SourceText = source.SourceText
			document.Overwritten = source.Overwritten
		}
		documents = append(documents, document)
		s = section{text: s.text[length:], line: s.lineAt(length)}
	}
}

// readJSONValue reads the value that the section begins with.
func readJSONValue(s section) (value any, length int, _ *lineError) {
	const invalid = "it is not valid JSON"
	if s.text[0] != '{' && s.text[0] != '[' {
		return nil, 0, &lineError{s.line, invalid}
	}
	raw, err := jsontext.NewDecoder(strings.NewReader(s.text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)).ReadValue()
	switch syntax, malformed := errors.AsType[*jsontext.SyntacticError](err); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, 0, &lineError{s.lineAt(len(s.text)), "its JSON ends too early"}
	case malformed && strings.Contains(syntax.Err.Error(), "exceeded max depth"):
		return nil, 0, &lineError{s.line, tooDeep}
	case malformed:
		return nil, 0, &lineError{s.lineAt(int(syntax.ByteOffset)), invalid}
	}
	value, err = payload.Parse(raw)
	if err != nil {
		return nil, 0, &lineError{s.line, err.Error()}
	}
	if nestsBeyond(value, maxDepth) {
		return nil, 0, &lineError{s.line, tooDeep}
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
