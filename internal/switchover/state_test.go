package switchover

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// oldRelease is a provider with three small types.
func oldRelease(t *testing.T) map[address]original {
	var schema tfjson.ProviderSchema
	require.NoError(t, json.Unmarshal([]byte(`{"provider": {"block": {"attributes": {"host": {"type": "string"}}}}, "resource_schemas": {
		"kubernetes_pod": {"version": 0, "block": {"attributes": {"id": {"type": "number"}},
			"block_types": {"spec": {"nesting_mode": "list", "block": {"attributes": {"old": {"type": ["map", "string"]}}}}}}},
		"kubernetes_labels": {"version": 0, "block": {}},
		"kubernetes_manifest": {"version": 1, "block": {"attributes": {"object": {"type": "dynamic"}}}}}}`), &schema))
	return map[address]original{kubernetes: {entry: lockEntry{provider: kubernetes, version: "2.12.1"}, schema: &schema}}
}

func stateWith(serial int, provider address, typeName, instance string) string {
	return fmt.Sprintf(`{"version": 4, "serial": %d, "lineage": "kept", "resources": [{"module": "module.web[0]", "mode": "managed", "type": %q, "name": "it",
		"provider": "module.web.provider[\"%s\"].alias", "instances": [%s]}]}`, serial, typeName, provider, instance)
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestAStateLosesWhatTheOriginalDoesNotKnow(t *testing.T) {
	const spec = `{"type": "get_attr", "value": "spec"}, {"type": "index", "value": {"value": 0, "type": "number"}}`
	result, err := rewriteState([]byte(stateWith(7, kubernetes, "kubernetes_pod", `{"schema_version": 1, "status": "tainted",
		"attributes": {"id": 9007199254740993, "overlay": "", "spec": [{"old": {"new": "a key"}, "new": true}]},
		"identity": {"name": "it"}, "identity_schema_version": 1,
		"sensitive_attributes": [[`+spec+`, {"type": "get_attr", "value": "new"}], [`+spec+`, {"type": "get_attr", "value": "old"}]],
		"private": "`+encoded(`{"kubemorph_typed":{},"schema_version":"1","timeouts":600000000000}`)+`"}`)), oldRelease(t))
	require.NoError(t, err)
	assert.JSONEq(t, stateWith(8, kubernetes, "kubernetes_pod", `{"schema_version": 0, "status": "tainted",
		"attributes": {"id": 9007199254740993, "spec": [{"old": {"new": "a key"}}]},
		"sensitive_attributes": [[`+spec+`, {"type": "get_attr", "value": "old"}]],
		"private": "`+encoded(`{"schema_version":"0","timeouts":600000000000}`)+`"}`), string(result.text))
	assert.Contains(t, string(result.text), "9007199254740993")

	again, err := rewriteState(result.text, oldRelease(t))
	require.NoError(t, err)
	assert.Nil(t, again.text)
}

func TestAManifestsObjectGetsItsHiddenValuesAndLosesItsStatus(t *testing.T) {
	result, err := rewriteState([]byte(stateWith(1, kubernetes, "kubernetes_manifest", `{"schema_version": 1, "private": "`+encoded(`{"kubemorph":1}`)+`", "attributes": {
		"object": {"value": {"status": null, "pin": "(hidden-see-sensitive_object)"}, "type": ["object", {"status": "dynamic", "pin": "string"}]},
		"sensitive_object": {"value": {"pin": 4711}, "type": ["object", {"pin": "number"}]}}}`)), oldRelease(t))
	require.NoError(t, err)
	assert.JSONEq(t, stateWith(2, kubernetes, "kubernetes_manifest",
		`{"schema_version": 1, "attributes": {"object": {"value": {"pin": 4711}, "type": ["object", {"pin": "number"}]}}}`), string(result.text))
}

func TestWhatAStateCannotGiveUpIsNamed(t *testing.T) {
	const instance = `{"schema_version": 0, "attributes": {"spec": {"old": null}}}`
	for typeName, want := range map[string]rewrite{
		"kubernetes_bundle": {obstacles: []string{"module.web[0].kubernetes_bundle.it has a type that hashicorp/kubernetes 2.12.1 lacks"}},
		"kubernetes_pod":    {obstacles: []string{"module.web[0].kubernetes_pod.it cannot be stored for hashicorp/kubernetes 2.12.1: spec is of type list of object there"}},
		"kubernetes_labels": {partials: []string{"module.web[0].kubernetes_labels.it"}},
	} {
		result, err := rewriteState([]byte(stateWith(1, kubernetes, typeName, instance)), oldRelease(t))
		require.NoError(t, err)
		assert.Equal(t, want.obstacles, result.obstacles)
		assert.Equal(t, want.partials, result.partials)
	}
}

func TestAnotherProvidersResourcesAreLeftAlone(t *testing.T) {
	result, err := rewriteState([]byte(stateWith(1, "registry.terraform.io/kubemorph/kubernetes", "kubernetes_bundle", `{"identity": {}}`)), oldRelease(t))
	require.NoError(t, err)
	assert.Zero(t, result)
	_, err = rewriteState([]byte(`{"version": 5}`), oldRelease(t))
	assert.ErrorContains(t, err, "format")
}

func TestEveryArgumentThatTheOriginalLacksIsNamed(t *testing.T) {
	config, err := rootWith(t, map[string]string{"main.tf": `provider "kubernetes" {
  alias        = "other"
  object_shape = "compact"
}
resource "kubernetes_pod" "it" {
  count = 1
  lifecycle { prevent_destroy = true }
  dynamic "spec" {
    for_each = [1]
    content {
      old = {}
      new {}
    }
  }
}
ephemeral "kubernetes_pod" "it" {}`}).readInstalledModules()
	require.NoError(t, err)
	assert.Equal(t, []obstacle{
		{"main.tf:3", `provider "kubernetes" sets object_shape, which hashicorp/kubernetes 2.12.1 lacks`},
		{"main.tf:12", "kubernetes_pod.it sets spec.new, which hashicorp/kubernetes 2.12.1 lacks"},
		{"main.tf:16", "ephemeral.kubernetes_pod.it has a type that hashicorp/kubernetes 2.12.1 lacks"},
	}, unsupportedIn(config, oldRelease(t)))
}

func TestWhatOnlyOurStateKnowsIsNamed(t *testing.T) {
	for private, want := range map[string]string{
		`{"kubemorph_typed": {"expired": true}}`:      `module.web[0].kubernetes_pod.it["a"] is a Job that has completed`,
		`{"kubemorph": 1, "data": {"expired": true}}`: "will plan to run it again",
		`{"kubemorph_typed": {"unfinished": true}}`:   "did not finish",
	} {
		instance := fmt.Sprintf(`{"index_key": "a", "schema_version": 0, "attributes": {}, "private": %q}`, encoded(private))
		result, err := rewriteState([]byte(stateWith(1, kubernetes, "kubernetes_pod", instance)), oldRelease(t))
		require.NoError(t, err)
		require.Len(t, result.cautions, 1, private)
		assert.Contains(t, result.cautions[0], want)
	}
}
