package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/kubelet"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

const (
	appImage  = "example.test/app:1"
	whenReady = "wait { ready = true }"
	impatient = "wait {\nready = true\ngrace = \"2s\"\n}"
)

// withLogs is underOne on a cluster whose API server can reach the stand-in kubelet's logs.
func withLogs(t *testing.T) (*scene, *kubelet.Kubelet) {
	s := underOne(t)
	s.cluster = testcluster.Local(t)
	s.ns = s.cluster.Namespace(t)
	s.provider("config_path = %q", s.cluster.Kubeconfig)
	return s, kubelet.Run(t, s.cluster, s.ns)
}

// job takes more keys of its spec, its pod's and its container's, each followed by a comma.
func (s *scene) job(spec, pod, container string) {
	s.manifest("batch/v1", "Job", fmt.Sprintf(`spec = { %s template = { spec = { %s containers = [{ %s name = "main", image = %q }] } } }`,
		spec, pod, container, appImage), whenReady)
}

// sees returns once kubectl's answer has the text.
func (s *scene) sees(text string, args ...string) {
	s.t.Helper()
	testcluster.Eventually(s.t, func(t *assert.CollectT) { assert.Contains(t, s.kubectl(args...), text) })
}

func (s *scene) succeeds(running *cli.Command) {
	s.t.Helper()
	result := running.Wait()
	require.Zero(s.t, result.ExitCode, result.Output)
}

func awaitRequests(t *testing.T, proxy *faults.Proxy, path string, count int) {
	t.Helper()
	testcluster.Eventually(t, func(t *assert.CollectT) { assert.GreaterOrEqual(t, proxy.Count("", path), count) })
}

func TestAWaitThatBeginsInACrashLoopFailsWithTheLog(t *testing.T) {
	s, _ := withLogs(t)
	container := fmt.Sprintf(`image = %q, env = [{ name = "ROLE", value = "main" }, { name = "NAMESPACE", value = "@NS@" }]`, kubelet.Flaps)
	s.deployment(1, container)
	s.Apply()
	s.sees("CrashLoopBackOff", "get", "pods")

	s.deployment(1, container, impatient)
	result := s.ApplyFails()
	s.failsOnce(result, "Deployment @NS@/it has failed", "container main: Error with exit code 3", "The end of its log: starting fatal: cannot go on")
	assert.NotContains(t, result.Output, "(hidden)")
}

func TestAFailedJobGivesItsContainerAndLogThoughItsPodIsGone(t *testing.T) {
	s, node := withLogs(t)
	node.SetImage(appImage, kubelet.Image{Exits: true, ExitCode: 42, Log: "signing in with plum-orchard and pear-orchard\nfatal: locked\n"})
	s.kubectl("create", "secret", "generic", "login", "--from-literal", "TOKEN=pear-orchard")
	s.job("backoffLimit = 3,", `restartPolicy = "OnFailure", initContainers = [{ name = "tunnel", image = "example.test/tunnel", restartPolicy = "Always" }],`,
		`env = [{ name = "PASSWORD", value = sensitive("plum-orchard") }], envFrom = [{ secretRef = { name = "login" } }],`)

	result := s.ApplyFails()
	s.failsOnce(result, `BackoffLimitExceeded.* The container that failed: it-\w+: container main: Error with exit code 42`,
		`signing in with \(hidden\) and \(hidden\) fatal: locked`)
	assert.NotContains(t, result.Output, "exit code 143")
}

func TestWithoutTheRightToReadLogsTheErrorIsShorter(t *testing.T) {
	s, node := withLogs(t)
	node.SetImage(appImage, kubelet.Image{Exits: true, ExitCode: 42, Log: "fatal: locked\n"})
	s.proxy().Add(faults.Rule{Path: "/log", Fault: faults.Status(http.StatusForbidden, "no logs for you")})
	s.job("backoffLimit = 0,", `restartPolicy = "Never",`, "")

	result := s.ApplyFails()
	s.failsOnce(result, "container main: Error with exit code 42")
	assert.NotRegexp(t, "its log|no logs for you", result.Flat())
}

func TestAPodsNewImageMustBeTheOneThatRuns(t *testing.T) {
	s := underOne(t)
	node := kubelet.Run(t, s.cluster, s.ns)
	write := func(image string, arguments ...string) {
		s.manifest("v1", "Pod", fmt.Sprintf(`spec = { containers = [{ name = "main", image = %q }] }`, image), append(arguments, whenReady)...)
	}
	write(appImage)
	s.Apply()

	node.SetImage("next", kubelet.Image{PullHangs: true})
	write("next", `timeouts { update = "4s" }`)
	s.failsOnce(s.ApplyFails(), "Timed out", "container main still runs the image "+appImage)

	node.SetImage("next", kubelet.Image{})
	write("next")
	s.Apply()
	s.it("v1", "Pod").has("status.containerStatuses[0].image", `"docker.io/library/next:latest"`)
}

func TestAStatefulSetIsAvailableWhenItsWaitEnds(t *testing.T) {
	s := underOne(t)
	kubelet.Run(t, s.cluster, s.ns)
	s.manifest("apps/v1", "StatefulSet", fmt.Sprintf(`spec = { minReadySeconds = 3, selector = { matchLabels = { app = "it" } },
      template = { metadata = { labels = { app = "it" } }, spec = { containers = [{ name = "main", image = %q }] } } }`, appImage), whenReady)
	s.output("available", address+".object.status.availableReplicas")
	s.Apply()
	s.outputIs("available", "1")
}

