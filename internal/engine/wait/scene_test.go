package wait

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflogtest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/kubelet"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

var (
	ready   = Block{Ready: true}
	rollout = Block{Rollout: true}

	errTimeout     = clause{"the create timeout of 10m0s ran out", context.DeadlineExceeded}
	errInterrupted = clause{"the run was interrupted", context.Canceled}
)

type clause struct {
	text  string
	cause error
}

func (c clause) Error() string { return c.text }

func (c clause) Unwrap() error { return c.cause }

// scene is a namespace of the shared cluster, and a client for the waits in it.
type scene struct {
	*testing.T
	cluster   *testcluster.Cluster
	client    *cluster.Client
	namespace string
}

func newScene(t *testing.T) *scene {
	t.Helper()
	t.Parallel()
	shared := testcluster.Shared(t)
	client, err := cluster.Connect(cluster.Settings{ConfigPath: shared.Kubeconfig}, "test")
	require.NoError(t, err)
	return &scene{t, shared, client, shared.Namespace(t)}
}

func newSceneWithKubelet(t *testing.T) *scene {
	t.Helper()
	s := newScene(t)
	kubelet.Run(t, s.cluster, s.namespace)
	return s
}

// ref names the one object of its kind that most tests need.
func (s *scene) ref(apiVersion, kind string) cluster.Ref {
	return cluster.Ref{APIVersion: apiVersion, Kind: kind, Namespace: s.namespace, Name: "web"}
}

// apply takes the top-level keys after metadata, as YAML.
func (s *scene) apply(ref cluster.Ref, body string) cluster.Ref {
	s.Helper()
	s.cluster.Apply(s, "test", fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %q, namespace: %q}\n%s",
		ref.APIVersion, ref.Kind, ref.Name, ref.Namespace, body))
	return ref
}

func (s *scene) custom() cluster.Ref {
	s.Helper()
	return s.apply(s.ref(s.cluster.CRD(s, "Boiler", ""), "Boiler"), "spec: {size: 1}")
}

func (s *scene) get(ref cluster.Ref) map[string]any {
	return s.cluster.Get(s, ref.APIVersion, ref.Kind, ref.Namespace, ref.Name)
}

func (s *scene) patch(ref cluster.Ref, patch string, subresources ...string) {
	s.Helper()
	s.cluster.Patch(s, ref.APIVersion, ref.Kind, ref.Namespace, ref.Name, patch, subresources...)
}

func (s *scene) setStatus(ref cluster.Ref, status string) {
	s.Helper()
	s.patch(ref, `{"status": `+status+`}`, "status")
}

func (s *scene) delete(ref cluster.Ref) {
	s.cluster.Delete(s, ref.APIVersion, ref.Kind, ref.Namespace, ref.Name)
}

// restrict makes later waits run as a user with only those rules, and returns the binding.
func (s *scene) restrict(awaited cluster.Ref, rules string) cluster.Ref {
	s.Helper()
	token := s.cluster.ServiceAccountToken(s, s.namespace, "limited")
	s.apply(s.ref("rbac.authorization.k8s.io/v1", "Role"), "rules: "+rules)
	binding := s.apply(s.ref("rbac.authorization.k8s.io/v1", "RoleBinding"),
		"roleRef: {kind: Role, name: web}\nsubjects: [{kind: ServiceAccount, name: limited}]")
	var err error
	s.client, err = cluster.Connect(cluster.Settings{Host: s.cluster.Config.Host, ClusterCACertificate: string(s.cluster.Config.CAData), Token: token}, "test")
	require.NoError(s, err)
	handle := s.open(awaited)
	testcluster.Eventually(s, func(t *assert.CollectT) {
		_, err := handle.Get(s.Context())
		assert.NoError(t, err)
	})
	return binding
}

func (s *scene) open(ref cluster.Ref) cluster.Handle {
	s.Helper()
	handle, err := s.client.Open(s.Context(), ref)
	require.NoError(s, err)
	return handle
}

// attempt is a wait that runs in the background. Tests follow it by its log.
type attempt struct {
	*testing.T
	subject string
	end     context.CancelCauseFunc
	ended   chan struct{}
	last    node
	err     error

	mu  sync.Mutex
	log strings.Builder
}

// await waits for the object that has the name now, or else for one to appear.
func (s *scene) await(ref cluster.Ref, block Block) *attempt {
	s.Helper()
	return s.start(s.open(ref), block, Options{UID: payload.Meta(s.get(ref), "uid")})
}

func (s *scene) start(handle cluster.Handle, block Block, options Options) *attempt {
	s.Helper()
	spec, err := Compile(block)
	require.NoError(s, err)
	a := &attempt{T: s.T, subject: handle.Ref.String(), ended: make(chan struct{})}
	ctx, cancel := context.WithTimeout(tflogtest.RootLogger(s.Context(), a), 50*time.Second)
	ctx, a.end = context.WithCancelCause(ctx)
	go func() {
		defer close(a.ended)
		defer cancel()
		a.last, a.err = spec.For(ctx, handle, options)
	}()
	return a
}

func (a *attempt) Write(entry []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.log.Write(entry)
}

func (a *attempt) logged() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return strings.ReplaceAll(a.log.String(), `\"`, `"`)
}

// logs returns once the log has the text that many times, and requires that the wait is still on.
func (a *attempt) logs(text string, times int) *attempt {
	a.Helper()
	for strings.Count(a.logged(), text) < times {
		select {
		case <-a.ended:
			require.FailNow(a, "the wait ended early", "awaiting %q, got: %v\n%s", text, a.err, a.logged())
		case <-time.After(20 * time.Millisecond):
		}
	}
	return a
}

func (a *attempt) waitsFor(text string) *attempt {
	a.Helper()
	return a.logs(text, 1)
}

// outlastsAWatch returns once the pods have been listed, and judged for as long as their first watch lasts.
func (a *attempt) outlastsAWatch() *attempt {
	a.Helper()
	return a.logs(`/pods"`, 3)
}

func (a *attempt) succeeds() node {
	a.Helper()
	<-a.ended
	require.NoError(a, a.err)
	return a.last
}

func (a *attempt) fails(summary string, texts ...string) problem.Problem {
	a.Helper()
	<-a.ended
	problems := problem.List(a.err)
	require.Len(a, problems, 1)
	found := *problems[0]
	a.Log(found.Detail)
	assert.Equal(a, summary, found.Summary)
	assert.True(a, strings.HasPrefix(found.Detail, a.subject+" "), "the detail begins with the object")
	for _, text := range texts {
		assert.Contains(a, found.Detail, text)
	}
	return found
}

func (a *attempt) hasFailed(texts ...string) problem.Problem {
	a.Helper()
	return a.fails("The object has failed", texts...)
}

func (a *attempt) timesOut(texts ...string) problem.Problem {
	a.Helper()
	a.end(errTimeout)
	found := a.fails("Timed out waiting for the object", append(texts, errTimeout.text)...)
	require.ErrorIs(a, a.err, context.DeadlineExceeded)
	return found
}
