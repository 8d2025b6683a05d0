package problem

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// Suggest returns a sentence, with a leading space, that offers the option which
// word most likely misspells. It returns "" if none is close.
func Suggest(word string, options []string) string {
	plain := func(s string) string { return strings.ToLower(strings.ReplaceAll(s, "_", "")) }
	best, limit := "", min(3, len(word)/2+1)
	for _, option := range slices.Sorted(slices.Values(options)) {
		if distance := levenshtein.Distance(plain(word), plain(option), nil); distance < limit {
			best, limit = option, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" Did you mean %q?", best)
}
