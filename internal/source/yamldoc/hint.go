package yamldoc

import (
	"regexp"
	"strings"
)

// commonMistakes are errors that copying and editing often leave in YAML, and that the parser's messages do not
// explain.
var commonMistakes = []struct {
	pattern *regexp.Regexp
	hint    string
}{
	{regexp.MustCompile("^ *```"), "remove the Markdown fence"},
	{regexp.MustCompile(`^ *\t+[^\s"{}\[\]]`), "indent with spaces, not tabs"},
	{regexp.MustCompile(`(^ *|[:-])\x{a0}`), "replace the no-break space with a plain one"},
	{regexp.MustCompile(`^\s*(//|/\*)`), "only YAML has comments, and they begin with #"},
}

// hintForLine returns advice for a common mistake in the error's line or the two lines before it. The parser often
// notices a mistake late.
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
