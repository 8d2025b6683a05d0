package morph

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// HiddenValue stands in a view for a hidden value.
	HiddenValue = "(" + hiddenMark + ")"
	// Placeholder stands in a manifest for a hidden value that only the cluster has, as after drift.
	// A write leaves such a value as it is.
	Placeholder = "(changed in the cluster)"

	// hiddenMark has no character that an encoder escapes, and no space at which YAML could fold it.
	hiddenMark  = "hidden-see-sensitive_object"
	countedMark = "(sensitive value "
)

// CountedValue stands for the nth version of a hidden value, in a text that exists only to be compared in plans.
func CountedValue(n int) string { return fmt.Sprintf("%s%d)", countedMark, n) }

var (
	lineBreaks   = strings.NewReplacer("\r", "", "\n", "")
	countedValue = regexp.MustCompile(regexp.QuoteMeta(countedMark) + `\d+\)`)
	encodedMarks = sync.OnceValue(func() fragments { return inBase64([]string{hiddenMark, countedMark, Placeholder}) })
)

// IsPlaceholder reports whether a value is one of the texts that stand for a hidden one.
func IsPlaceholder(value any) bool {
	text, _ := value.(string)
	return text == HiddenValue || text == Placeholder || strings.HasPrefix(text, countedMark) && countedValue.FindString(text) == text
}

// CopiedPlaceholders returns the paths at which tree has a placeholder: alone, in a longer text or in base64. A Placeholder alone does not count.
func CopiedPlaceholders(tree any) []Path { return findText(tree, holdsCopiedPlaceholder) }

// Placeholders is CopiedPlaceholders, and also finds Placeholder, which a manifest may have and a request may not.
func Placeholders(tree any) []Path {
	return findText(tree, func(text string) bool { return text == Placeholder || holdsCopiedPlaceholder(text) })
}

func holdsCopiedPlaceholder(text string) bool {
	if strings.Contains(text, countedMark) && countedValue.MatchString(text) {
		return true
	}
	if text != Placeholder && strings.Contains(text, Placeholder) {
		return true
	}
	// The other forms have no space, so prose, which is most of a CRD, is passed over. Base64 may be wrapped.
	for word := range strings.SplitSeq(lineBreaks.Replace(text), " ") {
		if len(word) > len(countedMark) && (strings.Contains(word, hiddenMark) || encodedMarks().occurIn(word)) {
			return true
		}
	}
	return false
}

// findText returns the paths of the strings and keys that pass the test, in order.
func findText(tree any, test func(string) bool) []Path {
	var found []Path
	walkTree(tree, newWalkPath(nil), func(value any, at walkPath) bool {
		text, _ := value.(string)
		isFound := test(text) || len(at) > 0 && test(at[len(at)-1].key)
		if isFound {
			found = append(found, at.copyPath())
		}
		return !isFound
	})
	slices.SortFunc(found, func(a, b Path) int { return strings.Compare(a.String(), b.String()) })
	return found
}
