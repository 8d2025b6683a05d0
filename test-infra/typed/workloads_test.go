package typed_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/kubelet"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

// workload writes one whose pods have a single container. Spec and rest add to its spec and to the resource.
func workload(typeName, name, container, spec, rest string) string {
	pods := fmt.Sprintf("template {\nmetadata { labels = { app = %q } }\nspec {\ncontainer {\nname = \"main\"\n%s\n}\n}\n}\n", name, container)
	if typeName != "job_v1" {
		pods += fmt.Sprintf("selector { match_labels = { app = %q } }\n", name)
	}
	return resource(typeName, name, "", "spec {\n"+pods+spec+"\n}\n"+rest)
}

func image(name string) string { return fmt.Sprintf("image = %q\n", name) }

func TestAFailedRolloutSaysWhyAndIsNotCalledDoneByTheNextApply(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	kubelet.Run(t, s.cluster, s.namespace)
	s.configure(workload("deployment_v1", "web", image("example.test/app"), "", "") + workload("job_v1", "task", image(kubelet.Succeeds), "", ""))
	s.Apply()
	assert.Equal(t, "1", s.field("deployment/web", ".status.readyReplicas"))
	assert.Equal(t, "1", s.field("job/task", ".status.succeeded"))

	broken := workload("deployment_v1", "web", image(kubelet.Invalid), "", "")
	s.configure(broken + workload("job_v1", "task", image(kubelet.Crashes), "backoff_limit = 0", ""))
	requireErrors(t, s.ApplyFails(), `Deployment \S+/web.*InvalidImageName.*wait_for_rollout = false`, `Job \S+/task.*wait_for_completion = false`)
	s.configure(broken)
	requireErrors(t, s.ApplyFails(), `InvalidImageName`)

	s.configure(workload("deployment_v1", "web", image(kubelet.Invalid), "", "wait_for_rollout = false"))
	s.Apply()
	s.RequireEmptyPlan()
}

func TestAJobIsReplacedForAKnownChangeAndNotForAnUnknownForEach(t *testing.T) {
	t.Parallel()
	cli.Each(t, func(t *testing.T, w *cli.Workspace) {
		s := newSite(t, w)
		configure := func(variables, container string) {
			const env = "dynamic \"env\" {\nfor_each = terraform_data.late.output\ncontent { name = env.value }\n}\n"
			s.configure(fmt.Sprintf("resource \"terraform_data\" \"late\" {\ninput = %s\ntriggers_replace = var.step\n}\n", variables) +
				workload("job_v1", "task", image("example.test/app")+env+container, "parallelism = 0", "wait_for_completion = false"))
		}
		uid := func() string { return s.field("job/task", ".metadata.uid") }
		preStop := func(command string) string {
			return fmt.Sprintf("lifecycle {\npre_stop {\nexec { command = [%q] }\n}\n}", command)
		}
		configure(`["A"]`, preStop("a"))
		s.Apply()
		first := uid()
		s.Apply("-var", "step=1")
		assert.Equal(t, first, uid())
		s.RequireEmptyPlan("-var", "step=1")

		configure(`["A"]`, preStop("b"))
		s.Apply("-var", "step=1", "-refresh=false")
		second := uid()
		assert.NotEqual(t, first, second)

		configure(`["A", "B"]`, preStop("b"))
		// OpenTofu does not tell the provider which plan is the second, and then stops the apply itself.
		s.ToleratesFaults = strings.HasSuffix(t.Name(), "tofu")
		assert.Regexp(t, "immutable|from Update to DeleteThenCreate", s.ApplyFails("-var", "step=1").Flat())
		s.ToleratesFaults = false
		assert.Equal(t, second, uid())
		s.Apply("-var", "step=1")
		assert.Equal(t, "A B", s.field("job/task", "..env[*].name"))
	})
}

