package bench

import (
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

var (
	workloadName = flag.String("workload", "apps", "what the objects are: apps, typed, custom or crds")
	sizes        = flag.String("objects", "1 30", "the sizes of the configurations")
	latency      = flag.Duration("latency", 0, "a round trip to add to the cluster's; with one, the state is remote too")
	chosen       = flag.String("contenders", "", "the names of those to run; empty for all")
)

// contender is a provider and a way to use it.
type contender struct {
	name string
	// source is "" for no provider, and version is "" for this checkout's.
	source, version, settings string
	// block is the resource for a number and a file. It is "" if the workload's texts are resources already.
	block string
	// bundles says that all the objects are in one file.
	bundles bool
}

const manifestBlock = `resource "kubernetes_manifest" "r%d" { manifest = yamldecode(file(%q)) }`

var manifestContenders = []contender{
	{name: "manifest", source: cli.Source, block: manifestBlock},
	{name: "compact", source: cli.Source, settings: `object_shape = "compact"`, block: manifestBlock},
	{name: "bundle", source: cli.Source, block: `resource "kubernetes_bundle" "r%d" { yaml = file(%q) }`, bundles: true},
	{name: "hashicorp", source: "hashicorp/kubernetes", version: "3.1.0", block: manifestBlock},
	{
		name: "kubectl", source: "alekc/kubectl", version: "2.1.3",
		block: "resource \"kubectl_manifest\" \"r%d\" {\nyaml_body = file(%q)\nserver_side_apply = true\nwait_for_rollout = false\n}",
	},
	{name: "cli", block: `resource "terraform_data" "r%d" { input = yamldecode(file(%q)) }`},
}

var typedContenders = []contender{
	{name: "typed", source: cli.Source},
	{name: "hashicorp", source: "hashicorp/kubernetes", version: "3.1.0"},
}

// BenchmarkLifecycle times a plan, its apply, the empty second plan and a destroy.
func BenchmarkLifecycle(b *testing.B) {
	load, known := workloads[*workloadName]
	require.True(b, known, "-workload takes apps, typed, custom or crds")
	text := load.prepare(b)
	for count := range strings.FieldsSeq(*sizes) {
		objects, err := strconv.Atoi(count)
		require.NoError(b, err, "-objects takes whole numbers")
		for _, c := range load.contenders {
			if *chosen != "" && !slices.Contains(strings.Fields(*chosen), c.name) {
				continue
			}
			b.Run(fmt.Sprintf("%s=%d/%s", *workloadName, objects, c.name), func(b *testing.B) {
				namespace, texts := testcluster.Shared(b).Namespace(b), make([]string, objects)
				for i := range texts {
					texts[i] = text(namespace, i)
				}
				measure(b, c.workspace(b, texts))
			})
		}
	}
}

func measure(b *testing.B, w *cli.Workspace) {
	var peakKB, stateBytes int64
	run := func(args ...string) {
		command := w.Start(args...)
		stop := watchMemory(command.PID())
		result := command.Wait()
		peakKB = max(peakKB, stop())
		require.Zero(b, result.ExitCode, result.Output)
	}
	for b.Loop() {
		run("plan", "-out=saved")
		run("apply", "saved")
		state, err := os.Stat(filepath.Join(w.Dir, stateFile))
		require.NoError(b, err)
		stateBytes = state.Size()
		run("plan", "-detailed-exitcode")
		run("destroy", "-auto-approve")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "seconds")
	b.ReportMetric(float64(peakKB)/1024, "provider-MB")
	b.ReportMetric(float64(stateBytes)/1e6, "state-MB")
}

func (c contender) workspace(b *testing.B, texts []string) *cli.Workspace {
	w, kubeconfig := cli.New(quiet{b}, "terraform"), testcluster.Shared(b).Kubeconfig
	if *latency > 0 {
		kubeconfig = distantKubeconfig(b, *latency)
		w.Write("backend.tf", fmt.Sprintf("terraform {\nbackend \"http\" { address = %q }\n}", serveState(b, filepath.Join(w.Dir, stateFile))))
	}
	if c.version != "" {
		w.UsePeer(c.source, c.version)
	}
	w.Write("providers.tf", c.providers(kubeconfig))
	if c.bundles {
		texts = []string{strings.Join(texts, "\n---\n")}
	}
	for i, text := range texts {
		if c.block != "" {
			text = fmt.Sprintf(c.block, i, w.Write(fmt.Sprint(i, ".yaml"), text))
		}
		w.Write(fmt.Sprint(i, ".tf"), text+"\n")
	}
	// The first command also runs init, which is not what is measured.
	result := w.Run("validate")
	require.Zero(b, result.ExitCode, result.Output)
	return w
}

func (c contender) providers(kubeconfig string) string {
	if c.source == "" {
		return ""
	}
	return fmt.Sprintf("terraform {\nrequired_providers {\n%[1]s = { source = %[2]q }\n}\n}\nprovider %[1]q {\nconfig_path = %[3]q\n%[4]s\n}\n",
		path.Base(c.source), c.source, kubeconfig, c.settings)
}

// quiet drops the CLI's output, which a benchmark would print even when all is well.
type quiet struct{ testing.TB }

func (quiet) Logf(string, ...any) {}
