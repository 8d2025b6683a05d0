package openapi_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

// widgets returns a document whose kind Widget has that schema for its spec, and further components.
func widgets(spec, components string) []byte {
	return []byte(`{"components": {"schemas": {` + components + `"Widget": {"type": "object", "properties": {"spec": ` + spec + `},
		"x-kubernetes-group-version-kind": [{"group": "example.test", "version": "v1", "kind": "Widget"}]}}}}`)
}

func specOf(t *testing.T, spec, components string) *openapi.Schema {
	t.Helper()
	return at(t, kindIn(t, widgets(spec, components), "example.test", "Widget"), "spec")
}

func kindIn(t testing.TB, text []byte, group, kind string) *openapi.Schema {
	t.Helper()
	document, err := openapi.Parse(text)
	require.NoError(t, err)
	schema, err := document.Kind(group, "v1", kind)
	require.NoError(t, err)
	require.NotNil(t, schema, kind)
	return schema
}

// at follows field names, with "[]" for a list's items.
func at(t *testing.T, schema *openapi.Schema, steps ...string) *openapi.Schema {
	t.Helper()
	for _, step := range steps {
		if step == "[]" {
			schema = schema.Item()
		} else {
			schema, _ = schema.Field(step)
		}
		require.NotNil(t, schema, "%s of %v", step, steps)
	}
	return schema
}

func allows(schema *openapi.Schema, key string) bool {
	_, allowed := schema.Field(key)
	return allowed
}

func TestSchemasMayReferToEachOther(t *testing.T) {
	node := specOf(t, `{"$ref": "#/components/schemas/Node"}`, `
		"Node": {"type": "object", "properties": {"edges": {"type": "array", "items": {"$ref": "#/components/schemas/Edge"}}}},
		"Edge": {"type": "object", "properties": {"to": {"description": "d", "allOf": [{"$ref": "#/components/schemas/Node"}]}}},`)

	assert.Same(t, node, at(t, node, "edges", "[]", "to"))
}

func TestEverySpellingOfATypeIsRecognised(t *testing.T) {
	const quantity = `"io.k8s.apimachinery.pkg.api.resource.Quantity": {"oneOf": [{"type": "string"}, {"type": "number"}]},`
	for spec, want := range map[string]openapi.Type{
		`{"type": "integer"}`: openapi.Integer,
		`{"type": "number"}`:  openapi.Number,
		`{"type": "boolean"}`: openapi.Boolean,
		`{"type": "novel"}`:   openapi.Any,

		`{"x-kubernetes-preserve-unknown-fields": true}`:                                 openapi.Any,
		`{"type": "string", "format": "int-or-string"}`:                                  openapi.IntOrString,
		`{"x-kubernetes-int-or-string": true}`:                                           openapi.IntOrString,
		`{"$ref": "#/components/schemas/io.k8s.apimachinery.pkg.api.resource.Quantity"}`: openapi.Quantity,
	} {
		assert.Equal(t, want, specOf(t, spec, quantity).Type, spec)
	}
}

func TestOnlyOpenObjectsTakeUndeclaredKeys(t *testing.T) {
	for spec, open := range map[string]bool{
		`{"type": "object"}`:                                                                        false,
		`{"type": "object", "properties": {"a": {}}}`:                                               false,
		`{"type": "object", "additionalProperties": false}`:                                         false,
		`{"type": "object", "additionalProperties": true}`:                                          true,
		`{"type": "object", "additionalProperties": {"type": "string"}}`:                            true,
		`{"type": "object", "properties": {"a": {}}, "x-kubernetes-preserve-unknown-fields": true}`: true,
		`{"$ref": "#/components/schemas/Raw"}`:                                                      true,
	} {
		assert.Equal(t, open, allows(specOf(t, spec, `"Raw": {"type": "object"},`), "other"), spec)
	}
}

func TestListsMergeByKeyOrValueOrNotAtAll(t *testing.T) {
	for extensions, merges := range map[string]bool{
		`"nullable": true`:                false,
		`"x-kubernetes-list-type": "set"`: true,
		`"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]`:                   true,
		`"x-kubernetes-patch-strategy": "merge,retainKeys", "x-kubernetes-patch-merge-key": "name"`: true,
		`"x-kubernetes-patch-strategy": "merge", "x-kubernetes-list-type": "atomic"`:                false,
	} {
		assert.Equal(t, merges, specOf(t, `{"type": "array", `+extensions+`}`, "").Merges(), extensions)
	}
}

func TestAMissingListKeyCountsAsItsDefault(t *testing.T) {
	list := specOf(t, `{"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["id", "zone"],
		"items": {"type": "object", "properties": {
			"id": {"type": "integer", "default": 10000000}, "zone": {"type": "string", "default": "a&b"}}}}`, "")
	items := []any{map[string]any{"id": json.Number("1")}, map[string]any{"id": json.Number("10000000"), "zone": "a&b", "note": "x"}}

	assert.Equal(t, 1, list.Find(items, map[string]any{"zone": nil}))
	assert.Equal(t, 0, list.Find(items, map[string]any{"id": json.Number("1"), "zone": "a&b"}))
	assert.Equal(t, -1, list.Find(items, map[string]any{"id": "1"}))
}

