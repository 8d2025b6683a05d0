package typed_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func (s site) protect(kind string) {
	s.Write("providers.tf", fmt.Sprintf("terraform {\nrequired_providers {\nkubernetes = { source = %q }\n}\n}\n"+
		"provider \"kubernetes\" {\nconfig_path = %q\nprotected_kinds = [%q]\n}\n", cli.Source, s.cluster.Kubeconfig, kind))
}

func TestProtectedKindsHoldForTypedResources(t *testing.T) {
	t.Parallel()
	cli.Each(t, func(t *testing.T, w *cli.Workspace) {
		s := newSite(t, w)
		t.Cleanup(s.deleteClusterWide)
		const space = "resource \"kubernetes_namespace_v1\" \"space\" {\nmetadata { name = \"${var.ns}-full\" }\n}\n"
		s.protect("Secret")
		s.configure(space + resource("secret_v1", "tainted", "", "") + resource("secret_v1", "retyped", "", `type = "example.test/${var.step}"`))
		s.Apply()
		warning := "This plan deletes Namespace " + s.namespace + "-full, with "
		assert.Contains(t, s.Plan("-destroy", "-target=kubernetes_namespace_v1.space").Flat(), warning)

		s.kubectl("create", "secret", "generic", "tenant", "--namespace", s.namespace+"-full")
		destroy := s.PlanFails("-destroy")
		s.Run("taint", "kubernetes_secret_v1.tainted")
		for _, refused := range []cli.Result{destroy, s.PlanFails("-var=step=1", "-replace=kubernetes_namespace_v1.space")} {
			assert.Len(t, refused.Errors, 3)
			for _, name := range []string{"/tainted", "/retyped", "-full/tenant"} {
				assert.Regexp(t, "Error: .*Secret "+s.namespace+name, refused.Flat())
			}
		}
	})
}

func TestTypedResourceSparesAStrangersObject(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	s.configure(resource("config_map_v1", "destroyed", "", `data = { by = "us" }`) + resource("config_map_v1", "replaced", "", `data = { by = "us" }`))
	s.Apply()
	for _, name := range []string{"destroyed", "replaced"} {
		s.kubectl("delete", "configmap", name)
		s.kubectl("create", "configmap", name, "--from-literal=by=them")
	}
	look := func() string {
		return s.kubectl("get", "configmap", "destroyed", "replaced", "--output", "jsonpath={..uid} {..by}")
	}
	before := look()
	requireErrors(t, s.ApplyFails("-target=kubernetes_config_map_v1.replaced", "-replace=kubernetes_config_map_v1.replaced"), "already exists")
	assert.Contains(t, s.Destroy("-json").Output, s.namespace+"/destroyed will not be deleted")
	assert.Equal(t, before, look())
}

func TestTypedObjectIsDeletedOnlyForAnAcceptableSuccessor(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	service := func(name, port string) {
		s.configure(strings.Replace(resource("service_v1", "web", "", "spec {\ntype = \"NodePort\"\nport {\nport = 80\n"+port+"\n}\n}"), `name = "web"`, `name = "`+name+`"`, 1))
	}
	service("old", "")
	s.Apply()
	uid, port := s.field("service/old", ".metadata.uid"), s.field("service/old", ".spec.ports[0].nodePort")
	service("new", `name = "No_Label"`)
	assert.Contains(t, s.ApplyFails().Flat(), "/old is not deleted until its replacement would be accepted")
	assert.Equal(t, uid, s.field("service/old", ".metadata.uid"))
	service("new", "node_port = "+port)
	s.Apply()
	assert.Equal(t, port, s.field("service/new", ".spec.ports[0].nodePort"))
}

func TestTypedUpdateOfATerminatingObjectIsNoSuccess(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	s.configure(resource("resource_quota_v1", "held", `labels = { step = var.step }`, "spec { hard = { pods = 1 } }\ntimeouts { update = \"2s\" }"))
	s.Apply()
	s.kubectl("patch", "quota/held", "--type=merge", "--patch", `{"metadata":{"finalizers":["example.test/hold"]}}`)
	s.kubectl("delete", "quota/held", "--wait=false")
	assert.Contains(t, s.ApplyFails("-var=step=1").Flat(), "/held is being deleted")
	s.kubectl("patch", "quota/held", "--type=merge", "--patch", `{"metadata":{"finalizers":null}}`)
	s.Apply("-var=step=1")
	assert.Equal(t, "1", s.field("quota/held", ".metadata.labels.step"))
}

func TestDestroyOfAWorkloadDoesNotWaitForAPodThatCannotGo(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	const rest = "wait_for_rollout = false\ntimeouts { delete = \"20s\" }\noverlay = \"spec: {template: {metadata: {finalizers: [example.test/hold]}}}\""
	s.configure(workload("deployment_v1", "web", image("example.test/app"), "", rest) +
		workload("stateful_set_v1", "store", image("example.test/app"), `service_name = "store"`, rest))
	s.Apply()
	pods := func() []string { return strings.Fields(s.kubectl("get", "pods", "--output", "name")) }
	testcluster.Eventually(t, func(t *assert.CollectT) { assert.Len(t, pods(), 2) })
	s.Destroy()
	assert.Empty(t, s.kubectl("get", "deployments,statefulsets", "--output", "name"))
	for _, pod := range pods() {
		s.kubectl("patch", pod, "--type=merge", "--patch", `{"metadata":{"finalizers":null}}`)
	}
}
