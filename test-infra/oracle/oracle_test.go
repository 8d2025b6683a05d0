package oracle

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func value(t *testing.T, text string) cty.Value {
	t.Helper()
	expression, faults := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	require.Empty(t, faults)
	result, faults := expression.Value(&hcl.EvalContext{Variables: map[string]cty.Value{
		"unknown": cty.DynamicVal, "some_text": cty.UnknownVal(cty.String), "no_text": cty.NullVal(cty.String),
		"list": cty.ListVal([]cty.Value{cty.StringVal("a")}),
	}})
	require.Empty(t, faults)
	return result
}

func assertVerdict(t *testing.T, objection string, err error) {
	t.Helper()
	if objection == "" {
		assert.NoError(t, err)
	} else {
		assert.ErrorContains(t, err, objection)
	}
}

func TestAPlanIsHeldToTheConfiguration(t *testing.T) {
	type attribute = tfprotov6.SchemaAttribute
	for name, c := range map[string]struct {
		attribute                         attribute
		prior, config, planned, objection string
	}{
		"as configured":          {attribute{}, `1`, `[unknown]`, `[unknown]`, ""},
		"as before":              {attribute{}, `1`, `2`, `1`, ""},
		"as neither":             {attribute{}, `1`, `2`, `3`, "neither the configuration nor"},
		"a mixture of both":      {attribute{}, `[1, 1]`, `[2, 2]`, `[1, 2]`, "neither the configuration nor"},
		"another type":           {attribute{}, `null`, `["a"]`, `list`, "neither the configuration nor"},
		"dropped":                {attribute{}, `null`, `1`, `null`, "neither the configuration nor"},
		"configured yet unknown": {attribute{Computed: true}, `1`, `2`, `unknown`, "neither the configuration nor"},
		"unset and computed":     {attribute{Computed: true}, `1`, `null`, `unknown`, ""},
		"unset and kept":         {attribute{}, `1`, `null`, `1`, "neither configured nor computed"},
		"write-only and null":    {attribute{WriteOnly: true}, `null`, `1`, `null`, ""},
		"write-only and planned": {attribute{WriteOnly: true}, `null`, `1`, `1`, "write-only"},
	} {
		t.Run(name, func(t *testing.T) {
			c.attribute.Name = "a"
			object := func(text string) cty.Value { return value(t, "{a = "+text+"}") }
			block := &tfprotov6.SchemaBlock{Attributes: []*attribute{&c.attribute}}
			assertVerdict(t, c.objection, Plan(block, object(c.prior), object(c.config), object(c.planned)))
		})
	}
}

func TestAPlanKeepsTheResourceAndItsBlocks(t *testing.T) {
	block := &tfprotov6.SchemaBlock{BlockTypes: []*tfprotov6.SchemaNestedBlock{{TypeName: "b"}}}
	null, config := value(t, `null`), value(t, `{b = [{x = 1}]}`)
	require.NoError(t, Plan(block, null, config, config))
	require.ErrorContains(t, Plan(block, null, config, value(t, `{b = []}`)), "b: ")
	require.ErrorContains(t, Plan(block, null, config, null), "null")
}

func TestWhatFollowsAPlanIsHeldToIt(t *testing.T) {
	for change, objection := range map[string]string{
		`unknown -> {a = [1]}`:               "",
		`{a = unknown} -> {a = null}`:        "",
		`[some_text, 1] -> ["a", 1]`:         "",
		`some_text -> no_text`:               "",
		`some_text -> 1`:                     "the type was string",
		`no_text -> null`:                    "the type was string",
		`["a"] -> list`:                      "the type was tuple",
		`1 -> "1"`:                           "the type was number",
		`{a = [1]} -> {a = [2]}`:             ".a[0]: was",
		`{a = null} -> {a = 1}`:              ".a: was",
		`[unknown] -> [1, 2]`:                "the length was 1",
		`{a = unknown} -> {}`:                "the keys were",
		`{a = unknown} -> {a = 1, b = null}`: "the keys were",
	} {
		t.Run(change, func(t *testing.T) {
			planned, later, _ := strings.Cut(change, " -> ")
			assertVerdict(t, objection, SecondPlan(value(t, planned), value(t, later)))
			assertVerdict(t, objection, Result(value(t, planned), value(t, later)))
		})
	}
}

func TestOnlyASecondPlanMayLeaveAnUnknownOpen(t *testing.T) {
	open := value(t, `{a = [unknown]}`)
	require.NoError(t, SecondPlan(open, open))
	require.ErrorContains(t, Result(open, open), "unknown")
	require.ErrorContains(t, SecondPlan(value(t, `"a"`), value(t, `some_text`)), "now unknown")
}

func TestATreeBecomesTheLiteralThatSpellsIt(t *testing.T) {
	tree, err := payload.Parse([]byte(`{"a": [1.5, "b", true, null]}`))
	require.NoError(t, err)
	assert.True(t, Value([]any{tree, payload.Unknown{}}).RawEquals(value(t, `[{a = [1.5, "b", true, null]}, unknown]`)))
}
