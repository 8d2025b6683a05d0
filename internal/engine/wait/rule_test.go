package wait

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
)

func TestARuleTakesThePlaceOfItsKindsReadiness(t *testing.T) {
	spec, err := Compile(Block{Ready: true, Rules: []Rule{
		{Kind: "Widget.a.test", Until: "status.a"}, {Kind: "Widget", Until: "status.any"}, {Kind: "Gauge", FailIf: "status.broken"}, {Kind: "Typo", Until: "status.a"},
	}})
	require.NoError(t, err)
	inGroup, elsewhere, gauge := kinds.Kind{Group: "a.test", Name: "Widget"}, kinds.Kind{Group: "b.test", Name: "Widget"}, kinds.Kind{Name: "Gauge"}
	assert.Equal(t, []goal{spec.rules[0].until}, spec.forKind(inGroup).goals)
	assert.Equal(t, []goal{spec.rules[1].until}, spec.forKind(elsewhere).goals)
	assert.Equal(t, spec.goals, spec.forKind(gauge).goals)
	assert.Equal(t, "status.broken", spec.forKind(gauge).failIf.source)
	assert.Same(t, spec, spec.forKind(kinds.Pod))
	assert.Equal(t, "Typo", spec.UnusedRules([]kinds.Kind{inGroup, gauge})[0].String())
}

func TestABadRuleIsNamed(t *testing.T) {
	for want, second := range map[string]Rule{
		"wait.rule[1].until is not a valid CEL expression":   {Kind: "Gauge", Until: "status.a =="},
		"wait.rule[1].fail_if is not a valid CEL expression": {Kind: "Gauge", FailIf: "1"},
		"wait.rule[1].kind is wrong":                         {Kind: "gauges", Until: "status.a"},
		"as that of an earlier rule is":                      {Kind: "Widget", Until: "status.b"},
	} {
		_, err := Compile(Block{Rules: []Rule{{Kind: "Widget", Until: "status.a"}, second}})
		assert.ErrorContains(t, err, want)
	}
}
