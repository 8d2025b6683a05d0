package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/kubelet"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tools"
)

// helm runs the real program on the test cluster, and returns its standard output.
func (s *scene) helm(namespace string, args ...string) (string, error) {
	path, err := tools.Path("helm")
	require.NoError(s.t, err)
	var stderr strings.Builder
	cmd := exec.CommandContext(s.t.Context(), path, append(args, "--namespace", namespace)...)
	cmd.Env, cmd.Stderr = []string{"HOME=" + s.t.TempDir(), "KUBECONFIG=" + s.cluster.Kubeconfig}, &stderr
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("helm %s: %w: %s", args[0], err, &stderr)
	}
	return string(output), err
}

func (s *scene) mustHelm(namespace string, args ...string) string {
	output, err := s.helm(namespace, args...)
	require.NoError(s.t, err)
	return output
}

// history returns a function that gives what has happened to a namespace's ConfigMaps since its last call.
// The chart's ordinary ones go in no fixed order, so each run of their events is sorted.
func (s *scene) history(namespace string) func() []string {
	maps := dynamic.NewForConfigOrDie(s.cluster.Config).Resource(schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}).Namespace(namespace)
	list, err := maps.List(s.t.Context(), metav1.ListOptions{})
	require.NoError(s.t, err)
	watch, err := maps.Watch(s.t.Context(), metav1.ListOptions{ResourceVersion: list.GetResourceVersion(), FieldSelector: "metadata.name!=kube-root-ca.crt"})
	require.NoError(s.t, err)
	s.t.Cleanup(watch.Stop)
	calls, last := 0, map[string]*unstructured.Unstructured{}
	return func() []string {
		calls++
		s.cluster.Apply(s.t, "test", fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: end-%d, namespace: %s}}", calls, namespace))
		var events []string
		run := 0
		for event := range watch.ResultChan() {
			object, isObject := event.Object.(*unstructured.Unstructured)
			require.True(s.t, isObject, event.Object)
			if strings.HasPrefix(object.GetName(), "end-") {
				break
			}
			before, isKnown := last[object.GetName()]
			last[object.GetName()] = object
			if event.Type == "MODIFIED" && isKnown && onlyMarksDiffer(before, object) {
				continue
			}
			events = append(events, fmt.Sprint(event.Type, " ", object.GetName(), " ", object.Object["data"]))
			if !strings.HasPrefix(object.GetName(), "plain-") {
				run = len(events)
			}
			slices.Sort(events[run:])
		}
		return events
	}
}

// onlyMarksDiffer reports whether an event is just about the marks of an unfinished apply, for which Helm has its release record.
func onlyMarksDiffer(before, after *unstructured.Unstructured) bool {
	marks := func(object *unstructured.Unstructured) string {
		return object.GetAnnotations()["kubemorph/unfinished"] + object.GetAnnotations()["kubemorph/adding"] + object.GetAnnotations()["kubemorph/added"]
	}
	return marks(before) != marks(after) && assert.ObjectsAreEqual(before.Object["data"], after.Object["data"])
}

func TestARenderedChartDoesWhatHelmDoes(t *testing.T) {
	s := underOne(t)
	helms := s.cluster.Namespace(t)
	kubelet.Run(t, s.cluster, s.ns)
	kubelet.Run(t, s.cluster, helms)
	ours, theirs := s.history(s.ns), s.history(helms)
	compare := func(step string) {
		want := theirs()
		require.NotEmpty(t, want, step)
		assert.Equal(t, want, ours(), step)
		assert.Equal(t, s.cluster.Get(t, "batch/v1", "Job", helms, "migrate") == nil, s.object("batch/v1", "Job", "migrate").get() == nil, step)
	}
	for _, version := range []string{"one", "broken", "two"} {
		chart := []string{"release", "testdata/hooks", "--set", "version=" + version}
		_, err := s.helm(helms, append([]string{"upgrade", "--install"}, chart...)...)
		s.bundle("b", "", s.mustHelm(s.ns, append([]string{"template"}, chart...)...))
		if version == "broken" {
			require.ErrorContains(t, err, "migrate")
			failed := s.ApplyFails()
			assert.Contains(t, failed.Flat(), s.fill("pre-upgrade: Job @NS@/migrate (an earlier one is deleted first; deleted on failure)"))
			s.failsOnce(failed, "The pre-upgrade hook Job @NS@/migrate failed", fmt.Sprint("code ", kubelet.ExitCode))
		} else {
			require.NoError(t, err)
			s.Apply()
		}
		compare(version)
	}
	s.mustHelm(helms, "uninstall", "release")
	assert.Contains(t, s.Destroy().Flat(), s.fill("pre-delete: ConfigMap @NS@/farewell"))
	compare("uninstall")
}

func TestABundleAdoptsHelmsReleaseAndUpgradesIt(t *testing.T) {
	s := underOne(t)
	chart := filepath.Join(examples, "chart", "shop")
	nodes := kubelet.Run(t, s.cluster, s.ns)
	nodes.SetImage("busybox", kubelet.Image{Exits: true})
	s.mustHelm(s.ns, "install", "shop", chart)
	shop := s.object("apps/v1", "Deployment", "shop")
	template := shop.at("spec.template")

	// A hook that ran now would fail.
	nodes.SetImage("busybox", kubelet.Image{Exits: true, ExitCode: 1})
	s.bundle("b", "adopt = true", s.mustHelm(s.ns, "template", "shop", chart))
	adopted := s.Apply().Flat()
	assert.Contains(t, adopted, "runs no hook")
	assert.Contains(t, adopted, `removes metadata.annotations["meta.helm.sh/release-name"]`)
	assert.Equal(t, template, shop.at("spec.template"))

	nodes.SetImage("busybox", kubelet.Image{Exits: true})
	const patched = `patches = [{ apiVersion = "apps/v1", kind = "Deployment", metadata = { name = "shop" },
  spec = { replicas = 2, template = { spec = { containers = [{ name = "web", env = [{ name = "TZ", value = "Europe/Oslo" }] }] } } } }]
  wait { ready = true }`
	s.bundle("b", patched, s.mustHelm(s.ns, "template", "shop", chart, "--set", "schemaVersion=2"))
	s.warnsOnce(s.Apply(), "will run 1 hook")
	shop.has("spec.replicas", "2")
	shop.has("spec.template.spec.containers[0].env", `[{"name": "SCHEMA_VERSION", "value": "2"}, {"name": "TZ", "value": "Europe/Oslo"}]`)
	s.RequireEmptyPlan()
}
