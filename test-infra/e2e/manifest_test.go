package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func TestManifestIsCreatedUpdatedRecreatedAndDestroyed(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		settings := s.it("v1", "ConfigMap")
		s.configMap(`{ a = "1", b = 2, c = null }`)
		s.output("all", address+".object")
		s.output("data", address+".object.data")
		s.settles()
		settings.has("data", `{"a":"1","b":"2"}`)

		s.configMap(`tomap({ a = "3", c = "\u0085 😀" })`)
		s.settles()
		s.outputIs("data", `{"a":"3","c":"\u0085 😀"}`)

		settings.delete()
		s.plans(address, "create")
		s.Apply()
		s.Destroy()
		settings.isGone()
	})
}

func TestUnchangedValuesStayKnownInThePlan(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.file("reader.tf", `resource "terraform_data" "reader" {
  triggers_replace = [%[1]s.object.metadata.uid, %[1]s.object.spec.selector, %[1]s.object.spec.template.spec.containers[0].name]
}`, address)
		s.deployment(0, `image = "example.test/app:1", workingDir = "/srv", resources = { limits = { cpu = 0.5 } }`)
		s.output("dir", "["+address+".object.spec.template.spec.containers[0].workingDir]")
		s.settles()
		s.deployment(0, `image = "example.test/app:2", resources = { limits = { cpu = 0.5 } }`)
		s.plans("terraform_data.reader", "no-op")
		s.settles()
		s.outputIs("dir", `[null]`)
	})
}

func TestUnknownValuesApply(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.configMap(`{ fixed = "1", open = terraform_data.source.output }`)
		s.output("data", address+".object.data")
		for _, step := range [][2]string{{`"x"`, `{"fixed":"1","open":"x"}`}, {`null`, `{"fixed":"1"}`}, {`"y"`, `{"fixed":"1","open":"y"}`}} {
			s.file("source.tf", `resource "terraform_data" "source" {
  input            = tostring(%[1]s)
  triggers_replace = [%[1]s]
}`, step[0])
			s.settles()
			s.outputIs("data", step[1])
		}
	})
}

func TestRenameReplacesAndUnforeseenRenameIsRefused(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		write := func(name, expression string) {
			s.config(`resource "terraform_data" "name" { input = %q }
resource "kubernetes_manifest" "m" { manifest = %s }`, name, expression)
		}
		const plain = `{ apiVersion = "v1", kind = "ConfigMap", metadata = { name = terraform_data.name.output, namespace = "@NS@" } }`
		write("first", plain)
		s.Apply()
		write("second", plain)
		s.Apply("-refresh=false")
		s.object("v1", "ConfigMap", "first").isGone()

		write("third", "jsondecode(jsonencode("+plain+"))")
		s.failsOnce(s.ApplyFails(), "ConfigMap @NS@/second", "another metadata.name", "Plan again")
		s.object("v1", "ConfigMap", "third").isGone()
		s.Apply()
		s.object("v1", "ConfigMap", "second").isGone()
		require.NotNil(t, s.object("v1", "ConfigMap", "third").get())
	})
}

func TestImmutableChangeReplacesAndSaysWhy(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.manifest("v1", "ConfigMap", `immutable = true`+"\n"+`data = { a = "1" }`)
		s.Apply()
		uid := s.it("v1", "ConfigMap").uid()
		s.manifest("v1", "ConfigMap", `immutable = true`+"\n"+`data = { a = "2" }`)
		result := s.Apply()
		s.warnsOnce(result, "The object must be replaced")
		assert.Regexp(t, `must be replaced.*data: Forbidden: field is immutable`, result.Flat())
		assert.NotEqual(t, uid, s.it("v1", "ConfigMap").uid())
	})
}

