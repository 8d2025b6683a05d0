package helmrelease

import (
	"context"
	"slices"
	"strings"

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
	d.values.derived = pathsOfOtherTexts(actual.revision.output(), other.revision.output())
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
	return textsAt(r.output(), r.note.Derived, shortestGuess)
}

// pathsOfOtherTexts returns where a tree has a text that the other tree has nowhere.
func pathsOfOtherTexts(tree, other map[string]any) []morph.Path {
	isCommon := map[string]bool{}
	for _, text := range textsAt(other, chart.Leaves(other), shortestGuess) {
		isCommon[text] = true
	}
	return slices.DeleteFunc(chart.Leaves(tree), func(path morph.Path) bool {
		text := payload.Text(path.Get(tree))
		return len(text) < shortestGuess || isCommon[text]
	})
}
