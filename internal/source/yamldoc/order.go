package yamldoc

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const digits = "0123456789"

// compareKeys is the order in which kubectl prints keys: signs and numbers before letters, and
// numbers by value. It has cycles (a2, a10, a1b), so the library's own sort, which starts
// from a map's random order, would not always print the same text.
func compareKeys(a, b string) int {
	for i, x := range a {
		if i >= len(b) {
			break
		}
		y, _ := utf8.DecodeRuneInString(b[i:])
		switch {
		case x == y:
			continue
		case unicode.IsLetter(x) && unicode.IsLetter(y):
			return cmp.Compare(x, y)
		case unicode.IsLetter(x):
			return 1
		case unicode.IsLetter(y):
			return -1
		}
		start := len(strings.TrimRight(a[:i], digits))
		return cmp.Or(compareLeadingNumbers(a[start:], b[start:]), cmp.Compare(x, y))
	}
	return cmp.Compare(len(a), len(b))
}

func compareLeadingNumbers(a, b string) int {
	a = strings.TrimSuffix(a, strings.TrimLeft(a, digits))
	b = strings.TrimSuffix(b, strings.TrimLeft(b, digits))
	x, y := strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y), cmp.Compare(len(a), len(b)))
}
