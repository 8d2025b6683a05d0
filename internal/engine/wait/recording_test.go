package wait

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

// began is when each recorded wait begins. In YAML, T+5 and T-5 are seconds from then.
var began = time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC)

func at(seconds int) time.Time { return began.Add(time.Duration(seconds) * time.Second) }

func parse(t *testing.T, format string, args ...any) node {
	t.Helper()
	text := regexp.MustCompile(`T[+-]\d+`).ReplaceAllStringFunc(fmt.Sprintf(format, args...), func(moment string) string {
		seconds, _ := strconv.Atoi(moment[1:])
		return strconv.Quote(at(seconds).Format(time.RFC3339))
	})
	converted, err := yaml.YAMLToJSON([]byte(strings.ReplaceAll(text, "\t", " ")))
	require.NoError(t, err, text)
	return sight(t, string(converted)).node
}

// step is what the cluster reports at one second. What it leaves out stays as it was.
type step struct {
	at int
	// status is that of the pod's container, as YAML. Each event is "Reason: message".
	status string
	events []string
	// source is the state of the ConfigMap "settings", and rootCA that of the cluster's own.
	source, rootCA sourceState
}

// recording is the life of a pod with one container, seen by a wait with a grace of 20 s.
type recording struct {
	steps []step
	// oldPod says that the pod was made long before the wait, and noEvents that they may not be listed.
	oldPod, noEvents bool
	// want is the outcome, and wantAt its second. A pending wait is played up to that second.
	want   outcome
	wantAt int
}

// subject is a way for a container to be awaited.
type subject struct {
	name, kind string
	sidecar    bool
	block      Block
}

var subjects = []subject{
	{name: "Deployment", kind: "Deployment", block: ready}, {name: "StatefulSet", kind: "StatefulSet", block: rollout},
	{name: "DaemonSet", kind: "DaemonSet", block: ready}, {name: "Pod", kind: "Pod", block: ready},
	{name: "sidecar", kind: "Deployment", sidecar: true, block: ready},
	{name: "condition", kind: "Deployment", block: Block{Conditions: []Condition{{Type: "Available"}}}},
}

func (r recording) pod(t *testing.T, of subject, status string) node {
	created, containers, statuses := "T+0", "containers", "containerStatuses"
	if r.oldPod {
		created = "T-900"
	}
	if of.sidecar {
		containers, statuses = "initContainers", "initContainerStatuses"
	}
	isReady := strings.Contains(status, "running")
	return parse(t, `{apiVersion: v1, kind: Pod,
		metadata: {name: web-0, uid: pod, generation: 1, creationTimestamp: %s, labels: {controller-revision-hash: h}, ownerReferences: [{uid: web}, {uid: set}]},
		spec: {restartPolicy: Always, volumes: [{configMap: {name: settings}}, {projected: {sources: [{configMap: {name: kube-root-ca.crt}}]}}], %s: [{name: main, image: "app:1", restartPolicy: Always}]},
		status: {phase: Running, conditions: [{type: Ready, status: "%[3]t"}], %[4]s: [{name: main, image: "app:1", ready: %[3]t, %[5]s}]}}`,
		created, containers, isReady, statuses, status)
}

// around returns a snapshot with the status that a controller gives a workload of that one pod.
func around(t *testing.T, kind string, pod node) snapshot {
	if kind == "Pod" {
		return snapshot{node: pod}
	}
	count, available := 0, "False"
	if pod.currentCondition("Ready", "True") != nil {
		count, available = 1, "True"
	}
	workload := parse(t, `{apiVersion: apps/v1, kind: %s, metadata: {name: web, uid: web, generation: 1}, spec: {replicas: 1}, status: {
		observedGeneration: 1, replicas: 1, updatedReplicas: 1, currentReplicas: 1, currentRevision: h, updateRevision: h,
		desiredNumberScheduled: 1, currentNumberScheduled: 1, updatedNumberScheduled: 1,
		readyReplicas: %[2]d, availableReplicas: %[2]d, numberReady: %[2]d, numberAvailable: %[2]d,
		conditions: [{type: Available, status: %[3]q}, {type: Progressing, status: "True", reason: NewReplicaSetAvailable}]}}`, kind, count, available)
	made := listing{live: []node{parse(t, "{metadata: {uid: set, labels: {controller-revision-hash: h}, ownerReferences: [{uid: web}]}, spec: {replicas: 1}}")}}
	return snapshot{node: workload, related: map[cluster.Resource]listing{podResource: {live: []node{pod}}, replicaSetResource: made, revisionResource: made}}
}

func podEvent(t *testing.T, second, version int, text string) node {
	reason, message, _ := strings.Cut(text, ": ")
	return parse(t, `{metadata: {resourceVersion: "%d"}, involvedObject: {uid: pod, fieldPath: "spec.containers{main}"}, lastTimestamp: T%+d, reason: %s, message: %q}`,
		version, second, reason, message)
}

// play judges once a second, and returns the first outcome with its second.
func (r recording) play(t *testing.T, of subject) (outcome, int) {
	of.block.Grace = "20s"
	spec, err := Compile(of.block)
	require.NoError(t, err)
	var (
		s       snapshot
		events  []node
		d       decision
		sources = map[configSource]sourceState{}
	)
	past, steps := history{began: began}, r.steps
	for second := 0; ; second++ {
		for ; len(steps) > 0 && steps[0].at <= second; steps = steps[1:] {
			next := steps[0]
			if next.status != "" {
				s = around(t, of.kind, r.pod(t, of, next.status))
			}
			for _, text := range next.events {
				events = append(events, podEvent(t, next.at, len(events), text))
			}
			if next.source.presence != notLookedUp {
				sources[configSource{configMapResource, "settings"}] = next.source
				sources[configSource{configMapResource, "kube-root-ca.crt"}] = cmp.Or(next.rootCA, writtenAt(-900))
			}
		}
		s.now, s.sources = at(second), sources
		if !r.noEvents {
			s.events = byObject(events)
		}
		d, past = spec.evaluateSnapshot(s, past)
		if d.outcome != pending || second == r.wantAt {
			return d.outcome, second
		}
	}
}