func TestNoSchemaAllowsEverything(t *testing.T) {
	document, err := openapi.Parse(widgets(`{"$ref": "#/components/schemas/Missing"}`, ""))
	require.NoError(t, err)

	for _, document := range []*openapi.Document{document, nil} {
		schema, err := document.Kind("example.test", "v2", "Widget")
		require.NoError(t, err)
		require.Nil(t, schema)
		assert.True(t, schema.Is(openapi.Any))
		assert.True(t, allows(schema, "any"))
		assert.Nil(t, schema.Item())
		assert.False(t, schema.Merges())
		assert.Equal(t, 1, schema.Find([]any{"a", "b"}, "b"))
	}
}

func TestAMalformedSchemaFailsEachTimeItIsAskedFor(t *testing.T) {
	for _, bad := range []string{
		`{"properties": 1}`,
		`{"x-kubernetes-validations": {"rule": 1}}`,
		`{"type": "object", "properties": {"a": {"x-kubernetes-list-map-keys": [1]}}}`,
	} {
		document, err := openapi.Parse(widgets(`{"$ref": "#/components/schemas/Bad"}`, `"Bad": `+bad+`,`))
		require.NoError(t, err)

		for range 2 {
			_, err = document.Kind("example.test", "v1", "Widget")
			require.Error(t, err, bad)
			assert.Regexp(t, "^the schema Bad is malformed: ", err.Error())
		}
	}
}

func TestAComponentThatAKindDoesNotUseIsNotDecoded(t *testing.T) {
	assert.Equal(t, openapi.String, specOf(t, `{"type": "string"}`, `"Bad": {"properties": 1},`).Type)
}

func TestUnusualSpellingsAreRead(t *testing.T) {
	for _, items := range []string{
		`{"type": "boolean", "type": "string"}`,
		`{"type": "string", "description": "caf` + "\xe9" + `"}`,
		`{"type": ["string"]}`,
		`[{"type": "string"}]`,
		`{"$ref": "#/components/schemas/Café"}`,
	} {
		list := specOf(t, `{"type": "array", "items": `+items+`}`, `"Café": {"type": "string"},`)
		assert.True(t, list.Item().Is(openapi.String), items)
	}
}

func FuzzNoDocumentPanics(f *testing.F) {
	for _, text := range []string{``, `null`, `[]`, `<html>`, `{"components": {"schemas": {"Widget": "Widget"}}}`} {
		f.Add([]byte(text))
	}
	for _, spec := range []string{
		`null`, `1`, `{"type": []}`, `{"type": ["object", "null"]}`, `{"$ref": "%"}`, `{"$ref": 1}`, `{"allOf": [null]}`,
		`{"$ref": "#/components/schemas/Widget"}`, `{"$ref": "#/components/schemas/Loop"}`, `{"$ref": "#/components/schemas/Null"}`,
		`{"type": "array", "items": [{}]}`, `{"type": "array", "items": null}`, `{"type": "object", "additionalProperties": 1}`,
		`{"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["a"]}`,
		`{"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": [1]}`,
		`{"x-kubernetes-validations": {"rule": 1}}`, `{"x-kubernetes-int-or-string": "yes", "default": {"a": [1]}}`,
	} {
		f.Add(widgets(spec, `"Loop": {"$ref": "#/components/schemas/Loop"}, "Null": null,`))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		document, err := openapi.Parse(text)
		require.Equal(t, err == nil, document != nil)
		// A schema that comes with an error must be as safe to use as any other.
		schema, _ := document.Kind("example.test", "v1", "Widget")
		spec, _ := schema.Field("spec")
		require.Equal(t, 0, spec.Find([]any{map[string]any{}}, map[string]any{}))
	})
}

// BenchmarkReadLargeCustomKind reads 730 KB. A CRD has no references, so all of it is one component.
func BenchmarkReadLargeCustomKind(b *testing.B) {
	description := `"description": "` + strings.Repeat("What the field is for. ", 8) + `"`
	spec := `{` + description + `, "type": "string", "maxLength": 63}`
	for range 4 {
		fields := make([]string, 7)
		for i := range fields {
			fields[i] = fmt.Sprintf(`"field%d": %s`, i, spec)
		}
		spec = `{` + description + `, "type": "array", "x-kubernetes-list-type": "atomic",
			"items": {"type": "object", "required": ["field0"], "properties": {` + strings.Join(fields, ",") + `}}}`
	}
	text := widgets(spec, "")
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		kindIn(b, text, "example.test", "Widget")
	}
}
