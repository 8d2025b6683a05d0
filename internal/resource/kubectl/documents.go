package kubectl

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Documents are the results of the data sources that split YAML.
type Documents struct {
	// Texts has each document as it was written.
	Texts []string
	// Manifests has each document with sorted keys, under its made-up path.
	Manifests map[string]string
}

// Add splits a text and adds its documents. Origin names the text in messages.
func (d *Documents) Add(ctx context.Context, origin, text string) error {
	if d.Manifests == nil {
		d.Manifests = map[string]string{}
	}
	for _, piece := range split(text) {
		where := fmt.Sprintf("the document at line %d of %s", piece.line, origin)
		if piece.losesItsStart {
			problem.Warn(ctx, problem.New("Text after --- is left out", "In %s, line %d has more than a comment after its ---, and that is in no document. "+
				"Move it to a line of its own.", origin, piece.line-1))
		}
		tree, err := readFirst(piece.text)
		manifest, isObject := tree.(map[string]any)
		switch {
		case err != nil:
			return problem.New("Invalid YAML", "Counted from %s, %w.", where, err)
		case tree == nil, isObject && len(manifest) == 0:
			continue
		case payload.Text(manifest, "kind") == "":
			return problem.New("Invalid manifest", "There is no kind in %s. Give it one, or take it out.", where)
		}
		path := PathOf(cluster.RefOf(manifest))
		if _, isRepeated := d.Manifests[path]; isRepeated {
			return problem.New("Two documents name one object", "%s comes again as %s, and both would have the key %s. Take one out.", cluster.RefOf(manifest), where, path)
		}
		d.Texts, d.Manifests[path] = append(d.Texts, strings.TrimSpace(piece.text)), write(manifest)
	}
	return nil
}

// piece is the text between two separators.
type piece struct {
	text string
	line int
	// losesItsStart says that the separator before it has content on its line.
	losesItsStart bool
}

// split cuts a text as the peers do: at each newline that --- follows, together with the rest of that line.
// So a --- on the first line, or on the line after another, stays at the head of its piece.
func split(text string) []piece {
	// The peers overlook a separator after a lone CR, and so lose every document but the first.
	text = strings.NewReplacer("\r---\r\n", "\n---\r\n", "\r---\r", "\n---\n").Replace(text)
	var pieces []piece
	for next := (piece{line: 1}); text != ""; {
		before, after, _ := strings.Cut(text, "\n---")
		next.text = strings.TrimSpace(before)
		pieces = append(pieces, next)

		var separator string
		separator, text, _ = strings.Cut(after, "\n")
		content := strings.TrimLeft(separator, "- \t\r")
		next = piece{line: next.line + strings.Count(before, "\n") + 2, losesItsStart: content != "" && content[0] != '#'}
		if text == "" && next.losesItsStart {
			pieces = append(pieces, next)
		}
	}
	return pieces
}

// Digest returns the SHA-256 of texts, joined, as the peers' ids have it.
func Digest(texts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(texts, ""))))
}

// Redact returns a message without the values of sensitive_vars, which a template's function may quote.
func Redact(message string, secrets []string) string {
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range secrets {
		if secret != "" {
			pairs = append(pairs, secret, maskedValue, strings.Trim(strconv.Quote(secret), `"`), maskedValue)
		}
	}
	return strings.NewReplacer(pairs...).Replace(message)
}