func TestDroppingALabelFromASelectorReplaces(t *testing.T) {
	s := underOne(t)
	write := func(selector string) {
		s.manifest("apps/v1", "Deployment", `spec = { replicas = 0, selector = { matchLabels = `+selector+` }, template = {
      metadata = { labels = { app = "a", track = "a" } }, spec = { containers = [{ name = "main", image = "example.test/app:1" }] }
    } }`)
	}
	write(`{ app = "a", track = "a" }`)
	s.Apply()
	write(`{ app = "a" }`)
	s.warnsOnce(s.Apply(), "The object must be replaced")
	s.it("apps/v1", "Deployment").has("spec.selector.matchLabels", `{"app":"a"}`)
}

func TestCustomKindIsReplacedOnlyForARuleThatDemandsTheOldValue(t *testing.T) {
	s := underOne(t)
	s.crd("Disk", `{"type":"object","properties":{
		"zone":{"type":"string","x-kubernetes-validations":[{"rule":"self == oldSelf","message":"cannot move"}]},
		"size":{"type":"integer","x-kubernetes-validations":[{"rule":"self >= oldSelf","message":"is immutable downwards"}]}}}`)
	s.manifest("@API@", "Disk", `spec = { zone = "a", size = 5 }`)
	s.Apply()
	s.manifest("@API@", "Disk", `spec = { zone = "b", size = 5 }`)
	s.plans(address, "delete,create")
	s.manifest("@API@", "Disk", `spec = { zone = "a", size = 1 }`)
	s.plans(address, "update")
	s.failsOnce(s.ApplyFails(), `spec.size: .*is immutable downwards`)
}

func TestClaimIsNeverReplacedUnasked(t *testing.T) {
	s := underOne(t)
	claim := func(mode string) {
		s.manifest("v1", "PersistentVolumeClaim", `spec = { accessModes = ["`+mode+`"], resources = { requests = { storage = "1Gi" } } }`)
	}
	claim("ReadWriteOnce")
	s.Apply()
	uid := s.it("v1", "PersistentVolumeClaim").uid()
	claim("ReadWriteMany")
	s.failsOnce(s.ApplyFails(), "immutable", "never replaced unasked", "-replace")
	assert.Equal(t, uid, s.it("v1", "PersistentVolumeClaim").uid())
}

func TestNewVersionAndSpeltOutNamespaceKeepTheObject(t *testing.T) {
	s := underOne(t)
	s.file("kubeconfig", "%s", s.kubectl("config", "view", "--raw", "--minify", "--flatten"))
	s.cluster.Kubectl(t, "config", "--kubeconfig", s.Dir+"/kubeconfig", "set-context", "--current", "--namespace", s.ns)
	s.provider(`config_path = "kubeconfig"`)
	write := func(version, namespace string) {
		s.config(`resource "kubernetes_manifest" "m" {
  manifest = {
    apiVersion = "autoscaling/%s", kind = "HorizontalPodAutoscaler", metadata = { name = "it", namespace = %s }
    spec       = { maxReplicas = 3, scaleTargetRef = { apiVersion = "apps/v1", kind = "Deployment", name = "web" } }
  }
}`, version, namespace)
	}
	write("v1", "null")
	s.settles()
	uid := s.it("autoscaling/v2", "HorizontalPodAutoscaler").uid()
	s.provider(`config_path = "@KUBECONFIG@"`)
	s.RequireEmptyPlan()
	write("v2", `"@NS@"`)
	s.settles()
	assert.Equal(t, uid, s.it("autoscaling/v2", "HorizontalPodAutoscaler").uid())
}

func TestGeneratedNameIsTracked(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		write := func(prefix, value string) {
			s.config(`resource "kubernetes_manifest" "m" {
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { generateName = %q, namespace = "@NS@" }, data = { a = %q } }
}
output "name" { value = kubernetes_manifest.m.object.metadata.name }`, prefix, value)
		}
		write("note-", "1")
		s.Apply()
		name, _ := s.Output("name").(string)
		assert.Regexp(t, `^note-\w{5}$`, name)
		write("note-", "2")
		s.settles()
		s.object("v1", "ConfigMap", name).has("data.a", `"2"`)
		write("memo-", "2")
		s.plans(address, "delete,create")
	})
}

