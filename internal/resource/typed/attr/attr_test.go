package attr_test

import (
	"encoding/json"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// pod is a piece of a pod template.
var pod = attr.Fields{
	attr.Value("wait", attr.Bool, "").Default(true).Local(),
	attr.Block("spec", "",
		attr.Value("enable_service_links", attr.Bool, "").SendsZero(),
		attr.Value("host_pid", attr.Bool, "").Key("hostPID"),
		attr.Value("node_name", attr.String, "").Computed().Check(attr.Subdomain),
		attr.Blocks("container", "",
			attr.List("args", attr.String, ""),
			attr.Value("port", attr.IntOrString, ""),
			attr.Map("limits", attr.Quantity, ""),
			attr.Map("keys", attr.Base64, "").Sensitive(),
			attr.Block("empty_dir", "", attr.Value("medium", attr.String, "")),
		).Key("containers")),
	attr.Block("status", "", attr.Value("restarts", attr.Int, "")).ReadOnly(),
}

func parse(t *testing.T, text string) map[string]any {
	t.Helper()
	tree, err := payload.Parse([]byte(text))
	require.NoError(t, err)
	fields, _ := tree.(map[string]any)
	return fields
}

func assertJSON(t *testing.T, want string, tree any) {
	t.Helper()
	text, err := json.Marshal(tree)
	require.NoError(t, err)
	assert.JSONEq(t, want, string(text))
}

func TestOnlyWhatIsSetIsSent(t *testing.T) {
	arguments := parse(t, `{"wait": true, "status": [{"restarts": 1}], "spec": [{"enable_service_links": false, "host_pid": false, "container": [
		{"args": ["", null], "port": "80", "limits": {"cpu": "1", "memory": null}, "empty_dir": [{"medium": ""}]},
		{"args": [], "port": "http", "limits": {}, "empty_dir": []}]}]}`)
	attr.In(arguments, "spec")["node_name"] = payload.Unknown{}
	assertJSON(t, `{"spec": {"enableServiceLinks": false, "containers": [
		{"args": ["", ""], "port": 80, "limits": {"cpu": "1"}, "keys": {}, "emptyDir": {}}, {"port": "http", "limits": {}, "keys": {}}]}}`, pod.Object(arguments, nil))
}

func TestAnObjectIsShownWithEveryDeclaredFieldAndNoOther(t *testing.T) {
	live := parse(t, `{"spec": {"hostPID": true, "other": 1, "containers": [{"port": 80, "emptyDir": {}}]}, "status": {"restarts": 2}}`)
	assertJSON(t, `{"status": [{"restarts": 2}], "spec": [{"enable_service_links": false, "host_pid": true, "node_name": "",
		"container": [{"args": [], "port": "80", "limits": {}, "keys": {}, "empty_dir": [{"medium": ""}]}]}]}`, pod.Show(live, nil, attr.Authors{}))
}

func TestPaddingIsShownOnlyWhereItWasWrittenOrImported(t *testing.T) {
	fields := attr.Fields{attr.Map("m", attr.String, "").Padded(func(key string, _ any, _ map[string]any) bool { return key != "stray" })}
	live := parse(t, `{"m": {"written": "1", "padding": "2", "stray": "3"}}`)
	assertJSON(t, `{"m": {"written": "1", "stray": "3"}}`, fields.Show(live, parse(t, `{"m": {"written": "0"}}`), attr.Authors{}))
	assert.Equal(t, live, fields.Show(live, nil, attr.Authors{}))
}

func TestAFieldThatDoesNotApplyIsNeitherSentNorRead(t *testing.T) {
	fields := attr.Fields{
		attr.Value("type", attr.String, ""),
		attr.Value("tuned", attr.Bool, "").Default(true).OnlyIf(func(siblings map[string]any) bool { return siblings["type"] == "tunable" }),
	}
	assertJSON(t, `{"type": "plain"}`, fields.Object(parse(t, `{"type": "plain", "tuned": true}`), nil))
	assert.Equal(t, true, fields.Show(parse(t, `{"type": "plain"}`), nil, attr.Authors{})["tuned"])
	assert.Equal(t, false, fields.Show(parse(t, `{"type": "plain"}`), parse(t, `{"tuned": false}`), attr.Authors{})["tuned"])
}

func TestKnownValuesAreCheckedBesideUnknownOnes(t *testing.T) {
	container := cty.ObjectVal(map[string]cty.Value{
		"limits": cty.MapVal(map[string]cty.Value{"cpu": cty.StringVal("lots"), "memory": cty.UnknownVal(cty.String)}),
		"keys":   cty.MapVal(map[string]cty.Value{"a": cty.StringVal("open sesame")}),
	})
	spec := cty.ObjectVal(map[string]cty.Value{"node_name": cty.StringVal(""), "container": cty.ListVal([]cty.Value{container})})
	faults := problem.List(pod.Validate(attr.Arguments(cty.ObjectVal(map[string]cty.Value{"spec": cty.ListVal([]cty.Value{spec})}))))
	require.Len(t, faults, 2)
	assert.Equal(t, "spec[0].container[0].limits.cpu", faults[0].Attribute)
	assert.Equal(t, "spec[0].container[0].keys.a must be base64, as from base64encode() or filebase64().", faults[1].Detail)
}

func TestAPathOfTheObjectLeadsToItsArgument(t *testing.T) {
	for field, want := range map[string]string{
		"spec.containers[1].emptyDir.medium": "spec[0].container[1].empty_dir[0].medium",
		"spec.containers[0].args[2]":         "spec[0].container[0].args[2]",
		"spec.containers[0].other":           "spec[0].container[0]",
		"other":                              "",
	} {
		path, err := morph.ParsePath(field)
		require.NoError(t, err)
		assert.Equal(t, want, pod.Argument(path).String())
	}
}

func TestAValueThatIsSpeltOtherwiseInTheObjectConvertsBothWays(t *testing.T) {
	fields := attr.Fields{
		attr.Value("mode", attr.Mode, ""), attr.Value("user", attr.IntText, ""), attr.Value("pem", attr.Bytes, ""), attr.Value("unit", attr.Divisor, ""),
	}
	const arguments, object = `{"mode": "0640", "user": "0", "pem": "text", "unit": "1"}`, `{"mode": 416, "user": 0, "pem": "dGV4dA==", "unit": "1"}`
	assertJSON(t, object, fields.Object(parse(t, arguments), nil))
	assertJSON(t, arguments, fields.Show(payload.With(parse(t, object), "0", "unit"), nil, attr.Authors{}))
}

func TestADescriptionGivesTheDefaultAndWhetherAChangeReplaces(t *testing.T) {
	fields := attr.Fields{attr.Value("tries", attr.Int, "How often.").Default(3).Replaces()}
	assert.Equal(t, "How often. Defaults to `3`. Changing it forces replacement.", fields.Schema()["tries"].Description)
}
