package typed_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/kubelet"
)

func TestWhatOthersAddIsRemovedUnlessItIsIgnoredOrCannotBeExpressed(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	s.Write("providers.tf", fmt.Sprintf(`
terraform {
  required_providers {
    kubernetes = { source = %q }
  }
}
provider "kubernetes" {
  config_path        = %q
  ignore_labels      = ["^mesh/"]
  ignore_annotations = ["^mesh/"]
}
`, cli.Source, s.cluster.Kubeconfig))
	const keys = `var.step == "0" ? { "mesh/written" = "yes" } : {}`
	s.configure(resource("service_v1", "web", "labels = "+keys+"\nannotations = "+keys, "spec {\nselector = { app = \"web\" }\nport {\nname = \"web\"\nport = 80\n}\n}") +
		resource("config_map_v1", "settings", "", `data = { key = "ours" }`))
	s.Apply()
	s.cluster.Patch(t, "v1", "Service", s.namespace, "web", `{"spec": {"trafficDistribution": "PreferClose"},
		"metadata": {"labels": {"mesh/added": "yes"}, "annotations": {"mesh/added": "yes", "node.kubernetes.io/own": "yes"}}}`)
	s.RequireEmptyPlan()

	s.cluster.Patch(t, "v1", "ConfigMap", s.namespace, "settings", `{"data": {"key": "theirs", "stray": "yes"}}`)
	s.cluster.Patch(t, "v1", "Service", s.namespace, "web", `{"metadata": {"labels": {"stray": "yes"}},
		"spec": {"selector": {"app": "other"}, "ports": [{"name": "web", "port": 80}, {"name": "stray", "port": 81}]}}`)
	// An empty entry leaves every field without an owner, as are those that admission adds.
	s.cluster.Patch(t, "v1", "Service", s.namespace, "web", `{"metadata": {"managedFields": [{}]}}`)
	s.Apply("-var", "step=1")

	assert.JSONEq(t, `{"key": "ours"}`, s.field("configmap/settings", ".data"))
	assert.JSONEq(t, `{"mesh/added": "yes"}`, s.field("service/web", ".metadata.labels"))
	assert.JSONEq(t, `{"mesh/added": "yes", "node.kubernetes.io/own": "yes"}`, s.field("service/web", ".metadata.annotations"))
	assert.Equal(t, "PreferClose web 80", s.field("service/web", ".spec.trafficDistribution} {.spec.selector.app} {.spec.ports[*].port"))
	s.RequireEmptyPlan("-var", "step=1")
}

func TestDroppingTheLastLabelLeavesThoseWithNoOwnerAndClaimsNone(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	s.configure(resource("config_map_v1", "both", `labels = var.step == "0" ? { last = "yes" } : {}`, "data = { step = var.step }") +
		resource("labels", "both", "", "api_version = \"v1\"\nkind = \"ConfigMap\"\ndepends_on = [kubernetes_config_map_v1.both]\n"+
			`labels = var.step == "0" ? {} : { "part.kubernetes.io/step" = var.step }`))
	s.Apply()
	s.cluster.Patch(t, "v1", "ConfigMap", s.namespace, "both", `{"metadata": {"labels": {"admitted.kubernetes.io/by": "hook"}}}`)
	s.kubectl("patch", "configmap/both", "--type=json", "--patch", `[{"op": "remove", "path": "/metadata/managedFields/1"}]`)
	s.Apply("-var", "step=1")
	s.Apply("-var", "step=2")
	assert.JSONEq(t, `{"admitted.kubernetes.io/by": "hook", "part.kubernetes.io/step": "2"}`, s.field("configmap/both", ".metadata.labels"))
}

