package morph

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/oracle"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

// story is a custom object that is applied and then edited.
type story struct {
	dice
	root          *openapi.Schema
	before, after map[string]any
	options       Options
	computed      []Path
}

// forAllStories tells several stories for each of rapid's checks, whose default number is too low for rare shapes.
func forAllStories(t *testing.T, property func(s story)) {
	t.Helper()
	rapid.Check(t, func(t *rapid.T) {
		for range 15 {
			s := newStory(dice{t})
			before, after := clone(s.before), clone(s.after)
			property(s)
			require.Equal(t, []any{before, after}, []any{s.before, s.after}, "a manifest was mutated")
		}
	})
}

func newStory(d dice) story {
	spec := d.structSchema(3)
	s := story{dice: d, before: widget(d.value(spec))}
	s.after = widget(d.edit(s.before["spec"], spec))
	if !d.oneIn(5) {
		s.root = &openapi.Schema{Type: openapi.Object, Open: true, Fields: map[string]*openapi.Schema{"spec": spec}}
	}
	s.options = Options{Status: d.oneIn(4), Sensitive: d.patterns(oneOf(d, s.before, s.after)), Shape: oneOf(d, Shallow, Compact, Hashicorp)}
	s.computed = d.patterns(oneOf(d, s.before, s.after))
	return s
}

func widget(spec any) map[string]any {
	return map[string]any{
		"apiVersion": "example.test/v1", "kind": "Widget", "spec": spec,
		"metadata": map[string]any{"name": "w", "namespace": "shop"},
	}
}

func (s story) body(manifest map[string]any) map[string]any {
	body, _ := Body(manifest, s.root)
	return body
}

// faithful is a server that stores just what it is sent.
func (s story) faithful(manifest map[string]any) map[string]any {
	live := s.body(manifest)
	live["metadata"] = map[string]any{"name": "w", "namespace": "shop", "uid": "1", "resourceVersion": fmt.Sprint(manifest)}
	return live
}

func (s story) meddling(manifest map[string]any) map[string]any {
	return s.meddle(s.faithful(manifest), s.root)
}

func (s story) show(live map[string]any, earlier any) View {
	original := clone(live)
	view := Show(live, s.root, s.options, earlier)
	require.Equal(s, original, live, "Show mutated the live object")
	return view
}

func (s story) plan(prior View, after any) View {
	original := clone(both(prior))
	planned := PlanUpdate(Update{Before: s.before, After: after, Prior: prior, Computed: s.computed}, s.options)
	require.Equal(s, original, both(prior), "PlanUpdate mutated the prior view")
	return planned
}

func both(view View) any { return map[string]any{"object": view.Object, "hidden": view.Hidden} }

func (s story) String() string {
	return fmt.Sprintf("before %v\nafter %v\noptions %+v, computed %v", s.before["spec"], s.after["spec"], s.options, s.computed)
}

func (s story) requireAgreement(first, second View) {
	require.NoError(s, oracle.SecondPlan(oracle.Value(both(first)), oracle.Value(both(second))), s)
	result, _ := Conform(both(second), both(s.show(s.meddling(s.after), second.Object)))
	require.NoError(s, oracle.Result(oracle.Value(both(second)), oracle.Value(result)), s)
}

func TestTerraformAcceptsEveryCreate(t *testing.T) {
	forAllStories(t, func(s story) {
		s.requireAgreement(PlanCreate(s.veil(s.after), s.options), PlanCreate(s.after, s.options))
	})
}

func TestTerraformAcceptsEveryUpdate(t *testing.T) {
	forAllStories(t, func(s story) {
		prior := s.show(s.meddling(s.before), nil)
		s.requireAgreement(s.plan(prior, s.veil(s.after)), s.plan(prior, s.after))
	})
}

