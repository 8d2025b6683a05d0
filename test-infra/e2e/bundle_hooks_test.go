package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/kubelet"
)

// annotated returns a ConfigMap with annotations.
func annotated(name, value, annotations string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, annotations: {%s}}, data: {a: %q}}", name, annotations, value)
}

func TestHooksRunInTheBundlesOwnNamespaceAndMayShareAName(t *testing.T) {
	s := underOne(t)
	own := s.ns + "-own"
	write := func(value string) {
		s.bundle("b", "", "{apiVersion: v1, kind: Namespace, metadata: {name: @NS@-own}}",
			annotated("first, namespace: @NS@-own", value, `helm.sh/hook: "pre-install,post-delete"`),
			annotated("it", "hook", `helm.sh/hook: "pre-install,post-upgrade", helm.sh/hook-delete-policy: hook-succeeded`),
			mapDocument("it", value), mapDocument("other", "1"))
	}
	write("1")
	s.warnsOnce(s.Apply(), "will run 2 hooks")
	it := s.it("v1", "ConfigMap")
	uid := it.uid()

	s.cluster.Delete(t, "v1", "ConfigMap", own, "first")
	s.object("v1", "ConfigMap", "other").delete()
	assert.Empty(t, s.Apply().Warnings, "mending drift")
	assert.Nil(t, s.cluster.Get(t, "v1", "ConfigMap", own, "first"))

	write("2")
	s.warnsOnce(s.Apply(), "will run 1 hook")
	it.has("data.a", `"2"`)
	it.has("metadata.annotations", "null")
	assert.Equal(t, uid, it.uid())
	s.RequireEmptyPlan()

	s.bundle("b", "")
	assert.Contains(t, s.Apply().Flat(), "post-delete: ConfigMap "+own+"/first")
	it.isGone()
	assert.Nil(t, s.cluster.Get(t, "v1", "Namespace", "", own))
}

func TestAHookDeletesNeitherAStrangersObjectNorAProtectedOne(t *testing.T) {
	s := underOne(t)
	s.kubectl("create", "configmap", "it")
	it := s.it("v1", "ConfigMap")
	uid := it.uid()
	s.bundle("b", "", annotated("it", "1", "helm.sh/hook: pre-install"), mapDocument("other", "1"))
	s.failsOnce(s.ApplyFails(), "ConfigMap @NS@/it already exists, and is no earlier run of this hook")

	s.kubectl("annotate", "configmap", "it", "helm.sh/hook=pre-install")
	s.kubectl("create", "configmap", "other")
	s.failsOnce(s.ApplyFails(), "ConfigMap @NS@/other already exists", "adopt = true")

	s.kubectl("delete", "configmap", "other")
	s.provider("config_path = \"@KUBECONFIG@\"\nprotected_kinds = [\"ConfigMap\"]")
	s.failsOnce(s.PlanFails(), "ConfigMap @NS@/it would be deleted as a pre-install hook", "resource-policy")

	s.bundle("b", `patches = [{ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "it", annotations = { "helm.sh/resource-policy" = "keep" } } }]`,
		annotated("it", "1", "helm.sh/hook: pre-install"), mapDocument("other", "1"))
	s.Apply()
	it.has("data.a", `"1"`)
	assert.Equal(t, uid, it.uid())
}

func TestAFailedInstallRunsItsHooksAgainAndNoDeleteHook(t *testing.T) {
	s := underOne(t)
	nodes := kubelet.Run(t, s.cluster, s.ns)
	nodes.SetImage("example.test/verify", kubelet.Image{Exits: true, ExitCode: 7})
	s.bundle("b", "adopt = true", mapDocument("it", "1"), annotated("farewell", "1", "helm.sh/hook: pre-delete"),
		"{apiVersion: v1, kind: Pod, metadata: {name: it, annotations: {helm.sh/hook: post-install, helm.sh/hook-delete-policy: hook-succeeded}},"+
			" spec: {restartPolicy: Never, containers: [{name: main, image: example.test/verify}]}}")
	s.failsOnce(s.ApplyFails(), "The post-install hook Pod @NS@/it failed", "code 7")
	uid := s.it("v1", "ConfigMap").uid()

	nodes.SetImage("example.test/verify", kubelet.Image{Exits: true})
	s.warnsOnce(s.Apply(), "will run 1 hook")
	s.it("v1", "Pod").isGone()
	s.object("v1", "ConfigMap", "farewell").isGone()
	assert.Equal(t, uid, s.it("v1", "ConfigMap").uid())
}

func TestAnObjectOutlastsBecomingAHookAndBeingKeptByHand(t *testing.T) {
	s := underOne(t)
	write := func(arguments, value string) {
		s.bundle("b", arguments, annotated("it", "1", "helm.sh/hook: pre-install"), mapDocument("other", value))
	}
	write("helm_hooks = false", "1")
	s.Apply()
	it := s.it("v1", "ConfigMap")
	uid := it.uid()
	write("", "2")
	assert.Empty(t, s.Apply().Warnings)
	write("helm_hooks = false", "2")
	assert.Empty(t, s.Apply().Warnings)
	assert.Equal(t, uid, it.uid())

	s.kubectl("annotate", "configmap", "other", "helm.sh/resource-policy=keep")
	assert.Contains(t, s.Destroy().Flat(), s.fill("ConfigMap @NS@/other, because it has the annotation"))
	it.isGone()
	s.object("v1", "ConfigMap", "other").has("data.a", `"2"`)
}
