package hiding

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func parsed(t *testing.T, text string) map[string]any {
	tree, err := payload.Parse([]byte(text))
	require.NoError(t, err)
	return payload.Object(tree)
}

func TestAWaitHidesWhatAWriterMayHide(t *testing.T) {
	live := parsed(t, `{"apiVersion": "v1", "kind": "ConfigMap", "data": {"phrase": "a", "size": "1", "theirs": "b"},
		"metadata": {"name": "settings", "namespace": "shop", "managedFields": [
			{"manager": "Terraform", "operation": "Apply", "fieldsV1": {"f:data": {"f:phrase": {}, "f:size": {}}}},
			{"manager": "controller", "operation": "Apply", "fieldsV1": {"f:data": {"f:theirs": {}}}}]}}`)
	var writers Writers
	hidden := func() []string { return morph.Texts(writers.Possible(morph.Visibility{}, live).Sensitive) }
	assert.ElementsMatch(t, []string{"data.phrase", "data.size"}, hidden(), "an unknown writer")

	ref := cluster.Ref{APIVersion: "v1", Kind: "ConfigMap", Name: "settings"}
	writers.Note(ref, Writer{Manager: "Terraform", Visibility: morph.Visibility{Sensitive: []morph.Path{morph.PathOf("data", "phrase")}}})
	assert.Equal(t, []string{"data.phrase"}, hidden())

	writers.Note(ref, Writer{Manager: "Terraform", HasWriteOnly: true})
	assert.Contains(t, hidden(), "data.size")
}

func TestOnlyAPathThatHidesNothingIsWarnedOf(t *testing.T) {
	secret := parsed(t, `{"apiVersion": "v1", "kind": "Secret", "stringData": {"word": "a"}}`)
	schema := &openapi.Schema{Type: openapi.Object, Open: true, Fields: map[string]*openapi.Schema{"type": {Type: openapi.String}}}
	var paths []morph.Path
	for _, text := range []string{"stringData.word", "data.word", "type", "status.issued", "data.Word"} {
		paths = append(paths, morph.KnownPath(text))
	}
	ctx, warnings := problem.Collect(t.Context())
	WarnOfUnmatched(ctx, "Secret login", Unmatched(paths, nil, secret), schema)
	require.Len(t, warnings.List(), 1)
	assert.Contains(t, warnings.List()[0].Detail, "data.Word")
}
