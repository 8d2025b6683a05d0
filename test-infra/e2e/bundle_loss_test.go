package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/kubelet"
)

const (
	archiveDocument = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: archive}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"
	allowArchive    = `allow_data_loss = ["PersistentVolumeClaim/@NS@/archive"]`
	spaceDocument   = "{apiVersion: v1, kind: Namespace, metadata: {name: @NS@-own}}"
	tenantDocument  = "{apiVersion: v1, kind: ConfigMap, metadata: {name: tenant, namespace: @NS@-own}}"
)

func TestEveryBundlesPruneIsNamedAndNeverTakesWhatIsStillInTheText(t *testing.T) {
	s := underOne(t)
	s.bundle("a", "", spaceDocument, tenantDocument, archiveDocument, mapDocument("one", "1"))
	s.bundle("b", "", mapDocument("two", "1"), mapDocument("three", "1"))
	s.settles()

	s.bundle("a", "", tenantDocument, archiveDocument)
	s.failsOnce(s.PlanFails(), "Namespace @NS@-own was removed from yaml", "ConfigMap @NS@-own/tenant", `deletion_policy = "keep"`)

	s.bundle("a", "", spaceDocument, tenantDocument)
	s.failsOnce(s.PlanFails(), `allow_data_loss = \["PersistentVolumeClaim/@NS@/archive"\]`)

	s.bundle("a", allowArchive, spaceDocument, tenantDocument)
	s.bundle("b", "")
	result := s.Apply().Flat()
	assert.Regexp(t, s.fill(`will delete 2 objects.*These hold data: PersistentVolumeClaim @NS@/archive The others are ConfigMap @NS@/one\.`), result)
	assert.Regexp(t, s.fill(`bundle is empty.* 2 objects.*ConfigMap @NS@/three, ConfigMap @NS@/two\.`), result)
	assert.Equal(t, "configmap/kube-root-ca.crt", s.kubectl("get", "configmaps,pvc", "-o", "name"))

	s.bundle("a", `deletion_policy = "keep"`, tenantDocument)
	s.settles()
	s.object("v1", "Namespace", "@NS@-own").has("metadata.deletionTimestamp", "null")
}

func TestReplacingABundleKeepsWhatHoldsData(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.bundle("b", "", spaceDocument, archiveDocument, mapDocument("it", "1"))
		s.Apply()
		space, archive, settings := s.object("v1", "Namespace", "@NS@-own"), s.object("v1", "PersistentVolumeClaim", "archive"), s.it("v1", "ConfigMap")
		spaceUID, archiveUID, before := space.uid(), archive.uid(), settings.uid()
		s.Apply("-replace=kubernetes_bundle.b")
		s.RequireEmptyPlan()
		assert.Equal(t, spaceUID, space.uid())
		assert.Equal(t, archiveUID, archive.uid())
		assert.NotEqual(t, before, settings.uid())
		space.has("metadata.annotations", "null")
	})
}

func TestReplacingABundleDeletesNothingIfAnObjectThatStaysWouldBeRefused(t *testing.T) {
	s := underOne(t)
	const replace = "-replace=kubernetes_bundle.b"
	s.bundle("b", "", archiveDocument, mapDocument("it", "1"), mapDocument("taken", "1"))
	s.Apply()
	survived := s.remember("configmap/it", "pvc/archive")

	s.bundle("b", "", strings.Replace(archiveDocument, "ReadWriteOnce", "ReadWriteMany", 1), mapDocument("it", "1"), mapDocument("taken", "1"))
	s.failsOnce(s.ApplyFails(replace), "PersistentVolumeClaim @NS@/archive cannot take its change in place", "allow_data_loss")
	survived()

	s.bundle("b", "", archiveDocument, mapDocument("it", "1"), mapDocument("taken", "1"))
	s.kubectl("delete", "configmap/taken")
	s.cluster.Apply(t, "another-team", s.fill(namespacedMap("taken", "1")))
	s.failsOnce(s.ApplyFails(replace), "ConfigMap @NS@/taken already exists", "ConfigMap @NS@/it is not deleted")
	survived()
}

