package switchover

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tether"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tools"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

const (
	platform = runtime.GOOS + "_" + runtime.GOARCH
	lockFile = ".terraform.lock.hcl"
)

// installation is a folder with kubemorph and the providers. It is held until the process ends, which is what removes it.
var installation = sync.OnceValues(func() (*tether.Group, error) {
	group, err := tether.New("kubemorph")
	if err != nil {
		return nil, err
	}
	ctx, builds := context.Background(), filepath.Join(group.Dir, "builds")
	_, kubemorphErr := tools.OwnProgram(ctx, "kubemorph", group.Dir)
	kubernetes, kubernetesErr := tools.OwnProvider(ctx, builds)
	helm, helmErr := tools.OwnProgram(ctx, "terraform-provider-helm", builds)
	kubectl, kubectlErr := tools.OwnProgram(ctx, "terraform-provider-kubectl", builds)
	return group, errors.Join(kubemorphErr, kubernetesErr, helmErr, kubectlErr,
		writeLauncher(filepath.Join(group.Dir, "terraform-provider-kubernetes"), kubernetes),
		writeLauncher(filepath.Join(group.Dir, "terraform-provider-helm"), helm),
		writeLauncher(filepath.Join(group.Dir, "terraform-provider-kubectl"), kubectl),
	)
})

// writeLauncher writes a script in place of a provider, since the CLI hashes a provider on every command. The script passes on its own name.
func writeLauncher(file, binary string) error {
	script := fmt.Sprintf("#!/usr/bin/env bash\nexec -a \"$0\" '%s' \"$@\"\n", strings.ReplaceAll(binary, "'", `'\''`))
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(script), 0o755))
}

// A machine has a home folder and no CLI configuration. Its commands run in one root module.
type machine struct {
	t          *testing.T
	group      *tether.Group
	cli        string
	home, root string
	env        []string
}

func newMachine(t *testing.T, cli string) *machine {
	t.Parallel()
	program, err := tools.Path(cli)
	require.NoError(t, err)
	group, err := tether.New(cli)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, group.Close()) })
	m := &machine{t: t, group: group, cli: program, home: filepath.Join(group.Dir, "home"), root: filepath.Join(group.Dir, "a root")}
	m.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + m.home, "TMPDIR=" + group.Dir, "CHECKPOINT_DISABLE=1", "TF_INPUT=0", "TF_CLI_ARGS=-no-color"}
	return m
}

// inRoot returns the same machine in another folder.
func (m *machine) inRoot(name string) *machine {
	other := *m
	other.root = filepath.Join(m.group.Dir, name)
	return &other
}

func (m *machine) mirror() string { return filepath.Join(m.home, ".terraform.d", "plugins") }

// offer puts an original provider into the home folder's mirror. The CLI then asks no registry for it.
func (m *machine) offer(source, version string) {
	name := "terraform-provider-" + path.Base(source)
	binary, err := tools.Provider(name, version)
	require.NoError(m.t, err)
	for _, host := range []string{"registry.terraform.io", "registry.opentofu.org"} {
		require.NoError(m.t, writeLauncher(filepath.Join(m.mirror(), host, source, version, platform, name+"_v"+version), binary))
	}
}

func (m *machine) write(name, text string) {
	file := filepath.Join(m.root, name)
	require.NoError(m.t, os.MkdirAll(filepath.Dir(file), 0o755))
	require.NoError(m.t, os.WriteFile(file, []byte(text), 0o644))
}

func (m *machine) read(name string) string {
	text, err := os.ReadFile(filepath.Join(m.root, name))
	require.NoError(m.t, err)
	return string(text)
}

func (m *machine) remove(name string) {
	require.NoError(m.t, os.RemoveAll(filepath.Join(m.root, name)))
}

// files returns the content of every file in the root, and the target of every link.
func (m *machine) files() map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(m.root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
			files[name] = "a folder"
		case entry.Type().IsRegular():
			files[name] = m.read(name)
		default:
			files[name], err = os.Readlink(filepath.Join(m.root, name))
		}
		return err
	})
	require.NoError(m.t, err)
	return files
}

func (m *machine) start(program string, args ...string) (output string, code int) {
	m.t.Helper()
	var printed strings.Builder
	command := exec.CommandContext(m.t.Context(), program, args...)
	command.Dir, command.Env, command.Stdout, command.Stderr = m.root, m.env, &printed, &printed
	require.NoError(m.t, m.group.Start(command))
	err := command.Wait()
	m.t.Logf("%s %s: %v\n%s", filepath.Base(program), strings.Join(args, " "), err, printed.String())
	return printed.String(), command.ProcessState.ExitCode()
}

// run runs the CLI, which must succeed.
func (m *machine) run(args ...string) string {
	m.t.Helper()
	output, code := m.start(m.cli, args...)
	require.Zero(m.t, code)
	return output
}

func (m *machine) apply(tier string) {
	m.t.Helper()
	m.write("terraform.tfvars", fmt.Sprintf("tier = %q\n", tier))
	m.run("apply", "-auto-approve")
}

func (m *machine) requireEmptyPlan() string {
	m.t.Helper()
	return m.run("plan", "-detailed-exitcode")
}

func (m *machine) kubemorphEnds(wantedCode int, args ...string) string {
	m.t.Helper()
	installed, err := installation()
	require.NoError(m.t, err)
	output, code := m.start(filepath.Join(installed.Dir, "kubemorph"), append(args, "--cli", m.cli)...)
	require.Equal(m.t, wantedCode, code)
	return output
}

func (m *machine) kubemorph(args ...string) string {
	m.t.Helper()
	return m.kubemorphEnds(0, args...)
}

// refuses runs kubemorph, which must fail and leave every file as it is.
func (m *machine) refuses(args ...string) string {
	m.t.Helper()
	before := m.files()
	output := m.kubemorphEnds(1, args...)
	require.Equal(m.t, before, m.files())
	return output
}

// A site is a namespace on the shared cluster, for a root's objects.
type site struct {
	*machine
	cluster   *testcluster.Cluster
	namespace string
}

// newSite writes the named files of testdata into the root, with a chart and the locals that they use.
func newSite(m *machine, files ...string) *site {
	cluster := testcluster.Shared(m.t)
	s := &site{machine: m, cluster: cluster, namespace: cluster.Namespace(m.t)}
	s.write("locals.tf", fmt.Sprintf("variable \"tier\" {}\nlocals {\nkubeconfig = %q\nnamespace = %q\n}\n", cluster.Kubeconfig, s.namespace))
	s.write("chart/Chart.yaml", "{apiVersion: v2, name: small, version: 1.0.0}")
	s.write("chart/templates/map.yaml", `{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}", labels: {tier: "{{ .Values.tier }}"}}}`)
	for _, name := range files {
		text, err := os.ReadFile(filepath.Join("testdata", name))
		require.NoError(m.t, err)
		s.write(name, string(text))
	}
	return s
}

func (s *site) kubectl(args ...string) string {
	return s.cluster.Kubectl(s.t, append([]string{"--namespace", s.namespace}, args...)...)
}

// fields returns a field of each of the objects, by a JSONPath.
func (s *site) fields(path string, objects ...string) []string {
	return strings.Fields(s.kubectl(append([]string{"get", "--output", "jsonpath={.items[*]" + path + "}"}, objects...)...))
}
