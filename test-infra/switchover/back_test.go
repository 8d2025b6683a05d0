package switchover

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// kubernetesObjects are those of testdata/kubernetes.tf.
var kubernetesObjects = []string{"pvc/data", "deployment/typed", "secret/typed", "deployment/manifest", "secret/manifest", "serviceaccount/default"}

// requireOriginalsGoOn checks that the original providers plan nothing, and can edit every object.
func (s *site) requireOriginalsGoOn(objects ...string) {
	s.t.Helper()
	uids := s.fields(".metadata.uid", objects...)
	assert.NotContains(s.t, s.requireEmptyPlan(), "Warning")
	s.apply("three")
	assert.Equal(s.t, slices.Repeat([]string{"three"}, len(objects)), s.fields(".metadata.labels.tier", objects...))
	assert.Empty(s.t, s.fields(".metadata.labels.two", objects...))
	assert.Equal(s.t, uids, s.fields(".metadata.uid", objects...))
}

func TestAllThreeProvidersSwitchAndGoBackOnceNothingOfOursIsInUse(t *testing.T) {
	s := newSite(newMachine(t, "terraform"), "kubernetes.tf", "helm3.tf", "kubectl.tf")
	s.offer("hashicorp/kubernetes", "3.1.0")
	s.offer("hashicorp/helm", "3.1.2")
	s.offer("alekc/kubectl", "2.1.3")
	s.run("init")
	s.apply("one")
	firstLock := s.read(lockFile)

	s.kubemorph("switch")
	s.requireEmptyPlan()
	s.apply("two")

	s.write("ours.tf", `resource "kubernetes_bundle" "extras" { yaml = "" }
resource "kubernetes_manifest" "adopted" {
  manifest = kubernetes_bundle.extras.objects
  adopt    = true
}
output "password" { value = kubernetes_manifest.secret.sensitive_object }`)
	refusal := s.refuses("back")
	assert.Contains(t, refusal, "ours.tf:1: kubernetes_bundle.extras has a type that hashicorp/kubernetes 3.1.0 lacks")
	assert.Contains(t, refusal, "ours.tf:4: kubernetes_manifest.adopted sets adopt")
	assert.Regexp(t, `ours.tf:6: in output "password": .*sensitive_object`, refusal)
	s.remove("ours.tf")

	assert.NotContains(t, s.kubemorph("back"), "hush-")
	assert.Equal(t, firstLock, s.read(lockFile))
	assert.NoDirExists(t, filepath.Join(s.root, "terraform.d"))
	s.requireOriginalsGoOn(append([]string{"configmap/charted", "deployment/text"}, kubernetesObjects...)...)
}

// remoteState is a server for the http backend.
type remoteState struct {
	mutex    sync.Mutex
	state    []byte
	isLocked bool
}

func (r *remoteState) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	switch request.Method {
	case http.MethodGet:
		_, _ = w.Write(r.state)
	case http.MethodPost:
		r.state, _ = io.ReadAll(request.Body)
	case "LOCK":
		if r.isLocked {
			http.Error(w, `{"ID": "a-colleague"}`, http.StatusLocked)
		}
	}
}

func (r *remoteState) setLocked(isLocked bool) (state string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.isLocked = isLocked
	return string(r.state)
}

func TestAColleagueGoesBackToAnOldReleaseThroughARemoteBackendAndItsLock(t *testing.T) {
	s := newSite(newMachine(t, "terraform"), "kubernetes.tf")
	remote := &remoteState{}
	server := httptest.NewServer(remote)
	defer server.Close()
	s.env = append(s.env, "TF_HTTP_ADDRESS="+server.URL, "TF_HTTP_LOCK_ADDRESS="+server.URL, "TF_HTTP_UNLOCK_ADDRESS="+server.URL)
	s.write("backend.tf", "terraform {\nbackend \"http\" {}\n}\n")
	s.offer("hashicorp/kubernetes", "2.12.1")
	s.run("init")
	s.apply("one")
	s.kubemorph("switch")
	s.apply("two")
	// A newer release has come out since, and the colleague's clone has not been initialised.
	s.offer("hashicorp/kubernetes", "2.38.0")
	s.remove(".terraform")

	state := remote.setLocked(true)
	assert.Contains(t, s.kubemorphEnds(1, "back", "--offline"), "a-colleague")
	assert.Equal(t, state, remote.setLocked(false))
	assert.Contains(t, s.kubemorph("status"), "hashicorp/kubernetes runs kubemorph")

	assert.Contains(t, s.kubemorph("back"), "hashicorp/kubernetes 2.12.1 runs again")
	s.requireOriginalsGoOn(kubernetesObjects...)
	backups, err := filepath.Glob(filepath.Join(s.root, ".kubemorph-backups", "*.tfstate"))
	require.NoError(t, err)
	require.NotEmpty(t, backups)
	for _, backup := range backups {
		info, err := os.Stat(backup)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
		assert.Contains(t, s.read(filepath.Join(".kubemorph-backups", info.Name())), "sensitive_object")
	}
}

func TestEveryEncryptedWorkspaceGoesBackToALowerSchemaVersion(t *testing.T) {
	s := newSite(newMachine(t, "tofu"), "helm2.tf")
	s.env = append(s.env, "TF_DATA_DIR="+filepath.Join(s.home, "data"), `TF_ENCRYPTION=
key_provider "pbkdf2" "key" {
  passphrase = "a long enough passphrase"
  iterations = 200000
  hash_function = "sha256"
}
method "aes_gcm" "method" { keys = key_provider.pbkdf2.key }
state { method = method.aes_gcm.method }`)
	s.offer("hashicorp/helm", "2.8.0")
	s.run("init")
	s.kubemorph("switch")
	s.apply("two")
	s.run("workspace", "new", "unused")
	s.run("workspace", "new", "staging")
	s.apply("two")

	s.kubemorph("back")
	assert.NotContains(t, s.read("terraform.tfstate"), "helm_release")
	s.requireEmptyPlan()
	s.run("workspace", "select", "default")
	s.requireEmptyPlan()
	s.apply("three")
	assert.Equal(t, []string{"three", "two"}, s.fields(".metadata.labels.tier", "configmap/charted-default", "configmap/charted-staging"))
}
