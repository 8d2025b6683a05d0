package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

// objectText returns the text of a workload's i-th object.
type objectText func(namespace string, i int) string

type workload struct {
	contenders []contender
	// prepare installs what the objects need.
	prepare func(b *testing.B) objectText
}

var workloads = map[string]workload{
	"apps":   {manifestContenders, applications(appManifests)},
	"typed":  {typedContenders, applications(appResources)},
	"chart":  {chartContenders, applications(appManifests)},
	"custom": {manifestContenders, customObjects},
	"crds":   {manifestContenders, func(*testing.B) objectText { return largeCRD }},
}

// applications goes round the templates of one application's objects, which take a name and a namespace.
func applications(templates []string) func(*testing.B) objectText {
	return func(*testing.B) objectText {
		return func(namespace string, i int) string {
			return fmt.Sprintf(templates[i%len(templates)], fmt.Sprint("app-", i/len(templates)), namespace)
		}
	}
}

var appManifests = []string{
	`{apiVersion: v1, kind: ConfigMap, metadata: {name: %[1]s, namespace: %[2]s}, data: {mode: fast, level: info}}`,
	`{apiVersion: v1, kind: Service, metadata: {name: %[1]s, namespace: %[2]s}, spec: {selector: {app: %[1]s}, ports: [{port: 80, protocol: TCP}]}}`,
	`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s, namespace: %[2]s}, spec: {replicas: 0, selector: {matchLabels: {app: %[1]s}},
  template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: web, image: "example.test/web:1", env: [{name: MODE, value: fast}]}]}}}}`,
}

const typedHead = ` %[1]q {
  metadata {
    name      = %[1]q
    namespace = %[2]q
  }
`

var appResources = []string{
	`resource "kubernetes_config_map_v1"` + typedHead + `  data = { mode = "fast", level = "info" }
}`,
	`resource "kubernetes_service_v1"` + typedHead + `  spec {
    selector = { app = %[1]q }
    port { port = 80 }
  }
}`,
	`resource "kubernetes_deployment_v1"` + typedHead + `  wait_for_rollout = false
  spec {
    replicas = 0
    selector { match_labels = { app = %[1]q } }
    template {
      metadata { labels = { app = %[1]q } }
      spec {
        container {
          name  = "web"
          image = "example.test/web:1"
          env {
            name  = "MODE"
            value = "fast"
          }
        }
      }
    }
  }
}`,
}

// customObjects are of five kinds, and each sets 40 of its kind's 120 fields.
func customObjects(b *testing.B) objectText {
	var apiVersions []string
	for range 5 {
		apiVersions = append(apiVersions, testcluster.Shared(b).CRD(b, "Widget", specSchema(12)))
	}
	spec := members(4, "part", members(fieldsPerPart, "field", `"some value"`))
	return func(namespace string, i int) string {
		return fmt.Sprintf(`{"apiVersion": %q, "kind": "Widget", "metadata": {"name": "widget-%d", "namespace": %q}, "spec": %s}`,
			apiVersions[i%len(apiVersions)], i, namespace, spec)
	}
}

// largeCRD has about 400 KB. The namespace only makes its group unique.
func largeCRD(namespace string, i int) string {
	return fmt.Sprintf(`{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "large%[1]ds.%[2]s"},
"spec": {"group": %[2]q, "scope": "Namespaced", "names": {"kind": "Large%[1]d", "plural": "large%[1]ds"},
"versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": %[3]s}}}}]}}`,
		i, namespace+".example.test", specSchema(170))
}

const fieldsPerPart = 10

// specSchema has that many objects of documented strings.
func specSchema(parts int) string {
	object := func(properties string) string { return `{"type": "object", "properties": ` + properties + `}` }
	field := fmt.Sprintf(`{"type": "string", "description": %q}`, strings.Repeat("It says what the field is for. ", 6))
	return object(members(parts, "part", object(members(fieldsPerPart, "field", field))))
}

// members returns a JSON object whose numbered keys all have that value.
func members(count int, prefix, value string) string {
	pairs := make([]string, count)
	for i := range pairs {
		pairs[i] = fmt.Sprintf(`"%s%d": %s`, prefix, i, value)
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}
