package migrate

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

func ref(apiVersion, kind, namespace, name string) cluster.Ref {
	return cluster.Ref{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name}
}

var (
	web     = ref("apps/v1", "Deployment", "shop", "web")
	goodIDs = map[string]cluster.Ref{
		"apps/v1/Deployment/shop/web": web, " apps/v1/Deployment/shop/web\n": web,
		"apiVersion=apps/v1,kind=Deployment,namespace=shop,name=web":     web,
		"name=web, namespace = shop, kind=Deployment,apiVersion=apps/v1": web,

		"v1/Namespace/shop":                      ref("v1", "Namespace", "", "shop"),
		"apiVersion=v1,kind=Namespace,name=shop": ref("v1", "Namespace", "", "shop"),
		"v1/ConfigMap/shop/v1":                   ref("v1", "ConfigMap", "shop", "v1"),
		"a.test/v1beta1/Role/system:a=b":         ref("a.test/v1beta1", "Role", "", "system:a=b"),
	}
	badIDs = []string{
		"", "web", "shop/web", "v1/ConfigMap", "apps/Deployment/shop/web", "v1/ConfigMap//web", "v1/ConfigMap/a/b/c", "apps/v1/Deployment/",
		"kind=Deployment,name=web", "apiVersion=v1,kind=A,name=", "apiVersion=v1,kind=A,name=a,name=b", "apiVersion=v1,kind=A,name=a,uid=1",
	}
)

func TestBothFormsOfAnIDNameTheObject(t *testing.T) {
	for id, want := range goodIDs {
		got, err := ParseID(id)
		require.NoError(t, err)
		assert.Equal(t, want, got, id)
	}
}

func TestAMalformedIDIsRefusedWithTheForms(t *testing.T) {
	for _, id := range badIDs {
		_, err := ParseID(id)
		assert.ErrorContains(t, err, "v1/Namespace/shop", id)
	}
}

func FuzzAnIDNamesAWholeObjectOrNone(f *testing.F) {
	for id := range goodIDs {
		f.Add(id)
	}
	for _, id := range badIDs {
		f.Add(id)
	}
	f.Fuzz(func(t *testing.T, id string) {
		got, err := ParseID(id)
		if err != nil {
			assert.Zero(t, got)
			assert.ErrorContains(t, err, fmt.Sprintf("%q", id))
			return
		}
		for _, part := range []string{got.APIVersion, got.Kind, got.Name} {
			assert.NotEmpty(t, part)
			assert.Contains(t, id, part)
		}
	})
}
