package morph

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func parsed(t *testing.T, text string) map[string]any {
	tree, err := payload.Parse([]byte(text))
	require.NoError(t, err)
	return payload.Object(tree)
}

func TestASelectorIsReadWrittenAndStored(t *testing.T) {
	for text, want := range map[string]string{
		`a[name="x"].b`: `a[name="x"].b`, `a[ port = "80" ][on=true][0]`: `a[port=80][on="true"][0]`,
		`a["k=v"][id="]=\""]["b.c"]`: `a["k=v"][id="]=\""]["b.c"]`, `a[*].b[n="080"]`: `a[*].b[n="080"]`,
	} {
		path := paths(t, text)[0]
		assert.Equal(t, want, path.String())
		stored, err := json.Marshal(path)
		require.NoError(t, err)
		var again Path
		require.NoError(t, json.Unmarshal(stored, &again))
		assert.Equal(t, path, again)
	}
	for _, text := range []string{`a[name=x]`, `a[name=="x"]`, `a[name=]`, `a[name=null]`, `a[name="x"`, `[name="x"]`, `a[name="x"]b`, `a[b.c="x"]`, `a[n=1+1]`, `a=b`} {
		_, err := ParsePath(text)
		assert.ErrorContains(t, err, `[name="http"]`, text)
	}
}

func TestASelectorPicksEveryItemWithTheValue(t *testing.T) {
	tree := parsed(t, `{"ports": [{"port": 80}, {"port": 53, "protocol": "TCP"}, {"port": "53"}, 7], "map": {"a": {"port": 53}}}`)
	all := paths(t, "ports[port=53].protocol", "ports[port=1]", "map[port=53]", "other[*]")
	assert.Equal(t, []string{"ports[1].protocol", "ports[2].protocol", "other[*]"}, Texts(Resolve(all, tree)))
	assert.Equal(t, "TCP", all[0].Get(tree))
	assert.Equal(t, "UDP", KnownPath("ports[1].protocol").Get(all[0].Set(tree, "UDP")))
	assert.Len(t, Remove(tree, paths(t, "ports[port=53]"))["ports"], 2)
}

func TestVisiblePathsShowOnlyWhatNothingElseHides(t *testing.T) {
	pod := parsed(t, `{"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [{"env": [
		{"name": "A", "value": "a"}, {"name": "B", "value": "b"}, {"name": "C", "value": "c"}]}]}}`)
	shown := func(options Options) (values []any) {
		for _, item := range payload.List(KnownPath("spec.containers[0].env").Get(Show(pod, nil, options, nil).Object)) {
			values = append(values, payload.At(item, "value"))
		}
		return values
	}
	b := paths(t, `spec.containers[*].env[name="B"].value`)
	assert.Equal(t, []any{HiddenValue, "b", HiddenValue}, shown(Options{Visible: b}))
	assert.Equal(t, []any{"a", HiddenValue, "c"}, shown(Options{Visible: paths(t, "spec"), Sensitive: b}))
	assert.Equal(t, []any{"a", HiddenValue, "c"}, shown(Options{Shape: Hashicorp, Sensitive: b}))

	secret := parsed(t, `{"apiVersion": "v1", "kind": "Secret", "data": {"a": "Yg=="}}`)
	assert.Equal(t, HiddenValue, payload.At(Show(secret, nil, Options{Visible: paths(t, "data", "data.a")}, nil).Object, "data", "a"))
	assert.Equal(t, "Yg==", payload.At(Show(secret, nil, Options{Unmasked: true}, nil).Object, "data", "a"))
}

func TestAPickedValueStaysHiddenWhenItsItemMoves(t *testing.T) {
	body := parsed(t, `{"users": [{"role": "guest", "key": "g"}, {"role": "admin", "key": "secret"}]}`)
	live := parsed(t, `{"users": [{"role": "admin", "key": "secret"}, {"role": "guest", "key": "g"}]}`)
	mask := NewMask(body, paths(t, `users[role="admin"].key`))
	for _, shown := range []any{mask.resolvedFor(live).concealHidden(live, live), WriteDrift(body, body, Baseline{}.Drift(body, live, nil), mask)} {
		text, err := json.Marshal(shown)
		require.NoError(t, err)
		assert.NotContains(t, string(text), "secret")
	}
}

func TestAPlanLeavesOpenWhatASelectorMayPick(t *testing.T) {
	before := parsed(t, `{"apiVersion": "a.test/v1", "kind": "A", "metadata": {"name": "a"}, "spec": {"users": [
		{"role": "admin", "word": "secret"}, {"role": "guest", "word": "open"}, {"role": "robot", "word": "beep"}]}}`)
	options := Options{Sensitive: paths(t, `spec.users[role="admin"].word`)}
	view := PlanUpdate(Update{
		Before: before, After: KnownPath("spec.users[0].role").Set(before, "guest"), Prior: Show(before, nil, options, nil),
	}, options)
	assert.Equal(t, unknown, KnownPath("spec.users[0]").Get(view.Object))
	assert.Equal(t, unknown, view.Hidden)

	view = PlanUpdate(Update{Before: before, After: before, Prior: Show(before, nil, options, nil), Computed: paths(t, `spec.users[role="robot"].word`)}, options)
	assert.Equal(t, "open", KnownPath("spec.users[1].word").Get(view.Object))
	assert.Equal(t, unknown, KnownPath("spec.users[2].word").Get(view.Object))
}