func TestAWholeAndAPartialResourceShareAnObject(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	s.configure(resource("config_map_v1", "both", `labels = { step = var.step }`, "data = { whole = \"yes\" }\nlifecycle { ignore_changes = [data] }") +
		resource("config_map_v1_data", "both", "", "data = { part = var.step }\ndepends_on = [kubernetes_config_map_v1.both]"))
	s.Apply()
	s.Apply("-var", "step=1")
	assert.JSONEq(t, `{"whole": "yes", "part": "1"}`, s.field("configmap/both", ".data"))
	s.RequireEmptyPlan("-var", "step=1")

	s.cluster.Delete(t, "v1", "ConfigMap", s.namespace, "both")
	assert.Equal(t, map[string][]string{"kubernetes_config_map_v1.both": {"create"}, "kubernetes_config_map_v1_data.both": {"create"}}, s.changes())
}

func TestWriteOnlyDataIsSentOncePerRevisionAndNeverStored(t *testing.T) {
	t.Parallel()
	cli.Each(t, func(t *testing.T, w *cli.Workspace) {
		s := newSite(t, w)
		apply := func(label, body string) string {
			s.configure(resource("secret_v1", "login", "labels = { a = \""+label+"\" }", "binary_data = { blob = \"/w==\" }\n"+body))
			s.Apply()
			return s.field("secret/login", ".data")
		}
		apply("a", `data = { word = "one", old = "one" }`)
		assert.JSONEq(t, `{"blob": "/w==", "word": "dHdv"}`, apply("a", "data_wo = { word = \"two\" }\ndata_wo_revision = 1"))
		assert.JSONEq(t, `{"blob": "/w==", "word": "dHdv"}`, apply("b", "data_wo = { other = \"six\" }\ndata_wo_revision = 1"))
		assert.JSONEq(t, `{"blob": "/w==", "other": "c2l4"}`, apply("b", "data_wo = { other = \"six\" }\ndata_wo_revision = 2"))
		assert.NotRegexp(t, "one|two|six|dHdv|c2l4", fmt.Sprint(s.state()))
		s.RequireEmptyPlan()
	})
}

func TestADriftedVariableIsNeverPrintedAndOutlastsAnUpdateThatIgnoresIt(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	s.configure(resource("cron_job_v1", "report", "", `
spec {
  schedule = "0 3 29 2 *"
  job_template {
    metadata {}
    spec {
      template {
        metadata {}
        spec {
          container {
            name  = "a"
            image = "example.test/app:${var.step}"
            env {
              name  = "OWN"
              value = "initial"
            }
          }
          container {
            name  = "b"
            image = "example.test/app:1"
          }
        }
      }
    }
  }
}
lifecycle {
  ignore_changes = [spec[0].job_template[0].spec[0].template[0].spec[0].container[0].env, spec[0].job_template[0].spec[0].template[0].spec[0].container[1].env]
}`) + resource("env", "report", "", `
api_version = "batch/v1"
kind        = "CronJob"
container   = var.step == "0" ? "a" : "b"
depends_on  = [kubernetes_cron_job_v1.report]
env {
  name  = "PART"
  value = "initial"
}`))
	s.Apply()
	s.kubectl("set", "env", "cronjob/report", "--containers=a", "OWN=rotated")
	assert.NotContains(t, s.Apply("-var", "step=1").Output, "rotated")
	assert.NotContains(t, fmt.Sprint(s.state()), "rotated")
	const containers = ".spec.jobTemplate.spec.template.spec.containers"
	assert.Equal(t, "example.test/app:1", s.field("cronjob/report", containers+"[0].image"))
	assert.JSONEq(t, `[{"name": "OWN", "value": "rotated"}]`, s.field("cronjob/report", containers+"[0].env"))
	assert.JSONEq(t, `[{"name": "PART", "value": "initial"}]`, s.field("cronjob/report", containers+"[1].env"))
}

