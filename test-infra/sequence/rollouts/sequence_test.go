package rollouts

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

var (
	firstSeed = flag.Uint64("first", 0, "the first seed")
	numSeeds  = flag.Uint64("seeds", 2, "how many seeds to play; an even one takes terraform and an odd one tofu")
)

const numSteps = 9

func TestMain(m *testing.M) { testcluster.Main(m) }

// The ways in which an apply fails.
const (
	// failsInWrite comes after the ConfigMaps have been written, and before the restarts.
	failsInWrite = "write"
	failsInWait  = "wait"
)

// configuration is what the user has written.
type configuration struct {
	// editions has each ConfigMap's and PVC's, by name. The Deployment "web" uses the ConfigMap "map-used".
	editions  map[string]int
	fails     string
	rollsBack bool
	// round is the cleanup's trigger.
	round int
}

// liveObject is what the oracle needs to know of an object. A Deployment's edition is the time of its last restart.
type liveObject struct{ uid, edition string }

type sequence struct {
	*cli.Workspace
	t         *testing.T
	random    *rand.Rand
	cluster   *testcluster.Cluster
	namespace string
	config    configuration
	names     int
	// startedWith is the edition that the ConfigMap had when the Deployment's pods last started.
	startedWith string
}

func TestEverySequenceRestartsRestoresAndCleansUpAsItsPlansSay(t *testing.T) {
	cluster := testcluster.Shared(t)
	for seed := *firstSeed; seed < *firstSeed+*numSeeds; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			s := &sequence{
				Workspace: cli.New(t, []string{"terraform", "tofu"}[seed%2]), t: t, random: rand.New(rand.NewPCG(seed, 1)),
				cluster: cluster, namespace: cluster.Namespace(t), config: configuration{editions: map[string]int{"map-used": 1}}, startedWith: "1",
			}
			s.writeFiles()
			s.Apply()
			for range numSteps {
				s.takeStep()
			}
			s.config.fails = ""
			s.attempt(false)
			s.RequireEmptyPlan()
		})
	}
}

func (s *sequence) chance(percent int) bool { return s.random.IntN(100) < percent }

func pick[T any](s *sequence, options ...T) T { return options[s.random.IntN(len(options))] }

func (s *sequence) newName(prefix string) string {
	s.names++
	return fmt.Sprintf("%s-%d-of", prefix, s.names)
}

func (s *sequence) takeStep() {
	s.config.fails, s.config.rollsBack = pick(s, "", "", failsInWrite, failsInWait), s.chance(60)
	for range 1 + s.random.IntN(2) {
		switch name := pick(s, slices.Sorted(maps.Keys(s.config.editions))...); {
		case s.chance(40):
			s.config.editions["map-used"]++
		case s.chance(50):
			s.config.editions[s.newName(pick(s, "map", "claim"))] = 1
		case s.chance(50) && name != "map-used" && !isData(name):
			delete(s.config.editions, name)
		default:
			s.config.editions[name]++
		}
	}
	s.cluster.Apply(s.t, "others", s.document(s.newName(pick(s, "litter", "stranger")), 1))
	s.config.round += s.random.IntN(2)
	losesState := s.config.fails == "" && s.chance(25)
	s.t.Logf("a step with %+v, which loses its state: %t", s.config, losesState)
	s.attempt(losesState)
}

func isData(name string) bool { return strings.HasPrefix(name, "claim") }

// document returns the object of a name, whose first word is its role.
func (s *sequence) document(name string, edition int) string {
	role, _, _ := strings.Cut(name, "-")
	rest := fmt.Sprintf(`kind: ConfigMap, data: {edition: "%d"}`, edition)
	if isData(name) {
		rest = "kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
	}
	return fmt.Sprintf(`{apiVersion: v1, metadata: {name: %s, namespace: %s, labels: {role: %s, edition: "%d"}}, %s}`, name, s.namespace, role, edition, rest)
}

