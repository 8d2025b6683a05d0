package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
)

// losingState runs the CLI, and then puts the state back as it was, as a killed run leaves it.
func (s *scene) losingState(run func()) {
	stored := s.read("terraform.tfstate")
	run()
	s.Write("terraform.tfstate", stored)
}

func (s *scene) typedDeployment(podSpec string) {
	s.config(`resource "kubernetes_deployment_v1" "d" {
  metadata {
    name      = "typed"
    namespace = "@NS@"
  }
  spec {
    replicas = 0
    selector { match_labels = { app = "typed" } }
    template {
      metadata { labels = { app = "typed" } }
      spec {
        container {
          name  = "main"
          image = "example.test/app:1"
        }
        %s
      }
    }
  }
}`, podSpec)
}

func TestARevertTakesBackWhatALostApplyHasWritten(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		write := func(podSpec, entry string) {
			s.typedDeployment(podSpec)
			s.file("manifest.tf", "%s", manifest("v1", "ConfigMap", `data = { a = "1", `+entry+` }`))
		}
		write("", "")
		s.Apply()
		write(`node_selector = { pool = "typo" }`, `extra = "1"`)
		s.losingState(func() { s.Apply() })

		write("", "")
		assert.Regexp(t, `node_selector.*It removes: data\.extra `, s.Apply().Flat())
		s.object("apps/v1", "Deployment", "typed").has("spec.template.spec.nodeSelector", "null")
		s.it("v1", "ConfigMap").has("data", `{"a": "1"}`)
		s.RequireEmptyPlan()
	})
}

func TestALostApplyOfTheSameConfigurationIsFinished(t *testing.T) {
	s := underOne(t)
	s.configMap(`{ a = "1" }`)
	s.Apply()
	s.configMap(`{ a = "2" }`)
	s.losingState(func() { s.Apply() })
	assert.Contains(t, s.Apply().Flat(), "The last apply did not finish")
	s.it("v1", "ConfigMap").has("data", `{"a": "2"}`)
	s.settles()
}

func TestWhatAKilledUpdateHasAddedIsKeptOrPruned(t *testing.T) {
	s := underOne(t)
	proxy := s.proxy()
	s.bundle("b", "", mapDocument("old", "1"))
	s.Apply()
	// From the Job on nothing gets through, as if the run had been killed there.
	refusal := faults.Status(http.StatusForbidden, "no")
	proxy.Add(faults.Rule{Method: http.MethodPatch, Path: "/jobs/it", Except: "dryRun", Fault: refusal})
	proxy.Add(faults.Rule{Method: http.MethodPatch, Path: "fieldManager=kubemorph-marks", Fault: func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		if s.object("v1", "ConfigMap", "kept").get() == nil {
			forward.ServeHTTP(w, r)
			return
		}
		refusal(w, r, forward)
	}})
	s.bundle("b", "", mapDocument("old", "1"), mapDocument("kept", "1"), mapDocument("reverted", "1"), jobDocument("example.test/app:1", "suspend: true,"))
	s.losingState(func() { s.ApplyFails() })
	proxy.Clear()
	survived := s.remember("configmap/old", "configmap/kept")

	s.bundle("b", "", mapDocument("old", "1"), mapDocument("kept", "2"))
	assert.Contains(t, s.Apply().Flat(), s.fill("will delete 1 object, ConfigMap @NS@/reverted"))
	survived()
	s.object("v1", "ConfigMap", "reverted").isGone()
	s.object("v1", "ConfigMap", "kept").has("data.a", `"2"`)
	s.object("v1", "ConfigMap", "kept").has("metadata.annotations", "null")
	s.object("v1", "ConfigMap", "old").has(`metadata.annotations["kubemorph/adding"]`, "null")
	s.settles()
}

func TestWhatAFinishedUpdateHasAddedIsFoundAfterItsStateIsLost(t *testing.T) {
	s := underOne(t)
	s.bundle("b", "", mapDocument("old", "1"))
	s.Apply()
	s.bundle("b", "", mapDocument("old", "1"), mapDocument("kept", "1"), mapDocument("reverted", "1"))
	s.losingState(func() { s.Apply() })
	survived := s.remember("configmap/old", "configmap/kept")

	s.bundle("b", "", mapDocument("old", "1"), mapDocument("kept", "2"))
	assert.Contains(t, s.Apply().Flat(), s.fill("will delete 1 object, ConfigMap @NS@/reverted"))
	survived()
	s.object("v1", "ConfigMap", "reverted").isGone()
	s.object("v1", "ConfigMap", "kept").has("data.a", `"2"`)
	s.RequireEmptyPlan()

	// The state has the keys that it had before the addition, and must not take the object back.
	s.bundle("b", `deletion_policy = "keep"`, mapDocument("old", "1"))
	s.Apply()
	s.object("v1", "ConfigMap", "old").has("metadata.annotations", "null")
	s.bundle("b", "", mapDocument("old", "1"))
	s.settles()
	survived()
}

