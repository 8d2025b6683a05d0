package tools_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tools"
)

// fakeInstaller takes its prefix as the fourth argument and records the last, the package.
const fakeInstaller = `PATH=/usr/bin:/bin; mkdir -p "$4/bin"; for last; do :; done; echo "$last" >>installs`

// emptyMachine moves the test to an empty module whose root is all of PATH.
func emptyMachine(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(root, "go.mod"), nil, 0o644))
	t.Chdir(root)
	t.Setenv("PATH", root)
	t.Setenv("TERRAFORM_VERSION", "")
	return root
}

func writeProgram(t *testing.T, name, script string) {
	t.Helper()
	require.NoError(t, os.WriteFile(name, []byte("#!/bin/sh\n"+script+"\n"), 0o755))
}

func TestWhichProgramIsChosen(t *testing.T) {
	for name, test := range map[string]struct{ onPath, chosen, want string }{
		"the pinned minor release on PATH": {"1.15.0", "", "terraform"},
		"a newer one on PATH":              {"2.0.0", "", "terraform"},
		"not an older one":                 {"1.11.4", "", ".tools/terraform-1.15.5/bin/terraform"},
		"the variable wins over PATH":      {"1.15.5", "1.12.2", ".tools/terraform-1.12.2/bin/terraform"},
	} {
		t.Run(name, func(t *testing.T) {
			root := emptyMachine(t)
			writeProgram(t, "conda", fakeInstaller)
			writeProgram(t, "terraform", "echo Terraform v"+test.onPath)
			t.Setenv("TERRAFORM_VERSION", test.chosen)

			path, err := tools.Path("terraform")

			require.NoError(t, err)
			assert.Equal(t, filepath.Join(root, test.want), path)
		})
	}
}

func TestParallelCallersInstallOnce(t *testing.T) {
	emptyMachine(t)
	writeProgram(t, "micromamba", fakeInstaller)

	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			_, err := tools.Path("terraform")
			assert.NoError(t, err)
		})
	}
	callers.Wait()

	installs, err := os.ReadFile("installs")
	require.NoError(t, err)
	assert.Equal(t, "terraform=1.15.5\n", string(installs))
}

func TestAFailedInstallIsReportedAndTriedAgain(t *testing.T) {
	emptyMachine(t)
	writeProgram(t, "mamba", fakeInstaller+"; echo disk full; exit 1")

	for range 2 {
		_, err := tools.Path("terraform")
		require.ErrorContains(t, err, "disk full")
	}
}

func TestErrorsSayWhatToDo(t *testing.T) {
	emptyMachine(t)

	_, err := tools.Path("terraform")
	require.ErrorContains(t, err, "terraform 1.15.5 is needed, on PATH or from conda-forge: none of micromamba")
	_, err = tools.Path("kustomise")
	require.ErrorContains(t, err, `"kustomise" is not one of actionlint, etcd, `)
	_, err = tools.Provider("terraform-provider-kubectl", "../latest")
	require.ErrorContains(t, err, "is not a version")
}
