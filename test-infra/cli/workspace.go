// Package cli drives the real terraform and tofu commands, with the provider
// built from this checkout, in workspaces that share nothing with the user's own.
package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tether"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tools"
)

var needsInit = regexp.MustCompile(`required_providers|(?m)^\s*(module|backend) "`)

// A Workspace is one root module with its state. Its methods fail the test that
// made it, so they belong on that test's goroutine. Nothing is destroyed for it.
type Workspace struct {
	// Dir is the root module's folder.
	Dir string
	// CLI is "terraform" or "tofu".
	CLI string
	// ToleratesFaults lets a provider crash or break the protocol without failing the test. It is for another provider than ours.
	ToleratesFaults bool
	// ExpectedFault is the text of one fault that does not fail the test. It must be on the fault's own line, as it is with -json.
	ExpectedFault string

	t           testing.TB
	program     string
	group       *tether.Group
	env         []string
	initialised bool
}

// Each runs test as a parallel subtest under each CLI.
func Each(t *testing.T, test func(t *testing.T, w *Workspace)) {
	t.Helper()
	for _, name := range []string{"terraform", "tofu"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, New(t, name))
		})
	}
}

// New returns a workspace for "terraform" or "tofu", whose providers.tf points
// this provider at the shared cluster. A test may overwrite that file.
func New(t testing.TB, cli string) *Workspace {
	t.Helper()
	w := NewEmpty(t, cli)
	w.UseProvider(Source)
	return w
}

// NewEmpty returns a workspace with no file in it, for a test that does not use the shared cluster.
func NewEmpty(t testing.TB, cli string) *Workspace {
	t.Helper()
	program, err := tools.Path(cli)
	require.NoError(t, err)
	binary, err := ownProvider()
	require.NoError(t, err)
	group, err := tether.New(cli)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, group.Close()) })

	w := &Workspace{Dir: filepath.Join(group.Dir, "module"), CLI: cli, t: t, program: program, group: group}
	w.isolate()
	w.mirror(Source, ownVersion, binary)
	return w
}

// isolate builds the environment from nothing, so that no KUBE_*, TF_* or proxy variable of the user's counts.
func (w *Workspace) isolate() {
	home := w.private("home")
	require.NoError(w.t, os.Mkdir(home, 0o755))
	w.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + w.group.Dir,
		"TF_CLI_CONFIG_FILE=" + w.writeCLIConfig(),
		"CHECKPOINT_DISABLE=1", "TF_IN_AUTOMATION=1", "TF_INPUT=0", "TF_CLI_ARGS=-no-color",
	}
}

// Setenv sets a variable for the later commands, and so for the provider.
func (w *Workspace) Setenv(key, value string) {
	w.env = append(w.env, key+"="+value)
}

// Write writes a file under Dir and returns its path. If the text declares
// providers, modules or a backend, the next command runs init again.
func (w *Workspace) Write(name, text string) string {
	w.t.Helper()
	path := filepath.Join(w.Dir, name)
	w.writeFile(path, text, 0o644)
	if needsInit.MatchString(text) {
		w.initialised = false
	}
	return path
}

func (w *Workspace) writeFile(path, text string, mode os.FileMode) {
	w.t.Helper()
	require.NoError(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(w.t, os.WriteFile(path, []byte(text), mode))
}

// private returns a path beside Dir, out of the configuration's sight.
func (w *Workspace) private(name string) string {
	return filepath.Join(w.group.Dir, name)
}
