package sequence

import (
	"flag"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

var (
	seed  = flag.Uint64("sequence.seed", 1, "chooses the sequences")
	steps = flag.Int("sequence.steps", 10, "applies in each sequence")
)

func TestMain(m *testing.M) { testcluster.Main(m) }

func TestEverySequenceEndsAsConfigured(t *testing.T) {
	cluster := testcluster.Shared(t)
	namespace := cluster.Namespace(t)
	for i, s := range subjects {
		if s.apiVersion == "" {
			s.apiVersion = cluster.CRD(t, s.kind, s.schema)
		}
		for j, how := range []sharing{unshared, computed, ignored} {
			t.Run(s.kind+"/"+string(how), func(t *testing.T) {
				t.Parallel()
				proxy := faults.Start(t, cluster.Config)
				w := &world{
					subject: s, t: t, random: rand.New(rand.NewPCG(*seed, uint64(i<<8|j))), sharing: how,
					cluster: cluster, namespace: namespace, proxy: proxy, tf: &terraform{t: t, host: proxy.URL},
				}
				w.run()
			})
		}
	}
}

func (w *world) run() {
	w.begin()
	for step := range *steps {
		w.t.Logf("--- step %d", step)
		early := pick(w, w.edit, w.edit, w.edit, w.edit, w.drift, w.drift, w.drift, w.race, w.rotate, w.rotate, w.remove, w.replace)()
		w.converge(early)
		w.tf.meanwhile = nil
	}
	require.NoError(w.t, w.tf.destroy(start(w.t, w.proxy.URL)))
	require.Nil(w.t, w.live(), "the destroy left the object")
}

func (w *world) begin() {
	w.manifest = parse(w.t, w.fixed)
	w.set("apiVersion", w.apiVersion)
	w.set("kind", w.kind)
	w.set("metadata", map[string]any{"name": testcluster.UniqueName(), "namespace": w.namespace})
	for _, k := range w.allKnobs() {
		w.turn(k)
	}
	if w.frozen.path != "" {
		w.turn(w.frozen)
	}
	w.revision = w.random.IntN(2)
	w.converge(w.veiled())
}

// converge applies, now and then through a fault. Only a refusal may make that fail, and then the next try succeeds.
func (w *world) converge(early any) {
	refusing := w.inject()
	err := w.apply(early)
	if refusing && err != nil {
		require.ErrorContains(w.t, err, refusal)
		w.proxy.Clear()
		err = w.apply(early)
	}
	require.NoError(w.t, err)
	w.verify()
}

const refusal = "not on this cluster"

func (w *world) inject() (refusing bool) {
	name := pick(w, "429", "500", "reset", "lost answer", "refusal", "", "", "", "", "", "")
	rule := faults.Rule{Method: pick(w, http.MethodPatch, http.MethodPatch, ""), Path: "/namespaces/", After: w.random.IntN(2), Times: 1}
	rule.Fault = map[string]faults.Fault{
		"429": faults.Status(http.StatusTooManyRequests, "slow down"), "500": faults.Status(http.StatusInternalServerError, "etcdserver: leader changed"),
		"reset": faults.Reset, "lost answer": faults.LoseAnswer,
	}[name]
	if name == "refusal" {
		rule = faults.Rule{Method: http.MethodPatch, Except: "dryRun", Fault: faults.Status(http.StatusForbidden, refusal)}
	}
	if name != "" {
		w.t.Logf("inject %s into %q after %d", name, rule.Method, rule.After)
		w.proxy.Add(rule)
	}
	return name == "refusal"
}

// The steps follow. Each returns the manifest as the first plan sees it.

func (w *world) edit() any {
	knobs := w.allKnobs()
	if w.sharing == ignored {
		knobs = knobs[1:]
	}
	for range 1 + w.random.IntN(3) {
		w.turn(pick(w, knobs...))
	}
	w.force = w.force && pick(w, true, false)
	return w.veiled()
}

// veiled makes a knob unknown, or one of its parents. ignore_changes cannot reach into an unknown.
func (w *world) veiled() any {
	path := pathOf(w.t, pick(w, w.allKnobs()...).path)
	path = path[:pick(w, len(path), len(path), w.random.IntN(len(path)))]
	if pick(w, true, false) || w.sharing == ignored && path.Covers(pathOf(w.t, w.shared.path)) {
		return w.manifest
	}
	if path.Get(w.manifest) == nil {
		w.manifest = with(w.manifest, path, null{})
	}
	w.t.Logf("unknown at first: manifest.%s", path)
	return with(w.manifest, path, payload.Unknown{})
}

// drift changes a scalar behind the provider's back, and half of the time comes with an edit.
func (w *world) drift() any {
	scalars := slices.DeleteFunc(w.allKnobs(), func(k knob) bool { return strings.ContainsAny(k.values[0][:1], "[{") })
	k := pick(w, w.shared, pick(w, scalars...))
	w.meddle(k, parse(w.t, pick(w, k.values...)))
	if pick(w, true, false) {
		return w.edit()
	}
	return w.manifest
}

// race changes the shared field before the plan and again after it, so that the refreshed value is stale at the apply.
func (w *world) race() any {
	meddle := func() { w.meddle(w.shared, "v"+strconv.Itoa(w.random.IntN(1e9))) }
	meddle()
	w.tf.meanwhile = meddle
	return w.edit()
}

func (w *world) meddle(k knob, value any) {
	manager := pick(w, "kubectl-edit", testcluster.OtherManager)
	w.t.Logf("%s sets %s = %v", manager, k.path, value)
	path, stored := k.stored(value)
	w.update(manager, func(live any) any { return with(live, pathOf(w.t, path), stored) })
	w.theirs[k.path] = value
}

func (w *world) update(manager string, change func(live any) any) {
	resource, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(w.apiVersion, w.kind))
	client := dynamic.NewForConfigOrDie(w.cluster.Config).Resource(resource).Namespace(w.namespace)
	require.NoError(w.t, retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		object := &unstructured.Unstructured{Object: change(w.live()).(map[string]any)}
		_, err := client.Update(w.t.Context(), object, metav1.UpdateOptions{FieldManager: manager})
		return err
	}))
}

func (w *world) rotate() any {
	w.revision = pick(w, w.revision+1, w.revision+1, 0)
	w.t.Logf("write-only revision %d", w.revision)
	return w.veiled()
}

func (w *world) remove() any {
	w.t.Log("someone deletes the object")
	w.cluster.Delete(w.t, w.apiVersion, w.kind, w.namespace, w.name())
	return w.veiled()
}

func (w *world) replace() any {
	if w.frozen.path != "" && pick(w, true, true, false) {
		w.turn(w.frozen)
		return w.manifest
	}
	old := w.name()
	w.t.Cleanup(func() {
		if !w.t.Failed() {
			require.Nil(w.t, w.cluster.Get(w.t, w.apiVersion, w.kind, w.namespace, old), "the replacement left the old object")
		}
	})
	w.set("metadata.name", old+"-r")
	return pick(w, w.manifest, with(w.manifest, pathOf(w.t, "metadata.name"), payload.Unknown{}))
}
