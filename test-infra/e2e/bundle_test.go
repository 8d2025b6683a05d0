package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/kubelet"
)

// bundle writes kubernetes_bundle.NAME in the namespace.
func (s *scene) bundle(name, arguments string, documents ...string) {
	s.file(name+".yaml", "%s", strings.Join(documents, "\n---\n"))
	s.file(name+".tf", "resource \"kubernetes_bundle\" %[1]q {\n yaml = file(\"%[1]s.yaml\")\n namespace = \"@NS@\"\n %[2]s\n}\n", name, arguments)
}

func mapDocument(name, value string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {a: %q}}", name, value)
}

func jobDocument(image, more string) string {
	return fmt.Sprintf("{apiVersion: batch/v1, kind: Job, metadata: {name: it}, spec: {%s template: {spec: {restartPolicy: Never, containers: [{name: main, image: %q}]}}}}", more, image)
}

func writes(proxy *faults.Proxy, method string) (names []string) {
	for _, request := range proxy.Requests() {
		if path, query, _ := strings.Cut(request.URI, "?"); request.Method == method && !strings.Contains(query, "dryRun") {
			names = append(names, path[strings.LastIndex(path, "/")+1:])
		}
	}
	return names
}

func TestBundleGoesInByStagesSendsOnlyChangesAndComesOutByStages(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		crd, proxy := s.widgets(), s.proxy()
		write := func(size, word string, more ...string) {
			s.bundle("b", "", append(more,
				"{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: @NS@-hook}}",
				"{apiVersion: @GROUP@/v1, kind: Widget, metadata: {name: widget}, spec: {size: "+size+"}}",
				"{apiVersion: v1, kind: Secret, metadata: {name: secret}, stringData: {key: "+secretWord+word+", same: "+secretWord+"}}",
				"{apiVersion: v1, kind: ServiceAccount, metadata: {name: account}}",
				widgetCRD(`{"size":{"type":"integer"}}`, "v1"))...)
		}
		write("1", "1")
		created := s.Apply()
		assert.Empty(t, created.Warnings)
		assert.Contains(t, created.Output, "(schema sha256:")
		order := []string{crd.name, "account", "secret", "widget", s.ns + "-hook"}
		assert.Equal(t, order, writes(proxy, http.MethodPatch))
		s.RequireEmptyPlan()

		proxy.Clear()
		write("2", "2")
		updated := s.Apply()
		assert.Regexp(t, `key = "\(sensitive value 1\)" -> "\(sensitive value 2\)".*size = 1 -> 2`, updated.Flat())
		assertHidden(t, created.Output+updated.Output)
		assert.Equal(t, []string{"secret", "widget"}, writes(proxy, http.MethodPatch))

		assert.Contains(t, s.Destroy().Flat(), crd.name+", with every object of its kind")
		assert.Equal(t, []string{s.ns + "-hook", "widget", crd.name, "secret", "account"}, writes(proxy, http.MethodDelete))
	})
}

func TestBundleShowsAndMendsDriftPerObject(t *testing.T) {
	s := underOne(t)
	s.bundle("b", "", mapDocument("edited", "1"), mapDocument("deleted", "1"), mapDocument("calm", "1"),
		jobDocument("example.test/app:1", "completions: 0, ttlSecondsAfterFinished: 600,"))
	s.settles()
	s.kubectl("wait", "job/it", "--for=condition=Complete")
	s.Apply("-refresh-only")
	s.kubectl("patch", "configmap/edited", "-p", `{"data":{"a":"2"}}`)
	s.kubectl("delete", "configmap/deleted", "job/it")
	result := s.Apply().Flat()
	assert.Regexp(t, `\+ "ConfigMap/\S+/deleted".*~ "ConfigMap/\S+/edited".*a = "2" -> "1"`, result)
	assert.NotRegexp(t, `calm|Job`, result)
	s.object("v1", "ConfigMap", "deleted").has("data.a", `"1"`)
	s.it("batch/v1", "Job").isGone()
	s.RequireEmptyPlan()
}

func TestBundlePrunesByRealIdentity(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		const scaler = "{apiVersion: autoscaling/%s, kind: HorizontalPodAutoscaler, metadata: {name: it%s}, spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}}"
		uids := func() string { return s.kubectl("get", "hpa/it", "configmap/moves", "-o", "jsonpath={..uid}") }
		s.bundle("a", "", fmt.Sprintf(scaler, "v1", ""), mapDocument("moves", "1"), mapDocument("goes", "1"))
		s.Apply()
		before := uids()
		s.bundle("a", "depends_on = [kubernetes_bundle.b]", fmt.Sprintf(scaler, "v2", ", namespace: @NS@"))
		s.bundle("b", "adopt = true", mapDocument("moves", "2"))
		s.Apply()
		s.RequireEmptyPlan()
		assert.Equal(t, before, uids())
		s.object("v1", "ConfigMap", "goes").isGone()
		s.Destroy()
		s.object("v1", "ConfigMap", "moves").isGone()
	})
}

