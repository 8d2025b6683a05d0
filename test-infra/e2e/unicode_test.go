package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDecomposedTextInTheClusterBreaksNothing(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.crd("Widget", "")
		s.cluster.Apply(t, "kubectl", s.fill(`{"apiVersion": "@API@", "kind": "Widget", "metadata": {"name": "it", "namespace": "@NS@"}, "spec": {"size": "1"}}`))
		widget := s.it("@API@", "Widget")
		widget.patch(`{"spec": {"nai\u0308ve": "e\u0301"}}`)
		s.file("data.tf", `data "kubernetes_resources" "all" {
  api_version = "@API@"
  kind        = "Widget"
  namespace   = "@NS@"
}`)
		s.output("listed", `data.kubernetes_resources.all.objects[0].spec["na\u00efve"]`)
		s.manifest("@API@", "Widget", `spec = { word = "caf\u00e9", size = "1" }`, "adopt = true")
		s.Apply()
		s.outputIs("listed", `"\u00e9"`)

		widget.patch(`{"spec": {"word": "cafe\u0301", "nai\u0308ve": "e\u0301", "size": {"e\u0301": 1}}}`)
		s.plans(address, "update")
		widget.patch(`{"spec": {"size": "1"}}`)
		s.RequireEmptyPlan()
		s.manifest("@API@", "Widget", `spec = { word = "caf\u00e9", size = "2" }`, "adopt = true", "field_manager { force_conflicts = true }")
		s.settles()
		widget.has("spec", `{"word": "caf\u00e9", "size": "2", "nai\u0308ve": "e\u0301"}`)
	})
}

func TestABundleSendsDecomposedTextAsItIsWritten(t *testing.T) {
	s := underOne(t)
	s.Write("role.yaml", `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: "e\u0301", annotations: {a: "\n\u0303", b: "\u00e9"}}}`)
	s.config(`resource "kubernetes_bundle" "b" {
  namespace = "@NS@"
  yaml      = file("role.yaml")
}`)
	s.output("kinds", `[for text in kubernetes_bundle.b.objects : jsondecode(text).kind]`)
	s.settles()
	role := s.object("rbac.authorization.k8s.io/v1", "Role", "e\u0301")
	role.has("metadata.annotations.a", `"\n\u0303"`)
	s.outputIs("kinds", `["Role"]`)

	role.patch(`{"metadata": {"annotations": {"b": "e\u0301"}}}`)
	assert.Empty(t, s.Apply().Warnings)
	s.Destroy()
	role.isGone()
}