func (s *sequence) writeFiles() {
	documents := []string{fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {role: web, health: %q}}, spec: {replicas: 0,
  selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: a, image: a, envFrom: [{configMapRef: {name: map-used}}]}]}}}}`,
		s.config.fails)}
	for _, name := range slices.Sorted(maps.Keys(s.config.editions)) {
		documents = append(documents, s.document(name, s.config.editions[name]))
	}
	if s.config.fails == failsInWrite {
		// The object exists in every namespace, and is not the bundle's.
		documents = append(documents, "{apiVersion: v1, kind: ConfigMap, metadata: {name: kube-root-ca.crt}}")
	}
	s.Write("all.yaml", strings.Join(documents, "\n---\n"))
	s.Write("main.tf", fmt.Sprintf(`resource "kubernetes_bundle" "it" {
  yaml                     = file("all.yaml")
  namespace                = %[1]q
  restart_on_config_change = true
  on_failure               = %[2]t ? "rollback" : null
  wait {
    ready = true
    rule {
      kind  = "PersistentVolumeClaim"
      until = "status.phase == 'Pending'"
    }
    rule {
      kind    = "Deployment.apps"
      fail_if = "metadata.labels.health == '%[3]s'"
    }
  }
}
resource "kubernetes_cleanup" "it" {
  when     = "create"
  triggers = %[4]d
  objects {
    api_version    = "v1"
    kind           = "ConfigMap"
    namespace      = %[1]q
    label_selector = "role=litter"
  }
}`, s.namespace, s.config.rollsBack, failsInWait, s.config.round))
}

// observe returns the objects that have a role, by name.
func (s *sequence) observe() map[string]liveObject {
	list, err := payload.Parse([]byte(s.cluster.Kubectl(s.t, "get", "configmaps,pvc,deployments", "--namespace", s.namespace, "--selector", "role", "--output", "json")))
	require.NoError(s.t, err)
	objects := map[string]liveObject{}
	for _, item := range payload.List(list, "items") {
		edition := payload.Text(item, "metadata", "labels", "edition") + payload.Text(item, "spec", "template", "metadata", "annotations", "kubemorph/restartedAt")
		objects[payload.Text(item, "metadata", "name")] = liveObject{payload.Text(item, "metadata", "uid"), edition}
	}
	return objects
}

// attempt makes a saved plan, applies it and judges the outcome.
func (s *sequence) attempt(losesState bool) {
	s.writeFiles()
	before := s.observe()
	plan := s.Plan("-out=saved")
	state, err := os.ReadFile(filepath.Join(s.Dir, "terraform.tfstate"))
	require.NoError(s.t, err)
	applied := s.Run("apply", "saved")
	if losesState {
		s.Write("terraform.tfstate", string(state))
	}
	require.Equal(s.t, s.config.fails == "", applied.ExitCode == 0, "an apply fails if and only if its update does")

	after, warnings := s.observe(), strings.Join(plan.Warnings, " ")
	s.checkDeletes(before, after, warnings)
	if before["web"].edition != after["web"].edition {
		require.Regexp(s.t, "will restart 1 object, Deployment", warnings, "a restart is announced")
		s.startedWith = after["map-used"].edition
	}
	switch {
	case s.config.fails == "":
		require.Equal(s.t, s.startedWith, after["map-used"].edition, "after a success, the pods have the configuration")
		s.checkSuccess(after)
	case s.config.rollsBack && !strings.Contains(warnings, "The last apply did not finish"):
		s.checkRollback(before, after)
	}
}

func (s *sequence) checkDeletes(before, after map[string]liveObject, warnings string) {
	for name, old := range before {
		if strings.HasPrefix(name, "litter") && strings.Contains(warnings, name) {
			require.NotContains(s.t, after, name, "a cleanup deletes what it names")
		}
		if after[name].uid != old.uid {
			require.Contains(s.t, warnings, name, "an apply deletes only what its plan showed")
			require.False(s.t, isData(name) || strings.HasPrefix(name, "stranger"), "neither data nor a stranger's object is deleted: %s", name)
		}
	}
}

func (s *sequence) checkSuccess(after map[string]liveObject) {
	want, got := map[string]string{}, map[string]string{}
	for name, edition := range s.config.editions {
		want[name] = fmt.Sprint(edition)
	}
	for name, live := range after {
		if strings.HasPrefix(name, "map") || isData(name) {
			got[name] = live.edition
		}
	}
	require.Equal(s.t, want, got, "the cluster equals the configuration")
}

func (s *sequence) checkRollback(before, after map[string]liveObject) {
	for name := range s.config.editions {
		if isData(name) {
			require.Contains(s.t, after, name, "a rollback keeps a new PVC")
		} else {
			require.Equal(s.t, before[name], after[name], "a rollback restores %s", name)
		}
	}
}
