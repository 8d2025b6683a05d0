package payload_test

import (
	"encoding/json"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func parse(t require.TestingT, text string) any {
	tree, err := payload.Parse([]byte(text))
	require.NoError(t, err)
	return tree
}

func TestNumbersHaveOneSpelling(t *testing.T) {
	for written, spelled := range map[string]string{
		"0": "0", "-0": "0", "-0.0": "0", "0e999999999": "0", "1e-999999999": "0",
		"1.0": "1", "1.50": "1.5", "1e3": "1000", "1E-3": "0.001", "-12.5e1": "-125", "0.1": "0.1",
		"9007199254740993": "9007199254740993", "9007199254740993.0": "9007199254740993",
		"1e23": "100000000000000000000000", "0.12345678901234567890123": "0.12345678901234567890123",
	} {
		assert.Equal(t, []any{json.Number(spelled)}, parse(t, "["+written+"]"), written)
	}
}

func TestEndlessDigitsAreRoundedOrRefused(t *testing.T) {
	digits := strings.Repeat("3", 1<<20)

	assert.Equal(t, json.Number("0.3333333333333333"), parse(t, "0."+digits))
	_, err := payload.Parse([]byte(digits))
	assert.ErrorContains(t, err, "too large")
}

func TestParseRefusesWhatIsNotOneValue(t *testing.T) {
	for _, text := range []string{"", "{", "{} {}", "{}]", "a: 1", "1e999999999", `{"a": [-1e400]}`} {
		_, err := payload.Parse([]byte(text))
		assert.Error(t, err, text)
	}
}

func TestDecodeForgetsTheCollectionTypes(t *testing.T) {
	text := []tftypes.Value{tftypes.NewValue(tftypes.String, "a"), tftypes.NewValue(tftypes.String, tftypes.UnknownValue)}
	for _, c := range []struct {
		value tftypes.Value
		tree  any
	}{
		{tftypes.NewValue(tftypes.List{ElementType: tftypes.String}, text), []any{"a", payload.Unknown{}}},
		{tftypes.NewValue(tftypes.Set{ElementType: tftypes.String}, text), []any{"a", payload.Unknown{}}},
		{tftypes.NewValue(tftypes.Set{ElementType: tftypes.String}, []tftypes.Value{}), []any{}},
		{tftypes.NewValue(tftypes.Map{ElementType: tftypes.String}, map[string]tftypes.Value{"k": text[0]}), map[string]any{"k": "a"}},
		{tftypes.NewValue(tftypes.Map{ElementType: tftypes.String}, nil), nil},
		{tftypes.NewValue(tftypes.Number, 0.1), json.Number("0.1")},
		{tftypes.NewValue(tftypes.Number, math.Copysign(0, -1)), json.Number("0")},
	} {
		tree, err := payload.Decode(c.value)
		require.NoError(t, err)
		assert.Equal(t, c.tree, tree)
	}
}

func TestDecodeRefusesInfinity(t *testing.T) {
	infinite := tftypes.NewValue(tftypes.Number, big.NewFloat(math.Inf(1)))

	_, err := payload.Decode(tftypes.NewValue(tftypes.List{ElementType: tftypes.Number}, []tftypes.Value{infinite}))

	require.ErrorContains(t, err, "too large")
}

func TestEncodeRefusesWhatIsNoTree(t *testing.T) {
	for _, tree := range []any{1, []any{1.5}, map[string]any{"a": []string{}}, json.Number("one"), json.Number("Inf")} {
		_, err := payload.Encode(tree)
		assert.Error(t, err, "%#v", tree)
	}
}

func TestEncodeLikeKeepsATypeOnlyWhereTheTreeFits(t *testing.T) {
	list, set := tftypes.List{ElementType: tftypes.String}, tftypes.Set{ElementType: tftypes.String}
	texts := tftypes.Map{ElementType: tftypes.String}
	tuple := func(types ...tftypes.Type) tftypes.Type { return tftypes.Tuple{ElementTypes: types} }
	object := func(a tftypes.Type) tftypes.Type {
		return tftypes.Object{AttributeTypes: map[string]tftypes.Type{"a": a}}
	}
	for _, c := range []struct {
		text       string
		like, want tftypes.Type
	}{
		{`["a", null]`, list, list},
		{`[]`, set, set},
		{`{"a": null}`, texts, texts},
		{`{"a": ["x"]}`, object(list), object(list)},
		{`null`, list, list},
		{`{"a": null}`, nil, object(tftypes.DynamicPseudoType)},
		{`["a", 1]`, list, tuple(tftypes.String, tftypes.Number)},
		{`["a", "a"]`, set, tuple(tftypes.String, tftypes.String)},
		{`{"a": true}`, texts, object(tftypes.Bool)},
		{`[[], []]`, tuple(list), tuple(list, tftypes.Tuple{ElementTypes: []tftypes.Type{}})},
		{`"a"`, list, tftypes.String},
	} {
		value, err := payload.EncodeLike(parse(t, c.text), c.like)
		require.NoError(t, err)
		assert.Equal(t, c.want.String(), value.Type().String(), c.text)
	}
}

func TestUnknownsAreFoundAtAnyDepthAndEqualNothing(t *testing.T) {
	tree := map[string]any{"a": []any{map[string]any{"b": payload.Unknown{}}}}

	assert.False(t, payload.Known(tree))
	assert.False(t, payload.Equal(tree, tree))
	assert.True(t, payload.Known(parse(t, `{"a": [{"b": null}]}`)))
}

func TestEqualTellsShapesAndTypesApart(t *testing.T) {
	texts := []string{`null`, `{}`, `[]`, `""`, `0`, `"0"`, `false`, `{"a": null}`, `{"b": null}`, `[null]`, `[1, 2]`, `[2, 1]`}
	for _, a := range texts {
		for _, b := range texts {
			assert.Equal(t, a == b, payload.Equal(parse(t, a), parse(t, b)), "%s and %s", a, b)
		}
	}
}
