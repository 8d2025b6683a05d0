package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

// document writes kubernetes_manifest.NAME from YAML.
func (s *scene) document(name, text string, arguments ...string) {
	s.file(name+".yaml", "%s", text)
	s.file(name+".tf", "resource \"kubernetes_manifest\" %[1]q {\n manifest = yamldecode(file(\"%[1]s.yaml\"))\n %[2]s\n}\n", name, strings.Join(arguments, "\n"))
}

// remember returns a check that the objects are still the same ones, and are not being deleted.
func (s *scene) remember(objects ...string) (survived func()) {
	look := func() string {
		return s.kubectl(append([]string{"get", "-o", "custom-columns=:metadata.name,:metadata.uid,:metadata.deletionTimestamp"}, objects...)...)
	}
	before := look()
	return func() {
		s.t.Helper()
		assert.Equal(s.t, before, look())
	}
}

func (o target) awaitOwner(owner target) {
	o.t.Helper()
	uid := owner.uid()
	testcluster.Eventually(o.t, func(t *assert.CollectT) {
		assert.Contains(t, asJSON(o.t, payload.At(o.get(), "metadata", "ownerReferences")), uid, "owners of %s", o.name)
	})
}

func (o target) awaitGone() {
	o.t.Helper()
	testcluster.Eventually(o.t, func(t *assert.CollectT) { assert.Nil(t, o.get(), o.name) })
}

func (s *scene) claim(name string) target { return s.object("v1", "PersistentVolumeClaim", name) }

const claimSpec = "accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}"

func claimDocument(more string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: @NS@}, spec: {%s, %s}}", claimSpec, more)
}

