// Package typed_test runs the typed resources under the real CLIs, beside hashicorp/kubernetes.
package typed_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

const (
	peer        = "hashicorp/kubernetes"
	peerVersion = "3.1.0"
)

// site is a workspace with a namespace of its own, whose name also begins those of its cluster-wide objects.
type site struct {
	*cli.Workspace
	t         *testing.T
	cluster   *testcluster.Cluster
	namespace string
}

func newSite(t *testing.T, w *cli.Workspace) site {
	t.Helper()
	s := site{Workspace: w, t: t, cluster: testcluster.Shared(t)}
	s.namespace = s.cluster.Namespace(t)
	s.Setenv("TF_VAR_ns", s.namespace)
	return s
}

// configure writes main.tf, which may use var.ns and var.step.
func (s site) configure(text string) {
	s.Write("main.tf", "variable \"ns\" {}\nvariable \"step\" { default = \"0\" }\n"+text)
}

func (s site) copyIn(names ...string) {
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join("testdata", name))
		require.NoError(s.t, err)
		s.Write(name, podSpecLine.ReplaceAllStringFunc(string(text), s.podSpec))
	}
}

var podSpecLine = regexp.MustCompile(`(?m)^ +POD = "(\w+)"$`)

// podSpec returns the text that such a line stands for.
func (s site) podSpec(line string) string {
	text, err := os.ReadFile(filepath.Join("testdata", "pod_spec.hcl"))
	require.NoError(s.t, err)
	return strings.ReplaceAll(string(text), "@KIND@", podSpecLine.FindStringSubmatch(line)[1])
}

// withEveryType configures each resource, and makes the objects that the partial ones need.
func (s site) withEveryType() site {
	s.copyIn("full.tf", "least.tf", "partial.tf")
	s.t.Cleanup(s.deleteClusterWide)
	s.kubectl("create", "--filename", filepath.Join("testdata", "targets.yaml"))
	return s
}

const clusterWideKinds = "namespaces,clusterroles,clusterrolebindings,ingressclasses,storageclasses,priorityclasses"

// deleteClusterWide is quicker than a destroy, and also follows a test that failed.
func (s site) deleteClusterWide() {
	s.kubectl("delete", clusterWideKinds, s.namespace+"-full", s.namespace+"-least", s.namespace+"-aggregated", "--ignore-not-found", "--wait=false")
}

func (s site) usingPeer(version string) site {
	s.UsePeer(peer, version)
	s.UseProvider(peer)
	return s
}

func (s site) kubectl(args ...string) string {
	s.t.Helper()
	return s.cluster.Kubectl(s.t, append([]string{"--namespace", s.namespace}, args...)...)
}

func (s site) field(object, path string) string {
	s.t.Helper()
	return s.kubectl("get", object, "--output", "jsonpath={"+path+"}")
}

// chosenByServer are the keys whose values differ between two objects that were made alike.
var chosenByServer = []string{
	"controller-uid", "batch.kubernetes.io/controller-uid", "token", "uid", "resourceVersion", "resource_version", "creationTimestamp", "generation", "status",
	"clusterIP", "clusterIPs", "cluster_ip", "cluster_ips", "nodePort", "node_port", "healthCheckNodePort", "health_check_node_port",
}

// comparable decodes JSON without what tells one site from another.
func (s site) comparable(text string, target any) {
	var tree any
	require.NoError(s.t, json.Unmarshal([]byte(strings.ReplaceAll(text, s.namespace, "SITE")), &tree))
	blurred, err := json.Marshal(blur(tree))
	require.NoError(s.t, err)
	require.NoError(s.t, json.Unmarshal(blurred, target))
}

func blur(tree any) any {
	switch tree := tree.(type) {
	case map[string]any:
		for key, value := range tree {
			tree[key] = blur(value)
			if slices.Contains(chosenByServer, key) {
				tree[key] = "chosen"
			}
		}
	case []any:
		for _, item := range tree {
			blur(item)
		}
	}
	return tree
}

// objects returns the live objects of withEveryType by kind and name.
func (s site) objects() map[string]any {
	return s.objectsOf("configmaps,secrets,serviceaccounts,roles,rolebindings,services,ingresses,networkpolicies," +
		"persistentvolumeclaims,resourcequotas,limitranges,poddisruptionbudgets,cronjobs," + clusterWideKinds)
}

func (s site) objectsOf(kinds string) map[string]any {
	var list struct{ Items []map[string]any }
	s.comparable(s.kubectl("get", kinds, "--output", "json"), &list)
	objects := map[string]any{}
	for _, object := range list.Items {
		metadata, _ := object["metadata"].(map[string]any)
		kind, _ := object["kind"].(string)
		if name, _ := metadata["name"].(string); metadata["namespace"] == "SITE" || strings.Contains(name, "SITE") {
			objects[kind+" "+name] = object
		}
	}
	return objects
}

type instance struct {
	Key        string `json:"index_key"`
	Attributes map[string]any
	Identity   map[string]string
}

// state returns the resources and data sources by address.
func (s site) state() map[string]instance {
	text, err := os.ReadFile(filepath.Join(s.Dir, "terraform.tfstate"))
	require.NoError(s.t, err)
	var state struct {
		Resources []struct {
			Type, Name string
			Instances  []instance
		}
	}
	s.comparable(string(text), &state)
	instances := map[string]instance{}
	for _, resource := range state.Resources {
		for _, one := range resource.Instances {
			instances[strings.TrimSuffix(resource.Type+"."+resource.Name+"."+one.Key, ".")] = one
		}
	}
	return instances
}

// changes plans, and returns for each resource that changes its actions, then the arguments that force a replacement.
func (s site) changes(args ...string) map[string][]string {
	s.Plan(append(args, "-out=saved.plan")...)
	var plan struct {
		Changes []struct {
			Address string
			Change  struct {
				Actions []string
				Forcing []json.RawMessage `json:"replace_paths"`
			}
		} `json:"resource_changes"`
	}
	require.NoError(s.t, json.Unmarshal([]byte(s.Run("show", "-json", "saved.plan").Output), &plan))
	changes := map[string][]string{}
	for _, resource := range plan.Changes {
		var forcing []string
		for _, path := range resource.Change.Forcing {
			forcing = append(forcing, string(path))
		}
		slices.Sort(forcing)
		if resource.Change.Actions[0] != "no-op" {
			changes[resource.Address] = append(resource.Change.Actions, forcing...)
		}
	}
	return changes
}
