package yamldoc

import (
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	yamlv2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"
)

var (
	locatedError = regexp.MustCompile(`^yaml: line (\d+): (.*)`)
	anchorError  = regexp.MustCompile(`^yaml: unknown anchor '(.*)' referenced`)
	// The library counts lines from 0 in the errors of its parser, and from 1 in those of its scanner.
	parserError = regexp.MustCompile(`^did not find expected (key|node content|'-' indicator|',' or|<document start>)|^found undefined tag handle`)
	// These are noticed far below their cause, which is the start of what was left open.
	leftOpenError = regexp.MustCompile(`^could not find expected ':'|^found unexpected end of stream`)
)

// parseSection returns the one document of a section. Version 3 of the library gives nodes, with their lines
// and with aliases unexpanded; their meaning in YAML 1.1 is left to the builder.
func parseSection(s section) (*yaml.Node, *lineError) {
	// Add an empty first line, because the library gives no line number for an error in line one.
	decoder := yaml.NewDecoder(io.MultiReader(strings.NewReader("\n"), strings.NewReader(s.text)))
	var document, further yaml.Node
	err := decoder.Decode(&document)
	if errors.Is(err, io.EOF) {
		return &yaml.Node{Kind: yaml.ScalarNode}, nil
	}
	if err != nil {
		return nil, s.explainSyntaxError(err)
	}
	switch err := decoder.Decode(&further); {
	case err == nil:
		return nil, &lineError{s.parsedLine(further.Line), "a document marker follows a Unicode line break; use a plain one"}
	case !errors.Is(err, io.EOF):
		return nil, s.explainSyntaxError(err)
	}
	return document.Content[0], nil
}

// parsedLine turns a line of what parse read into one of the whole text.
func (s section) parsedLine(line int) int { return s.line + max(0, line-2) }

// explainSyntaxError converts the library's error to a lineError. The library's messages that have a line number are
// fixed texts, which never quote the YAML.
func (s section) explainSyntaxError(err error) *lineError {
	if anchor := anchorError.FindStringSubmatch(err.Error()); anchor != nil {
		return &lineError{s.lineAt(max(0, strings.Index(s.text, "*"+anchor[1]))),
			"an alias names no earlier anchor of this document; quote a value that begins with *"}
	}
	f := s.locateError(err)
	switch {
	case f == nil:
		forbidden := func(r rune) bool {
			return unicode.IsControl(r) && !strings.ContainsRune("\t\n\u0085", r) || r == 0xfffe || r == 0xffff
		}
		return &lineError{s.lineAt(max(0, strings.IndexFunc(s.text, forbidden))), "it holds a control character, which YAML allows only as an escape"}
	case strings.HasPrefix(f.reason, "exceeded max depth"):
		f.reason = tooDeep
	case !leftOpenError.MatchString(f.reason):
		// Version 3 gives the line of the enclosing block. Version 2 gives that of the fault itself.
		if exact := s.locateError(yamlv2.Unmarshal([]byte("\n"+s.text), &syntaxOnly{})); exact != nil {
			return exact
		}
	}
	return f
}

func (s section) locateError(err error) *lineError {
	if err == nil {
		return nil
	}
	parts := locatedError.FindStringSubmatch(err.Error())
	if parts == nil {
		return nil
	}
	// The pattern admits only digits.
	line, _ := strconv.Atoi(parts[1])
	if parserError.MatchString(parts[2]) {
		line++
	}
	return &lineError{min(s.parsedLine(line), s.lineAt(len(s.text))), parts[2]}
}

// syntaxOnly has a document's syntax checked without building its value.
type syntaxOnly struct{}

func (*syntaxOnly) UnmarshalYAML(func(any) error) error { return nil }
