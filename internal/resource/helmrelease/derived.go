package helmrelease

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// A chart may take a write-only value apart, or spell it otherwise, and no search by value then finds it.
// So it is also rendered with stand-ins for those values, and whatever only the real rendering has is hidden too.

// renderAndTrace renders a draft, and notes what the chart makes of its write-only values.
func (r *release) renderAndTrace(ctx context.Context, d *draft) error {
	if err := r.render(ctx, d); err != nil || len(d.values.writeOnly) == 0 {
		return err
	}
	actual := d
	if d.rendering.HasDraws {
		actual = r.renderWith(ctx, *d, d.values, chart.FirstStandIns)
	}
	other := r.renderWith(ctx, *d, d.values.withStandIns(chart.FirstStandIns), chart.FirstStandIns)
	if other == nil {
		other = r.renderWith(ctx, *d, chosenValues{plain: d.values.plain, reused: d.values.reused}, chart.FirstStandIns)
	}
	if actual == nil || other == nil {
		return nil
	}
	output, otherOutput := actual.revision.output(), other.revision.output()
	if err := d.refuseWriteOnlyNames(output, otherOutput); err != nil {
		return err
	}
	d.values.derived = pathsOfOtherTexts(output, otherOutput, d.revision.shortestDerived())
	d.revision.note.Derived = d.values.derived
	d.revision.hidden = slices.Concat(d.revision.hidden, d.revision.derivedValues())
	return nil
}

// output returns a revision's manifests by key, and the lines of its notes.
func (r *revision) output() map[string]any {
	var lines []any
	for line := range strings.Lines(r.Info.Notes) {
		lines = append(lines, strings.TrimSpace(line))
	}
	tree := map[string]any{"notes": lines}
	for _, desired := range r.content.Objects {
		tree[desired.Key] = desired.Manifest
	}
	return tree
}

func (r *revision) derivedValues() []string {
	if len(r.note.Derived) == 0 {
		return nil
	}
	return textsAt(r.output(), r.note.Derived, 1)
}

func (r *revision) writeOnlyTexts() []string {
	return textsAt(asTree(r.values()), r.note.WriteOnly, 1)
}

// shortestDerived is the least length of a derived text that is hidden. It is short enough for each write-only value in another spelling.
func (r *revision) shortestDerived() int {
	shortest := shortestGuess
	for _, text := range r.writeOnlyTexts() {
		shortest = min(shortest, len(text))
	}
	return shortest
}

// refuseWriteOnlyNames refuses a write-only value that ends up in an object's name or a map's key, since the state has to record both.
// Other is the output with stand-ins for those values.
func (d *draft) refuseWriteOnlyNames(output, other map[string]any) error {
	common, values := keysIn(other), asTree(d.revision.values())
	for key := range keysIn(output) {
		for _, path := range d.revision.note.WriteOnly {
			if text := payload.Text(path.Get(values)); text != "" && !common[key] && strings.Contains(key, text) {
				return problem.New("A write-only value would be stored", "The chart %s makes an object's name or a map's key of the write-only value %s, "+
					"and the state has to record both. Nothing was changed. Give that value in set or values instead of set_wo.", d.Source, path)
			}
		}
	}
	return nil
}

// keysIn returns the keys on the way to every value of a tree.
func keysIn(tree map[string]any) map[string]bool {
	keys := map[string]bool{}
	for _, path := range chart.Leaves(tree) {
		for _, key := range path.Keys() {
			keys[key] = true
		}
	}
	return keys
}

// pathsOfOtherTexts returns where a tree has a text that the other tree has nowhere.
func pathsOfOtherTexts(tree, other map[string]any, shortest int) []morph.Path {
	isCommon := map[string]bool{}
	for _, text := range textsAt(other, chart.Leaves(other), shortest) {
		isCommon[text] = true
	}
	return slices.DeleteFunc(chart.Leaves(tree), func(path morph.Path) bool {
		text := payload.Text(path.Get(tree))
		return len(text) < shortest || isCommon[text]
	})
}

// guessDerived returns where another program's record has a text that resembles a write-only value. Its chart cannot be rendered
// again, so this goes by what the two share, in any letter case and with either decoded from base64.
func (r *revision) guessDerived() []morph.Path {
	var secrets []string
	for _, text := range r.writeOnlyTexts() {
		secrets = append(secrets, readingsOf(text)...)
	}
	if len(secrets) == 0 {
		return nil
	}
	output := r.output()
	return slices.DeleteFunc(chart.Leaves(output), func(path morph.Path) bool {
		return !slices.ContainsFunc(readingsOf(payload.Text(path.Get(output))), func(text string) bool {
			return slices.ContainsFunc(secrets, func(secret string) bool { return resembles(text, secret) })
		})
	})
}

// readingsOf returns a text in lower case, and also what it stands for if it is base64.
func readingsOf(text string) []string {
	readings := []string{strings.ToLower(text)}
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && len(decoded) > 0 && utf8.Valid(decoded) {
		readings = append(readings, strings.ToLower(string(decoded)))
	}
	return readings
}

// resembles reports whether a text is the secret or a part of it, or has its beginning or its end.
func resembles(text, secret string) bool {
	if len(text) < shortestGuess || len(secret) < shortestGuess {
		return text == secret
	}
	return strings.Contains(secret, text) || strings.Contains(text, secret[:shortestGuess]) || strings.Contains(text, secret[len(secret)-shortestGuess:])
}
