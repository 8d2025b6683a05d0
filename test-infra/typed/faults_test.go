package typed_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

// resource writes one in the site's namespace, under its own name.
func resource(typeName, name, metadata, body string) string {
	return fmt.Sprintf("resource \"kubernetes_%s\" %q {\nmetadata {\nname = %[2]q\nnamespace = var.ns\n%s\n}\n%s\n}\n", typeName, name, metadata, body)
}

// requireErrors checks that there is one error for each pattern, and no other.
func requireErrors(t *testing.T, result cli.Result, patterns ...string) {
	t.Helper()
	require.Len(t, result.Errors, len(patterns))
	for _, pattern := range patterns {
		assert.Regexp(t, pattern, strings.Join(result.Errors, "\n"))
	}
}

func TestInvalidValuesAreRefusedByValidate(t *testing.T) {
	t.Parallel()
	cli.Each(t, func(t *testing.T, w *cli.Workspace) {
		site{Workspace: w, t: t}.configure(resource("config_map_v1", "Capital", "", "") +
			resource("config_map_v1", "labelled", `labels = { "a b" = "c", d = "e f", unknown = var.ns }`, "") +
			resource("resource_quota_v1", "quota", "", `spec { hard = { cpu = "lots" } }`) +
			resource("secret_v1", "secret", "", `binary_data = { key = join("-", ["not", "base64"]) }`) +
			resource("annotations", "none", "", "api_version = \"v1\"\nkind = \"Pod\"") +
			resource("config_map_v1_data", "part", "", `data = { "a/b" = "c" }`) +
			"resource \"kubernetes_namespace_v1\" \"nameless\" {\nmetadata {}\n}\n")
		result := w.Run("validate")
		requireErrors(t, result, `metadata\[0\].name is "Capital"`, `labels has the key "a b"`, `labels.d is "e f"`,
			`spec\[0\].hard.cpu is "lots"`, `binary_data.key must be base64`, `data has the key "a/b"`, `Set name or generate_name`,
			`Set annotations or template_annotations`)
		assert.NotContains(t, result.Output, "not-base64")
	})
}

func TestARefusalNamesTheArgumentAndLeavesTheState(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	s.configure(resource("service_v1", "web", "", "spec {\nport {\nport = 80\ntarget_port = var.step == \"0\" ? \"80\" : \"No_Name\"\n}\n}"))
	s.Apply()
	s.kubectl("create", "configmap", "taken")
	s.kubectl("create", "configmap", "owned", "--from-literal=key=theirs")
	contested := resource("config_map_v1", "taken", "", "") + resource("config_map_v1_data", "owned", "", `data = { key = "ours" }`)
	s.Write("more.tf", contested+
		resource("secret_v1", "login", "", "type = \"kubernetes.io/dockerconfigjson\"\ndata = { \".dockerconfigjson\" = join(\"-\", [\"open\", \"sesame\"]) }"))

	// The plan tries an update and a create, with or without a refresh. It leaves a name that is taken to the apply.
	planned := s.PlanFails("-var", "step=1", "-refresh=false")
	requireErrors(t, planned, `Service \S+/web cannot be updated: spec\[0\].port\[0\].target_port: Invalid value`, `Secret \S+/login cannot be created`)
	assert.NotContains(t, planned.Output, "open-sesame")
	s.Write("more.tf", contested)
	result := s.ApplyFails()
	requireErrors(t, result, `ConfigMap \S+/taken already exists.* import it with the id "\S+/taken"\.`, `data.key: conflict with "kubectl-create"`)
	assert.NotContains(t, strings.Join(append(planned.Errors, result.Errors...), " "), "manifest")
	s.Write("more.tf", "")
	s.RequireEmptyPlan("-refresh=false")
}

func TestAnObjectIsNotDeletedForAReplacementThatWouldBeRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	s.configure(resource("service_v1", "web", "", "spec {\ntype = \"NodePort\"\ncluster_ip = var.step == \"0\" ? null : \"None\"\nport { port = 80 }\n}"))
	s.Apply()
	requireErrors(t, s.ApplyFails("-var", "step=1"), `cluster_ips\[0\].* may not be set to .None.* Service \S+/web is not deleted until its replacement`)
	s.RequireEmptyPlan()
}