// storeDocument is a StatefulSet that owns the claim data-NAME-0. Its serviceName cannot change in place.
func storeDocument(name, service string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: %[1]s, namespace: @NS@}, spec: {
  serviceName: %[2]s, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}, selector: {matchLabels: {app: %[1]s}},
  template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: main, image: "example.test/store:1"}]}},
  volumeClaimTemplates: [{metadata: {name: data}, spec: {%[3]s}}]}}`, name, service, claimSpec)
}

func serviceDocument(name, spec string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: %s, namespace: @NS@}, spec: {%s}}", name, spec)
}

func namespacedMap(name, value string) string {
	return strings.Replace(mapDocument(name, value), "metadata: {", "metadata: {namespace: @NS@, ", 1)
}

func TestClaimsOutliveEveryReplacementOfTheirStatefulSetButNotItsDestroy(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		write := func(service string) {
			s.document("asked", storeDocument("asked", "one"))
			s.document("tainted", storeDocument("tainted", "one"))
			s.document("changed", storeDocument("changed", service))
			s.bundle("member", "", storeDocument("member", service))
			s.bundle("whole", "", storeDocument("whole", "one"))
			s.bundle("spoilt", "", storeDocument("spoilt", "one"))
		}
		names := []string{"asked", "tainted", "changed", "member", "whole", "spoilt"}
		podsOnceOwned := func() (uids []any) {
			for _, name := range names {
				set, pod := s.object("apps/v1", "StatefulSet", name), s.object("v1", "Pod", name+"-0")
				s.claim("data-" + name + "-0").awaitOwner(set)
				pod.awaitOwner(set)
				uids = append(uids, pod.uid())
			}
			return uids
		}
		write("one")
		s.Apply()
		oldPods, survived := podsOnceOwned(), s.remember("pvc")

		write("two")
		s.Run("taint", "kubernetes_manifest.tainted")
		s.Run("taint", "kubernetes_bundle.spoilt")
		replaced := s.Apply("-replace=kubernetes_manifest.asked", "-replace=kubernetes_bundle.whole")
		assert.NotContains(t, replaced.Flat(), "including PersistentVolumeClaim")
		for i, uid := range podsOnceOwned() {
			assert.NotEqual(t, oldPods[i], uid, "the pod of %s", names[i])
		}
		survived()

		// The CLI folds warnings that share a summary, except in JSON.
		destroyed := s.Destroy("-json").Output
		for _, name := range names {
			assert.Contains(t, destroyed, s.fill("including PersistentVolumeClaim @NS@/data-"+name+"-0"))
			s.claim("data-" + name + "-0").awaitGone()
		}
	})
}

func TestReplacedCustomObjectLeavesItsClaim(t *testing.T) {
	s := underOne(t)
	s.crd("Store", `{"type":"object","properties":{"engine":{"type":"string","x-kubernetes-validations":[{"rule":"self == oldSelf"}]}}}`)
	s.manifest("@API@", "Store", `spec = { engine = "one" }`)
	s.Apply()
	store := s.it("@API@", "Store")
	uid := store.uid()
	s.cluster.Apply(t, "operator", s.fill(claimDocument("")))
	s.claim("data").patch(s.fill(fmt.Sprintf(`{"metadata":{"ownerReferences":[{"apiVersion":"@API@","kind":"Store","name":"it","uid":%q}]}}`, uid)))
	survived := s.remember("pvc/data")

	s.manifest("@API@", "Store", `spec = { engine = "two" }`)
	assert.Contains(t, s.Apply("-json").Output, "PersistentVolumeClaims are kept")
	assert.NotEqual(t, uid, store.uid())
	s.claim("data").has("metadata.ownerReferences", "null")
	survived()
}

func TestNothingIsDeletedForASuccessorThatWouldBeRefused(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		write := func(name, spec string) {
			s.document("renamed", serviceDocument(name, spec))
			s.document("asked", serviceDocument("asked", spec))
			s.document("tainted", serviceDocument("tainted", spec))
			s.bundle("b", "", serviceDocument(name+"-member", spec))
			s.bundle("spoilt", "", serviceDocument("spoilt", spec))
		}
		write("old", "ports: [{port: 80}]")
		s.Apply()
		survived := s.remember("services")
		s.Run("taint", "kubernetes_manifest.tainted")
		s.Run("taint", "kubernetes_bundle.spoilt")
		write("new", "ports: [{port: 80000}]")
		assert.Len(t, s.ApplyFails("-replace=kubernetes_manifest.asked", "-replace=kubernetes_bundle.b").Errors, 5)
		survived()
	})
}

func TestNothingIsDeletedForASuccessorThatAdmissionDenies(t *testing.T) {
	s := underOne(t)
	pod := func(name string) string {
		return fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: @NS@}, spec: {containers: [{name: main, image: "example.test/app:1"}]}}`, name)
	}
	write := func(name string) {
		s.document("renamed", pod(name))
		s.document("asked", pod("asked"))
		s.bundle("whole", "", pod(name+"-whole"))
		s.bundle("member", "", pod(name+"-member"))
		s.bundle("tainted", "", pod("tainted"))
	}
	write("old")
	s.Apply()
	survived := s.remember("pods")
	s.kubectl("label", "namespace", s.ns, "pod-security.kubernetes.io/enforce=restricted")
	write("new")
	for _, name := range []string{"kubernetes_manifest.renamed", "kubernetes_manifest.asked", "kubernetes_bundle.whole"} {
		s.failsOnce(s.ApplyFails("-target="+name, "-replace="+name), "violates PodSecurity")
	}
	s.Run("taint", "kubernetes_bundle.tainted")
	for _, name := range []string{"kubernetes_bundle.member", "kubernetes_bundle.tainted"} {
		s.failsOnce(s.ApplyFails("-target="+name), "violates PodSecurity")
	}
	survived()
}

func TestSuccessorMayReuseItsOwnPortAndAddress(t *testing.T) {
	s := underOne(t)
	s.document("m", serviceDocument("old", "type: NodePort, ports: [{port: 80}]"))
	s.Apply()
	old, renamed := s.object("v1", "Service", "old"), s.object("v1", "Service", "new")
	port, ip := old.at("spec.ports[0].nodePort"), old.at("spec.clusterIP")
	s.document("m", serviceDocument("new", fmt.Sprintf("type: NodePort, clusterIP: %v, ports: [{port: 80, nodePort: %v}]", ip, port)))
	s.warnsOnce(s.Apply(), "The resource must be replaced")
	old.isGone()
	uid := renamed.uid()
	assert.Empty(t, s.Apply("-replace="+address).Warnings)
	assert.NotEqual(t, uid, renamed.uid())
	assert.Equal(t, []any{port, ip}, []any{renamed.at("spec.ports[0].nodePort"), renamed.at("spec.clusterIP")})
}

func TestReplacingAKeptObjectGoesOnWithIt(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		const keep = `deletion_policy = "keep"`
		write := func(value string) {
			s.document("m", namespacedMap("asked", value), keep)
			s.document("tainted", namespacedMap("tainted", value), keep)
		}
		write("1")
		s.Apply()
		survived := s.remember("configmap/asked", "configmap/tainted")
		write("2")
		s.Run("taint", "kubernetes_manifest.tainted")
		s.Apply("-replace=" + address)
		survived()
		for _, name := range []string{"asked", "tainted"} {
			s.object("v1", "ConfigMap", name).has("data.a", `"2"`)
			s.object("v1", "ConfigMap", name).has("metadata.annotations", "null")
		}
		s.RequireEmptyPlan()
	})
}

