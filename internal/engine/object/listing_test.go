package object

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

func TestOnlyManyPlainObjectsOfOneCollectionAreListed(t *testing.T) {
	var records []Record
	add := func(count int, apiVersion, kind, plural, namespace string) {
		for i := range count {
			records = append(records, Record{Ref: cluster.Ref{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: fmt.Sprint("n", i)}, Plural: plural})
		}
	}
	add(8, "v1", "ConfigMap", "configmaps", "many")
	add(7, "v1", "ConfigMap", "configmaps", "few")
	add(9, "rbac.authorization.k8s.io/v1", "ClusterRole", "clusterroles", "")
	add(20, "v1", "Secret", "secrets", "many")
	add(20, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", "")
	add(20, "v1", "Service", "", "never-opened")

	sizes := map[collection]int{}
	for where, refs := range worthListing(records) {
		sizes[where] = len(refs)
	}
	assert.Equal(t, map[collection]int{
		{cluster.Resource{APIVersion: "v1", Kind: "ConfigMap", Plural: "configmaps", Namespaced: true}, "many"}:         8,
		{cluster.Resource{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "ClusterRole", Plural: "clusterroles"}, ""}: 9,
	}, sizes)
}
