package e2e

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
)

func TestLostAnswerCreatesOneObjectEvenWithAGeneratedName(t *testing.T) {
	s := underOne(t)
	proxy := s.proxy()
	proxy.Add(faults.Rule{Method: http.MethodPatch, Except: "dryRun", Times: 2, Fault: faults.LoseAnswer})
	proxy.Add(faults.Rule{Method: http.MethodDelete, Times: 1, Fault: faults.LoseAnswer})
	s.config("%s", strings.Replace(manifest("v1", "Secret", ""), `name = "it"`, `generateName = "it-"`, 1))
	s.settles()
	assert.Len(t, strings.Fields(s.kubectl("get", "secrets", "-o", "name")), 1)
	s.Destroy()
	assert.Empty(t, s.kubectl("get", "secrets", "-o", "name"))
}

func TestCreateWhoseOutcomeStaysUnknownIsRecorded(t *testing.T) {
	s := underOne(t)
	proxy := s.proxy()
	proxy.Add(faults.Rule{Method: http.MethodPatch, Except: "dryRun", Fault: faults.LoseAnswer})
	proxy.Add(faults.Rule{Method: http.MethodGet, Path: "/configmaps/", After: 1, Fault: faults.Reset})
	s.configMap(`{}`, `timeouts { create = "2s" }`)
	s.failsOnce(s.ApplyFails(), "ConfigMap @NS@/it", "create timeout")
	proxy.Clear()
	s.Destroy()
	s.it("v1", "ConfigMap").isGone()
}

func TestTimeoutAmidARetrySaysWhatWasWaitedFor(t *testing.T) {
	s := underOne(t)
	s.proxy().Add(faults.Rule{Method: http.MethodGet, Path: "/configmaps/", After: 1, Fault: faults.Hang})
	s.config("%s", strings.Replace(manifest("v1", "ConfigMap", "", `timeouts { create = "4s" }`), "@NS@", "@NS@-absent", 1))
	s.failsOnce(s.ApplyFails(), `the namespace "@NS@-absent" does not exist`)
}

func TestRefreshThatCannotTellKeepsTheObject(t *testing.T) {
	s := underOne(t)
	proxy := s.proxy()
	s.configMap(`{}`)
	s.Apply()
	for _, rule := range []faults.Rule{
		{Path: "/configmaps/", Fault: faults.Status(http.StatusForbidden, "no")},
		{Fault: func(w http.ResponseWriter, r *http.Request, _ http.Handler) { http.NotFound(w, r) }},
	} {
		proxy.Clear()
		proxy.Add(rule)
		s.failsOnce(s.ApplyFails("-refresh-only"), "ConfigMap @NS@/it cannot be read")
		assert.Equal(t, []string{address}, s.StateList())
	}
}

func TestAShiftedListWaitsForTheSlowDeleteOfTheNameItTakes(t *testing.T) {
	s := underOne(t)
	proxy := s.proxy()
	list := func(names string) {
		s.config(`resource "kubernetes_manifest" "m" {
  count    = 2
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = [%s][count.index], namespace = "@NS@" } }
}`, names)
	}
	list(`"a", "b"`)
	s.Apply()
	old := s.object("v1", "ConfigMap", "b").uid()

	// The first resource comes to create b once the second has begun to delete it.
	begun, begin := context.WithCancel(t.Context())
	defer begin()
	proxy.Add(faults.Rule{Method: http.MethodDelete, Path: "/configmaps/a", Fault: func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		<-begun.Done()
		forward.ServeHTTP(w, r)
	}})
	proxy.Add(faults.Rule{Method: http.MethodDelete, Path: "/configmaps/b", Times: 4, Fault: func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		begin()
		faults.Status(http.StatusServiceUnavailable, "busy")(w, r, forward)
	}})
	list(`"b", "c"`)
	s.warnsOnce(s.Apply(), "must be replaced")
	s.RequireEmptyPlan()
	s.object("v1", "ConfigMap", "a").isGone()
	assert.NotEqual(t, old, s.object("v1", "ConfigMap", "b").uid())
}
