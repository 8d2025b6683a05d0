package morph

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Credentials returns the credentials that a text has by their form: a URL's password, a private key, and the
// value of a flag or setting that is named like a password or token. It also looks into a text that is base64.
func Credentials(text string) []string {
	found := slices.Concat(assignedCredentials(text), flagCredentials(text), urlPasswords(text))
	if strings.Contains(text, "PRIVATE KEY") && privateKey.MatchString(text) {
		found = append(found, text)
	}
	if decoded, isBase64 := decodeText(text); isBase64 {
		found = append(found, Credentials(decoded)...)
	}
	return found
}

var privateKey = regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY( BLOCK)?-----`)

// decodeText returns the text that another has in base64.
func decodeText(text string) (string, bool) {
	const shortest = 16
	if len(text) < shortest || strings.ContainsAny(text[:shortest], " .-_:") {
		return "", false
	}
	decoded, err := base64.StdEncoding.DecodeString(text)
	if err != nil || !utf8.Valid(decoded) {
		return "", false
	}
	return string(decoded), true
}

const quotes = `"'\`

// assignedCredentials finds name=value, name: value and "name":"value".
func assignedCredentials(text string) []string {
	var found []string
	for at := range len(text) {
		if text[at] != '=' && text[at] != ':' {
			continue
		}
		before, after := strings.TrimRight(text[:at], " "), text[at+1:]
		name := strings.TrimRight(before, quotes)
		isQuoted := len(name) < len(before)
		// The colon of an image's tag or of a host's port assigns nothing, and neither does a comparison.
		isSingleEquals := text[at] == '=' && !strings.HasPrefix(after, "=")
		isAssignment := isSingleEquals || isQuoted || strings.HasPrefix(after, " ")
		name = lastWord(name)
		// A flag or an environment variable has no syntax in its value, so the value may begin with any character.
		isPlain := text[at] == '=' && strings.HasSuffix(text[:at], name) && (strings.HasPrefix(name, "-") || name == strings.ToUpper(name))
		if !isAssignment && !isPlain || classOf(name) == ordinaryName {
			continue
		}
		value := firstValue(after)
		if isPlain && value == "" {
			value = firstWord(after)
		}
		if isCredential(name, value) {
			found = append(found, value)
		}
	}
	return found
}

// flagCredentials finds --name value in a command line.
func flagCredentials(text string) []string {
	var found []string
	for {
		_, rest, hasFlag := strings.Cut(text, "--")
		if !hasFlag {
			return found
		}
		text = strings.TrimLeft(rest, "-")
		name := text[:len(text)-len(strings.TrimLeftFunc(text, isInName))]
		after, hasValue := strings.CutPrefix(text[len(name):], " ")
		value := cmp.Or(firstValue(after), firstWord(after))
		if hasValue && !strings.HasPrefix(after, "-") && isCredential(name, value) {
			found = append(found, value)
		}
		text = text[len(name):]
	}
}

// lastWord returns the name that text ends in.
func lastWord(text string) string { return text[len(strings.TrimRightFunc(text, isInName)):] }

// firstWord returns the text up to its first space or quote.
func firstWord(text string) string {
	if end := strings.IndexAny(text, " \t\r\n"+quotes); end >= 0 {
		return text[:end]
	}
	return text
}

func isInName(r rune) bool {
	return r == '_' || r == '-' || r == '.' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// firstValue returns the value that text begins with. It is empty for a nested block.
func firstValue(text string) string {
	text = strings.TrimLeft(text, " ")
	if strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
		return ""
	}
	text = strings.TrimLeft(text, `\`)
	ends := " \t\r\n;&,}" + quotes
	if strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'") {
		text, ends = text[1:], text[:1]+"\\\n"
	}
	text = strings.TrimPrefix(strings.TrimPrefix(text, "Bearer "), "Basic ")
	if end := strings.IndexAny(text, ends); end >= 0 {
		return text[:end]
	}
	return text
}

var (
	// userAndPassword matches scheme://user:password@, and the user:password@tcp( of a database driver.
	userAndPassword = regexp.MustCompile(`://[^\s/:"']*:([^\s"']+)@(\w*)|^[^\s/:@]+:(\S+)@tcp\(`)
	portAndPath     = regexp.MustCompile(`^\d+[/?,]`)
)

func urlPasswords(text string) []string {
	if !strings.Contains(text, "@") || !strings.Contains(text, "://") && !strings.Contains(text, "@tcp(") {
		return nil
	}
	var found []string
	for _, match := range userAndPassword.FindAllStringSubmatch(text, -1) {
		password, isImageDigest := match[1]+match[3], match[2] == "sha256"
		if !isImageDigest && !portAndPath.MatchString(password) && !reference.MatchString(password) {
			found = append(found, password)
		}
	}
	return found
}

var (
	secretCopy = regexp.MustCompile(`"(data|stringData)\\?"\s*:\s*\{|(?m)^(data|stringData):\s*$`)
	envCopy    = regexp.MustCompile(`(?s)"env"\s*:\s*\[.*"value"\s*:`)
)

// CopiesSecretData reports whether one of a Secret's annotations is a copy of a manifest with its values, as deployment tools keep.
func CopiesSecretData(annotation string) bool {
	decoded, _ := decodeText(annotation)
	return secretCopy.MatchString(annotation) || secretCopy.MatchString(decoded)
}

// copiesEnv reports whether an annotation is a copy of a manifest with env values.
func copiesEnv(annotation string) bool {
	return strings.Contains(annotation, `"env"`) && envCopy.MatchString(annotation)
}
