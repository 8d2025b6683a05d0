package payload_test

import (
	"encoding/json"
	"math"
	"strconv"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func numbers() *rapid.Generator[any] {
	texts := rapid.OneOf(
		rapid.StringMatching(`0|-?[1-9][0-9]{0,60}`),
		// A long decimal that ends in 5 may be a float64 exactly, which the protocol shortens.
		rapid.StringMatching(`-?(0|[1-9][0-9]{0,20})\.[0-9]{0,30}[1-46-9]`),
		rapid.Map(rapid.Float64Range(math.SmallestNonzeroFloat64, math.MaxFloat64), func(f float64) string {
			return strconv.FormatFloat(f, 'f', -1, 64)
		}),
	)
	return rapid.Map(texts, func(text string) any { return json.Number(text) })
}

func trees(depth int) *rapid.Generator[any] {
	leaves := rapid.OneOf(numbers(), rapid.String().AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil))
	if depth == 0 {
		return leaves
	}
	inner := trees(depth - 1)
	return rapid.OneOf(rapid.MapOfN(rapid.String(), inner, 0, 4).AsAny(), rapid.SliceOfN(inner, 0, 4).AsAny(), leaves)
}

func overTheWire(t require.TestingT, value tftypes.Value) tftypes.Value {
	sent, err := tfprotov6.NewDynamicValue(tftypes.DynamicPseudoType, value)
	require.NoError(t, err)
	received, err := sent.Unmarshal(tftypes.DynamicPseudoType)
	require.NoError(t, err)
	return received
}

func TestJSONSurvivesTerraformExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, err := json.Marshal(trees(4).Draw(t, "tree"))
		require.NoError(t, err)
		value, err := payload.Encode(parse(t, string(text)))
		require.NoError(t, err)

		for _, value := range []tftypes.Value{value, overTheWire(t, value)} {
			tree, err := payload.Decode(value)
			require.NoError(t, err)
			again, err := json.Marshal(tree)
			require.NoError(t, err)
			require.Equal(t, string(text), string(again))
		}
	})
}

func drawType(t *rapid.T, depth int) tftypes.Type {
	if depth == 0 {
		return rapid.SampledFrom([]tftypes.Type{tftypes.String, tftypes.Number, tftypes.Bool}).Draw(t, "scalar")
	}
	a, b := drawType(t, depth-1), drawType(t, rapid.IntRange(0, depth-1).Draw(t, "depth"))
	return rapid.SampledFrom([]tftypes.Type{
		tftypes.List{ElementType: a}, tftypes.Set{ElementType: a}, tftypes.Map{ElementType: a},
		tftypes.Tuple{ElementTypes: []tftypes.Type{a, b}}, tftypes.Object{AttributeTypes: map[string]tftypes.Type{"a": a, "b": b}},
	}).Draw(t, "type")
}

// drawFitting returns a tree of that type, with nulls and unknowns in it.
func drawFitting(t *rapid.T, like tftypes.Type) any {
	if rapid.IntRange(0, 5).Draw(t, "absent") == 5 {
		return rapid.SampledFrom([]any{nil, payload.Unknown{}}).Draw(t, "absence")
	}
	switch like := like.(type) {
	case tftypes.List:
		return []any{drawFitting(t, like.ElementType), drawFitting(t, like.ElementType)}[:rapid.IntRange(0, 2).Draw(t, "length")]
	case tftypes.Set:
		return []any{drawFitting(t, like.ElementType)}
	case tftypes.Map:
		return map[string]any{rapid.String().Draw(t, "key"): drawFitting(t, like.ElementType)}
	case tftypes.Tuple:
		return []any{drawFitting(t, like.ElementTypes[0]), drawFitting(t, like.ElementTypes[1])}
	case tftypes.Object:
		return map[string]any{"a": drawFitting(t, like.AttributeTypes["a"]), "b": drawFitting(t, like.AttributeTypes["b"])}
	}
	return map[string]*rapid.Generator[any]{
		tftypes.String.String(): rapid.String().AsAny(), tftypes.Number.String(): numbers(), tftypes.Bool.String(): rapid.Bool().AsAny(),
	}[like.String()].Draw(t, "leaf")
}

func encodeLikeKeepsTheTree(t *rapid.T, tree any, like tftypes.Type) tftypes.Type {
	value, err := payload.EncodeLike(tree, like)
	require.NoError(t, err)
	received := overTheWire(t, value)
	again, err := payload.Decode(received)
	require.NoError(t, err)
	require.Equal(t, tree, again)
	return received.Type()
}

func TestEncodeLikeKeepsEveryTypeThatFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		like := drawType(t, 3)
		require.Equal(t, like.String(), encodeLikeKeepsTheTree(t, drawFitting(t, like), like).String())
	})
}

func TestEncodeLikeKeepsATreeThatDoesNotFit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		encodeLikeKeepsTheTree(t, drawFitting(t, drawType(t, 3)), drawType(t, 3))
	})
}
