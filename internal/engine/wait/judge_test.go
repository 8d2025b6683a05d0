package wait

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

const (
	creating     = "state: {waiting: {reason: ContainerCreating}}"
	pullError    = "state: {waiting: {reason: ErrImagePull}}"
	pullBackOff  = "state: {waiting: {reason: ImagePullBackOff}}"
	unconfigured = `state: {waiting: {reason: CreateContainerConfigError, message: 'configmap "settings" not found'}}`
	keyless      = `state: {waiting: {reason: CreateContainerConfigError, message: "couldn't find key a in ConfigMap shop/settings"}}`
)

var (
	pulling    = []string{"Pulling: app:1"}
	pullFails  = []string{"Pulling: app:1", "Failed: Failed to pull image", "Failed: Error: ErrImagePull"}
	backingOff = []string{"BackOff: Back-off pulling image", "Failed: Error: ImagePullBackOff"}
	mountFails = []string{`FailedMount: MountVolume.SetUp failed for volume "config" : configmap "settings" not found`}
	mountNoKey = []string{`FailedMount: MountVolume.SetUp failed for volume "config" : configmap references non-existent config key: a`}

	missingSource = sourceState{presence: absent}
	hiddenSource  = sourceState{presence: unreadableSource}
)

func writtenAt(second int) sourceState { return sourceState{present, at(second)} }

func runs(since int) string { return fmt.Sprintf("state: {running: {startedAt: T%+d}}", since) }

// after adds to a state the restarts so far, and a last run between those seconds.
func after(state string, restarts, code, from, to int) string {
	return fmt.Sprintf("%s, restartCount: %d, lastState: {terminated: {exitCode: %d, startedAt: T%+d, finishedAt: T%+d}}", state, restarts, code, from, to)
}

func heldFor(backOff string) string {
	return "state: {waiting: {reason: CrashLoopBackOff, message: back-off " + backOff + " restarting failed container}}"
}

func playAll(t *testing.T, recordings map[string]recording) {
	for name, r := range recordings {
		for _, of := range subjects {
			t.Run(name+"/"+of.name, func(t *testing.T) {
				got, second := r.play(t, of)
				assert.Equal(t, r.want, got)
				assert.Equal(t, r.wantAt, second)
			})
		}
	}
}

func TestACrashLoopDoesNotPassForReadyThoughItsPodsCannotBeListed(t *testing.T) {
	const crashed = "state: {terminated: {exitCode: 1}}"
	spec, err := Compile(ready)
	require.NoError(t, err)
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		for probe, wantAt := range map[string]int{"": 9, "readinessProbe: {}": 0} {
			past := history{began: began}
			for second := range wantAt + 1 {
				status := runs(0)
				if second == 3 {
					status = crashed
				}
				s := around(t, kind, recording{}.pod(t, subject{}, status))
				s.node = payload.With(s.node, map[string]any(parse(t, "{spec: {containers: [{%s}]}}", probe)), "spec", "template")
				s.now, s.related, s.listFailed = at(second), nil, true
				var d decision
				d, past = spec.evaluateSnapshot(s, past)
				assert.Equal(t, second == wantAt, d.outcome == succeeded, "%s with %q at second %d", kind, probe, second)
			}
		}
	}
}

