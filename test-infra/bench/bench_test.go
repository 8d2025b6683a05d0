package bench

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

var (
	workloadName = flag.String("workload", "apps", "what the objects are: apps, typed, chart, custom or crds")
	sizes        = flag.String("objects", "1 30", "the sizes of the configurations")
	latency      = flag.Duration("latency", 0, "a round trip to add to the cluster's; with one, the state is remote too")
	chosen       = flag.String("contenders", "", "the names of those to run; empty for all")
)

// BenchmarkLifecycle times a plan, its apply, the empty second plan and a destroy. It reports the median of its runs, and their range.
func BenchmarkLifecycle(b *testing.B) {
	load, known := workloads[*workloadName]
	require.True(b, known, "-workload takes apps, typed, chart, custom or crds")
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
				measure(b, c.workspace(b, namespace, texts))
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
	var seconds []float64
	for b.Loop() {
		began := time.Now()
		run("plan", "-out=saved")
		run("apply", "saved")
		state, err := os.Stat(filepath.Join(w.Dir, stateFile))
		require.NoError(b, err)
		stateBytes = state.Size()
		run("plan", "-detailed-exitcode")
		run("destroy", "-auto-approve")
		seconds = append(seconds, time.Since(began).Seconds())
	}
	slices.Sort(seconds)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(seconds[len(seconds)/2], "median-s")
	b.ReportMetric(seconds[0], "fastest-s")
	b.ReportMetric(seconds[len(seconds)-1], "slowest-s")
	b.ReportMetric(float64(peakKB)/1024, "provider-MB")
	b.ReportMetric(float64(stateBytes)/1e6, "state-MB")
}