const (
	balancer = "spec {\ntype = \"LoadBalancer\"\nport { port = 80 }\n}\n"
	claim    = "spec {\naccess_modes = [\"ReadWriteOnce\"]\nstorage_class_name = \"none\"\nresources { requests = { storage = \"1Gi\" } }\n}\n"
)

func TestWaitsEndWithTheirGoalAndFailedOnesKeepTheObject(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	s.configure(resource("service_v1", "served", "", balancer) + resource("service_v1", "doomed", "", balancer) +
		resource("persistent_volume_claim_v1", "slow", "", claim+`timeouts { create = "3s" }`) +
		resource("secret_v1", "token", `annotations = { "kubernetes.io/service-account.name" = "default" }`,
			`type = "kubernetes.io/service-account-token"`))
	began, apply := time.Now(), s.Start("apply", "-auto-approve")
	testcluster.Eventually(t, func(t *assert.CollectT) {
		require.NotNil(t, s.cluster.Get(t, "v1", "Service", s.namespace, "served"))
		require.NotNil(t, s.cluster.Get(t, "v1", "Service", s.namespace, "doomed"))
	})
	s.cluster.Patch(t, "v1", "Service", s.namespace, "served", `{"status": {"loadBalancer": {"ingress": [{"ip": "192.0.2.7"}]}}}`, "status")
	s.cluster.Delete(t, "v1", "Service", s.namespace, "doomed")

	requireErrors(t, apply.Wait(), `Service \S+/doomed .*deleted.* wait_for_load_balancer = false`, `create timeout of 3s.* wait_until_bound = false`)
	assert.Less(t, time.Since(began), 2*time.Minute, "the Service's timeout is ten minutes")
	state := s.state()
	assert.Contains(t, s.Run("state", "show", "kubernetes_service_v1.served").Output, "192.0.2.7")
	assert.Contains(t, state["kubernetes_secret_v1.token"].Attributes["data"], "token")
	assert.Equal(t, map[string][]string{
		"kubernetes_service_v1.doomed": {"create"}, "kubernetes_persistent_volume_claim_v1.slow": {"delete", "create"},
	}, s.changes())
}

func TestAnIngressIsAwaitedUntilItHasAnAddress(t *testing.T) {
	t.Parallel()
	const api = "networking.k8s.io/v1"
	s := newSite(t, cli.New(t, "terraform"))
	s.configure(resource("ingress_v1", "front", "", "wait_for_load_balancer = true\nspec {\nrule { host = \"shop.example.test\" }\n}\n"))
	apply := s.Start("apply", "-auto-approve")
	testcluster.Eventually(t, func(t *assert.CollectT) { require.NotNil(t, s.cluster.Get(t, api, "Ingress", s.namespace, "front")) })
	s.cluster.Patch(t, api, "Ingress", s.namespace, "front", `{"status": {"loadBalancer": {"ingress": [{"hostname": "edge.example.test"}]}}}`, "status")
	require.Empty(t, apply.Wait().Errors)
	assert.Contains(t, s.Run("state", "show", "kubernetes_ingress_v1.front").Output, "edge.example.test")
}

func TestUnknownSettingsPlanAndKeepTheState(t *testing.T) {
	t.Parallel()
	cli.Each(t, func(t *testing.T, w *cli.Workspace) {
		s := newSite(t, w)
		s.Write("providers.tf", fmt.Sprintf(`
terraform {
  required_providers {
    kubernetes = { source = %q }
  }
}
resource "terraform_data" "cluster" {
  input            = %q
  triggers_replace = var.step
}
provider "kubernetes" { config_path = terraform_data.cluster.output }
`, cli.Source, s.cluster.Kubeconfig))
		s.configure(resource("config_map_v1", "settings", "", `data = { step = var.step }`) +
			resource("labels", "default", "", "api_version = \"v1\"\nkind = \"ServiceAccount\"\nlabels = { a = \"b\" }"))
		s.Apply()

		changes := s.changes("-var", "step=1")
		assert.Equal(t, []string{"update"}, changes["kubernetes_config_map_v1.settings"])
		// The cluster may be a new one, so the apply has to look at what the plan could not.
		assert.Equal(t, []string{"update"}, changes["kubernetes_labels.default"])
		s.Apply("saved.plan")
		assert.Equal(t, "1", s.field("configmap/settings", ".data.step"))
	})
}