func TestRecordedCrashes(t *testing.T) {
	playAll(t, map[string]recording{
		"none": {want: succeeded, wantAt: 8, steps: []step{{status: creating}, {at: 3, status: runs(3)}}},
		"a crash in the first seconds": {want: failed, wantAt: 25, steps: []step{
			{status: creating}, {at: 3, status: runs(3)}, {at: 5, status: after(heldFor("10s"), 1, 1, 3, 5)},
		}},
		"a first run that began before the wait, at any time in its second": {want: succeeded, wantAt: 3, steps: []step{{status: runs(-3)}}},
		"a loop is not ready between its crashes, and fails at one": {want: failed, wantAt: 22, steps: []step{
			{status: after(heldFor("10s"), 1, 1, -2, 0)}, {at: 8, status: after(runs(8), 2, 1, -2, 0)}, {at: 10, status: after(heldFor("10s"), 2, 1, 8, 10)},
			{at: 19, status: after(runs(19), 3, 1, 8, 10)}, {at: 22, status: after(heldFor("20s"), 3, 1, 19, 22)},
		}},
		"the wait begins between two crashes": {oldPod: true, want: failed, wantAt: 20, steps: []step{
			{status: after(runs(-1), 5, 1, -90, -85)}, {at: 4, status: after(heldFor("2m40s"), 5, 1, -1, 4)},
		}},
		"a loop of exits with code 0": {want: failed, wantAt: 20, steps: []step{
			{status: after(runs(0), 1, 0, -1, 0)}, {at: 1, status: after(heldFor("10s"), 1, 0, 0, 1)},
		}},
		"a loop of long runs": {oldPod: true, want: failed, wantAt: 40, steps: []step{
			{status: after(runs(-50), 4, 1, -200, -110)}, {at: 40, status: after(heldFor("1m20s"), 4, 1, -50, 40)},
		}},
		"the crashes stop": {want: succeeded, wantAt: 37, steps: []step{
			{status: after(heldFor("20s"), 2, 1, -2, 0)}, {at: 5, status: after(runs(5), 3, 1, -2, 0)},
		}},
		"the node's clock is behind": {want: succeeded, wantAt: 37, steps: []step{
			{status: after(heldFor("20s"), 2, 1, -602, -600)}, {at: 5, status: after(runs(-595), 3, 1, -602, -600)},
		}},
		"crashes of long ago":        {oldPod: true, want: succeeded, steps: []step{{status: after(runs(-600), 9, 1, -700, -698)}}},
		"a restart after a long run": {oldPod: true, want: succeeded, wantAt: 5, steps: []step{{status: after(runs(-1), 1, 1, -800, -2)}}},
		"mended before the wait": {oldPod: true, want: succeeded, wantAt: 232, steps: []step{
			{status: after(heldFor("5m0s"), 8, 1, -102, -100)}, {at: 200, status: after(runs(200), 9, 1, -102, -100)},
		}},
		"a restart that never comes": {oldPod: true, want: failed, wantAt: 53, steps: []step{{status: after(heldFor("40s"), 3, 1, -12, -10)}}},
		"its ConfigMap changes during the back-off": {want: failed, wantAt: 81, steps: []step{
			{status: after(heldFor("1m20s"), 4, 1, -1, 0)}, {at: 10, source: writtenAt(10)}, {at: 81, status: after(heldFor("2m40s"), 5, 1, 80, 81)},
		}},
		"its ConfigMap came with the pod, in the second of the crash": {want: failed, wantAt: 20, steps: []step{
			{status: after(heldFor("1m20s"), 4, 1, -1, 0), source: writtenAt(0)},
		}},
		"the namespace gets its CA bundle after the crash": {want: failed, wantAt: 20, steps: []step{
			{status: after(heldFor("1m20s"), 4, 1, -1, 0)}, {at: 1, source: writtenAt(-60), rootCA: writtenAt(1)},
		}},
	})
}

func TestARunFromTheSecondOfAnImageChangeIsOldEvenWithoutAGeneration(t *testing.T) {
	for image, want := range map[string]bool{"app:1": true, "app:2": false} {
		pod := parse(t, `{metadata: {managedFields: [{time: T+0, fieldsV1: {"f:spec": {}}}]}, spec: {containers: [{name: main, image: "app:2"}]},
			status: {containerStatuses: [{name: main, image: %q, %s}]}}`, image, runs(0))
		assert.Equal(t, want, snapshot{node: pod, now: began}.runsOldImage(containersOf(pod)[0]), image)
	}
}

func TestACrashIsToldInEachState(t *testing.T) {
	for status, want := range map[string]string{
		"state: {terminated: {exitCode: 3, reason: Error}}": "container main: Error with exit code 3",
		after(heldFor("10s"), 2, 3, -2, -1):                 "container main: CrashLoopBackOff: back-off 10s restarting failed container (restarts: 2, last run: ended with exit code 3)",
		after(runs(0), 2, 3, -2, -1):                        "container main: running again after a crash (restarts: 2, last run: ended with exit code 3)",
	} {
		pod := recording{}.pod(t, subject{}, status)
		assert.Equal(t, want, snapshot{node: pod, now: began}.explainUnreadyContainer(containersOf(pod)[0]))
	}
}