func TestReplacingAKeptBundleGoesOnWithItsObjects(t *testing.T) {
	s := underOne(t)
	s.bundle("b", `deletion_policy = "keep"`, mapDocument("it", "1"))
	s.Apply()
	survived := s.remember("configmap/it")
	s.bundle("b", `deletion_policy = "keep"`, mapDocument("it", "2"))
	s.Apply("-replace=kubernetes_bundle.b")
	survived()
	s.it("v1", "ConfigMap").has("data.a", `"2"`)
	s.RequireEmptyPlan()
}

// ownNamespace returns the document of the Namespace @NS@-own, which is deleted when the test ends.
func (s *scene) ownNamespace() string {
	s.t.Cleanup(func() { s.kubectl("delete", "namespace", s.ns+"-own", "--ignore-not-found", "--wait=false") })
	return "{apiVersion: v1, kind: Namespace, metadata: {name: @NS@-own}}"
}

func TestPlanSaysThatANamespaceTakesItsContents(t *testing.T) {
	s := underOne(t)
	space := s.ownNamespace()
	s.document("m", space)
	s.Apply()
	warning := s.fill("This plan deletes Namespace @NS@-own, with ")
	assert.Contains(t, s.Plan("-destroy").Flat(), warning)
	s.document("m", strings.Replace(space, "-own", "-other", 1))
	assert.Contains(t, s.Plan().Flat(), warning)
	s.document("m", space)
	s.Run("taint", address)
	assert.Contains(t, s.Plan().Flat(), warning)
}

func TestBundleSparesAStrangersObject(t *testing.T) {
	s := underOne(t)
	s.bundle("b", "", mapDocument("pruned", "1"), mapDocument("stays", "1"), mapDocument("ours", "1"))
	s.bundle("replaced", "", mapDocument("replaced", "1"))
	s.Apply()
	for _, name := range []string{"pruned", "stays", "replaced"} {
		s.object("v1", "ConfigMap", name).delete()
		s.cluster.Apply(t, "another-team", s.fill(namespacedMap(name, "theirs")))
	}
	survived := s.remember("configmap/pruned", "configmap/stays", "configmap/replaced")
	s.failsOnce(s.ApplyFails("-target=kubernetes_bundle.replaced", "-replace=kubernetes_bundle.replaced"), "ConfigMap @NS@/replaced already exists")
	survived()
	s.object("v1", "ConfigMap", "replaced").has("data.a", `"theirs"`)

	s.bundle("b", "", mapDocument("ours", "1"))
	assert.Contains(t, s.Plan("-json", "-target=kubernetes_bundle.b").Output, s.fill(`These will not be deleted:\n\n  ConfigMap @NS@/pruned, because it is a new object`))
	assert.Contains(t, s.Destroy("-json").Output, s.fill(`\n  ConfigMap @NS@/stays, because it is a new object`))
	survived()
	s.object("v1", "ConfigMap", "ours").isGone()
}

func TestTerminatingObjectIsNoSuccessForABundleOrAPatch(t *testing.T) {
	s := underOne(t)
	const short = "timeouts {\n create = \"1s\"\n update = \"1s\"\n}"
	write := func(value, limits string) {
		s.bundle("b", limits, mapDocument("member", value))
		s.patch("p", "v1", "ConfigMap", `data = { a = "`+value+`" }`, limits)
	}
	hold := func(finalizers string) {
		s.kubectl("patch", "configmap/member", "configmap/it", "--type=merge", "-p", `{"metadata":{"finalizers":`+finalizers+`}}`)
	}
	s.kubectl("create", "configmap", "it")
	write("1", "")
	s.Apply()
	hold(`["example.test/hold"]`)
	s.kubectl("delete", "configmap/member", "configmap/it", "--wait=false")
	write("2", short)
	failed := s.ApplyFails()
	assert.Len(t, failed.Errors, 2)
	assert.Regexp(t, `Error: .*/member is being deleted.*example.test/hold`, failed.Flat())
	assert.Regexp(t, `Error: .*/it cannot be patched, because it is being deleted`, failed.Flat())

	hold("null")
	s.kubectl("create", "configmap", "it")
	write("2", "")
	s.Apply()
	s.RequireEmptyPlan()
	s.object("v1", "ConfigMap", "member").has("data.a", `"2"`)
	s.it("v1", "ConfigMap").has("data.a", `"2"`)
}