func TestWhatTheServerFillsInIsNoDrift(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	const account = "subject {\nkind = \"ServiceAccount\"\nname = \"robot\"\n}\n"
	configure := func(subjects, spec string) {
		s.configure(resource("limit_range_v1", "limits", "",
			"spec {\nlimit {\ntype = \"Container\"\nmax = { cpu = \"0.5\", memory = \"1024Mi\" }\ndefault_request = { cpu = 0.1 }\n}\n}") +
			resource("resource_quota_v1", "empty", "", "spec {}") +
			resource("service_v1", "web", "", "wait_for_load_balancer = false\n"+spec) +
			resource("role_binding_v1", "readers", "", subjects+
				"role_ref {\napi_group = \"rbac.authorization.k8s.io\"\nkind = \"Role\"\nname = \"reader\"\n}"))
	}
	configure("subject {\nkind = \"User\"\nname = \"ann\"\n}\n"+account, balancer)
	s.Apply()
	s.RequireEmptyPlan()
	for _, spec := range []string{"type = \"ExternalName\"\nexternal_name = \"example.test\"", "allocate_load_balancer_node_ports = false\nport { port = 81 }"} {
		configure(account, "spec {\n"+spec+"\n}")
		s.Apply()
		s.RequireEmptyPlan()
	}
}

func TestWhatCannotChangeInPlaceIsReplaced(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	s.configure(resource("persistent_volume_claim_v1", "shrunk", "",
		"wait_until_bound = false\n"+strings.Replace(claim, `"1Gi"`, `var.step == "0" ? "1Gi" : "1G"`, 1)) +
		resource("config_map_v1", "thawed", "", `immutable = var.step == "0"`) +
		resource("secret_v1", "revised", "", "immutable = true\ndata_wo = { a = \"b\" }\ndata_wo_revision = var.step + 1"))
	s.Apply()
	assert.Contains(t, s.Apply("-var", "step=1").Flat(), "3 added, 0 changed, 3 destroyed")
}

func TestAMovedBlockLeadsFromTheOlderName(t *testing.T) {
	t.Parallel()
	cli.Each(t, func(t *testing.T, w *cli.Workspace) {
		s := newSite(t, w)
		s.configure(resource("service", "web", "", "spec {\nport { port = 80 }\n}"))
		s.Apply()
		s.configure(resource("service_v1", "web", "", "spec {\nport { port = 80 }\n}") +
			"moved {\nfrom = kubernetes_service.web\nto = kubernetes_service_v1.web\n}\n")
		assert.Contains(t, s.Apply().Flat(), "0 added, 0 changed, 0 destroyed")
		assert.Equal(t, []string{"kubernetes_service_v1.web"}, s.StateList())
	})
}

func TestListsShowNamespacesAndTheSelectedNodes(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	node := kubelet.Node(t, s.cluster)
	s.cluster.Patch(t, "v1", "Node", "", node, `{"status": {"nodeInfo": {"machineID": "m1"}, "capacity": {"cpu": "2"}}}`, "status")
	s.configure(fmt.Sprintf(`
data "kubernetes_all_namespaces" "all" {}
data "kubernetes_nodes" "one" {
  metadata { labels = { "kubernetes.io/hostname" = %q } }
}
output "namespaces" { value = data.kubernetes_all_namespaces.all.namespaces }
output "nodes" {
  value = [for n in data.kubernetes_nodes.one.nodes : [n.metadata[0].name, n.status[0].node_info[0].machine_id, n.status[0].capacity.cpu]]
}`, node))
	s.Apply()
	assert.Contains(t, s.Output("namespaces"), s.namespace)
	assert.Equal(t, []any{[]any{node, "m1", "2"}}, s.Output("nodes"))
}

func TestTheSecretDataSourceLeavesOutKubectlsCopyOfTheValues(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	s.kubectl("create", "secret", "generic", "login", "--from-literal=word=sesame", "--save-config")
	s.configure("data" + strings.TrimPrefix(resource("secret_v1", "login", "", ""), "resource"))
	s.Apply()
	shown := s.state()["kubernetes_secret_v1.login"].Attributes
	assert.Equal(t, map[string]any{"word": "sesame"}, shown["data"])
	assert.NotContains(t, fmt.Sprint(shown["metadata"]), "last-applied")
}