func TestEmptiedBlocksOfACustomObjectStayEmpty(t *testing.T) {
	s := underOne(t)
	s.crd("Door", `{"type":"object","properties":{"lock":{"type":"object","properties":{"code":{"type":"string"}}},
		"keys":{"type":"array","x-kubernetes-list-type":"map","x-kubernetes-list-map-keys":["name"],"items":{"type":"object","required":["name"],
			"properties":{"name":{"type":"string"},"tags":{"type":"object","additionalProperties":{"type":"string"}}}}}}}`)
	for _, spec := range []string{
		`{"lock":{"code":"1"},"keys":[{"name":"a","tags":{"x":"y"}}]}`, `{"lock":{},"keys":[{"name":"a","tags":{}}]}`, `{"keys":[]}`, `{}`,
	} {
		s.manifest("@API@", "Door", "spec = "+spec)
		s.settles()
		s.it("@API@", "Door").has("spec", spec)
	}
}

func TestServerDefaultsDoNotBlockAChangeOfStrategy(t *testing.T) {
	s := underOne(t)
	for _, strategy := range []string{"null", `{ type = "Recreate" }`, `{ type = "RollingUpdate" }`, `{ type = "Recreate" }`} {
		s.manifest("apps/v1", "Deployment", `spec = {
      replicas = 0, strategy = `+strategy+`, selector = { matchLabels = { app = "it" } }
      template = { metadata = { labels = { app = "it" } }, spec = { containers = [{ name = "main", image = "example.test/app:1" }] } }
    }`)
		s.settles()
	}
	s.it("apps/v1", "Deployment").has("spec.strategy", `{"type":"Recreate"}`)
}

func TestDeletionPolicies(t *testing.T) {
	for policy, want := range map[string]struct{ object, dependent bool }{
		"background": {}, "foreground": {}, "orphan": {dependent: true}, "keep": {true, true},
	} {
		t.Run(policy, func(t *testing.T) {
			s := underOne(t)
			s.configMap(`{}`, `deletion_policy = "`+policy+`"`)
			s.Apply()
			s.cluster.Apply(t, "test", s.fill(`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"child","namespace":"@NS@",
				"ownerReferences":[{"apiVersion":"v1","kind":"ConfigMap","name":"it","uid":`+asJSON(t, s.it("v1", "ConfigMap").uid())+`}]}}`))
			s.Destroy()
			assert.Equal(t, want.object, s.it("v1", "ConfigMap").get() != nil)
			testcluster.Eventually(t, func(t *assert.CollectT) {
				assert.Equal(t, want.dependent, s.cluster.Get(t, "v1", "ConfigMap", s.ns, "child") != nil)
			})
		})
	}
}

func TestAdoptionTakesOverAndSurvivesReplacement(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		settings := s.it("v1", "ConfigMap")
		s.kubectl("create", "configmap", "it", "--from-literal=a=theirs", "--from-literal=b=1")
		settings.patch(`{"data":{"controller":"kept"}}`)
		uid := settings.uid()
		s.configMap(`{ a = "ours", b = "1" }`)
		s.failsOnce(s.ApplyFails(), "already exists", "import", "adopt = true")

		s.configMap(`{ a = "ours", b = "1" }`, "adopt = true", "lifecycle { create_before_destroy = true }")
		s.warnsOnce(s.Apply(), "changes data.a")
		s.RequireEmptyPlan()
		s.Apply("-replace", address)
		s.configMap(`{ a = "ours" }`, "adopt = true")
		s.settles()
		settings.has("data", `{"a":"ours","controller":"kept"}`)
		assert.Equal(t, uid, settings.uid())

		// A tainted resource's delete gets no private data, and must still know its own mark.
		require.Zero(t, s.Run("taint", address).ExitCode)
		s.Apply()
		assert.NotEqual(t, uid, settings.uid())
	})
}

func TestTwoResourcesCannotCreateOneObject(t *testing.T) {
	s := underOne(t)
	s.configMap(`{}`, "count = 2")
	s.failsOnce(s.ApplyFails(), "already exists")
	assert.Len(t, s.StateList(), 1)
}