func TestAPullThatWasMendedAndThenIsUnderWayIsNoFault(t *testing.T) {
	s := underOne(t)
	node, image := kubelet.Run(t, s.cluster, s.ns), fmt.Sprintf("image = %q", appImage)
	node.SetImage(appImage, kubelet.Image{PullError: "manifest unknown"})
	retry := node.HoldRetries()
	s.deployment(1, image)
	s.Apply()
	s.sees("ImagePullBackOff", "get", "pods")

	node.SetImage(appImage, kubelet.Image{PullHangs: true})
	s.deployment(1, image, impatient, `timeouts { update = "4s" }`)
	s.failsOnce(s.ApplyFails(), "Timed out", "ImagePullBackOff")
	retry()
	s.failsOnce(s.ApplyFails(), "Timed out", "ImagePullBackOff")

	node.SetImage(appImage, kubelet.Image{})
	s.deployment(1, image, impatient)
	s.Apply()
}

func TestAMountThatHasHealedIsNoFault(t *testing.T) {
	s := underOne(t)
	node, proxy := kubelet.Run(t, s.cluster, s.ns), s.proxy()
	retry := node.HoldRetries()
	s.deployment(1, fmt.Sprintf("image = %q", kubelet.Unmounted))
	s.Apply()
	s.sees("FailedMount", "get", "events")
	s.kubectl("create", "configmap", "settings")

	s.deployment(1, fmt.Sprintf("image = %q", kubelet.Unmounted), impatient)
	running := s.Start("apply", "-auto-approve")
	// The wait looks the ConfigMap up when the grace is over.
	awaitRequests(t, proxy, "/configmaps/settings", 1)
	awaitRequests(t, proxy, `/pods\?.*watch=true`, 2)
	retry()
	s.succeeds(running)
}

func TestAJobThatGoesDuringAnOutageSucceedsOnlyIfItCompleted(t *testing.T) {
	t.Parallel()
	for event, code := range map[string]int32{"Completed": 0, "BackoffLimitExceeded": 42} {
		t.Run(event, func(t *testing.T) {
			s := underOne(t)
			node, proxy := kubelet.Run(t, s.cluster, s.ns), s.proxy()
			gone := make(chan struct{})
			proxy.Add(faults.Rule{Path: `/jobs\?.*watch=true`, Fault: func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
				select {
				case <-gone:
				case <-r.Context().Done():
				}
				faults.Status(http.StatusGone, "too old resource version")(w, r, forward)
			}})
			s.job("backoffLimit = 0, ttlSecondsAfterFinished = 0,", `restartPolicy = "Never",`, "")
			running := s.Start("apply", "-auto-approve")
			awaitRequests(t, proxy, `/jobs\?.*watch=true`, 1)
			node.SetImage(appImage, kubelet.Image{Exits: true, ExitCode: code})
			testcluster.Eventually(t, func(t *assert.CollectT) { assert.Nil(t, s.it("batch/v1", "Job").get()) })
			s.sees(event, "get", "events", "--field-selector", "involvedObject.kind=Job")
			close(gone)

			if code == 0 {
				s.succeeds(running)
			} else {
				s.failsOnce(running.Wait(), "Job @NS@/it was deleted before it was seen to complete", event)
			}
		})
	}
}

func TestTenWaitsShareTheirWatchesAndDoNotPoll(t *testing.T) {
	s := underOne(t)
	proxy := s.proxy()
	s.deployment(1, fmt.Sprintf("image = %q", appImage), "count = 10", whenReady)
	s.Write("main.tf", strings.ReplaceAll(s.read("main.tf"), `"it"`, `"it-${count.index}"`))
	running := s.Start("apply", "-auto-approve")
	// By now each Deployment's first watch has run out.
	awaitRequests(t, proxy, `/deployments\?.*watch=true`, 20)
	for _, related := range []string{"/pods", "/replicasets", "/events"} {
		assert.Equal(t, 1, proxy.Count("", related)-proxy.Count("", related+`\?.*watch=true`), "lists of %s", related)
	}
	assert.Equal(t, proxy.Count("", "watch=true"), proxy.Count("", "allowWatchBookmarks=true"))
	kubelet.Run(t, s.cluster, s.ns)
	s.succeeds(running)
	assert.Less(t, len(proxy.Requests()), 150)
}

func TestAWaitEndsBehindAGatewayThatBuffersWatches(t *testing.T) {
	s := underOne(t)
	kubelet.Run(t, s.cluster, s.ns)
	s.proxy().Add(faults.Rule{Path: "watch=true", Fault: func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		whole := httptest.NewRecorder()
		forward.ServeHTTP(whole, r)
		_, _ = whole.Body.WriteTo(w)
	}})
	s.deployment(1, fmt.Sprintf("image = %q", appImage), whenReady)
	s.Apply()
	assert.NotNil(t, payload.At(s.it("apps/v1", "Deployment").get(), "status", "availableReplicas"))
}

func TestARolloutIsAwaitedWithoutTheRightsToListAndWatch(t *testing.T) {
	s := underOne(t)
	kubelet.Run(t, s.cluster, s.ns)
	token := s.cluster.ServiceAccountToken(t, s.ns, "deployer")
	s.kubectl("create", "role", "deployer", "--verb", "get,create,patch", "--resource", "deployments")
	s.kubectl("create", "rolebinding", "deployer", "--role", "deployer", "--serviceaccount", s.ns+":deployer")
	s.provider("%s", s.signIn(token))
	s.deployment(1, fmt.Sprintf("image = %q", appImage), whenReady)
	s.output("available", address+".object.status.availableReplicas")
	s.Apply()
	s.outputIs("available", "1")
}