// lateBundle configures a bundle whose YAML is unknown in any plan that changes it.
func (s *scene) lateBundle(arguments string, documents ...string) {
	s.config(`resource "terraform_data" "text" { input = %q }
resource "kubernetes_bundle" "b" {
  yaml      = terraform_data.text.output
  namespace = "@NS@"
  %s
}`, strings.Join(documents, "\n---\n"), arguments)
}

func TestReplacingABundleWithUnknownYAMLOrphansNothing(t *testing.T) {
	s := underOne(t)
	s.lateBundle("", archiveDocument, mapDocument("dropped", "1"))
	s.Apply()
	survived := s.remember("pvc/archive", "configmap/dropped")
	s.lateBundle("", mapDocument("new", "1"))
	assert.Regexp(t, s.fill(`were not deleted: ConfigMap @NS@/dropped PersistentVolumeClaim @NS@/archive The next plan prunes`), s.Apply("-replace=kubernetes_bundle.b").Flat())
	s.failsOnce(s.PlanFails(), "PersistentVolumeClaim @NS@/archive was removed from the configuration")
	survived()

	s.lateBundle(allowArchive, mapDocument("new", "1"))
	s.Apply()
	s.object("v1", "ConfigMap", "dropped").isGone()
	s.object("v1", "PersistentVolumeClaim", "archive").isGone()
	s.RequireEmptyPlan()
}

func TestAReplacementWithUnknownValuesDeletesNothingForAnInvalidObject(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		write := func(label string) {
			s.config(`resource "terraform_data" "label" { input = %q }
resource "kubernetes_manifest" "m" {
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "it", namespace = "@NS@", labels = { a = terraform_data.label.output } } }
}
resource "kubernetes_secret_v1" "s" {
  metadata {
    name      = "it"
    namespace = "@NS@"
  }
  data = { a = "1" }
  type = terraform_data.label.output == "good" ? "Opaque" : "kubernetes.io/tls"
}`, label)
		}
		write("good")
		s.Apply()
		survived := s.remember("configmap/it", "secret/it")
		write("not a label")
		assert.Len(t, s.ApplyFails("-replace="+address).Errors, 2)
		survived()
		assert.Subset(t, s.StateList(), []string{address, "kubernetes_secret_v1.s"})

		write("good")
		s.Apply()
		s.RequireEmptyPlan()
		s.it("v1", "ConfigMap").has("metadata.annotations", "null")
	})
}

func TestTheRetryOfAFirstApplyGoesOnAndForgetsNothing(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		proxy := s.proxy()
		refuse := func(name string) {
			proxy.Clear()
			proxy.Add(faults.Rule{Method: http.MethodPatch, Path: "/" + name, Except: "dryRun", Fault: faults.Status(http.StatusForbidden, "no")})
		}
		const account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: early}}"
		job := jobDocument("example.test/app:1", "suspend: true,")
		refuse("it")
		s.bundle("b", "", mapDocument("made", "1"), mapDocument("dropped", "1"), job)
		s.ApplyFails()
		made := s.object("v1", "ConfigMap", "made")
		uid := made.uid()

		// This attempt fails in a stage before that of the object which it has inherited.
		refuse("early")
		s.bundle("b", "", account, mapDocument("made", "2"), job)
		assert.Contains(t, s.ApplyFails().Flat(), s.fill("will delete 1 object, ConfigMap @NS@/dropped"))
		assert.Regexp(t, `(?s)"ConfigMap/\S+/dropped".*"ConfigMap/\S+/made"`, s.read("terraform.tfstate"), "a prune comes last")

		proxy.Clear()
		s.warnsOnce(s.Apply(), s.fill("will delete 1 object, ConfigMap @NS@/dropped"))
		s.RequireEmptyPlan()
		s.object("v1", "ConfigMap", "dropped").isGone()
		assert.Equal(t, uid, made.uid())
		made.has("data.a", `"2"`)
		made.has("metadata.annotations", "null")
	})
}

