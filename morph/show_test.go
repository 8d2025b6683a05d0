package morph

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAViewListsUnsetFieldsOneLevelDeep(t *testing.T) {
	view := Show(served(t), deploymentSchema, Options{}, nil)
	assert.Equal(t,
		tree(t, `{"name": "log", "image": "log:1", "imagePullPolicy": null, "args": null, "env": null, "ports": null, "resources": null}`),
		at(t, view.Object, "spec.template.spec.containers[1]"))
}

func TestAViewLeavesOutWhatChangesAllTheTime(t *testing.T) {
	shown := func(options Options, path string) any { return at(t, Show(served(t), nil, options, nil).Object, path) }
	assert.Nil(t, shown(Options{}, "status"))
	assert.NotNil(t, shown(Options{Status: true}, "status"))
	assert.Nil(t, shown(Options{}, "metadata.resourceVersion"))
	assert.Equal(t, "7", shown(Options{Snapshot: true}, "metadata.resourceVersion"))
}

func TestAViewLeavesOutACRDsSchema(t *testing.T) {
	crd := tree(t, `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"spec": {"versions": [{"name": "v1", "schema": {"openAPIV3Schema": {"type": "object"}}}]}}`)
	assert.Equal(t, tree(t, `{"name": "v1", "schema": {"openAPIV3Schema": null}}`), at(t, Show(crd, nil, Options{}, nil).Object, "spec.versions[0]"))
}

func TestEnvValuesMoveToTheHiddenPartWithTheirNames(t *testing.T) {
	view := Show(served(t), deploymentSchema, Options{}, nil)
	assert.NotContains(t, fmt.Sprint(view.Object), "s3cr3t")
	assert.Equal(t, tree(t, `{"name": "KEY", "value": "s3cr3t"}`), at(t, view.Hidden, firstContainer+".env[0]"))
}

func TestASecretShowsNeitherItsDataNorKubectlsCopy(t *testing.T) {
	view := Show(tree(t, `{"apiVersion": "v1", "kind": "Secret", "data": {"a": "s3cr3t"},
		"metadata": {"annotations": {"`+LastApplied+`": "s3cr3t"}}}`), nil, Options{}, nil)
	assert.NotContains(t, fmt.Sprint(view.Object), "s3cr3t")
	assert.Equal(t, "s3cr3t", at(t, view.Hidden, "data.a"))
}

func TestAnObjectWithoutSecretsHasNoHiddenPart(t *testing.T) {
	assert.Nil(t, Show(served(t, `"value": "s3cr3t"`, `"valueFrom": {}`), deploymentSchema, Options{}, nil).Hidden)
}

func TestAViewKeepsWhatAPlanHadToGuess(t *testing.T) {
	const cluster = `{"apiVersion": "example.test/v1", "kind": "Wide", "metadata": {"name": "a"}}`
	planned := PlanCreate(tree(t, cluster, `"a"}`, `"a", "namespace": "shop"}, "extra": null`), Options{})
	view := Show(tree(t, cluster), nil, Options{}, planned.Object)
	assert.Contains(t, view.Object, "extra")
	assert.Equal(t, "shop", at(t, view.Object, "metadata.namespace"))
}
