package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

// webDocument takes the container's keys, other than its name and image, and the pod's.
func webDocument(name, container, pod string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, namespace: @NS@}, spec: {replicas: 0, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: "example.test/app:1", %s}], %s}}}}`, name, container, pod)
}

const mainContainer = "spec.template.spec.containers[0]"

func TestBundlePutsBackSwappedMembersAndChangedKeys(t *testing.T) {
	s := underOne(t)
	const container = `livenessProbe: {httpGet: {port: 80}}, ports: [{name: web, containerPort: 80}], volumeMounts: [{name: data, mountPath: /data}],
  env: [{name: A, value: "1"}, {name: B, value: "$(A)"}]`
	const at = "/spec/template/spec/containers/0"
	edits := map[string]string{
		"probe":    `{"op":"replace","path":"` + at + `/livenessProbe","value":{"tcpSocket":{"port":80},"periodSeconds":42}}`,
		"port":     `{"op":"replace","path":"` + at + `/ports/0/containerPort","value":88}`,
		"protocol": `{"op":"replace","path":"` + at + `/ports/0/protocol","value":"UDP"}`,
		"mount":    `{"op":"replace","path":"` + at + `/volumeMounts/0/mountPath","value":"/elsewhere"}`,
		"order":    `{"op":"move","from":"` + at + `/env/0","path":"` + at + `/env/-"}`,
		"source":   `{"op":"replace","path":"` + at + `/env/0","value":{"name":"A","valueFrom":{"fieldRef":{"fieldPath":"metadata.name"}}}}`,
		"volume":   `{"op":"replace","path":"/spec/template/spec/volumes/0","value":{"name":"data","configMap":{"name":"other"}}}`,
	}
	var documents []string
	for name := range edits {
		documents = append(documents, webDocument(name, container, "volumes: [{name: data, emptyDir: {}}]"))
	}
	s.bundle("b", "", documents...)
	s.Apply()
	survived, probe := s.remember("deployments"), s.object("apps/v1", "Deployment", "probe")
	want := probe.at("spec")
	for name, edit := range edits {
		s.kubectl("patch", "deployment", name, "--type=json", "-p", "["+edit+"]")
	}
	s.Apply()
	s.RequireEmptyPlan()
	survived()
	probe.has(mainContainer+".livenessProbe.periodSeconds", "42")
	s.kubectl("patch", "deployment/probe", "--type=json", "-p", `[{"op":"remove","path":"`+at+`/livenessProbe/periodSeconds"}]`)
	for name := range edits {
		s.object("apps/v1", "Deployment", name).has("spec", asJSON(t, want))
	}
}

func TestHandSwappedMemberOfACustomUnionIsPutBack(t *testing.T) {
	const members = `"type":"object","properties":{"git":{"type":"string"},"image":{"type":"string"},"note":{"type":"string"}}`
	s := underOne(t)
	s.crd("Source", `{"type":"object","properties":{
  "schema":{`+members+`,"oneOf":[{"required":["git"]},{"required":["image"]}]},
  "rule":{`+members+`,"x-kubernetes-validations":[{"rule":"has(self.git) != has(self.image)","message":"set exactly one"}]}}}`)
	unions := map[string][]string{"schema": {"schema"}, "rule": {"rule"}, "both": {"schema", "rule"}}
	var documents []string
	for name := range unions {
		documents = append(documents, "{apiVersion: @API@, kind: Source, metadata: {name: "+name+"}, spec: {schema: {git: ours}, rule: {git: ours}}}")
	}
	s.bundle("b", "", documents...)
	s.Apply()
	for name, fields := range unions {
		for _, field := range fields {
			s.kubectl("patch", "sources."+s.api[:len(s.api)-len("/v1")], name, "--type=merge", "-p", `{"spec":{"`+field+`":{"git":null,"image":"theirs","note":"stays"}}}`)
		}
	}
	s.Apply()
	s.RequireEmptyPlan()
	for name, fields := range unions {
		for _, field := range fields {
			s.object("@API@", "Source", name).has("spec."+field, `{"git":"ours","note":"stays"}`)
		}
	}
}

func TestDroppedServiceAccountLeavesEveryKindOfPod(t *testing.T) {
	s := underOne(t)
	s.kubectl("create", "serviceaccount", "mighty")
	write := func(account string) {
		pod := `spec: {restartPolicy: Never, containers: [{name: main, image: "example.test/app:1"}], ` + account + `}`
		const name = "metadata: {name: it, namespace: @NS@}"
		s.bundle("b", "", `{apiVersion: batch/v1, kind: CronJob, `+name+`, spec: {schedule: "@yearly", jobTemplate: {spec: {template: {`+pod+`}}}}}`)
		s.document("job", `{apiVersion: batch/v1, kind: Job, `+name+`, spec: {suspend: true, template: {`+pod+`}}}`)
		s.document("pod", `{apiVersion: v1, kind: Pod, `+name+`, `+pod+`}`)
	}
	write("serviceAccountName: mighty")
	s.Apply()
	survived := s.remember("cronjob/it")
	write("")
	s.Apply()
	s.RequireEmptyPlan()
	survived()
	assert.NotContains(t, s.kubectl("get", "cronjob/it", "job/it", "pod/it", "-o", "jsonpath={..spec}"), "mighty")
	s.it("v1", "Pod").has("spec.serviceAccountName", `"default"`)
}

func TestValuesLeftToOthersSurviveUnderUndeclaredKeys(t *testing.T) {
	s := underOne(t)
	s.crd("Chart", `{"type":"object","properties":{"version":{"type":"string"},"values":{"type":"object","x-kubernetes-preserve-unknown-fields":true},
  "pools":{"type":"object","additionalProperties":{"type":"object","properties":{"size":{"type":"integer"}}}}}}`)
	write := func(version string) {
		chart := func(name string) string {
			return fmt.Sprintf("{apiVersion: @API@, kind: Chart, metadata: {name: %s, namespace: @NS@}, spec: {version: %q, values: {web: {hosts: [a]}}, pools: {main: {size: 1}}}}", name, version)
		}
		const computed = `computed_fields = ["spec.values.web.hosts", "spec.pools.main.size"]`
		s.document("computed", chart("computed"), computed)
		s.document("ignored", chart("ignored"), "lifecycle { ignore_changes = [manifest.spec.values.web.hosts, manifest.spec.pools.main.size] }")
		s.bundle("b", computed, chart("member"))
	}
	names := []string{"computed", "ignored", "member"}
	const theirs = `"values":{"web":{"hosts":["a","b"]}},"pools":{"main":{"size":5}}`
	write("1")
	s.Apply()
	for _, name := range names {
		s.object("@API@", "Chart", name).patch(`{"spec":{` + theirs + `}}`)
	}
	for _, version := range []string{"2", "3"} {
		write(version)
		s.Apply()
		for _, name := range names {
			s.object("@API@", "Chart", name).has("spec", `{"version":"`+version+`",`+theirs+`}`)
		}
	}
	s.RequireEmptyPlan()
}

func TestWhatTheClusterAssignedStaysThroughImportsAndUpdates(t *testing.T) {
	s := underOne(t)
	t.Cleanup(func() { s.kubectl("delete", "pv", s.ns, "--wait=false") })
	s.cluster.Apply(t, "admin", s.fill(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: @NS@},
  spec: {storageClassName: @NS@, accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: example.test, volumeHandle: it}}}`))
	s.cluster.Apply(t, "kubectl", s.fill(claimDocument("storageClassName: @NS@, volumeName: @NS@")))
	s.kubectl("wait", "pvc/data", "--for=jsonpath={.status.phase}=Bound")
	survived := s.remember("pvc/data")
	s.document("claim", claimDocument("storageClassName: @NS@"))
	s.config(`import {
  to = kubernetes_manifest.claim
  id = "apiVersion=v1,kind=PersistentVolumeClaim,namespace=@NS@,name=data"
}`)
	write := func(port string) {
		spec := `type: NodePort, clusterIP: "", ports: [{port: 80, nodePort: 0, targetPort: ` + port + `}]`
		s.document("service", serviceDocument("single", spec))
		s.bundle("b", "", serviceDocument("member", spec))
	}
	assigned := func() string {
		return s.kubectl("get", "services", "-o", "jsonpath={..uid} {..clusterIP} {..nodePort}")
	}
	write("8080")
	s.settles()
	before := assigned()
	write("9090")
	s.document("claim", claimDocument(`storageClassName: @NS@, volumeName: "", volumeMode: Filesystem`))
	s.settles()
	survived()
	s.claim("data").has("spec.volumeName", `"@NS@"`)
	assert.Equal(t, before, assigned())
}