func TestTheRetryOfAFirstApplyIsNotBlockedByWhatItMayMend(t *testing.T) {
	s := underOne(t)
	proxy := s.proxy()
	proxy.Add(faults.Rule{Method: http.MethodPatch, Path: "/it", Except: "dryRun", Fault: faults.Status(http.StatusForbidden, "no")})
	s.bundle("b", "", mapDocument("made", "1"), mapDocument("dropped", "1"), mapDocument("it", "1"))
	s.ApplyFails()

	proxy.Clear()
	proxy.Add(faults.Rule{Method: http.MethodPatch, Path: "/made", Fault: faults.Status(http.StatusForbidden, "not yet")})
	s.bundle("b", "", mapDocument("made", "2"), mapDocument("it", "1"))
	assert.Regexp(t, `not yet.*The apply fails unless that has changed by then`, s.Plan().Flat())
}

func TestAHandOverOfDataIsRefusedAndItsAdviceWorks(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.bundle("a", "", archiveDocument, mapDocument("stays", "1"))
		s.Apply()
		archive := s.object("v1", "PersistentVolumeClaim", "archive")
		uid := archive.uid()
		move := func(arguments string) {
			s.bundle("a", arguments, mapDocument("stays", "1"))
			s.bundle("b", "adopt = true", archiveDocument)
		}
		move("")
		refused := s.PlanFails().Flat()
		assert.Regexp(t, s.fill(`changes hands: PersistentVolumeClaim @NS@/archive.*moved block.*deletion_policy = "keep"`), refused)
		assert.Contains(t, refused, "Data would be lost")

		s.Write("b.tf", "")
		s.bundle("a", `deletion_policy = "keep"`, archiveDocument, mapDocument("stays", "1"))
		s.settles()
		move(`deletion_policy = "keep"`)
		s.settles()
		assert.Equal(t, uid, archive.uid())
	})
}

func TestAHandOverWithoutDataIsNamedWithAWayThatIsCertain(t *testing.T) {
	s := underOne(t)
	s.bundle("a", "", mapDocument("it", "1"))
	s.Apply()
	warning := s.fill(`one resource delete what another has or takes over: ConfigMap @NS@/it\..* moved block.* deletion_policy = "keep"`)

	s.Write("a.tf", "")
	s.bundle("b", "adopt = true", mapDocument("it", "1"))
	assert.Regexp(t, warning, s.Plan().Flat(), "a rename")

	s.bundle("a", "")
	s.file("b.tf", "import {\n to = kubernetes_manifest.m\n id = \"v1/ConfigMap/@NS@/it\"\n}\n")
	s.configMap(`{ a = "1" }`)
	assert.Regexp(t, warning, s.Plan().Flat(), "an import")
}

func TestMovedAndRemovedBlocksLeaveABundlesObjectsAlone(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.bundle("a", "", archiveDocument)
		s.Apply()
		survived := s.remember("pvc/archive")
		s.Write("a.tf", "moved {\n from = kubernetes_bundle.a\n to = kubernetes_bundle.b\n}\n")
		s.bundle("b", "", archiveDocument)
		s.settles()
		survived()

		s.Write("a.tf", "")
		s.Write("b.tf", "removed {\n from = kubernetes_bundle.b\n lifecycle { destroy = false }\n}\n")
		s.plans("kubernetes_bundle.b", "forget")
		assert.NotContains(t, s.Apply().Flat(), "will be deleted")
		assert.Empty(t, s.StateList())
		survived()
	})
}

