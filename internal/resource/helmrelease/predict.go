package helmrelease

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/bundle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Terraform plans twice and demands the same values, although a chart may draw at random and look into the cluster.
// So a chart that draws is rendered with two sorts of constant stand-ins, and what differs between the two shows as generated.
// The objects of a template that looks up what may change are unknown.

// The texts that stand for a drawn value. They take turns, so that each upgrade shows the change.
const (
	generatedOnce  = "(generated)"
	generatedAgain = "(generated again)"
)

// generated is a value of an object's text that shows as drawn. It is stored, so its JSON form is a promise.
type generated struct {
	Path morph.Path `json:"path"`
	Text string     `json:"text"`
}

// prediction is what a plan can promise of an upgrade's objects.
type prediction struct {
	// texts is nil if not even the keys are known. A text is a string or unknown.
	texts map[string]any
	// content has the objects, with stand-ins for what is drawn.
	content change.Content
	// redrawn are the keys of each Secret that get new values.
	redrawn map[string][]string
}

// predict needs a rendered draft whose options are the same in both plans.
func (r *release) predict(ctx context.Context, d *draft) prediction {
	first, second := d, d
	if d.rendering.HasDraws || d.values.sendsWriteOnly {
		first, second = r.renderStandIns(ctx, *d, chart.FirstStandIns), r.renderStandIns(ctx, *d, chart.SecondStandIns)
	}
	if first == nil || second == nil {
		return prediction{}
	}
	isUnsettled := func(desired change.Desired) bool {
		return slices.Contains(first.rendering.Unsettled, desired.Origin) || slices.Contains(second.rendering.Unsettled, desired.Origin)
	}
	settled := slices.DeleteFunc(slices.Clone(first.revision.content.Objects), isUnsettled)
	others := slices.DeleteFunc(slices.Clone(second.revision.content.Objects), isUnsettled)
	found := prediction{content: first.revision.content, redrawn: r.redrawnKeys(first, second)}
	if !slices.EqualFunc(settled, others, func(a, b change.Desired) bool { return a.Key == b.Key }) {
		// A name is drawn.
		return found
	}

	visibility := morph.Visibility{Values: slices.Concat(r.hiddenWith(first), second.revision.hidden)}
	texts := r.cleanTexts(settled, visibility)
	if second != first {
		for key, other := range r.cleanTexts(others, visibility) {
			texts[key] = showGenerated(texts[key], findGenerated(texts[key], other, r.prior.Results.Objects[key]), nil)
		}
	}
	maps.Copy(texts, d.definitionTexts())
	found.texts = map[string]any{}
	for key, text := range texts {
		found.texts[key] = text
	}
	for _, read := range r.revisions {
		for _, desired := range read.content.Objects {
			if _, isMember := r.members[desired.Key]; isMember && isUnsettled(desired) && found.texts[desired.Key] == nil {
				found.texts[desired.Key] = payload.Unknown{}
			}
		}
	}
	return found
}

// renderStandIns also has stand-ins for the write-only values that are sent, since an ephemeral value differs between the plans.
func (r *release) renderStandIns(ctx context.Context, d draft, draws chart.Draws) *draft {
	if d.values.sendsWriteOnly {
		return r.renderWith(ctx, d, d.values.withStandIns(draws), draws)
	}
	return r.renderWith(ctx, d, d.values, draws)
}

// renderWith returns nil if the chart does not take the values or the draws.
func (r *release) renderWith(ctx context.Context, d draft, values chosenValues, draws chart.Draws) *draft {
	d.values, d.rendering, d.revision = values, nil, nil
	d.options.Values, d.options.Draws, d.options.SkipsSchema = values.all(r.Library), draws, true
	quiet, _ := problem.Collect(ctx)
	if r.render(quiet, &d) != nil {
		return nil
	}
	return &d
}

// withStandIns returns the values with a constant for each write-only string and number.
func (v chosenValues) withStandIns(draws chart.Draws) chosenValues {
	v.derived, v.writeOnly = nil, payload.Object(mapLeaves(v.writeOnly, func(leaf any) any {
		if _, isFlag := leaf.(bool); isFlag || leaf == nil {
			return leaf
		}
		return writeOnlyStandIns[draws]
	}))
	return v
}

var writeOnlyStandIns = map[chart.Draws]string{chart.FirstStandIns: "awriteonlyvalueb", chart.SecondStandIns: "WRITEONLYSTANDIN"}

