package morph_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func TestANullInYAMLIsSentAsItsPlaceInTheSchemaAsks(t *testing.T) {
	text := &openapi.Schema{Type: openapi.String}
	mapOf := func(element *openapi.Schema) *openapi.Schema {
		return &openapi.Schema{Type: openapi.Object, Open: true, Element: element}
	}
	schema := &openapi.Schema{Type: openapi.Object, Fields: map[string]*openapi.Schema{"spec": {Type: openapi.Object, Fields: map[string]*openapi.Schema{
		"field": text, "nullable": {Type: openapi.String, Nullable: true}, "args": {Type: openapi.List, Element: text},
		"selector": mapOf(text), "limits": mapOf(&openapi.Schema{Type: openapi.Quantity}), "values": mapOf(nil),
	}}}}
	manifest, err := payload.Parse([]byte(`{"spec": {"field": null, "nullable": null, "unknown": null, "args": ["-a", null, "-b"],
		"selector": {"app": null}, "limits": {"cpu": null}, "values": {"user": {"id": null}}}}`))
	require.NoError(t, err)

	body, findings := morph.Body(morph.KeepingNulls(payload.Object(manifest), schema), schema)

	assert.Empty(t, findings)
	sent, err := json.Marshal(body)
	require.NoError(t, err)
	assert.JSONEq(t, `{"spec": {"nullable": null, "args": ["-a", "", "-b"], "selector": {"app": ""}, "limits": {"cpu": null}, "values": {"user": {"id": null}}}}`, string(sent))
	stored, err := payload.Parse(sent)
	require.NoError(t, err)
	assert.Empty(t, morph.NewBaseline(body, payload.Object(stored), schema).Differences)
}