func TestNothingIsRecreatedUnderARuleThatCameWithTheSameApply(t *testing.T) {
	s := underOne(t)
	s.widgets()
	write := func(rules string, size int) {
		s.bundle("b", "", widgetCRD(`{"size":{"type":"integer"`+rules+`}}`, "v1"),
			fmt.Sprintf("{apiVersion: @GROUP@/v1, kind: Widget, metadata: {name: it}, spec: {size: %d}}", size))
	}
	const frozen = `,"x-kubernetes-validations":[{"rule":"self == oldSelf"}]`
	write("", 1)
	s.Apply()
	widget := s.it("@GROUP@/v1", "Widget")
	uid := widget.uid()
	write(frozen, 2)
	// The server may or may not enforce the rule by the time that the object is sent.
	s.Run("apply", "-auto-approve")
	assert.Equal(t, uid, widget.uid())

	write(frozen, 3)
	assert.Contains(t, s.Apply().Flat(), s.fill("Widget @NS@/it will be deleted and recreated"))
	widget.has("spec.size", "3")
}

func TestARenamedServiceTakesItsNodePortAlong(t *testing.T) {
	s := underOne(t)
	port := s.kubectl("create", "service", "nodeport", "probe", "--tcp=80", "-o", "jsonpath={.spec.ports[0].nodePort}")
	s.kubectl("delete", "service/probe")
	service := func(name, more string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {type: NodePort, ports: [{port: 80%s}]}}", name, more)
	}
	s.bundle("b", "", service("old", ", nodePort: "+port), service("other", ""))
	s.Apply()
	s.bundle("b", "", service("new", ", nodePort: "+port), service("other", ""))
	s.warnsOnce(s.Apply(), s.fill("will delete 1 object, Service @NS@/old"))
	s.object("v1", "Service", "new").has("spec.ports[0].nodePort", port)

	s.bundle("b", "", service("other", ", nodePort: "+port))
	s.failsOnce(s.ApplyFails(), "already allocated", "Service @NS@/new", "two applies")
}

func TestOnlyAJobThatMayHaveCompletedMayBeGone(t *testing.T) {
	s := underOne(t)
	kubelet.Run(t, s.cluster, s.ns)
	job := s.it("batch/v1", "Job")
	s.bundle("b", "", jobDocument(kubelet.Succeeds, "suspend: true, ttlSecondsAfterFinished: 0,"))
	s.settles()
	s.kubectl("delete", "job/it")
	s.settles()
	job.has("spec.suspend", "true")

	s.bundle("b", "wait { ready = true }", jobDocument(kubelet.Succeeds, "ttlSecondsAfterFinished: 0,"))
	s.Apply()
	s.kubectl("delete", "job/it", "--ignore-not-found")
	s.RequireEmptyPlan()
}

func TestUnquotedScalarsReachStringFieldsAsWritten(t *testing.T) {
	s := underOne(t)
	s.crd("Widget", `{"type":"object","properties":{"version":{"type":"string"},"ratio":{"type":"number"},"mode":{"type":"integer"},"on":{"type":"boolean"}}}`)
	write := func(version string) {
		s.bundle("b", "",
			"{apiVersion: v1, kind: ConfigMap, metadata: {name: 1.10}, data: {port: 8080, on: NO, 0x10: 1e3}}",
			"{apiVersion: v1, kind: Secret, metadata: {name: it}, stringData: {pin: 01234567}}",
			"{apiVersion: @API@, kind: Widget, metadata: {name: it}, spec: {version: "+version+", ratio: 1.50, mode: 0644, on: yes}}")
	}
	write("1.1")
	s.settles()
	s.object("v1", "ConfigMap", "1.10").has("data", `{"port":"8080","on":"NO","0x10":"1e3"}`)
	s.it("v1", "Secret").has("data.pin", `"MDEyMzQ1Njc="`)
	write("1.10")
	s.settles()
	s.it("@API@", "Widget").has("spec", `{"version":"1.10","ratio":1.5,"mode":420,"on":true}`)
}
