package wait

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func TestEachFaultOfABlockIsReportedAtItsAttribute(t *testing.T) {
	_, err := Compile(Block{Fields: map[string]string{"a..b": "*", "a[*].b": "*", "c": "("}, Until: "status.", FailIf: "1 + 1", Grace: "-1s"})
	var found []string
	for _, p := range problem.List(err) {
		found = append(found, p.Attribute+": "+p.Detail)
	}
	require.Len(t, found, 6)
	for i, want := range []string{"fields: .*not a path", "fields: .*use until", "fields: .*missing closing", "until: .*line 1, column 8", "fail_if: .*type int", "grace: .*90s"} {
		assert.Regexp(t, `^wait\[0\]\.`+want, found[i])
	}
}

func TestAnUnknownFunctionIsFoundBeforeTheWait(t *testing.T) {
	_, err := Compile(Block{Until: "status.phase.beginsWith('R')"})
	assert.ErrorContains(t, err, "beginsWith")
}

func TestAConditionWithNoTypeFailsOnlyTheWait(t *testing.T) {
	spec, err := Compile(Block{Conditions: []Condition{{Type: "Ready"}, {}}})
	require.NoError(t, err)
	_, err = spec.For(t.Context(), cluster.Handle{}, Options{})
	assert.Equal(t, "wait[0].condition[1]", problem.List(err)[0].Attribute)
}

func sight(t *testing.T, object string) snapshot {
	t.Helper()
	tree, err := payload.Parse([]byte(object))
	require.NoError(t, err)
	return snapshot{node: tree.(map[string]any), schema: func() *openapi.Schema { return nil }}
}

func checkOnce(t *testing.T, block Block, s snapshot) (progress, error) {
	t.Helper()
	spec, err := Compile(block)
	require.NoError(t, err)
	return spec.goals[0].checkProgress(s)
}

const sample = `{"type": "Opaque", "metadata": {"annotations": {"a.b/c": "d"}}, "spec": {"size": 2, "big": 9007199254740993},
	"status": {"ratio": 1.5, "up": true, "phase": "Running", "blank": "", "unset": null, "ends": [{"host": "a"}], "none": []}}`

func TestExpressionsHoldOrNotYet(t *testing.T) {
	for source, want := range map[string]bool{
		"type == 'Opaque'": true, "spec.size > status.ratio": true, "spec.size == 2.0": true, "spec.big == 9007199254740993": true,
		"spec.big == 9007199254740992": false, "status.up": true, "metadata.annotations['a.b/c'] == 'd'": true,
		"status.ends.exists(e, e.host == 'a')": true, "status.ends.all(status, status.host == 'a')": true,
		"status.?absent.orValue(0) == 0": true, "optional.of(spec.size).hasValue()": true, "!has(status.unset)": true,
		"status.absent == 1 || status.up": true, "string(spec.size) == '2'": true, "type(spec.size) == int": true,
		"data.key == 'a'": false, "!has(data.key)": false, "status.absent != 1": false, "status.unset > 1": false, "status.ends[1].host == 'a'": false,
		"status.none[0] == 1": false, "status.ends.map(e, e.host)[3] == 'a'": false, "status.ends[spec.size].host == 'a'": false,
		"status.ends.exists(e, e.port == 1)": false, "size(status.absent) > 0": false, "status.?absent.value() == 1": false,
	} {
		t.Run(source, func(t *testing.T) {
			result, err := checkOnce(t, Block{Until: source}, sight(t, sample))
			require.NoError(t, err)
			assert.Equal(t, want, result.reached)
		})
	}
}

func TestAnExpressionThatCannotBeEvaluatedSaysWhy(t *testing.T) {
	long := sight(t, `{"phase": "Up", "items": [`+strings.Repeat("1,", 200)+`1]}`)
	for source, want := range map[string]string{
		"phase": "type string", "phase < 1": "wrong type", "1 / (items[0] - 1) == 1": "division by zero",
		"items.all(a, items.all(b, items.all(c, a == c)))": "cost limit",
	} {
		_, err := checkOnce(t, Block{Until: source}, long)
		var v waitError
		require.ErrorAs(t, err, &v, source)
		assert.Contains(t, v.cause, want)
	}
}

func TestAnExpressionShowsTheFieldsThatItReads(t *testing.T) {
	result, err := checkOnce(t, Block{Until: "status.ends.exists(e, e.host == status.phase) && status.ends[1].host == status.phase"}, sight(t, sample))
	require.NoError(t, err)
	assert.Equal(t, `status.ends is [{"host":"a"}], status.phase is "Running", status.ends[1].host is not set`, result.seen)
}

func TestFieldsMatchAsText(t *testing.T) {
	for _, c := range []struct {
		path, pattern string
		want          bool
	}{
		{"status.phase", "unn", true}, {"status.phase", "^unn", false}, {"status.up", "^true$", true}, {"spec.big", "^9007199254740993$", true},
		{"status.ratio", `^1\.5$`, true}, {"status.ratio", `^1\.500000$`, true}, {`metadata.annotations["a.b/c"]`, "d", true},
		{"status.blank", "*", true}, {"status.ends", "*", true}, {"status.none", "*", false}, {"status.unset", "*", false}, {"status.ends[1].host", "*", false},
	} {
		result, err := checkOnce(t, Block{Fields: map[string]string{c.path: c.pattern}}, sight(t, sample))
		require.NoError(t, err)
		assert.Equal(t, c.want, result.reached, "%s = %s", c.path, c.pattern)
	}
}

func TestACustomStatusMayHaveAnyShape(t *testing.T) {
	for status, want := range map[string]bool{
		`{"observedGeneration": "2", "phase": "Healthy"}`: true, `{"observedGeneration": "1"}`: false, `{"observedGeneration": "7d9f"}`: true,
		`{"conditions": "fine"}`: true, `{"conditions": [3, {"type": "Ready", "status": true}]}`: true,
		`{"conditions": [{"type": "Available", "status": "False"}]}`:                                              false,
		`{"conditions": [{"type": "Synced", "status": "Unknown"}]}`:                                               false,
		`{"observedGeneration": 1, "conditions": [{"type": "Ready", "status": "True", "observedGeneration": 2}]}`: false,
	} {
		result, err := checkOnce(t, ready, sight(t, `{"apiVersion": "example.test/v1", "kind": "Boiler", "metadata": {"generation": 2}, "status": `+status+`}`))
		require.NoError(t, err)
		assert.Equal(t, want, result.reached, status)
	}
}
