package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
)

func (s *scene) protect(kinds ...string) {
	s.provider("config_path = \"@KUBECONFIG@\"\nprotected_kinds = %s", asJSON(s.t, kinds))
}

// refuses demands that the errors name protected_kinds and each object.
func (s *scene) refuses(result cli.Result, objects ...string) {
	s.t.Helper()
	_, errors, _ := strings.Cut(result.Flat(), "Error: ")
	for _, text := range append(objects, "protected_kinds") {
		assert.Contains(s.t, errors, s.fill(text))
	}
}

func TestProtectedKindsStopEveryWayOfDeleting(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		job := func(name, image string) string {
			return strings.Replace(jobDocument("example.test/app:"+image, "suspend: true,"), "name: it", "namespace: @NS@, name: "+name, 1)
		}
		s.protect("Job.batch", "ConfigMap.example.test")
		for _, name := range []string{"changed", "tainted"} {
			s.document(name, job(name, "1"))
		}
		for _, name := range []string{"pruned", "recreated", "asked", "spoilt", "dropped"} {
			s.bundle(name, "", job(name, "1"), mapDocument(name, "1"))
		}
		s.Apply()
		survived := s.remember("jobs")
		all := []string{"Job @NS@/changed", "Job @NS@/tainted", "Job @NS@/pruned", "Job @NS@/recreated", "Job @NS@/asked", "Job @NS@/spoilt", "Job @NS@/dropped"}
		destroy := s.PlanFails("-destroy")
		s.refuses(destroy, all...)
		assert.Len(t, destroy.Errors, len(all), "a ConfigMap is of another group")

		s.document("changed", job("changed", "2"))
		s.bundle("pruned", "", mapDocument("pruned", "1"))
		s.bundle("recreated", "", job("recreated", "2"), mapDocument("recreated", "1"))
		s.file("dropped.tf", "")
		s.Run("taint", "kubernetes_manifest.tainted")
		s.Run("taint", "kubernetes_bundle.spoilt")
		s.refuses(s.PlanFails("-replace=kubernetes_bundle.asked"), all...)
		s.refuses(s.Run("destroy", "-auto-approve", "-refresh=false"), all...)
		survived()
	})
}

func TestProtectedObjectsProtectWhatHoldsThem(t *testing.T) {
	s := underOne(t)
	s.widgets()
	s.protect("Widget.@GROUP@", "PersistentVolumeClaim")
	s.document("space", s.ownNamespace())
	s.document("crd", widgetCRD(`{"size":{"type":"integer"}}`, "v1"))
	s.bundle("b", "", storeDocument("store", "one"))
	s.Apply()
	s.claim("data-store-0").awaitOwner(s.object("apps/v1", "StatefulSet", "store"))
	s.kubectl("wait", "--for=condition=Established", s.fill("crd/widgets.@GROUP@"))
	s.Plan("-destroy", "-target=kubernetes_manifest.space", "-target=kubernetes_manifest.crd", "-out=saved")

	s.cluster.Apply(t, "tenant", s.fill("{apiVersion: @GROUP@/v1, kind: Widget, metadata: {name: precious, namespace: @NS@-own}}"))
	destroy := s.PlanFails("-destroy")
	s.refuses(destroy, "Widget @NS@-own/precious", "Namespace @NS@-own", "widgets.@GROUP@", "PersistentVolumeClaim @NS@/data-store-0")
	assert.Len(t, destroy.Errors, 3)
	replace := s.PlanFails("-replace=kubernetes_manifest.space", "-replace=kubernetes_manifest.crd", "-replace=kubernetes_bundle.b")
	assert.Len(t, replace.Errors, 2, "a StatefulSet's replacement keeps its claims")
	// The Widget is newer than the saved plan.
	assert.Len(t, s.Run("apply", "saved").Errors, 2)
	s.object("v1", "Namespace", "@NS@-own").has("status.phase", `"Active"`)
}

func TestProtectedKindsThatWouldPickNothingAreRefused(t *testing.T) {
	s := underOne(t)
	s.configMap("{}")
	spellings := []string{"pvc", "namespaces", "Namespaces", "apps/StatefulSet", "StatefulSet.v1.apps", "Secret.v1", "", " Secret"}
	s.protect(spellings...)
	refused := s.PlanFails()
	for _, spelling := range spellings {
		s.refuses(refused, `"`+spelling+`" is`)
	}
}
