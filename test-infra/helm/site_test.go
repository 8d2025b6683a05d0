package helm

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tools"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

const (
	source  = "hashicorp/helm"
	address = "helm_release.it"
	// The versions under which this checkout's provider is offered, and the real ones.
	own2, own3   = "2.99.0", "3.99.0"
	real2, real3 = "2.17.0", "3.1.2"
)

// The chart's documents. It always has the ConfigMap "settings", and an empty one for each name in the value `maps`.
const (
	settings = `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {value: "{{ .Values.value }}"}}
{{- range .Values.maps }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ . }} }}
{{- end }}`
	claim = `{{ if .Values.ledger }}{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: ledger},
  spec: {accessModes: [ReadWriteOnce], storageClassName: none, resources: {requests: {storage: 1Gi}}}}{{ end }}`
	keptPassword = `{apiVersion: v1, kind: Secret, metadata: {name: login},
  data: {password: {{ lookup "v1" "Secret" .Release.Namespace "login" | dig "data" "password" (randAlphaNum 20 | b64enc) }} }}`
	deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: {{ .Values.replicas | default 0 }},
  selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}},
    spec: {containers: [{name: main, image: "{{ .Values.image | default "example.test/app:1" }}", readinessProbe: {exec: {command: [ok]}}}]}}}}`
	// failingHook fails after an install or an upgrade if the value `fails` is set. It needs a kubelet.
	failingHook = `{{ if .Values.fails }}{apiVersion: v1, kind: Pod, metadata: {name: verify, annotations: {helm.sh/hook: "post-install,post-upgrade"}},
  spec: {restartPolicy: Never, containers: [{name: main, image: example.test/crashes}]}}{{ end }}`
)

// site is a workspace with a namespace of its own, the chart "store" in ./chart, and version 3 of this checkout's provider.
type site struct {
	*cli.Workspace
	t         *testing.T
	cluster   *testcluster.Cluster
	namespace string
}

func newSite(t *testing.T, w *cli.Workspace, templates ...string) *site {
	cluster := testcluster.Shared(t)
	s := &site{Workspace: w, t: t, cluster: cluster, namespace: cluster.Namespace(t)}
	s.use(own3, "")
	s.Write("chart/Chart.yaml", "{apiVersion: v2, name: store, version: 1.0.0, appVersion: '7'}")
	s.Write("chart/templates/settings.yaml", settings)
	for i, text := range templates {
		s.Write(fmt.Sprintf("chart/templates/%d.yaml", i), text)
	}
	return s
}

func under(t *testing.T, program string, templates ...string) *site {
	t.Parallel()
	return newSite(t, cli.NewEmpty(t, program), templates...)
}

// use makes the provider that version, in its own syntax. Arguments go into the provider block.
func (s *site) use(version, arguments string) {
	s.connect(version, fmt.Sprintf("%q", s.cluster.Kubeconfig), arguments)
}

func (s *site) connect(version, configPath, arguments string) {
	if version == real2 || version == real3 {
		s.UsePeer(source, version)
	} else {
		s.OfferOwn(source, version)
	}
	equals := map[bool]string{true: "="}[strings.HasPrefix(version, "3")]
	require.NoError(s.t, os.RemoveAll(filepath.Join(s.Dir, ".terraform.lock.hcl")))
	s.Write("providers.tf", fmt.Sprintf("terraform {\nrequired_providers {\nhelm = { source = %q, version = %q }\n}\n}\n"+
		"provider \"helm\" {\nkubernetes %s {\nconfig_path = %s\n}\n%s\n}\n", source, version, equals, configPath, arguments))
}

// release configures the release "shop". Values is the inside of a YAML flow mapping.
func (s *site) release(values string, arguments ...string) {
	s.releaseNamed("shop", values, arguments...)
}

func (s *site) releaseNamed(name, values string, arguments ...string) {
	s.Write("main.tf", fmt.Sprintf("resource \"helm_release\" \"it\" {\nname = %q\nnamespace = %q\nchart = \"./chart\"\nvalues = [\"{%s}\"]\n%s\n}\n",
		name, s.namespace, values, strings.Join(arguments, "\n")))
}

func (s *site) kubectl(args ...string) string {
	return strings.TrimSpace(s.cluster.Kubectl(s.t, append([]string{"--namespace", s.namespace}, args...)...))
}

// field returns a field of an object by a JSONPath, or "" if the object does not exist.
func (s *site) field(object, path string) string {
	return s.kubectl("get", object, "--ignore-not-found", "--output", "jsonpath={"+path+"}")
}

func (s *site) value() string { return s.field("configmap/settings", ".data.value") }

// exists counts an object that is being deleted as gone.
func (s *site) exists(object string) bool {
	return s.field(object, ".metadata.uid") != "" && s.field(object, ".metadata.deletionTimestamp") == ""
}

// remember returns a check that the objects are still the same ones.
func (s *site) remember(objects ...string) (survived func()) {
	uids := func() string {
		return s.kubectl(append([]string{"get", "--output", "jsonpath={..metadata.uid}{..deletionTimestamp}"}, objects...)...)
	}
	before := uids()
	return func() {
		s.t.Helper()
		assert.Equal(s.t, before, uids(), objects)
	}
}

// helm runs the real program.
func (s *site) helm(args ...string) string {
	path, err := tools.Path("helm")
	require.NoError(s.t, err)
	cmd := exec.CommandContext(s.t.Context(), path, append(args, "--namespace", s.namespace)...)
	cmd.Dir, cmd.Env = s.Dir, []string{"HOME=" + s.t.TempDir(), "KUBECONFIG=" + s.cluster.Kubeconfig}
	output, err := cmd.CombinedOutput()
	require.NoError(s.t, err, "%s", output)
	return string(output)
}

// revisions returns the statuses of the release's history, as the helm program reads them.
func (s *site) revisions() string {
	history, err := payload.Parse([]byte(s.helm("history", "shop", "--output", "json")))
	require.NoError(s.t, err)
	var statuses []string
	for _, revision := range payload.List(history) {
		statuses = append(statuses, payload.Text(revision, "status"))
	}
	return strings.Join(statuses, " ")
}

func (s *site) state() string {
	text, err := os.ReadFile(filepath.Join(s.Dir, "terraform.tfstate"))
	require.NoError(s.t, err)
	return string(text)
}

// privateData returns the release's, decoded.
func (s *site) privateData() string {
	var state struct {
		Resources []struct{ Instances []struct{ Private []byte } }
	}
	require.NoError(s.t, json.Unmarshal([]byte(s.state()), &state))
	return string(state.Resources[0].Instances[0].Private)
}

func assertHidden(t *testing.T, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		assert.NotContains(t, text, secret)
		assert.NotContains(t, text, base64.RawStdEncoding.EncodeToString([]byte(secret)))
	}
}
