package sequence

import (
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/dynamic"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

var (
	seed     = flag.Uint64("sequence.seed", 1, "chooses the sequences")
	rounds   = flag.Int("sequence.rounds", 1, "how often a sequence goes through its steps")
	only     = flag.String("sequence.only", "", "takes only these steps, such as pad,edit")
	duration = flag.Duration("sequence.duration", 0, "tries fresh seeds for this long, in place of -sequence.seed")
)

func chosenSteps() []string { return strings.Fields(strings.ReplaceAll(*only, ",", " ")) }

func TestMain(m *testing.M) { testcluster.Main(m) }

func TestEverySequenceKeepsTheSafetyRules(t *testing.T) {
	require.Subset(t, stepNames(), chosenSteps(), "-sequence.only names a step that does not exist")
	s := setStage(t)
	if *duration == 0 {
		s.playSeed(t, *seed)
	}
	for end := time.Now().Add(*duration); time.Now().Before(end); {
		s.playSeed(t, rand.Uint64N(1e9))
	}
}

// stage is what all sequences share: a namespace under admission, and the custom kinds.
type stage struct {
	cluster   *testcluster.Cluster
	client    dynamic.Interface
	namespace string
	scenarios []scenario
}

func setStage(t *testing.T) stage {
	cluster := testcluster.Shared(t)
	s := stage{cluster: cluster, client: dynamic.NewForConfigOrDie(cluster.Config), namespace: cluster.Namespace(t)}
	interval := installAdmission(t, cluster, s.namespace)
	shared := namespace{t, s.client, s.namespace}
	shared.set(ref{namespace: s.namespace}.home(), "admission", admittedPath, s.namespace)
	var custom, served []subject
	for _, subj := range subjects {
		if subj.apiVersion == "" {
			subj.apiVersion = cluster.CRD(t, subj.kind, subj.schema)
			custom = append(custom, subj)
		}
		subj.knobs = append(slices.Clone(subj.knobs), interval)
		served = append(served, subj)
	}
	s.scenarios = scenariosOf(served)
	for _, subj := range custom {
		awaitAdmission(shared, subj.apiVersion, subj.kind, interval)
	}
	return s
}

// playSeed returns when all the sequences of one seed have ended.
func (s stage) playSeed(t *testing.T, seed uint64) {
	t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
		for _, sc := range s.scenarios {
			for _, how := range sc.sharings {
				t.Run(sc.name+"/"+string(how), func(t *testing.T) {
					t.Parallel()
					t.Cleanup(func() { printReplay(t, seed) })
					s.newWorld(t, seed, sc, how).play(*rounds, chosenSteps())
				})
			}
		}
	})
}

// newWorld draws from the seed and the scenario's name alone, so that a sequence is the same whichever others run.
func (s stage) newWorld(t *testing.T, seed uint64, sc scenario, how sharing) *world {
	proxy := faults.Start(t, s.cluster.Config)
	w := &world{
		t: t, random: rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(sc.name+string(how)))))),
		namespace: namespace{t, s.client, s.namespace}, proxy: proxy,
		tf:       &terraform{t: t, host: proxy.URL, typeName: sc.resource.typeName()},
		resource: sc.resource, settings: settings{sharing: how}, objects: sc.objects(),
	}
	return w
}

func printReplay(t *testing.T, seed uint64) {
	if t.Failed() {
		t.Logf("replay: go test ./test-infra/sequence -run '%s' -sequence.seed=%d -sequence.rounds=%d -sequence.only=%s", t.Name(), seed, *rounds, *only)
	}
}