func TestRecordedPulls(t *testing.T) {
	playAll(t, map[string]recording{
		"the first failure after the grace ends the wait": {want: failed, wantAt: 33, steps: []step{
			{status: pullError, events: pullFails}, {at: 2, status: pullBackOff, events: backingOff}, {at: 11, events: pullFails},
			{at: 24, events: backingOff}, {at: 31, events: pulling}, {at: 33, events: pullFails[1:]},
		}},
		"a pull under way": {want: succeeded, wantAt: 505, steps: []step{
			{status: pullBackOff, events: pullFails}, {at: 10, events: pulling}, {at: 495, events: []string{"Pulled: app:1"}}, {at: 500, status: runs(500)},
		}},
		"a pull that begins in the second of the failure": {wantAt: 100, steps: []step{{status: pullBackOff, events: pullFails}, {events: pulling}}},
		"a retry that never comes":                        {want: failed, wantAt: 25, steps: []step{{status: pullBackOff, events: pullFails}}},
		"pushed before the wait": {oldPod: true, want: succeeded, wantAt: 255, steps: []step{
			{at: -60, status: pullBackOff, events: pullFails}, {at: 30, events: backingOff}, {at: 240, events: pulling}, {at: 250, status: runs(250)},
		}},
		"without Events, the status tells of attempts": {noEvents: true, want: failed, wantAt: 90, steps: []step{
			{status: pullError}, {at: 2, status: pullBackOff}, {at: 90, status: pullError},
		}},
		"an invalid name": {want: failed, wantAt: 1, steps: []step{{status: creating}, {at: 1, status: "state: {waiting: {reason: InvalidImageName}}"}}},
	})
}

func TestRecordedSources(t *testing.T) {
	playAll(t, map[string]recording{
		"a volume's stays missing": {want: failed, wantAt: 20, steps: []step{{status: creating, events: mountFails, source: missingSource}}},
		"a volume's is made": {wantAt: 400, steps: []step{
			{status: creating, events: mountFails, source: missingSource}, {at: 5, source: writtenAt(5)},
		}},
		"a volume's cannot be read, and the mount heals": {wantAt: 400, steps: []step{{status: creating, events: mountFails, source: hiddenSource}}},
		"a volume's cannot be read, and the mount fails again": {want: failed, wantAt: 64, steps: []step{
			{status: creating, events: mountFails, source: hiddenSource}, {at: 64, events: mountFails},
		}},
		"a volume's key stays missing": {want: failed, wantAt: 20, steps: []step{{status: creating, events: mountNoKey, source: writtenAt(-60)}}},
		"a volume's key is added":      {wantAt: 400, steps: []step{{status: creating, events: mountNoKey}, {at: 5, source: writtenAt(5)}}},
		"a pull follows the mount":     {wantAt: 400, steps: []step{{status: creating, events: mountFails}, {at: 5, events: pulling}}},
		"an env's stays missing":       {want: failed, wantAt: 20, steps: []step{{status: unconfigured, source: missingSource}}},
		"an env's is made": {want: succeeded, wantAt: 35, steps: []step{
			{status: unconfigured, source: missingSource}, {at: 19, source: writtenAt(19)}, {at: 30, status: runs(30)},
		}},
		"an env's gets the wrong key": {want: failed, wantAt: 30, steps: []step{
			{status: keyless}, {at: 19, source: writtenAt(19)}, {at: 30, events: []string{"Failed: Error: couldn't find key a"}},
		}},
	})
}

func judgeOnce(t *testing.T, s snapshot) decision {
	t.Helper()
	spec, err := Compile(ready)
	require.NoError(t, err)
	d, _ := spec.evaluateSnapshot(s, history{began: began})
	return d
}

