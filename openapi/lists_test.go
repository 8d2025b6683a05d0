package openapi_test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/discovery"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func TestTheTableOfMergeKeysAgreesWithTheServer(t *testing.T) {
	groups, err := discovery.NewDiscoveryClientForConfigOrDie(testcluster.Shared(t).Config).ServerPreferredResources()
	require.NotEmpty(t, groups, err)
	for _, group := range groups {
		version := kinds.Named(group.GroupVersion, "")
		if !version.BuiltIn() {
			continue
		}
		document, err := openapi.Parse(served(t, map[bool]string{true: "api/", false: "apis/"}[version.Group == ""]+group.GroupVersion))
		require.NoError(t, err)
		for _, resource := range group.APIResources {
			if slices.Contains(resource.Verbs, "patch") {
				schema, err := document.Kind(version.Group, path.Base(group.GroupVersion), resource.Kind)
				require.NoError(t, err)
				compareLists(t, kinds.Kind{Group: version.Group, Name: resource.Kind}, schema, nil)
			}
		}
	}
}

// compareLists goes as deep as a merge does: not into a list that is replaced whole, nor into the status, which is never sent.
func compareLists(t *testing.T, kind kinds.Kind, schema *openapi.Schema, keys []string) {
	if schema == nil || slices.Contains(keys, "status") {
		return
	}
	if schema.Is(openapi.List) {
		where := kind.Name + "." + strings.Join(keys, ".")
		if !assert.Equal(t, kinds.List{Keys: schema.Keys, Set: schema.Set}, kind.List(keys), where) || len(schema.Keys) == 0 {
			return
		}
		schema = schema.Item()
	}
	for key, field := range schema.Fields {
		compareLists(t, kind, field, append(slices.Clip(keys), key))
	}
}