func TestBundleRecreatesAnObjectOnlyIfThePlanSaidSo(t *testing.T) {
	s := underOne(t)
	write := func(image, value string) {
		s.bundle("b", "adopt = true", jobDocument("example.test/app:"+image, "suspend: true,"), mapDocument("it", value))
	}
	write("1", "1")
	s.Apply()
	job, settings := s.it("batch/v1", "Job").uid(), s.it("v1", "ConfigMap").uid()
	write("2", "1")
	assert.Contains(t, s.Apply().Flat(), s.fill("Job @NS@/it will be deleted and recreated"))
	assert.NotEqual(t, job, s.it("batch/v1", "Job").uid())

	write("2", "2")
	assert.Empty(t, s.Plan("-out=saved").Warnings)
	s.it("v1", "ConfigMap").patch(`{"immutable":true}`)
	s.failsOnce(s.Run("apply", "saved"), "cannot be made in place", "ConfigMap @NS@/it")
	assert.Equal(t, settings, s.it("v1", "ConfigMap").uid())
}

func TestPartlyFailedBundleLosesNothing(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		proxy := s.proxy()
		refuse := func() {
			proxy.Add(faults.Rule{Method: http.MethodPatch, Path: "/refused", Except: "dryRun", Fault: faults.Status(http.StatusForbidden, "no")})
		}
		s.kubectl("create", "configmap", "adopted")
		uid := s.object("v1", "ConfigMap", "adopted").uid()
		refuse()
		s.bundle("b", "adopt = true", mapDocument("adopted", "1"), mapDocument("made", "1"), mapDocument("refused", "1"),
			"{apiVersion: v1, kind: Secret, metadata: {generateName: made-}}")
		s.failsOnce(s.ApplyFails(), "ConfigMap @NS@/refused cannot be created")
		proxy.Clear()
		s.bundle("b", "adopt = true", mapDocument("adopted", "1"), mapDocument("old", "1"), mapDocument("refused", "1"))
		s.Apply()
		s.object("v1", "ConfigMap", "made").isGone()
		assert.Empty(t, s.kubectl("get", "secrets", "-o", "name"))
		assert.Equal(t, uid, s.object("v1", "ConfigMap", "adopted").uid())

		refuse()
		s.bundle("b", "adopt = true", mapDocument("adopted", "2"), mapDocument("new", "1"), mapDocument("refused", "2"))
		s.failsOnce(s.ApplyFails(), "ConfigMap @NS@/refused cannot be updated")
		s.object("v1", "ConfigMap", "old").has("data.a", `"1"`)
		proxy.Clear()
		s.warnsOnce(s.Apply(), s.fill("will delete 1 object, ConfigMap @NS@/old"))
		s.RequireEmptyPlan()
		// The second write only takes off the list of what the failed apply had added.
		assert.Equal(t, []string{"refused", "adopted"}, writes(proxy, http.MethodPatch))
		assert.NotContains(t, s.kubectl("get", "configmap", "adopted", "-o", "yaml"), "kubemorph/added")
		s.object("v1", "ConfigMap", "old").isGone()
	})
}

func TestBundleWaitFailsAtOnceAndIsRetried(t *testing.T) {
	s := underOne(t)
	kubelet.Run(t, s.cluster, s.ns)
	pod := func(name, image string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {containers: [{name: main, image: %q}]}}", name, image)
	}
	const ready = "wait { ready = true }"
	s.bundle("b", ready, jobDocument(kubelet.Succeeds, "ttlSecondsAfterFinished: 0,"))
	s.settles()
	s.bundle("b", ready, pod("slow", kubelet.Unready), pod("broken", kubelet.Invalid))
	for range 2 {
		s.failsOnce(s.ApplyFails(), "Pod @NS@/broken has failed", "InvalidImageName")
	}
}

func TestBundleTakesUnknownText(t *testing.T) {
	underBoth(t, func(_ *testing.T, s *scene) {
		for _, value := range []string{"1", "2"} {
			s.config(`resource "terraform_data" "text" { input = %q }
resource "kubernetes_bundle" "b" {
  yaml      = terraform_data.text.output
  namespace = "@NS@"
}`, mapDocument("it", value))
			s.Apply()
			s.it("v1", "ConfigMap").has("data.a", `"`+value+`"`)
		}
		s.RequireEmptyPlan()
	})
}

func TestBadBundlesAreRefusedWithTheDocumentsNumber(t *testing.T) {
	s := underOne(t)
	s.bundle("b", "", mapDocument("a", "1"), mapDocument("b", "1"), mapDocument("a", "2"))
	s.failsOnce(s.PlanFails(), `document 1 \(line 1\) and document 3 \(line 5\) are both ConfigMap @NS@/a`)
	s.bundle("b", "", mapDocument("a", "1"), "{apiVersion: v1, metadata: {name: b}}")
	s.failsOnce(s.PlanFails(), `document 2 \(line 3\) lacks kind`)
	s.bundle("b", "", slices.Repeat([]string{mapDocument("a", "1")}, 10_001)...)
	s.failsOnce(s.PlanFails(), `10001 objects`)
}
