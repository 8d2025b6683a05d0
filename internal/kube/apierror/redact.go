package apierror

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/writeonly"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

const redacted = "(hidden)"

// Redactor removes one object's hidden and write-only values from the server's messages. It knows the values of each
// version of the object that was passed to Note. It is safe for concurrent use.
type Redactor struct {
	mask      morph.Mask
	writeOnly map[string]any
	outline   any

	mu       sync.Mutex
	versions []map[string]any
}

// NewRedactor returns a redactor for three sorts of value: those that the mask hides, the configured write-only values,
// and the live values at the paths of an earlier write-only outline.
func NewRedactor(mask morph.Mask, writeOnly map[string]any, outline any) *Redactor {
	return &Redactor{mask: mask, writeOnly: writeOnly, outline: outline}
}

// Note adds versions of the object whose hidden values are to be redacted: manifests, bodies or live objects.
func (r *Redactor) Note(versions ...map[string]any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.versions = append(r.versions, versions...)
}

// Text returns text without the values. The names stay readable, also where a value happens to be one or a part of one.
func (r *Redactor) Text(text string, names ...string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	secrets := appendScalars(slices.Clone(r.mask.Values()), r.writeOnly)
	for _, version := range r.versions {
		secrets = appendHiddenScalars(secrets, version, r.mask)
		if r.outline != nil {
			kept, _ := writeonly.Pick(version, r.outline)
			secrets = appendScalars(secrets, kept)
		}
	}
	return redactSecrets(text, secrets, names...)
}

// Message returns the server's message, redacted, and without the parts that only repeat the request.
func (r *Redactor) Message(e *Error) string {
	if e.Foreign {
		// Redact the whole page before it is truncated. A page may echo the request, and a truncated value would no
		// longer be found.
		return describeHTTPAnswer(e.Code, r.Text(e.Page))
	}
	switch e.Reason() {
	case Denied:
		return r.Text(e.Message)
	case TooLarge:
		return r.Text(grpcCode.compiled().ReplaceAllString(e.Message, "etcd: "))
	case Mistyped:
		_, fault, found := strings.Cut(e.Message, "): ")
		if !found {
			fault = e.Message
		}
		return r.Text(strings.TrimPrefix(goValue.compiled().ReplaceAllString(fault, ""), "."))
	}
	return r.Text(firstLine(e.Message))
}

// Causes returns each cause as "field: what is wrong".
// ArgumentFor, if set, gives the path under which the user wrote a field, or nil.
func (r *Redactor) Causes(argumentFor func(morph.Path) morph.Path, causes ...Cause) []string {
	var lines []string
	for _, cause := range causes {
		if line := r.formatCause(cause, argumentFor); !messageMatches(cause.Message, unchecked) && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

func (r *Redactor) formatCause(c Cause, argumentFor func(morph.Path) morph.Path) string {
	path, field, message := c.Path(), c.Field, c.withoutCompound()
	isWriteOnly := path != nil && path.Get(r.writeOnly) != nil
	if isWriteOnly || r.mask.Hides(path) {
		message = c.withoutValue()
	}
	if path != nil {
		field = path.String()
	}
	if path != nil && argumentFor != nil {
		field = cmp.Or(argumentFor(path).String(), field)
	}
	if slices.Contains([]string{"", "<nil>", "[]"}, field) {
		return r.Text(message)
	}
	return field + ": " + r.Text(message)
}

func appendHiddenScalars(found []string, object map[string]any, mask morph.Mask) []string {
	mask.Replace(object, nil, func(_ morph.Path, hidden any) any {
		found = appendScalars(found, hidden)
		return nil
	})
	return found
}

// appendScalars appends the strings and numbers of a tree, and the credentials inside those strings.
func appendScalars(found []string, tree any) []string {
	switch tree := tree.(type) {
	case map[string]any:
		for _, value := range tree {
			found = appendScalars(found, value)
		}
	case []any:
		for _, item := range tree {
			found = appendScalars(found, item)
		}
	case string:
		// A message may quote the password of a URL without the rest.
		return append(append(found, tree), morph.Credentials(tree)...)
	case json.Number:
		return append(found, string(tree))
	}
	return found
}

// Scrub takes out each secret in every spelling.
func Scrub(text string, secrets ...string) string { return redactSecrets(text, secrets) }

// redactSecrets takes out each secret in every spelling, except from within the names.
func redactSecrets(text string, secrets []string, names ...string) string {
	var all []string
	for _, secret := range secrets {
		all = append(all, listEncodings(secret)...)
	}
	slices.SortFunc(all, longestFirst)
	// Sort the longest names first, so that a name is not split at a shorter name that it contains.
	names = slices.SortedFunc(slices.Values(names), longestFirst)
	for _, secret := range all {
		if secret != "" && strings.Contains(text, secret) {
			text = redactOutsideNames(names, text, secret)
		}
	}
	return text
}

func longestFirst(a, b string) int { return cmp.Compare(len(b), len(a)) }

// redactOutsideNames redacts a secret from the text, except inside the names that contain the secret. Other names are
// not protected, because a secret that contains a name would then be cut in two and not be found.
func redactOutsideNames(names []string, text, secret string) string {
	for i, name := range names {
		if !strings.Contains(name, secret) || !strings.Contains(text, name) {
			continue
		}
		parts := strings.Split(text, name)
		for j, part := range parts {
			parts[j] = redactOutsideNames(names[i+1:], part, secret)
		}
		return strings.Join(parts, name)
	}
	return redactOccurrences(text, secret)
}

// redactOccurrences redacts one encoding of a secret. A short secret, such as "1" or "info", is likely to occur by
// chance, so it is redacted only where it is quoted or is a whole word.
func redactOccurrences(text, secret string) string {
	const word, unmistakable = 4, 8
	switch {
	case len(secret) >= unmistakable:
		return strings.ReplaceAll(text, secret, redacted)
	case len(secret) >= word:
		return regexp.MustCompile(`(^|\W)`+regexp.QuoteMeta(secret)+`($|\W)`).ReplaceAllString(text, "${1}"+redacted+"${2}")
	}
	return strings.NewReplacer(`"`+secret+`"`, redacted, "'"+secret+"'", redacted).Replace(text)
}

// listEncodings returns the forms in which a message may quote a secret: plain, base64-encoded or decoded, escaped for
// Go or JSON, and line by line.
func listEncodings(secret string) []string {
	plain := []string{secret}
	if decoded, err := base64.StdEncoding.DecodeString(secret); err == nil && utf8.Valid(decoded) {
		plain = append(plain, string(decoded))
	}
	all := []string{base64.StdEncoding.EncodeToString([]byte(secret))}
	for _, text := range plain {
		inGo := strconv.Quote(text)
		inJSON, _ := json.Marshal(text)
		all = append(all, text, inGo[1:len(inGo)-1], string(inJSON[1:len(inJSON)-1]))
		for line := range strings.Lines(text) {
			all = append(all, strings.TrimSpace(line))
		}
	}
	return all
}
