package ownership

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

const us = "Terraform"

var schema = &openapi.Schema{Type: openapi.Object, Open: true, Fields: map[string]*openapi.Schema{
	"keyed":  {Type: openapi.List, Keys: []string{"name"}},
	"set":    {Type: openapi.List, Set: true},
	"atomic": {Type: openapi.Object, Open: true, Atomic: true},
}}

func tree(t *testing.T, text string) map[string]any {
	t.Helper()
	parsed, err := payload.Parse([]byte(text))
	require.NoError(t, err)
	fields, _ := parsed.(map[string]any)
	return fields
}

func paths(t *testing.T, texts string) (parsed []morph.Path) {
	t.Helper()
	for _, text := range strings.Fields(texts) {
		path, err := morph.ParsePath(text)
		require.NoError(t, err)
		parsed = append(parsed, path)
	}
	return parsed
}

// owning returns one entry of managedFields. The manager is "name Apply" or "name Update", and then any subresource.
func owning(manager, fields string) string {
	words := append(strings.Fields(manager), "")
	return fmt.Sprintf(`{"manager": %q, "operation": %q, "subresource": %q, "fieldsV1": %s}`, words[0], words[1], words[2], fields)
}

func managed(t *testing.T, object string, entries ...string) map[string]any {
	live := tree(t, object)
	live["metadata"] = tree(t, `{"managedFields": [`+strings.Join(entries, ",")+`]}`)
	return live
}

func TestOwnersAreFoundThroughEverySortOfList(t *testing.T) {
	const object = `{"a": 1, "list": [{"b": 1}], "set": ["x", "y"], "ports": [{"port": 80, "name": "web"}]}`
	live := managed(t, object,
		owning("one Apply", `{"f:a": {}, "f:set": {"v:\"x\"": {}}}`),
		owning("one Update", `{"f:a": {}, "f:emptied": {}}`),
		owning("two Update", `{"f:a": {}, "f:list": {}, "f:ports": {"k:{\"port\":80,\"protocol\":\"TCP\"}": {".": {}, "f:name": {}}}}`))
	for path, want := range map[string][]string{
		"a": {"one", "two"}, "list[0].b": {"two"}, "set[0]": {"one"}, "set[1]": nil, "ports[0].name": {"two"}, "ports[0].other": nil, "absent": nil,
		"emptied.theirs": nil,
	} {
		assert.Equal(t, want, Owners(live, tree(t, object), nil, paths(t, path)[0]), path)
	}
}

func TestOnlyOurOwnAppliesAreOurs(t *testing.T) {
	live := managed(t, `{}`, owning(us+" Apply", `{"f:a": {}}`), owning(us+" Update", `{"f:b": {}}`), owning(us+" Apply status", `{"f:c": {}}`))
	ours := Owned(live, Is(us))
	assert.Equal(t, []bool{true, false, false}, []bool{ours.Field("a").Any(), ours.Field("b").Any(), ours.Field("c").Any()})
	assert.False(t, Owned(nil, Is(us)).Any())
}
