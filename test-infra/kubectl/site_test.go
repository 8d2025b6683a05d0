package kubectl

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

const (
	source = "alekc/kubectl"
	// own is the version under which this checkout's provider is offered, and peer is the real one.
	own, peer = "2.99.0", "2.1.3"
)

// site is a workspace with a namespace of its own, for which @NS@ stands in every file.
type site struct {
	*cli.Workspace
	t         *testing.T
	cluster   *testcluster.Cluster
	namespace string
}

func under(t *testing.T, program string) *site {
	t.Parallel()
	cluster := testcluster.Shared(t)
	s := &site{Workspace: cli.NewEmpty(t, program), t: t, cluster: cluster, namespace: cluster.Namespace(t)}
	s.use(own)
	return s
}

// use makes the provider that version, on the shared cluster. Arguments go into the provider block.
func (s *site) use(version string, arguments ...string) {
	s.connect(version, append(arguments, fmt.Sprintf("config_path = %q", s.cluster.Kubeconfig))...)
}

func (s *site) connect(version string, arguments ...string) {
	if version == peer {
		s.UsePeer(source, version)
	} else {
		s.OfferOwn(source, version)
	}
	require.NoError(s.t, os.RemoveAll(filepath.Join(s.Dir, ".terraform.lock.hcl")))
	s.Write("providers.tf", fmt.Sprintf("terraform {\nrequired_providers {\nkubectl = { source = %q, version = %q }\n}\n}\nprovider \"kubectl\" {\n%s\n}\n",
		source, version, strings.Join(arguments, "\n")))
}

func (s *site) file(name, text string) { s.Write(name, strings.ReplaceAll(text, "@NS@", s.namespace)) }

// manifest configures the resource kubectl_manifest.NAME.
func (s *site) manifest(name, text string, arguments ...string) {
	s.file(name+".yaml", text)
	s.file(name+".tf", fmt.Sprintf("resource \"kubectl_manifest\" %q {\nyaml_body = file(\"%s.yaml\")\n%s\n}\n", name, name, strings.Join(arguments, "\n")))
}

func (s *site) drop(name string) { require.NoError(s.t, os.Remove(filepath.Join(s.Dir, name+".tf"))) }

func configMap(name, data string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: @NS@}, data: {%s}}", name, data)
}

func secret(name, data string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s, namespace: @NS@}, stringData: {%s}}", name, data)
}

func deployment(spec, container string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: @NS@}, spec: {%s selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, %s}]}}}}`, spec, container)
}

func (s *site) kubectl(args ...string) string {
	return strings.TrimSpace(s.cluster.Kubectl(s.t, append([]string{"--namespace", s.namespace}, args...)...))
}

// field returns a field of an object by a JSONPath, or "" if the object does not exist.
func (s *site) field(object, path string) string {
	return s.kubectl("get", object, "--ignore-not-found", "--output", "jsonpath={"+path+"}")
}

// stored returns the attributes in the state, by address.
func (s *site) stored() map[string]map[string]any {
	var state struct {
		Resources []struct {
			Mode, Type, Name string
			Instances        []struct{ Attributes map[string]any }
		}
	}
	text, err := os.ReadFile(filepath.Join(s.Dir, "terraform.tfstate"))
	require.NoError(s.t, err)
	require.NoError(s.t, json.Unmarshal(text, &state))
	all := map[string]map[string]any{}
	for _, resource := range state.Resources {
		all[strings.TrimPrefix(resource.Mode+".", "managed.")+resource.Type+"."+resource.Name] = resource.Instances[0].Attributes
	}
	return all
}