func TestDynamicMetadataReplacesOnlyForANewName(t *testing.T) {
	t.Parallel()
	cli.Each(t, func(t *testing.T, w *cli.Workspace) {
		s := newSite(t, w)
		configure := func(name, tier string) {
			s.configure(fmt.Sprintf(`resource "terraform_data" "late" { input = [{ name = %q, tier = %q }] }
resource "kubernetes_config_map_v1" "it" {
  dynamic "metadata" {
    for_each = terraform_data.late.output
    content {
      name      = metadata.value.name
      namespace = %q
      labels    = { tier = metadata.value.tier }
    }
  }
}`, name, tier, s.namespace))
		}
		configure("first", "a")
		s.Apply()
		uid := s.field("configmap/first", ".metadata.uid")

		configure("first", "b")
		s.Apply()
		assert.Equal(t, uid+" b", s.field("configmap/first", ".metadata.uid")+" "+s.field("configmap/first", ".metadata.labels.tier"))
		s.RequireEmptyPlan()

		configure("second", "c")
		s.ToleratesFaults = strings.HasSuffix(t.Name(), "tofu")
		assert.Regexp(t, "name has turned out to be another|from Update to DeleteThenCreate", s.ApplyFails().Flat())
		s.ToleratesFaults = false
		assert.Equal(t, "b", s.field("configmap/first", ".metadata.labels.tier"))
		s.Apply()
		assert.Equal(t, "c", s.field("configmap/second", ".metadata.labels.tier"))
	})
}

func TestAnOverlaySetsShowsAndRemovesFieldsThatHaveNoArgument(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "tofu"))
	with := func(overlay string) {
		s.configure(workload("deployment_v1", "web", image("example.test/app")+"env {\nname = \"A\"\nvalue = \"1\"\n}\nenv {\nname = \"A\"\nvalue = \"2\"\n}",
			"replicas = 0\nmin_ready_seconds = 1", fmt.Sprintf("overlay = %q", overlay)))
	}
	const fields = ".spec.minReadySeconds} {.spec.template.spec.setHostnameAsFQDN} {.spec.template.spec.automountServiceAccountToken} {..env[*].value"
	with("spec: {minReadySecond: 7}")
	requireErrors(t, s.PlanFails(), `in overlay, spec.minReadySecond`)

	with("spec: {minReadySeconds: 7, template: {spec: {setHostnameAsFQDN: false, automountServiceAccountToken: null}}}")
	s.Apply()
	assert.Equal(t, "7 false  1 2", s.field("deployment/web", fields))
	s.RequireEmptyPlan()
	s.cluster.Patch(t, "apps/v1", "Deployment", s.namespace, "web", `{"spec": {"minReadySeconds": 9}}`)
	assert.Contains(t, s.Apply().Output, "minReadySeconds: 9")
	assert.Equal(t, "7 false  1 2", s.field("deployment/web", fields))

	with("")
	s.Apply()
	assert.Equal(t, "1  true 1 2", s.field("deployment/web", fields))
	s.RequireEmptyPlan()
}

func TestTheServerSaysWhatOnlyANewObjectCanHave(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	pod := func(tolerations ...string) {
		spec := "scheduler_name = \"none\"\ncontainer {\nname = \"main\"\n" + image("example.test/app") + "}\n"
		for _, key := range tolerations {
			spec += fmt.Sprintf("toleration { key = %q }\n", key)
		}
		s.configure(resource("pod_v1", "shell", "", "target_state = [\"Pending\"]\nspec {\n"+spec+"}"))
	}
	pod("a")
	s.Apply()
	pod("a", "b")
	assert.Equal(t, []string{"update"}, s.changes()["kubernetes_pod_v1.shell"])
	s.Apply("saved.plan")
	assert.Equal(t, "a node.kubernetes.io/not-ready node.kubernetes.io/unreachable b", s.field("pod/shell", ".spec.tolerations[*].key"))
	pod("b")
	assert.Equal(t, []string{"delete", "create", `["spec",0,"toleration"]`}, s.changes()["kubernetes_pod_v1.shell"])
	s.Apply("saved.plan")
	s.RequireEmptyPlan()
}