func TestAPodIsReadyWhenItsNewImageRuns(t *testing.T) {
	const pod = `{apiVersion: v1, kind: Pod, metadata: {uid: pod, generation: 2, managedFields: [{time: T+0, fieldsV1: {"f:spec": {}}}]},
		spec: {containers: [{name: main, image: %q}]}, status: {observedGeneration: 2, conditions: [{type: Ready, status: "True"}],
		containerStatuses: [{name: main, ready: true, image: %q, imageID: "app@sha256:aa", %s}]}}`
	for name, c := range map[string]struct {
		spec, reported, state, event string
		now                          int
		want                         outcome
	}{
		"the old one runs":             {"app:2", "docker.io/library/app:1", runs(-60), "", 1, pending},
		"the new one is being pulled":  {"app:2", "docker.io/library/app:1", runs(-60), "Killing: changed", 200, pending},
		"the new one runs":             {"app", "docker.io/library/app:latest", after(runs(5), 1, exitTerminated, -60, 1), "Killing: changed", 11, succeeded},
		"it runs under another name":   {"app:2", "mirror.test/app:stable", after(runs(5), 1, 0, -60, 1), "Killing: changed", 11, succeeded},
		"the new one has crashed":      {"app:2", "app:2", after(runs(7), 2, 1, 5, 6), "Killing: changed", 8, pending},
		"another digest":               {"app:1@sha256:bb", "app:1", runs(-60), "", 1, pending},
		"the same digest":              {"app:1@sha256:aa", "sha256:cc", runs(-60), "", 1, succeeded},
		"the kubelet replaces nothing": {"app:2", "app:stable", runs(-60), "", 30, succeeded},
	} {
		s := snapshot{node: parse(t, pod, c.spec, c.reported, c.state), now: at(c.now), events: byObject([]node{podEvent(t, 1, 1, c.event)})}
		assert.Equal(t, c.want, judgeOnce(t, s).outcome, name)
	}
}

func TestAContainerWithAProbeIsReadyAsSoonAsItPasses(t *testing.T) {
	for probe, want := range map[string]outcome{"readinessProbe": succeeded, "startupProbe": succeeded, "livenessProbe": pending} {
		pod := parse(t, `{apiVersion: v1, kind: Pod, spec: {containers: [{name: main, %s: {tcpSocket: {port: 80}}}]},
			status: {conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: main, ready: true, %s}]}}`, probe, runs(0))
		assert.Equal(t, want, judgeOnce(t, snapshot{node: pod, now: at(1)}).outcome, probe)
	}
}

func TestACustomObjectWithoutAReadyConditionIsJudgedByItsWords(t *testing.T) {
	for status, want := range map[string]outcome{
		"phase: Completed": succeeded,
		`conditions: [{type: Failed, status: "False"}]`:  succeeded,
		"phase: Failed, observedGeneration: 2":           failed,
		"state: partially-failed, observedGeneration: 2": failed,
		"phase: Failed":                                                       pending,
		"phase: Failed, observedGeneration: 1":                                pending,
		"phase: Error, observedGeneration: 2":                                 pending,
		"health: {status: Progressing}":                                       pending,
		`conditions: [{type: Succeeded, status: "False"}]`:                    pending,
		`conditions: [{type: Failed, status: "True", observedGeneration: 2}]`: failed,
		`phase: Failed, conditions: [{type: Ready, status: "True"}]`:          succeeded,
	} {
		backup := parse(t, "{apiVersion: a.test/v1, kind: Backup, metadata: {generation: 2}, status: {%s}}", status)
		assert.Equal(t, want, judgeOnce(t, snapshot{node: backup, now: began}).outcome, status)
	}
}

func TestASteadyPodNeedNotBeReadyButMayNotCrash(t *testing.T) {
	spec, err := Compile(Block{Steady: true})
	require.NoError(t, err)
	for state, want := range map[string]outcome{runs(-10): succeeded, runs(0): pending, after(heldFor("40s"), 3, 1, -2, 0): pending} {
		pod := parse(t, "{apiVersion: v1, kind: Pod, spec: {containers: [{name: main}]}, status: {phase: Running, containerStatuses: [{name: main, %s}]}}", state)
		d, _ := spec.evaluateSnapshot(snapshot{node: pod, now: began}, history{began: began})
		assert.Equal(t, want, d.outcome, state)
	}
}

