package releases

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
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/kubelet"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

var (
	firstSeed = flag.Uint64("first", 0, "the first seed")
	numSeeds  = flag.Uint64("seeds", 2, "how many seeds to play; an even one takes terraform and an odd one tofu")
)

const numSteps = 7

func TestMain(m *testing.M) { testcluster.Main(m) }

// template makes one object for each entry of the value `objects`. Its name tells its kind, and a Secret's type cannot change in place.
const template = `{{- range $name, $edition := .Values.objects }}
---
apiVersion: v1
metadata: {name: {{ $name }}, labels: {edition: "{{ $edition }}"}}
{{- if hasPrefix "map" $name }}
kind: ConfigMap
{{- else if hasPrefix "secret" $name }}
kind: Secret
type: example.test/edition{{ $edition }}
{{- else }}
kind: PersistentVolumeClaim
spec: {accessModes: [ReadWriteOnce], storageClassName: late, resources: {requests: {storage: 1Gi}}}
{{- end }}
{{- end }}
{{- if .Values.fails }}
---
{apiVersion: v1, kind: Pod, metadata: {name: verify, annotations: {helm.sh/hook: "post-install,post-upgrade"}},
  spec: {restartPolicy: Never, containers: [{name: main, image: example.test/crashes}]}}
{{- end }}`

// configuration is what the user has written.
type configuration struct {
	// editions has each object's, by name.
	editions map[string]int
	allowed  []string
	fails    bool
	option   string
}

// liveObject is what the oracle needs to know of an object.
type liveObject struct{ uid, edition string }

type sequence struct {
	*cli.Workspace
	t         *testing.T
	random    *rand.Rand
	cluster   *testcluster.Cluster
	namespace string
	config    configuration
	names     int
	// unknowns counts the plans that have lacked something.
	unknowns int
}

func TestEverySequenceOfAReleaseDeletesOnlyWhatTheRulesAllow(t *testing.T) {
	cluster := testcluster.Shared(t)
	// Helm's wait passes over a PVC that awaits its first pod.
	cluster.Apply(t, "test", "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: late}, provisioner: example.test/none, volumeBindingMode: WaitForFirstConsumer}")
	for seed := *firstSeed; seed < *firstSeed+*numSeeds; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			s := &sequence{
				Workspace: cli.NewEmpty(t, []string{"terraform", "tofu"}[seed%2]), t: t, random: rand.New(rand.NewPCG(seed, 1)),
				cluster: cluster, namespace: cluster.Namespace(t), config: configuration{editions: map[string]int{}},
			}
			s.play()
		})
	}
}

func (s *sequence) play() {
	kubelet.Run(s.t, s.cluster, s.namespace)
	s.OfferOwn("kubemorph/helm", "0.0.1")
	s.Write("chart/Chart.yaml", "{apiVersion: v2, name: store, version: 1.0.0}")
	s.Write("chart/templates/all.yaml", template)
	for _, kind := range []string{"map", "secret", "claim"} {
		s.addObject(kind)
	}
	for range numSteps {
		s.takeStep()
	}
	s.config.fails = false
	s.settle()

	s.Destroy()
	assert.Empty(s.t, s.observe(), "a destroy leaves nothing")
}

func (s *sequence) chance(percent int) bool { return s.random.IntN(100) < percent }

func pick[T any](s *sequence, options ...T) T { return options[s.random.IntN(len(options))] }

func (s *sequence) addObject(kind string) {
	s.names++
	s.config.editions[fmt.Sprintf("%s-%d-of", kind, s.names)] = 1
}

func (s *sequence) edit() {
	s.config.fails, s.config.allowed = s.chance(25), nil
	s.config.option = pick(s, "", "", "atomic = true", "cleanup_on_fail = true", "max_history = 1")
	for range 1 + s.random.IntN(2) {
		names := slices.Sorted(maps.Keys(s.config.editions))
		switch name := pick(s, names...); {
		case s.chance(35):
			s.addObject(pick(s, "map", "secret", "claim"))
		case s.chance(50) && len(names) > 1:
			delete(s.config.editions, name)
		default:
			s.config.editions[name]++
		}
	}
}

// disturb is what somebody else does to one object that holds no data.
func (s *sequence) disturb() {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(s.observe())), isData)
	if len(names) == 0 {
		return
	}
	name := pick(s, names...)
	object := map[bool]string{true: "configmap/", false: "secret/"}[strings.HasPrefix(name, "map")] + name
	s.cluster.Kubectl(s.t, append(pick(s, []string{"delete", object}, []string{"label", "--overwrite", object, "edition=by-hand"}), "--namespace", s.namespace)...)
}

func isData(name string) bool { return strings.HasPrefix(name, "claim") }

