package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

// widgetCRD takes the spec's properties and the served versions' names.
func widgetCRD(properties string, versions ...string) string {
	list := ""
	for i, name := range versions {
		list += fmt.Sprintf(`{"name":%q,"served":true,"storage":%t,"schema":{"openAPIV3Schema":{"type":"object","properties":{"spec":{"type":"object","properties":%s}}}}},`,
			name, i == 0, properties)
	}
	return `{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.@GROUP@"},
"spec":{"group":"@GROUP@","scope":"Namespaced","names":{"kind":"Widget","plural":"widgets"},"versions":[` + list[:len(list)-1] + `]}}`
}

func (s *scene) widgets() target {
	crd := s.object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.@GROUP@")
	s.t.Cleanup(func() { s.kubectl("delete", "crd", crd.name, "--ignore-not-found", "--wait=false") })
	return crd
}

func TestCRDAndItsObjectGoInUpgradeAndGoInOneApplyEach(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		crd := s.widgets()
		write := func(properties, spec string, arguments ...string) {
			s.file("crd.tf", `resource "kubernetes_manifest" "crd" { manifest = %s }`, widgetCRD(properties, "v1"))
			s.manifest("@GROUP@/v1", "Widget", "spec = "+spec, arguments...)
		}
		write(`{"size":{"type":"integer"},"note":{"type":"string"}}`, `{ size = "2" }`)
		s.output("spec", address+".object.spec")
		s.Apply()
		s.outputIs("spec", `{"size":2,"note":null}`)
		uid := s.it("@GROUP@/v1", "Widget").uid()

		write(`{"size":{"type":"object","properties":{"least":{"type":"integer"}}},"note":{"type":"string"},"colour":{"type":"string"}}`,
			`{ size = { least = 1 }, colour = "red" }`, "depends_on = [kubernetes_manifest.crd]")
		s.settles()
		s.it("@GROUP@/v1", "Widget").has("spec", `{"size":{"least":1},"colour":"red"}`)
		assert.Equal(t, uid, s.it("@GROUP@/v1", "Widget").uid())
		s.Destroy()
		crd.isGone()
	})
}

func TestRetiredVersionKeepsTheObjectAndDeletedCRDDropsIt(t *testing.T) {
	s := underOne(t)
	crd := s.widgets()
	s.cluster.Apply(t, "test", s.fill(widgetCRD(`{"size":{"type":"integer"}}`, "v2", "v1")))
	s.manifest("@GROUP@/v1", "Widget", "spec = { size = 1 }")
	s.Apply()
	uid := s.it("@GROUP@/v2", "Widget").uid()

	s.cluster.Apply(t, "test", s.fill(widgetCRD(`{"size":{"type":"integer"}}`, "v2")))
	testcluster.Eventually(t, func(t *assert.CollectT) {
		assert.NotContains(t, s.kubectl("get", "--raw", "/apis/"+s.group()), `"v1"}`)
	})
	s.warnsOnce(s.RequireEmptyPlan(), "The API version is retired")
	s.manifest("@GROUP@/v2", "Widget", "spec = { size = 2 }")
	s.Apply()
	s.RequireEmptyPlan()
	assert.Equal(t, uid, s.it("@GROUP@/v2", "Widget").uid())

	s.kubectl("delete", "crd", crd.name)
	s.plans(address, "create")
	s.Destroy()
	assert.Empty(t, s.StateList())
}

func TestNamespaceAndItsContentsNeedNoOrdering(t *testing.T) {
	s := underOne(t)
	s.config(`resource "kubernetes_manifest" "m" {
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "it", namespace = "@NS@-new" } }
}
resource "terraform_data" "delay" { input = "@NS@-new" }
resource "kubernetes_manifest" "namespace" {
  manifest = yamldecode("{apiVersion: v1, kind: Namespace, metadata: {name: ${terraform_data.delay.output}}}")
}`)
	s.Apply()
	assert.NotNil(t, s.cluster.Get(t, "v1", "ConfigMap", s.ns+"-new", "it"))
	s.RequireEmptyPlan()
	s.Destroy()
	assert.Nil(t, s.cluster.Get(t, "v1", "Namespace", "", s.ns+"-new"))
}

// The example's cluster is a stand-in whose outputs are unknown until it is applied, as a real one's are.
func TestBootstrapExampleRemovesManifestsWhileTheClusterChanges(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.Write("providers.tf", example(t, "bootstrap", "main.tf"))
		token := s.account("admin", "*")
		s.Setenv("TF_VAR_host", s.cluster.Config.Host)
		s.Setenv("TF_VAR_ca_certificate", string(s.cluster.Config.CAData))
		s.Setenv("TF_VAR_namespace", s.ns)
		s.Setenv("TF_VAR_credential_command", asJSON(t, []string{
			"echo", `{"apiVersion":"client.authentication.k8s.io/v1beta1","kind":"ExecCredential","status":{"token":"` + token + `"}}`,
		}))
		s.settles()
		uid := s.object("v1", "ConfigMap", "team-red").uid()

		s.settles("-var", "release=2", "-var", `teams=["red"]`)
		s.object("v1", "ConfigMap", "team-blue").isGone()
		assert.Equal(t, uid, s.object("v1", "ConfigMap", "team-red").uid())
		s.Destroy()
		s.object("v1", "ConfigMap", "team-red").isGone()
	})
}

func TestATypedNamespaceOfTheSamePlanIsNotReportedMissing(t *testing.T) {
	s := underOne(t)
	const name = "kubernetes_namespace_v1.own.metadata[0].name"
	s.config(`resource "kubernetes_namespace_v1" "own" {
  metadata { name = "@NS@-own" }
}
resource "kubernetes_manifest" "m" {
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "it", namespace = %[1]s } }
}
resource "kubernetes_bundle" "b" {
  yaml      = %[2]q
  namespace = %[1]s
}`, name, mapDocument("member", "1"))
	assert.Empty(t, s.Plan().Warnings)

	s.document("stray", "{apiVersion: v1, kind: ConfigMap, metadata: {name: it, namespace: @NS@-nowhere}}")
	s.warnsOnce(s.Plan(), s.fill("@NS@-nowhere"))
}
