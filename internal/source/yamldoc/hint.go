package yamldoc

import (
	"regexp"
	"strings"
)

// commonMistakes are what copying and editing commonly leave behind, and what the parser's words don't reveal.
var commonMistakes = []struct {
	pattern *regexp.Regexp
	hint    string
}{
	{regexp.MustCompile("^ *```"), "remove the Markdown fence"},
	{regexp.MustCompile(`^ *\t+[^\s"{}\[\]]`), "indent with spaces, not tabs"},
	{regexp.MustCompile(`(^ *|[:-])\x{a0}`), "replace the no-break space with a plain one"},
	{regexp.MustCompile(`^\s*(//|/\*)`), "only YAML has comments, and they begin with #"},
}

// hintForLine names a slip in the line of a fault, or in the two before it, where the parser may not have noticed yet.
func (s section) hintForLine(faultLine int) string {
	hint, number := "", s.line
	for line := range strings.Lines(s.text) {
		for _, slip := range commonMistakes {
			if number >= faultLine-2 && slip.pattern.MatchString(line[:min(len(line), 200)]) {
				hint = "; " + slip.hint
			}
		}
		number++
		if number > faultLine {
			break
		}
	}
	return hint
}