func TestAStatefulSetsClaimsOutlastItsReplacementAndGoWithItsDestroy(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	s.configure(workload("stateful_set_v1", "store", image("example.test/app"), `service_name = "s${var.step}"
		persistent_volume_claim_retention_policy { when_deleted = "Delete" }
		volume_claim_template {
			metadata { name = "data" }
			`+claim+"}", "wait_for_rollout = false"))
	isOwned := func(c *assert.CollectT) {
		assert.Contains(c, fmt.Sprint(s.cluster.Get(c, "v1", "PersistentVolumeClaim", s.namespace, "data-store-0")), s.field("statefulset/store", ".metadata.uid"))
	}
	s.Apply()
	testcluster.Eventually(t, isOwned)
	uid := s.field("pvc/data-store-0", ".metadata.uid")
	s.Apply("-var", "step=1")
	testcluster.Eventually(t, isOwned)
	assert.Equal(t, uid, s.field("pvc/data-store-0", ".metadata.uid}{.metadata.deletionTimestamp"))

	assert.Contains(t, s.Destroy("-var", "step=1").Flat(), "including PersistentVolumeClaim "+s.namespace+"/data-store-0")
	testcluster.Eventually(t, func(c *assert.CollectT) {
		assert.Nil(c, s.cluster.Get(c, "v1", "PersistentVolumeClaim", s.namespace, "data-store-0"))
	})
}

func TestGeneratedConfigurationOfAWorkloadPlansNoChange(t *testing.T) {
	t.Parallel()
	cli.Each(t, func(t *testing.T, w *cli.Workspace) {
		s := newSite(t, w)
		s.kubectl("create", "deployment", "web", "--image", "example.test/app:1", "--replicas", "0", "--port", "80")
		s.kubectl("create", "job", "task", "--image", "example.test/app:1")
		var imports string
		for typeName, name := range map[string]string{"deployment_v1": "web", "job_v1": "task"} {
			imports += fmt.Sprintf("import {\nto = kubernetes_%s.it\nid = \"%s/%s\"\n}\n", typeName, s.namespace, name)
		}
		s.configure(imports)
		s.Plan("-generate-config-out=generated.tf")
		generated, err := os.ReadFile(filepath.Join(s.Dir, "generated.tf"))
		require.NoError(t, err)
		assert.Regexp(t, `container_port += 80`, string(generated))
		assert.Empty(t, s.changes())
	})
}

func TestEnvAndTaintsShareTheirListsWithOthers(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	s.kubectl("create", "deployment", "web", "--image", "example.test/app:1", "--replicas", "0")
	s.kubectl("set", "env", "deployment/web", "THEIRS=kept")
	s.cluster.Apply(t, "test", "{apiVersion: v1, kind: Node, metadata: {name: "+s.namespace+"}, spec: {taints: [{key: theirs, effect: NoSchedule}]}}")
	t.Cleanup(func() { s.kubectl("delete", "node", s.namespace) })
	with := func(variable string) {
		s.configure(resource("env", "web", "", fmt.Sprintf("api_version = \"apps/v1\"\nkind = \"Deployment\"\ncontainer = \"app\"\nenv {\nname = %q\nvalue = var.step\n}", variable)) +
			"resource \"kubernetes_node_taint\" \"it\" {\nmetadata { name = var.ns }\ntaint {\nkey = \"pool\"\nvalue = var.step\neffect = \"NoSchedule\"\n}\n}\n")
	}
	values := func() string {
		return s.field("deployment/web", "..env[*].value") + ", " + s.field("node/"+s.namespace, `.spec.taints[?(@.key=="theirs")].key} {.spec.taints[*].value`)
	}
	with("OURS")
	s.Apply()
	with("RENAMED")
	s.Apply("-var", "step=1")
	assert.Equal(t, "kept 1, theirs 1", values())
	with("THEIRS")
	requireErrors(t, s.ApplyFails("-var", "step=1"), `another value for THEIRS.* force = true`)
	s.Destroy()
	assert.Equal(t, "kept, theirs", strings.TrimSpace(values()))
}

func TestAUserWhoMayUpdateButNotPatchManagesAnObject(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	s.kubectl("create", "role", "narrow", "--verb", "get,create,update,delete", "--resource", "configmaps")
	s.kubectl("create", "rolebinding", "narrow", "--role", "narrow", "--serviceaccount", s.namespace+":default")
	s.Setenv("KUBE_TOKEN", s.cluster.ServiceAccountToken(t, s.namespace, "default"))
	s.configure(resource("config_map_v1", "settings", "", `data = { step = var.step }`))
	s.Apply()
	s.Apply("-var", "step=1")
	assert.Equal(t, "1", s.field("configmap/settings", ".data.step"))
	s.configure(resource("secret_v1", "login", "", ""))
	requireErrors(t, s.ApplyFails(), `Permission denied`)
	assert.Nil(t, s.cluster.Get(t, "v1", "ConfigMap", s.namespace, "settings"))
}
