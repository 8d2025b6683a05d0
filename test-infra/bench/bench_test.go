package bench

import (
	"flag"
	"fmt"
	"path"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

var sizes = flag.String("objects", "1 30", "the sizes of the configurations")

// contender is a resource type, and its arguments for one file.
type contender struct {
	name, source, version, resource, arguments string
}

var contenders = []contender{
	{"manifest", cli.Source, "", "kubernetes_manifest", "manifest = yamldecode(file(%q))"},
	{"bundle", cli.Source, "", "kubernetes_bundle", "yaml = file(%q)"},
	{"hashicorp", "hashicorp/kubernetes", "3.1.0", "kubernetes_manifest", "manifest = yamldecode(file(%q))"},
	{"kubectl", "alekc/kubectl", "2.1.3", "kubectl_manifest", "yaml_body = file(%q)\nserver_side_apply = true\nwait_for_rollout = false"},
}

// app is the objects of one application, for a name and a namespace.
var app = []string{
	`{apiVersion: v1, kind: ConfigMap, metadata: {name: %[1]s, namespace: %[2]s}, data: {mode: fast, level: info}}`,
	`{apiVersion: v1, kind: Service, metadata: {name: %[1]s, namespace: %[2]s}, spec: {selector: {app: %[1]s}, ports: [{port: 80, protocol: TCP}]}}`,
	`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s, namespace: %[2]s}, spec: {replicas: 0, selector: {matchLabels: {app: %[1]s}},
  template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: web, image: "example.test/web:1", env: [{name: MODE, value: fast}]}]}}}}`,
}

// BenchmarkLifecycle times a plan, its apply, the empty second plan and a destroy.
func BenchmarkLifecycle(b *testing.B) {
	for count := range strings.FieldsSeq(*sizes) {
		objects, err := strconv.Atoi(count)
		require.NoError(b, err, "-objects takes whole numbers")
		for _, c := range contenders {
			b.Run(fmt.Sprintf("objects=%d/%s", objects, c.name), func(b *testing.B) {
				w := c.workspace(b, objects)
				for b.Loop() {
					w.Plan("-out=saved")
					require.Zero(b, w.Run("apply", "saved").ExitCode)
					w.RequireEmptyPlan()
					w.Destroy()
				}
			})
		}
	}
}

func (c contender) workspace(b *testing.B, objects int) *cli.Workspace {
	cluster, w := testcluster.Shared(b), cli.New(b, "terraform")
	if c.version != "" {
		w.UsePeer(c.source, c.version)
	}
	w.Write("providers.tf", fmt.Sprintf("terraform {\n required_providers {\n %[1]s = { source = %[2]q }\n }\n}\nprovider %[1]q { config_path = %[3]q }",
		path.Base(c.source), c.source, cluster.Kubeconfig))
	namespace, texts := cluster.Namespace(b), make([]string, objects)
	for i := range texts {
		texts[i] = fmt.Sprintf(app[i%len(app)], fmt.Sprint("app-", i/len(app)), namespace)
	}
	if c.resource == "kubernetes_bundle" {
		texts = []string{strings.Join(texts, "\n---\n")}
	}
	for i, text := range texts {
		file := w.Write(fmt.Sprint(i, ".yaml"), text)
		w.Write(fmt.Sprint(i, ".tf"), fmt.Sprintf("resource %q \"r%d\" {\n%s\n}\n", c.resource, i, fmt.Sprintf(c.arguments, file)))
	}
	// The first command also runs init, which is not what is measured.
	require.Zero(b, w.Run("validate").ExitCode)
	return w
}
