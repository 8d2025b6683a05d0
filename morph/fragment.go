package morph

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
)

// fragments are substrings that each reveal a sensitive value.
type fragments []string

func (f fragments) occurIn(text string) bool {
	return slices.ContainsFunc(f, func(fragment string) bool { return strings.Contains(text, fragment) })
}

// fragmentsOf returns the substrings by which a text that contains one of the values is recognised, whether the value
// is plain, escaped, indented or in base64.
func fragmentsOf(values []string) fragments {
	var plain []string
	for _, value := range values {
		if strings.TrimSpace(value) != "" {
			plain = append(plain, spellingsOf(value)...)
		}
	}
	slices.Sort(plain)
	plain = slices.Compact(plain)
	return append(inBase64(plain), plain...)
}

// spellingsOf returns a value as JSON, YAML and URLs have it.
func spellingsOf(value string) []string {
	value = strings.TrimSpace(value)
	// A string always marshals.
	quoted, _ := json.Marshal(value)
	// YAML indents the lines of a block, so the longest line stands for the whole.
	longestLine := slices.MaxFunc(strings.Split(value, "\n"), func(a, b string) int { return len(a) - len(b) })
	return []string{
		strings.TrimSpace(longestLine),
		string(quoted[1 : len(quoted)-1]),
		strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value),
		strings.ReplaceAll(value, "'", "''"),
		url.QueryEscape(value),
		url.PathEscape(value),
	}
}

// inBase64 returns what stands for the texts once they are encoded, or encoded twice, as a registry's login is in a Secret.
func inBase64(texts []string) fragments {
	var all fragments
	for _, text := range texts {
		for _, once := range base64Fragments(text) {
			all = append(all, once)
			all = append(all, base64Fragments(once)...)
		}
	}
	return all
}

// base64Fragments returns the characters that text has in the base64 of any longer text. Base64 takes three bytes
// at a time, so there is one fragment for each offset, without the characters that depend on the bytes around it.
func base64Fragments(text string) []string {
	const shortest = 4
	var all []string
	for offset := range 3 {
		encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), text...))
		first, end := (offset*8+5)/6, (offset+len(text))*8/6
		if end-first >= shortest {
			all = append(all, encoded[first:end])
		}
	}
	if len(all) == 0 {
		return []string{base64.StdEncoding.EncodeToString([]byte(text))}
	}
	return all
}
