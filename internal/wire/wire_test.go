package wire

import (
	"encoding/json"
	"math/big"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

const open = "open"

func tree(t *rapid.T, depth int) any {
	switch sort := rapid.IntRange(0, 3).Draw(t, "sort"); {
	case sort == 0 && depth > 0:
		fields := map[string]any{}
		for _, key := range rapid.SliceOfN(rapid.String(), 0, 4).Draw(t, "keys") {
			fields[key] = tree(t, depth-1)
		}
		return fields
	case sort == 1 && depth > 0:
		items := make([]any, rapid.IntRange(0, 4).Draw(t, "length"))
		for i := range items {
			items[i] = tree(t, depth-1)
		}
		return items
	}
	return rapid.SampledFrom([]any{
		nil, payload.Unknown{}, true, "", "12", "é<", json.Number("0"), json.Number("-300"), json.Number("0.5"), json.Number("0.1"),
		json.Number("9007199254740993"), json.Number("123456789012345678901234567890"),
	}).Draw(t, "leaf")
}

func byLibrary(t require.TestingT, value tftypes.Value) []byte {
	encoded, err := tfprotov6.NewDynamicValue(tftypes.DynamicPseudoType, value)
	require.NoError(t, err)
	return encoded.MsgPack
}

func TestBothDirectionsAgreeWithTheLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := tree(t, 4)
		value, err := payload.Encode(want)
		require.NoError(t, err)
		decoded, err := Decode(byLibrary(t, value))
		require.NoError(t, err)
		assert.Equal(t, want, decoded)

		encoded, err := Encode(want)
		require.NoError(t, err)
		read, err := tfprotov6.DynamicValue{MsgPack: encoded}.Unmarshal(tftypes.DynamicPseudoType)
		require.NoError(t, err)
		assert.Equal(t, byLibrary(t, value), byLibrary(t, read))
	})
}

func TestCollectionsAndTypedNullsDecode(t *testing.T) {
	numbers := tftypes.List{ElementType: tftypes.Number}
	like := tftypes.Map{ElementType: tftypes.Tuple{ElementTypes: []tftypes.Type{numbers, tftypes.Set{ElementType: tftypes.String}, numbers, numbers}}}
	want := map[string]any{"a": []any{[]any{json.Number("0.1"), nil}, []any{"1"}, nil, payload.Unknown{}}}
	value, err := payload.EncodeLike(want, like)
	require.NoError(t, err)
	require.True(t, value.Type().Equal(like))
	decoded, err := Decode(byLibrary(t, value))
	require.NoError(t, err)
	assert.Equal(t, want, decoded)

	_, err = Decode(byLibrary(t, tftypes.NewValue(tftypes.Number, new(big.Float).SetInf(false))))
	assert.ErrorContains(t, err, "too large")
}

func TestAStoredValueIsTakenOnlyIfNoTypeWouldBeLost(t *testing.T) {
	got, _, ok := FromState([]byte(`{"value": {"a": [1.50, null]}, "type": ["object", {"a": ["tuple", ["number", "dynamic"]]}]}`))
	require.True(t, ok)
	assert.Equal(t, map[string]any{"a": []any{json.Number("1.5"), nil}}, got)
	for _, stored := range []string{
		`{"value":["a"],"type":["list","string"]}`, `{"value":[null],"type":["tuple",["string"]]}`,
		`{"value":[{"value":1,"type":"number"}],"type":["tuple",["dynamic"]]}`, `null`, `{`,
	} {
		_, _, ok := FromState([]byte(stored))
		assert.False(t, ok, stored)
	}
}

func TestSplitKeepsNullAttributes(t *testing.T) {
	object := tftypes.Object{AttributeTypes: map[string]tftypes.Type{open: tftypes.DynamicPseudoType}}
	encoded, err := tfprotov6.NewDynamicValue(object, tftypes.NewValue(object, map[string]tftypes.Value{open: tftypes.NewValue(tftypes.DynamicPseudoType, nil)}))
	require.NoError(t, err)
	attributes, err := Split(encoded.MsgPack)
	require.NoError(t, err)
	joined, err := Join(attributes)
	require.NoError(t, err)
	assert.Equal(t, encoded.MsgPack, joined)
}
