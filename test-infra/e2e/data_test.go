package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDataSourcesReadObjectsAndHideSecrets(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		for _, name := range []string{"a", "b"} {
			s.kubectl("create", "secret", "generic", name, "--from-literal=key="+secretWord)
			s.kubectl("label", "secret", name, "test="+s.ns)
		}
		s.config(`data "kubernetes_resource" "secret" {
  for_each    = toset(["a", "absent"])
  api_version = "v1"
  kind        = "Secret"
  metadata {
    name      = each.key
    namespace = "@NS@"
  }
}
data "kubernetes_resource" "namespace" {
  api_version = "v1"
  kind        = "Namespace"
  metadata { name = "@NS@" }
  wait { ready = true }
}
data "kubernetes_resources" "all" {
  for_each       = { every = 0, first = 1 }
  api_version    = "v1"
  kind           = "Secret"
  all_namespaces = true
  label_selector = "test=@NS@"
  limit          = each.value
}
data "kubernetes_server_version" "this" {}
output "whole" { value = [data.kubernetes_resource.secret["a"].object, data.kubernetes_resources.all["every"].objects] }
output "seen" {
  value = [
    data.kubernetes_resource.secret["absent"].object, data.kubernetes_resource.namespace.object.status.phase,
    [for list in data.kubernetes_resources.all : list.objects[*].metadata.name], data.kubernetes_server_version.this.major,
    "v${data.kubernetes_server_version.this.id}" == data.kubernetes_server_version.this.git_version,
  ]
}
output "hidden" {
  sensitive = true
  value     = [data.kubernetes_resource.secret["a"].sensitive_object.data.key, data.kubernetes_resources.all["every"].sensitive_objects[1].data.key]
}`)
		assertHidden(t, s.Apply().Output)
		s.outputIs("seen", `[null,"Active",[["a","b"],["a"]],"1",true]`)
		s.outputIs("hidden", `["`+encoded(secretWord)+`","`+encoded(secretWord)+`"]`)
	})
}

func TestFunctionsDecodeAndEncode(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.Write("all.yaml", "\ufeff# heading\r\n---\r\napiVersion: v1\r\nkind: List\r\nitems:\r\n"+
			"- {apiVersion: v1, kind: A, big: 9007199254740993, flag: on, none: null}\r\n---\r\n{}\r\n---\r\napiVersion: v1\r\nkind: B\r\n")
		s.config(`locals { all = provider::kubernetes::manifest_decode_multi(file("all.yaml")) }
output "text" { value = provider::kubernetes::manifest_encode(local.all) }
output "same" { value = provider::kubernetes::manifest_decode(provider::kubernetes::manifest_encode(local.all[0])) == local.all[0] }`)
		s.Apply()
		assert.Equal(t, "---\napiVersion: v1\nbig: 9007199254740993\nflag: true\nkind: A\nnone: null\n---\napiVersion: v1\nkind: B\n", s.Output("text"))
		s.outputIs("same", "true")

		s.config(`output "broken" { value = provider::kubernetes::manifest_decode_multi("apiVersion: v1\nkind: A\n---\na: 1\nb: c: d\n") }`)
		s.failsOnce(s.PlanFails(), "document 2", "line 5")
		s.config(`output "joined" { value = provider::kubernetes::manifest_decode("apiVersion: v1\nkind: A\napiVersion: v1\nkind: B\n") }`)
		s.failsOnce(s.PlanFails(), "line 3 repeats a key", "---")
	})
}
