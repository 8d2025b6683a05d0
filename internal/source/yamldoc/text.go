package yamldoc

import (
	"iter"
	"strings"
	"unicode/utf8"
)

const (
	byteOrderMark = "\ufeff"
	// space is all that YAML and JSON take for white space in a normalized text.
	space = " \t\n"
)

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// Normalize drops byte-order marks and ends every line in "\n". As in kubectl, the last
// line gets one too, which gives a block scalar at the end of the text its newline.
func Normalize(text string) string {
	if strings.Contains(text, "\r") {
		text = lineEnds.Replace(text)
	}
	// Files that were joined bring a mark each.
	text = strings.ReplaceAll(strings.TrimLeft(text, byteOrderMark), "\n"+byteOrderMark, "\n")
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text
}

// section is the text between two document markers, from its first line of content.
type section struct {
	text string
	line int
	// origin is the path in the last "# Source:" comment before the section, or "".
	origin string
}

// originComment is what Helm writes before the documents of each file of a chart.
const originComment = "# Source: "

// splitSections splits a normalized text. A marker counts only at the start of a line, where no scalar can hold one.
func splitSections(text string) iter.Seq[section] {
	return func(yield func(section) bool) {
		var (
			start, startLine, offset, number int
			origin                           string
		)
		for line := range strings.Lines(text) {
			number++
			rest, marked := cutMarker(line)
			if marked && startLine > 0 {
				if !yield(section{text[start:offset], startLine, origin}) {
					return
				}
				startLine = 0
			}
			if path, isOrigin := strings.CutPrefix(line, originComment); isOrigin && startLine == 0 {
				origin = strings.TrimSpace(path)
			}
			if startLine == 0 && hasContent(rest) {
				start, startLine = offset, number
			}
			offset += len(line)
		}
		if startLine > 0 {
			yield(section{text[start:], startLine, origin})
		}
	}
}

func cutMarker(line string) (rest string, marked bool) {
	switch {
	case !strings.HasPrefix(line, "---") && !strings.HasPrefix(line, "..."):
		return line, false
	case !hasContent(strings.TrimSpace(line[3:])):
		return "", true
	default:
		return line, line[3] == ' ' || line[3] == '\t'
	}
}

func hasContent(line string) bool {
	trimmed := strings.TrimLeft(line, space)
	// YAML also ends a comment at three rare line breaks.
	comment := strings.HasPrefix(trimmed, "#") && !strings.ContainsAny(trimmed, "\u0085\u2028\u2029")
	return trimmed != "" && !comment && !strings.HasPrefix(line, "%YAML ")
}

// lineAt returns the line in the whole text of an offset in the section.
func (s section) lineAt(offset int) int {
	return s.line + strings.Count(s.text[:min(offset, len(s.text)-1)], "\n")
}

func (s section) checkCharacters() *lineError {
	if utf8.ValidString(s.text) && !strings.Contains(s.text, "\x00") {
		return nil
	}
	offset := strings.IndexFunc(s.text, func(r rune) bool { return r == utf8.RuneError || r == 0 })
	return &lineError{s.lineAt(offset), "it is not UTF-8 text; save the file as UTF-8"}
}
