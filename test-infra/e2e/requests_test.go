package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
)

const (
	configMapList = `/configmaps\?`
	configMapRead = `/configmaps/`
)

// manyConfigMaps configures a bundle of ten, named c0 to c9.
func (s *scene) manyConfigMaps() {
	var text strings.Builder
	for i := range 10 {
		fmt.Fprintf(&text, "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d, namespace: @NS@}, data: {by: us}}\n", i)
	}
	s.file("many.yaml", "%s", text.String())
	s.config(`resource "kubernetes_bundle" "b" { yaml = file("many.yaml") }`)
}

func TestSchemasAreFetchedOnceAndObjectsReadOnce(t *testing.T) {
	s := underOne(t)
	proxy := s.proxy()
	s.config("%s", strings.Replace(manifest("v1", "ConfigMap", "", "count = 12"), `"it"`, `"it-${count.index}"`, 1))
	s.Apply()
	proxy.Clear()
	s.RequireEmptyPlan()
	assert.Equal(t, 1, proxy.Count("", "^/openapi/"))
	assert.Equal(t, 12, proxy.Count(http.MethodGet, configMapRead))
	assert.Len(t, proxy.Requests(), 12+1, "a refresh needs no discovery")
}

func TestBundleListsItsObjectsAndReadsWhatTheListLacks(t *testing.T) {
	s := underOne(t)
	proxy := s.proxy()
	s.manyConfigMaps()
	s.Apply()
	s.object("v1", "ConfigMap", "c1").patch(`{"data": {"by": "hand"}}`)
	s.object("v1", "ConfigMap", "c2").delete()
	proxy.Clear()
	assert.Regexp(t, `by = "us" -> "hand"`, s.Plan("-refresh-only").Flat())
	assert.Equal(t, 1, proxy.Count(http.MethodGet, configMapList))
	assert.Equal(t, 1, proxy.Count(http.MethodGet, configMapRead), "only a read says that c2 is gone")

	s.object("v1", "ConfigMap", "c1").delete()
	proxy.Clear()
	proxy.Add(faults.Rule{Method: http.MethodGet, Path: configMapList, Fault: faults.Status(http.StatusForbidden, "no right to list")})
	s.settles()
	s.object("v1", "ConfigMap", "c2").has("data", `{"by": "us"}`)
	s.Destroy()
	s.object("v1", "ConfigMap", "c9").isGone()
}

func TestBundleSparesWhatChangedBetweenItsListAndItsDelete(t *testing.T) {
	s := underOne(t)
	proxy := s.proxy()
	s.manyConfigMaps()
	s.Apply()
	proxy.Clear()
	for name, metadata := range map[string]string{
		"c1": `{"annotations": {"helm.sh/resource-policy": "keep"}}`,
		"c2": `{"annotations": {"kubemorph/owner": "another"}}`,
		"c3": `{"labels": {"harmless": "yes"}}`,
	} {
		proxy.Add(faults.Rule{Method: http.MethodDelete, Path: configMapRead + name, Times: 1, Fault: func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
			s.object("v1", "ConfigMap", name).patch(`{"metadata": ` + metadata + `}`)
			forward.ServeHTTP(w, r)
		}})
	}
	s.Destroy()
	assert.Equal(t, []string{"c1", "c2"}, strings.Fields(s.kubectl("get", "configmaps", "-o", `jsonpath={.items[?(@.data.by)].metadata.name}`)))
	assert.Equal(t, 3, proxy.Count(http.MethodGet, configMapRead))
}