func TestAStatefulSetsPodsMustBeReadyForItsMinReadySeconds(t *testing.T) {
	const set = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {generation: 1}, spec: {replicas: 1, minReadySeconds: 20},
		status: {observedGeneration: 1, replicas: 1, readyReplicas: 1, currentReplicas: 1, updatedReplicas: 1, availableReplicas: %d}}`
	assert.Equal(t, pending, judgeOnce(t, snapshot{node: parse(t, set, 0)}).outcome)
	assert.Equal(t, succeeded, judgeOnce(t, snapshot{node: parse(t, set, 1)}).outcome)
}

func TestAJobThatIsGoneSucceededOnlyIfSomethingShowsIt(t *testing.T) {
	spec, err := Compile(ready)
	require.NoError(t, err)
	for _, c := range []struct {
		condition, event string
		succeeds         bool
	}{{"", "SuccessfulCreate", false}, {"", "BackoffLimitExceeded", false}, {"", "Completed", true}, {"SuccessCriteriaMet", "", true}} {
		job := parse(t, `{apiVersion: batch/v1, kind: Job, metadata: {uid: job}, status: {conditions: [{type: %q, status: "True"}]}}`, c.condition)
		events := byObject([]node{parse(t, "{involvedObject: {uid: job}, reason: %q}", c.event)})
		last, err := spec.evaluateDeletedObject(snapshot{node: job, events: events}, history{})
		assert.Equal(t, c.succeeds, err == nil, c)
		assert.Equal(t, c.succeeds, last.currentCondition("Complete", "True") != nil, c)
	}
}

func TestTheContainerThatFailedIsBlamed(t *testing.T) {
	const pod = `{metadata: {name: p, ownerReferences: [{uid: job}], deletionTimestamp: %q}, spec: {restartPolicy: Never,
		initContainers: [{name: tunnel, restartPolicy: Always}, {name: setup}], containers: [{name: main}]},
		status: {phase: %s, initContainerStatuses: [{name: tunnel, %s}, {name: setup, %s}], containerStatuses: [{name: main, %s}]}}`
	exited := func(code int) string { return fmt.Sprintf("state: {terminated: {exitCode: %d}}", code) }
	for name, c := range map[string]struct{ deleted, phase, tunnel, setup, main, want string }{
		"a killed sidecar":          {"", "Failed", exited(143), exited(0), exited(42), "p: container main: ended with exit code 42"},
		"a sidecar that exits 1":    {"", "Failed", exited(1), exited(0), exited(42), "p: container main: ended with exit code 42"},
		"an init container":         {"", "Failed", exited(137), exited(7), creating, "p: init container setup: ended with exit code 7"},
		"a sidecar that crashes":    {"", "Pending", after(heldFor("10s"), 1, 9, 0, 1), creating, creating, "p: init container tunnel: ended with exit code 9 (restarts: 1)"},
		"killed with its pod":       {"now", "Failed", exited(143), exited(0), after(exited(137), 2, 42, 0, 1), "p: container main: ended with exit code 42 (restarts: 2)"},
		"killed, and never crashed": {"now", "Failed", exited(143), exited(0), exited(137), ""},
	} {
		pods := listing{deleted: []node{parse(t, pod, c.deleted, c.phase, c.tunnel, c.setup, c.main)}}
		s := snapshot{node: parse(t, "{apiVersion: batch/v1, kind: Job, metadata: {uid: job}}"), related: map[cluster.Resource]listing{podResource: pods}}
		var got string
		if run, found := s.findFailedRun(fault{}); found {
			got = s.failedRunText(run)
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestALogIsShownWithoutHiddenValuesOrControlCodes(t *testing.T) {
	s := snapshot{node: node{}, options: Options{Redact: func(_ map[string]any, text string, _ ...string) string {
		return strings.ReplaceAll(text, "plum-orchard", "(hidden)")
	}}}
	log := "\x1b[31mpanic\x1b[0m: plum-\x1b[1morchard\r\n\n  at \xff\n" + strings.Repeat("x", 295) + "plum-orchard\n"
	assert.Equal(t, "The end of its log:\n  panic: (hidden)\n    at \ufffd\n  "+strings.Repeat("x", 295)+"(hidd...", s.logSection(log))
	assert.Empty(t, s.logSection("\n"))
}
