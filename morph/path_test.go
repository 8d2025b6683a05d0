package morph

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

func paths(t testing.TB, texts ...string) (parsed []Path) {
	t.Helper()
	for _, text := range texts {
		path, err := ParsePath(text)
		require.NoError(t, err)
		parsed = append(parsed, path)
	}
	return parsed
}

func TestAPathIsWrittenInItsPlainestForm(t *testing.T) {
	for text, want := range map[string]string{
		`spec.ports[0].port`:            `spec.ports[0].port`,
		`metadata.annotations["a.b/c"]`: `metadata.annotations["a.b/c"]`,
		`data ["key-1"]`:                `data.key-1`,
		`spec.users[*].password`:        `spec.users[*].password`,
		`data["0"]`:                     `data["0"]`,
		`data["$${a}"]`:                 `data["$${a}"]`,
	} {
		assert.Equal(t, want, paths(t, text)[0].String())
	}
}

func TestAMalformedPathIsRefusedWithAnExample(t *testing.T) {
	for _, text := range []string{"", "a..b", "a[", "a[-1]", "a[1.5]", "a[b]", "a.b/c", "a[99999999999]", `a["${b}"]`, "[0]", "a b"} {
		_, err := ParsePath(text)
		assert.ErrorContains(t, err, "spec.ports[0].port", text)
	}
}

func TestAPathCoversWhatLiesBelowIt(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"a", "a"}: true, {"a", "a.b[0]"}: true, {"a[*].b", "a[3].b.c"}: true, {"a[*]", "a.key"}: true,
		{"a.b", "a"}: false, {"a[0]", "a[1]"}: false, {"a[0]", `a["0"]`}: false, {"a[0]", "a[*]"}: false,
	} {
		both := paths(t, pair[:]...)
		assert.Equal(t, want, both[0].Covers(both[1]), pair)
	}
}

func TestExtendingAPathLeavesItsSiblingsAlone(t *testing.T) {
	parent := paths(t, "a.b.c")[0][:2]
	first, second := parent.Field("x"), parent.Item(1)
	assert.Equal(t, "a.b.x", first.String())
	assert.Equal(t, "a.b[1]", second.String())
}

func TestAPathLeadsThroughASchema(t *testing.T) {
	for text, want := range map[string]openapi.Type{
		"spec.replicas": openapi.Integer, "spec.template.spec.containers[2].image": openapi.String,
		"spec.template.spec.containers[*].resources.limits[*]": openapi.Quantity,
		"spec.nothing.below": openapi.Any, "spec[0]": openapi.Any,
	} {
		assert.True(t, paths(t, text)[0].Schema(deploymentSchema).Is(want), text)
		assert.Nil(t, paths(t, text)[0].Schema(nil))
	}
}

func FuzzAParsedPathReadsBack(f *testing.F) {
	for _, seed := range []string{
		`spec.ports[0].port`, `a["b.c/d"][*]`, `é.b`, `a["$${b}"]`, `a["%%{b}"]`, `a["\u0000\u0007\n\"\\"]`, `a["$"]`, `a[1e3]`, `a[""]`, "a[\"\u00a0\"]", "\xd50",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if path, err := ParsePath(text); err == nil {
			assert.Equal(t, path, paths(t, path.String())[0])
		}
	})
}

func FuzzAStoredPathReadsBack(f *testing.F) {
	for _, seed := range []string{`["spec","ports",0,null]`, `[]`, `null`, `[""]`, `[-1]`, `[1.5]`, `[1e40]`, `[{}]`, `"a"`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var path, again Path
		if path.UnmarshalJSON(text) != nil {
			return
		}
		written, err := json.Marshal(path)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(written, &again))
		assert.Equal(t, path, again)
	})
}

func TestAStoredStepIsAKeyOrAWholeIndex(t *testing.T) {
	for _, text := range []string{`[-1]`, `[1.5]`, `[1e40]`, `[true]`, `[[]]`} {
		assert.Error(t, new(Path).UnmarshalJSON([]byte(text)), text)
	}
}