// findGenerated returns where the texts of two renderings differ. Stored is the object's text so far.
func findGenerated(first, second, stored string) []generated {
	if first == second {
		return nil
	}
	var found []generated
	before := parseText(stored)
	for _, path := range differingPaths(parseText(first), parseText(second), nil) {
		text := generatedOnce
		if path.Get(before) == generatedOnce {
			text = generatedAgain
		}
		found = append(found, generated{path, text})
	}
	return found
}

// differingPaths returns the outermost paths at which two trees differ in a value or in their shape.
func differingPaths(a, b any, at morph.Path) []morph.Path {
	var paths []morph.Path
	fields, items := payload.Object(a), payload.List(a)
	keys := slices.Sorted(maps.Keys(fields))
	switch {
	case payload.Equal(a, b):
	case fields != nil && (len(at) == 0 || slices.Equal(keys, slices.Sorted(maps.Keys(payload.Object(b))))):
		for _, key := range keys {
			paths = append(paths, differingPaths(fields[key], payload.At(b, key), at.Field(key))...)
		}
	case items != nil && len(items) == len(payload.List(b)):
		for i, item := range items {
			paths = append(paths, differingPaths(item, payload.List(b)[i], at.Item(i))...)
		}
	default:
		paths = append(paths, at)
	}
	return paths
}

// generatedIn returns the values that a planned text shows as drawn.
func generatedIn(text string) []generated {
	if !strings.Contains(text, `"(generated`) {
		return nil
	}
	var found []generated
	tree := parseText(text)
	for _, path := range chart.Leaves(tree) {
		if value := payload.Text(path.Get(tree)); value == generatedOnce || value == generatedAgain {
			found = append(found, generated{path, value})
		}
	}
	return found
}

// showGenerated returns a text with the drawn values as such, except where they have drifted.
func showGenerated(text string, values []generated, drift []object.Drift) string {
	if len(values) == 0 {
		return text
	}
	tree := parseText(text)
	for _, value := range values {
		hasDrifted := slices.ContainsFunc(drift, func(d object.Drift) bool { return d.Path.Covers(value.Path) || value.Path.Covers(d.Path) })
		if !hasDrifted && value.Path.Get(tree) != nil {
			tree = value.Path.Set(tree, value.Text)
		}
	}
	return bundle.Text(tree)
}

// redrawnKeys returns, by Secret, the keys whose live values the chart replaces with drawn ones.
func (r *release) redrawnKeys(first, second *draft) map[string][]string {
	redrawn, others := map[string][]string{}, byKey(second.revision.content.Objects)
	for _, desired := range first.revision.content.Objects {
		if desired.Ref.GroupKind() != kinds.Secret {
			continue
		}
		stored, drawn, other := secretData(r.members[desired.Key].Manifest), secretData(desired.Manifest), secretData(others[desired.Key].Manifest)
		for _, key := range slices.Sorted(maps.Keys(drawn)) {
			isWriteOnly := strings.Contains(payload.Text(drawn[key]), writeOnlyStandIns[chart.FirstStandIns])
			if stored[key] != nil && drawn[key] != other[key] && !isWriteOnly {
				redrawn[desired.Ref.String()] = append(redrawn[desired.Ref.String()], key)
			}
		}
	}
	return redrawn
}

func (p prediction) warnOfRedrawn(ctx context.Context) {
	for _, secret := range slices.Sorted(maps.Keys(p.redrawn)) {
		problem.Warn(ctx, problem.New("A Secret gets new values: "+secret, "The chart generates these keys of %s again in every upgrade, which replaces the values that are in use: %s. "+
			"To keep one, give it in the release's values.", secret, strings.Join(p.redrawn[secret], ", ")))
	}
}

// uncertainKeys returns the keys of the members whose texts the plan does not know.
func (p prediction) uncertainKeys(members bundle.State) []string {
	return slices.DeleteFunc(members.Keys(), func(key string) bool { return p.texts != nil && payload.Known(p.texts[key]) })
}

// unplannedKeys returns the keys of the members that come out otherwise in the apply than in its plan, whose `objects` is given.
func (r *release) unplannedKeys(request change.Request, planned any) []string {
	var keys []string
	wanted := byKey(request.Objects)
	for key, recorded := range request.Recorded {
		text, isShown := payload.At(planned, key).(string)
		desired, isWanted := wanted[key]
		switch {
		case !isShown, isWanted && !recorded.DiffersFrom(desired):
		case !isWanted, text != showGenerated(r.cleanTexts([]change.Desired{desired}, request.Spec.Visibility())[key], generatedIn(text), nil):
			keys = append(keys, key)
		}
	}
	return keys
}