func TestWhatAKilledInstallHasMadeIsPrunedOnceItHasLeftTheYAML(t *testing.T) {
	s := underOne(t)
	proxy := s.proxy()
	const waits, dropped = "wait { ready = true }", "{apiVersion: v1, kind: Secret, metadata: {name: dropped}}"
	s.config("")
	s.Apply()
	s.kubectl("create", "secret", "generic", "strangers")
	proxy.Add(faults.Rule{Method: http.MethodPatch, Path: "fieldManager=kubemorph-marks", Fault: faults.Status(http.StatusForbidden, "no")})
	s.bundle("b", waits, mapDocument("kept", "1"), dropped)
	s.losingState(func() { s.Apply() })
	proxy.Clear()
	survived := s.remember("configmap/kept", "secret/strangers")

	s.bundle("b", waits+"\nadopt = true", mapDocument("kept", "1"))
	assert.Contains(t, s.Apply().Flat(), s.fill("A killed run has left objects, among them Secret @NS@/dropped"))
	assert.NotNil(t, s.object("v1", "Secret", "dropped").get(), "no plan has named it yet")
	assert.Contains(t, s.Apply().Flat(), s.fill("will delete 1 object, Secret @NS@/dropped"))
	s.object("v1", "Secret", "dropped").isGone()
	survived()
	s.settles()
}

func poseAsAnotherCluster(proxy *faults.Proxy) {
	proxy.Add(faults.Rule{Method: http.MethodGet, Path: "/namespaces/kube-system$", Fault: func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "kube-system", "uid": "another"}}`)
	}})
}

func TestABundleOfHooksAloneIsInstalledInARebuiltCluster(t *testing.T) {
	s := underOne(t)
	proxy := s.proxy()
	s.bundle("b", "", "{apiVersion: v1, kind: ConfigMap, metadata: {name: it, annotations: {helm.sh/hook: post-install}}, data: {a: seed}}")
	s.Apply()
	s.it("v1", "ConfigMap").delete()
	s.RequireEmptyPlan()

	poseAsAnotherCluster(proxy)
	s.Apply()
	s.it("v1", "ConfigMap").has("data.a", `"seed"`)
	s.RequireEmptyPlan()
}

func TestAnotherClustersObjectsAreTakenOverOnlyWhenTheUserSaysSo(t *testing.T) {
	s := underOne(t)
	proxy := s.proxy()
	s.configMap(`{ a = "1" }`)
	s.bundle("b", "", mapDocument("bundled", "1"))
	s.Apply()

	// To the provider this is another cluster, with other objects of the same names.
	poseAsAnotherCluster(proxy)
	for _, name := range []string{"it", "bundled"} {
		s.object("v1", "ConfigMap", name).delete()
		s.cluster.Apply(t, "Terraform", s.fill(namespacedMap(name, "theirs")))
	}
	refused := s.ApplyFails()
	require.Len(t, refused.Errors, 2, refused.Output)
	s.it("v1", "ConfigMap").has("data.a", `"theirs"`)

	s.provider("host = %q\n%s", proxy.URL, regexp.MustCompile(`moved_to_clusters = \[.*?\]`).FindString(refused.Flat()))
	s.Apply()
	s.provider("host = %q", proxy.URL)
	s.settles()
	s.it("v1", "ConfigMap").has("data.a", `"1"`)
	s.object("v1", "ConfigMap", "bundled").has("data.a", `"1"`)
}

func TestAStateWhoseObjectsWereAdoptedCannotWriteButCanBeDestroyed(t *testing.T) {
	s := underOne(t)
	write := func(value, arguments string) {
		s.configMap(fmt.Sprintf(`{ a = %q }`, value), arguments)
		s.bundle("b", arguments, mapDocument("bundled", value))
	}
	write("first", "")
	s.Apply()
	s.losingState(func() {
		s.Write("terraform.tfstate", "")
		write("second", "adopt = true")
		s.Apply()
	})

	write("first", "")
	refused := s.ApplyFails()
	require.Len(t, refused.Errors, 2, refused.Output)
	for _, refusal := range refused.Errors {
		assert.Contains(t, refusal, "Another resource has adopted the object")
	}
	s.Destroy()
	s.it("v1", "ConfigMap").has("data.a", `"second"`)
	s.object("v1", "ConfigMap", "bundled").has("data.a", `"second"`)
}

func TestAMistypedContextIsNeverNoChanges(t *testing.T) {
	s := underOne(t)
	s.typedDeployment("")
	s.file("labels.tf", `resource "kubernetes_labels" "l" {
  api_version = "v1"
  kind        = "Namespace"
  metadata { name = "@NS@" }
  labels = { team = "shop" }
}`)
	s.Apply()
	s.provider("config_path = \"@KUBECONFIG@\"\nconfig_context = \"prodution\"")
	s.plans("kubernetes_deployment_v1.d", "update")
	s.plans("kubernetes_labels.l", "update")
	assert.Contains(t, s.ApplyFails().Flat(), "prodution")

	s.provider(`config_path = "@KUBECONFIG@"`)
	s.RequireEmptyPlan()
}

func TestAPatchKeepsItsOriginalsThroughEveryReplacement(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.kubectl("create", "configmap", "it", "--from-literal", "a=original", "--from-literal", "b=original")
		write := func(name, lifecycle string) {
			s.config(`resource "kubernetes_patch" %q {
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "it", namespace = "@NS@" }, data = { a = "patched" } }
  remove   = ["data.b"]
  lifecycle { %s }
}`, name, lifecycle)
		}
		isPatched := func() {
			s.it("v1", "ConfigMap").has("data", `{"a": "patched"}`)
			s.RequireEmptyPlan()
		}
		write("first", "")
		s.Apply()
		require.Zero(t, s.Run("taint", "kubernetes_patch.first").ExitCode)
		s.Apply()
		isPatched()

		write("second", "create_before_destroy = true")
		s.Apply()
		isPatched()
		s.Apply("-replace=kubernetes_patch.second")
		isPatched()

		s.Destroy()
		s.it("v1", "ConfigMap").has("data", `{"a": "original", "b": "original"}`)
		s.it("v1", "ConfigMap").has("metadata.annotations", "null")
	})
}