func TestTerraformAcceptsUnknownsThatTurnOutUnchanged(t *testing.T) {
	forAllStories(t, func(s story) {
		prior := s.show(s.meddling(s.before), nil)
		first := s.plan(prior, s.veil(s.before))
		s.requireAgreement(first, s.plan(prior, s.before))
		require.NoError(s, oracle.SecondPlan(oracle.Value(both(first)), oracle.Value(both(prior))), s)
	})
}

func TestAFaithfulServerLeavesNothingStale(t *testing.T) {
	forAllStories(t, func(s story) {
		created := s.requireFresh(PlanCreate(s.before, s.options), s.before)
		s.requireFresh(s.plan(created, s.after), s.after)
	})
}

func (s story) requireFresh(planned View, manifest map[string]any) View {
	view := s.show(s.faithful(manifest), planned.Object)
	result, contradicted := Conform(both(planned), both(view))
	require.Empty(s, contradicted, s)
	require.Equal(s, both(view), result, s)
	require.Equal(s, view, s.show(s.faithful(manifest), view.Object), "a refresh changed the view")
	return view
}

func TestNoAnswerToAnApplyIsDrift(t *testing.T) {
	forAllStories(t, func(s story) {
		body, live := s.body(s.before), s.meddling(s.before)
		require.Empty(s, NewBaseline(body, live, s.root).Drift(body, live, s.root), s)
	})
}

func TestWhatOthersAddIsNoDrift(t *testing.T) {
	forAllStories(t, func(s story) {
		body, live := s.body(s.before), s.faithful(s.before)
		require.Empty(s, NewBaseline(body, live, s.root).Drift(body, s.add(live, s.root), s.root), s)
	})
}

func TestAnyChangeToASetPathIsDriftThatShowsInTheManifest(t *testing.T) {
	forAllStories(t, func(s story) {
		body, live := s.body(s.before), s.faithful(s.before)
		paths := specPaths(body, func(value any) bool { return value != nil })
		if len(paths) == 0 {
			return
		}
		changed := oneOf(s.dice, paths...)
		drifted := replaceAt(live, changed, oneOf[any](s.dice, "changed", nil))
		drift := NewBaseline(body, live, s.root).Drift(body, drifted, s.root)
		require.NotEmpty(s, drift, "%s\nchanged %s", s, changed)
		for _, d := range drift {
			require.True(s, d.Path.Covers(changed) || changed.Covers(d.Path), "%s drifted, but %s changed", d.Path, changed)
		}
		require.NotEqual(s, s.before, WriteDrift(s.before, body, drift, NewMask(body, s.options.Sensitive)), s)
		require.Equal(s, s.body(s.before), body, "the body was mutated")
	})
}

func replaceAt(object map[string]any, at Path, with any) map[string]any {
	return rebuild(object, nil, func(value any, path Path) any {
		if slices.Equal(path, at) {
			return with
		}
		return value
	}).(map[string]any)
}

func TestHiddenValuesShowNowhere(t *testing.T) {
	const secret = "s3cr3t"
	forAllStories(t, func(s story) {
		plant := func(object map[string]any) map[string]any {
			return rebuild(object, nil, func(value any, path Path) any {
				if AnyCovers(s.options.Sensitive, path) && !isContainer(value) {
					return secret
				}
				return value
			}).(map[string]any)
		}
		body, live := s.body(s.before), plant(s.meddling(s.before))
		view := s.show(live, nil)
		drifted := WriteDrift(s.before, body, Baseline{}.Drift(body, live, s.root), NewMask(live, s.options.Sensitive))
		shown := []any{view.Object, s.plan(view, plant(s.after)).Object, PlanCreate(plant(s.after), s.options).Object, drifted}
		require.NotContains(s, fmt.Sprint(shown), secret, s)
		for _, path := range specPaths(live, func(value any) bool { return payload.Equal(value, secret) }) {
			require.Equal(s, secret, path.Get(view.Hidden), "%s is not readable", path)
		}
	})
}
