package lifecycle

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/writeonly"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

const redacted = "(hidden)"

func (o *operation) mask() morph.Mask { return morph.NewMask(o.Manifest, o.Sensitive) }

func (o *operation) hidesValueAt(path morph.Path) bool {
	return o.mask().Hides(path) || path != nil && path.Get(o.secret) != nil
}

// redact removes every hidden and write-only value, old or new, from the server's words.
func (o *operation) redact(text string) string {
	secrets := leaves(nil, o.WriteOnly)
	objects := []map[string]any{o.Manifest, o.body, o.live}
	if o.prior != nil {
		objects = append(objects, o.prior.Manifest)
		if outline := o.prior.Record.WriteOnly; outline != nil {
			kept, _ := writeonly.Pick(o.live, outline)
			secrets = leaves(secrets, kept)
		}
	}
	for _, object := range objects {
		secrets = hiddenLeaves(secrets, object, o.mask())
	}
	return scrub(text, secrets)
}

func hiddenLeaves(found []string, object map[string]any, mask morph.Mask) []string {
	mask.Replace(object, nil, func(_ morph.Path, hidden any) any {
		found = leaves(found, hidden)
		return nil
	})
	return found
}

func leaves(found []string, tree any) []string {
	switch tree := tree.(type) {
	case map[string]any:
		for _, value := range tree {
			found = leaves(found, value)
		}
	case []any:
		for _, item := range tree {
			found = leaves(found, item)
		}
	case string:
		return append(found, tree)
	case json.Number:
		return append(found, string(tree))
	}
	return found
}

// scrub takes out each secret in every spelling. A short one, such as "1" or "info", is
// likely to occur by chance, so it goes only where it is quoted or a word of its own.
func scrub(text string, secrets []string) string {
	const word, unmistakable = 4, 8
	var all []string
	for _, secret := range secrets {
		all = append(all, spellings(secret)...)
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range all {
		switch {
		case secret == "" || !strings.Contains(text, secret):
		case len(secret) >= unmistakable:
			text = strings.ReplaceAll(text, secret, redacted)
		case len(secret) >= word:
			text = regexp.MustCompile(`(^|\W)`+regexp.QuoteMeta(secret)+`($|\W)`).ReplaceAllString(text, "${1}"+redacted+"${2}")
		default:
			text = strings.NewReplacer(`"`+secret+`"`, redacted, "'"+secret+"'", redacted).Replace(text)
		}
	}
	return text
}

func spellings(secret string) []string {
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
