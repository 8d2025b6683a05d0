package morph

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

func TestScalarsConvertToTheSchemasType(t *testing.T) {
	type number = json.Number
	for _, c := range []struct {
		to            openapi.Type
		written, sent any
	}{
		{openapi.String, number("1.5"), "1.5"}, {openapi.String, true, "true"},
		{openapi.Integer, "007", number("7")}, {openapi.Integer, "1e3", number("1000")}, {openapi.Number, "0.50", number("0.5")},
		{openapi.Boolean, "true", true}, {openapi.Boolean, "0", false},
		{openapi.IntOrString, "80", number("80")}, {openapi.IntOrString, "080", "080"}, {openapi.IntOrString, "25%", "25%"},
		{openapi.IntOrString, number("0.5"), "0.5"}, {openapi.Quantity, number("0.5"), "0.5"}, {openapi.Any, "1", "1"},
		{openapi.Integer, unknown, unknown}, {openapi.Integer, Placeholder, Placeholder},
	} {
		schema := &openapi.Schema{Type: openapi.Object, Fields: map[string]*openapi.Schema{"a": {Type: c.to}}}
		body, findings := Body(map[string]any{"a": c.written}, schema)
		assert.Empty(t, findings, c)
		assert.Equal(t, c.sent, body["a"], c)
	}
}

func TestAFindingNamesThePathAndNeverTheValue(t *testing.T) {
	for _, c := range []struct {
		old, edited, path string
		issue             Issue
		says              string
	}{
		{`"replicas"`, `"replica"`, "spec.replica", UnknownField, "replicas"},
		{`3`, `"s3cr3t"`, "spec.replicas", WrongShape, "must be a whole number"},
		{`3`, `1.5`, "spec.replicas", WrongShape, "a fraction"},
		{`3`, `3, "paused": 1`, "spec.paused", WrongShape, "true or false"},
		{`["-v"]`, `"s3cr3t"`, firstContainer + ".args", WrongShape, "must be a list"},
		{`"web:1"`, `{"s3cr3t": 1}`, firstContainer + ".image", WrongShape, "but is an object"},
		{`0.5`, `"s3cr3t"`, firstContainer + ".resources.limits.cpu", WrongShape, "a quantity"},
		{`"POD"`, `"KEY"`, firstContainer + ".env[1]", RepeatedKey, "the same name as " + firstContainer + ".env[0]"},
		{`80}`, `80}, {"containerPort": "80", "protocol": "TCP"}`, firstContainer + ".ports[1]", RepeatedKey, "containerPort and protocol"},
		{`{"type": "RollingUpdate"}`, `"{}"`, "spec.strategy", JSONText, "strategy = {}"},
		{`["-v"]`, `"[\"s3cr3t\"]"`, firstContainer + ".args", JSONText, "without quotes"},
	} {
		_, findings := Body(tree(t, deployment, c.old, c.edited), deploymentSchema)
		require.Len(t, findings, 1, c)
		assert.Equal(t, []any{c.path, c.issue}, []any{findings[0].Path.String(), findings[0].Issue})
		assert.Contains(t, findings[0].Message, c.says)
		assert.NotContains(t, findings[0].Message, "s3cr3t")
	}
}

func TestTheBodyIsWhatTheUserMeans(t *testing.T) {
	const secret, role = `{"apiVersion": "v1", "kind": "Secret", `, `{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", `
	for name, c := range map[string][2]string{
		"nulls go, and empties stay": {`{"a": null, "b": {}, "c": [], "d": {"e": null}}`, `{"b": {}, "c": [], "d": {}}`},
		"a free list keeps nulls":    {`{"a": [[null, 1]]}`, `{"a": [[null, 1]]}`},
		"what the server sets goes": {
			`{"status": {}, "metadata": {"name": "a", "uid": "1", "annotations": {"` + LastApplied + `": "{}"}}}`, `{"metadata": {"name": "a"}}`,
		},
		"stringData wins over data": {
			secret + `"data": {"a": "eA==", "b": "eA=="}, "stringData": {"b": 1, "c": "?"}}`, secret + `"data": {"a": "eA==", "b": "MQ==", "c": "?"}}`,
		},
		"other kinds keep stringData": {`{"kind": "Vault", "stringData": {"a": "b"}}`, `{"kind": "Vault", "stringData": {"a": "b"}}`},
		"aggregated rules are left":   {role + `"aggregationRule": {}, "rules": []}`, role + `"aggregationRule": {}}`},
	} {
		manifest := tree(t, c[0])
		body, findings := Body(manifest, nil)
		assert.Empty(t, findings, name)
		assert.Equal(t, tree(t, c[1]), body, name)
		assert.Equal(t, tree(t, c[0]), manifest, name)
	}
}

func TestOnlyASecretsStringDataMovesInTheBody(t *testing.T) {
	path := paths(t, "stringData.key")[0]
	assert.Equal(t, "data.key", InBody(tree(t, `{"apiVersion": "v1", "kind": "Secret"}`), path).String())
	assert.Equal(t, path, InBody(tree(t, deployment), path))
}
