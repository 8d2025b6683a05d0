package yamldoc_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func write(t require.TestingT, value any) string {
	text, err := yamldoc.Write(value)
	require.NoError(t, err)
	return text
}

func assertReadsBack(t require.TestingT, value any) {
	text := write(t, value)
	require.Equal(t, []any{value, value}, values(read(t, text+"---\n"+text)), text)
}

func TestWriteLaysOutAsKubectlDoes(t *testing.T) {
	value := tree(t, `{"a10": null, "a2": {}, "B": [], "on": [[1, 1e20], {"k": 0.0000001}, 1234567.5, 10000000000000000000],
		"text": ["on", "0644", "1e3", "", "a: b", "a\nb\n", " a\nb", "😀", "`+strings.Repeat("word ", 30)+`end"]}`)
	want, err := kubeyaml.Marshal(value)
	require.NoError(t, err)

	assert.Equal(t, string(want), write(t, value))
	assertReadsBack(t, value)
}

func TestWriteKeepsWhatKubectlWouldChange(t *testing.T) {
	value := tree(t, `{"<<": {"a": 1}, "long": [123456789012345678901234567890, 0.12345678901234567890123]}`)

	assert.Equal(t, "\"<<\":\n  a: 1\nlong:\n- 123456789012345678901234567890\n- 0.12345678901234567890123\n", write(t, value))
}

func TestUnicodeSpacesAndBreaksAreText(t *testing.T) {
	assertReadsBack(t, map[string]any{"\u00a0#": ""})
	assertReadsBack(t, map[string]any{strings.Repeat("k", 2000) + "\u2029": "\n\u2028"})
}

func TestKeysAreInKubectlsOrder(t *testing.T) {
	keys := rapid.StringMatching(`[aBé0019_.-]{0,5}`)
	rapid.Check(t, func(t *rapid.T) {
		prefix := keys.Draw(t, "prefix")
		value := map[string]any{prefix + keys.Draw(t, "one"): true, prefix + keys.Draw(t, "other"): true}
		want, err := kubeyaml.Marshal(value)
		require.NoError(t, err)
		require.Equal(t, string(want), write(t, value))
	})
}

func TestKeysWithNoClearOrderAreAlwaysWrittenAlike(t *testing.T) {
	value := tree(t, `{"a2": 1, "a10": 1, "a1b": 1}`)

	first := write(t, value)
	for range 50 {
		require.Equal(t, first, write(t, value))
	}
}

func TestWriteRefusesWhatCouldNotBeReadBack(t *testing.T) {
	for _, value := range []any{
		[]any{payload.Unknown{}}, map[string]any{"a": json.Number("1" + strings.Repeat("0", 400))}, tree(t, nested(201, "x")),
	} {
		_, err := yamldoc.Write(value)
		assert.ErrorContains(t, err, "cannot be written")
	}
}

func awkwardTrees(depth int) *rapid.Generator[any] {
	pieces := rapid.SampledFrom([]string{
		"\n", "\n", " ", " ", "\t", "\r", "a", "---", "...", "#", ": ", "- ", "'", `"`, `\`, "<<", "on", "0", "1", "e", "_", ".", "~",
		"%YAML ", "\u0085", "\u2028", "\u00a0", "\ufeff", strings.Repeat("word ", 17),
	})
	texts := rapid.OneOf(rapid.Map(rapid.SliceOfN(pieces, 0, 5), func(p []string) string { return strings.Join(p, "") }), rapid.String())
	numbers := rapid.Map(rapid.StringMatching(`-?[1-9][0-9]{0,30}(\.[0-9]{0,30}[1-9])?`), func(s string) any { return json.Number(s) })
	inner := rapid.OneOf(texts.AsAny(), numbers, rapid.SampledFrom([]any{nil, true}))
	if depth > 0 {
		inner = rapid.OneOf(texts.AsAny(), awkwardTrees(depth-1))
	}
	return rapid.OneOf(rapid.MapOfN(texts, inner, 0, 4).AsAny(), rapid.SliceOfN(inner, 0, 4).AsAny())
}

func TestEveryTreeReadsBack(t *testing.T) {
	trees := awkwardTrees(2)
	rapid.Check(t, func(t *rapid.T) { assertReadsBack(t, trees.Draw(t, "tree")) })
}