// writeFiles leaves the values or the connection unknown in the next plan, if that is what lacks.
func (s *sequence) writeFiles(lacks string) {
	var objects, allowed []string
	for _, name := range slices.Sorted(maps.Keys(s.config.editions)) {
		objects = append(objects, fmt.Sprintf("%s: %d", name, s.config.editions[name]))
	}
	for _, name := range s.config.allowed {
		allowed = append(allowed, fmt.Sprintf(`"PersistentVolumeClaim/%s/%s"`, s.namespace, name))
	}
	expressions := map[string]string{
		"values":     fmt.Sprintf(`"{objects: {%s}, fails: %t}"`, strings.Join(objects, ", "), s.config.fails),
		"connection": fmt.Sprintf("%q", s.cluster.Kubeconfig),
	}
	if known, isLacking := expressions[lacks]; isLacking {
		s.unknowns++
		expressions[lacks] = fmt.Sprintf(`terraform_data.late.id == "" ? "" : %s`, known)
	}
	s.Write("providers.tf", fmt.Sprintf("terraform {\nrequired_providers {\nhelm = { source = \"kubemorph/helm\" }\n}\n}\n"+
		"provider \"helm\" {\nkubernetes = { config_path = %s }\n}\n", expressions["connection"]))
	s.Write("main.tf", fmt.Sprintf("resource \"terraform_data\" \"late\" { triggers_replace = %d }\n"+
		"resource \"helm_release\" \"it\" {\nname = \"shop\"\nnamespace = %q\nchart = \"./chart\"\nvalues = [%s]\nallow_data_loss = [%s]\n%s\n}\n",
		s.unknowns, s.namespace, expressions["values"], strings.Join(allowed, ", "), s.config.option))
}

// observe returns the chart's objects by name, other than those that are being deleted.
func (s *sequence) observe() map[string]liveObject {
	list, err := payload.Parse([]byte(s.cluster.Kubectl(s.t, "get", "configmaps,secrets,pvc", "--namespace", s.namespace, "--selector", "edition", "--output", "json")))
	require.NoError(s.t, err)
	objects := map[string]liveObject{}
	for _, item := range payload.List(list, "items") {
		if live := payload.Object(item); payload.Meta(live, "deletionTimestamp") == "" {
			objects[payload.Meta(live, "name")] = liveObject{payload.Meta(live, "uid"), payload.Text(live, "metadata", "labels", "edition")}
		}
	}
	return objects
}

func (s *sequence) takeStep() {
	earlier := maps.Clone(s.config.editions)
	s.edit()
	isInstalled := slices.Contains(s.StateList(), "helm_release.it")
	lacks := pick(s, "", "", "", "values", "connection")
	var flags []string
	switch {
	case s.chance(25):
		s.disturb()
	case isInstalled && s.chance(30):
		flags = []string{pick(s, "-replace=helm_release.it", "-refresh=false")}
	}
	// Terraform cannot tell a provider of a release that is in no state, once that has been installed.
	accident := pick(s, "", "", "", "kill", "lose the state")
	if !isInstalled || len(flags) > 0 {
		accident = ""
	}
	s.t.Logf("a step with %+v, lacking %q, with %v and the accident %q", s.config, lacks, flags, accident)

	s.attempt(lacks, accident, flags...)
	if accident != "" && s.chance(50) {
		s.config.editions = earlier
	}
	if accident != "" || s.chance(30) {
		s.config.fails = false
		s.settle()
	}
}

// attempt makes a saved plan and applies it, and checks what has vanished. It returns the result of whichever ended the attempt.
func (s *sequence) attempt(lacks, accident string, flags ...string) cli.Result {
	s.writeFiles(lacks)
	before := s.observe()
	plan := s.Run(append([]string{"plan", "-out=saved"}, flags...)...)
	if plan.ExitCode != 0 {
		return plan
	}
	state, _ := os.ReadFile(filepath.Join(s.Dir, "terraform.tfstate"))
	kill := make(chan struct{})
	if accident == "kill" {
		time.AfterFunc(time.Duration(300+s.random.IntN(900))*time.Millisecond, func() { close(kill) })
	}
	applied := s.RunUntil(kill, "apply", "saved")
	if accident != "" {
		s.Write("terraform.tfstate", string(state))
	}

	after := s.observe()
	isReplaced := strings.Contains(plan.Flat(), "helm_release.it will be replaced") || strings.Contains(plan.Flat(), "helm_release.it is tainted")
	for name, old := range before {
		if after[name].uid == old.uid {
			continue
		}
		isNamed := slices.ContainsFunc(plan.Warnings, func(warning string) bool { return strings.Contains(warning, name) })
		require.True(s.t, isNamed || isReplaced, "an apply deletes only what its plan showed: %s", name)
		require.True(s.t, !isData(name) || slices.Contains(s.config.allowed, name), "data is never lost as a side effect: %s", name)
	}
	return applied
}

// settle applies, follows the advice for data, and demands that the cluster then equals the configuration.
func (s *sequence) settle() {
	ended := s.attempt("", "")
	if ended.ExitCode != 0 {
		for name := range s.observe() {
			if strings.Contains(ended.Flat(), `"PersistentVolumeClaim/`+s.namespace+"/"+name+`"`) {
				s.config.allowed = append(s.config.allowed, name)
			}
		}
		ended = s.attempt("", "")
	}
	require.Zero(s.t, ended.ExitCode, "the next apply finishes the work")

	want, got := map[string]string{}, map[string]string{}
	for name, edition := range s.config.editions {
		want[name] = fmt.Sprint(edition)
	}
	for name, live := range s.observe() {
		got[name] = live.edition
	}
	require.Equal(s.t, want, got, "the cluster equals the configuration")
	s.RequireEmptyPlan()
}
