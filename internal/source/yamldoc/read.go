// Package yamldoc reads the YAML and JSON that kubectl reads, to the same values, and writes YAML
// that reads back exactly. Values are JSON trees as package payload defines them.
//
// The text must be UTF-8. Otherwise it departs from kubectl only to lose nothing: long numbers keep their digits,
// and a document after "..." or on the line of its "---" is read too. Errors never quote the text, which may hold secrets.
package yamldoc

import "fmt"

const (
	maxSize  = 64 << 20
	maxDepth = 200
)

var tooDeep = fmt.Sprintf("it nests more than %d levels deep", maxDepth)

// Document is one document of a text, or one item of a flattened list.
type Document struct {
	// Number is the position in the text, from 1. Documents that hold only comments don't count.
	Number int
	// Line is where the document's content begins in the whole text.
	Line int
	// Item is the position in a flattened list, from 1, else 0.
	Item int
	// ListAnnotations are those of the list that an item comes from.
	ListAnnotations map[string]any
	// Origin is the file of a chart that Helm says the document comes from, or "".
	Origin string
	// Value may be any tree but nil. Aliases share their branches.
	Value any

	// SourceText is Value with every scalar as its source text. It is nil if all of them read as they are written.
	SourceText any
	// Overwritten is the line at which repeated keys let a second object take the place of the first, or 0.
	Overwritten int
	// Valueless is the dotted path of the first key that has nothing after it, not even null, or "". Only ReadAsWritten sets it.
	Valueless string
}

// Where names the document as messages do: "item 2 of document 3 (line 41)".
func (d Document) Where() string {
	where := fmt.Sprintf("document %d (line %d)", d.Number, d.Line)
	if d.Item > 0 {
		return fmt.Sprintf("item %d of %s", d.Item, where)
	}
	return where
}

// lineError is an error at a line of the whole text.
type lineError struct {
	line   int
	reason string
}

type reader struct {
	documents []Document
	// aliasBudget is how many bytes aliases may yet add, in all documents together.
	aliasBudget int
	// exact is for ReadAsWritten.
	exact bool
}

// Read returns the documents of a text, without the empty ones. It does not flatten lists.
func Read(text string) ([]Document, error) { return new(reader).readAll(text) }

// CheckAliases returns Read's error if the text's aliases expand too far, and nil for any other text.
func CheckAliases(text string) error {
	var r reader
	if _, err := r.readAll(text); r.aliasBudget < 0 {
		return err
	}
	return nil
}

func (r *reader) readAll(text string) ([]Document, error) {
	if len(text) > maxSize {
		return nil, fmt.Errorf("the YAML is larger than %d MiB", maxSize>>20)
	}
	r.aliasBudget = maxSize - len(text)
	for section := range splitSections(Normalize(text)) {
		if f := r.readSection(section); f != nil {
			where := Document{Number: len(r.documents) + 1, Line: f.line}.Where()
			return nil, fmt.Errorf("%s cannot be read: %s", where, f.reason+section.hintForLine(f.line))
		}
	}
	return r.documents, nil
}

// readSection adds the documents of one section. It tries JSON first, because YAML 1.1 lacks some of JSON's escapes and
// cannot read a stream of JSON values.
func (r *reader) readSection(s section) *lineError {
	if f := s.checkCharacters(); f != nil {
		return f
	}
	values, notJSON := r.readJSON(s)
	if notJSON != nil {
		value, notYAML := r.readYAML(s)
		switch {
		case notYAML == nil:
			values, notJSON = []Document{value}, nil
		case !s.meantAsJSON():
			return notYAML
		}
	}
	for _, document := range values {
		document.Number, document.Origin = len(r.documents)+1, s.origin
		if document.Value != nil {
			r.documents = append(r.documents, document)
		}
	}
	return notJSON
}
