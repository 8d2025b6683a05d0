package main

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPlatformsArchiveHasAllFourProgramsBesideTheRegistriesZips(t *testing.T) {
	r := release{version: "1.2.3", folder: t.TempDir(), sums: map[program]string{}}
	programs := map[program]built{}
	for _, p := range append([]program{kubemorph}, providers...) {
		programs[p] = built{binary: []byte(p.name)}
	}
	require.NoError(t, r.publishPlatform("windows_arm64", programs))
	require.NoError(t, r.publishChecksums())

	const name = "kubemorph_1.2.3_windows_arm64.zip"
	archive, err := zip.OpenReader(filepath.Join(r.folder, name))
	require.NoError(t, err)
	defer archive.Close()
	found, err := fs.Glob(archive, "*.exe")
	require.NoError(t, err)
	assert.Equal(t, []string{"kubemorph.exe", "terraform-provider-helm.exe", "terraform-provider-kubectl.exe", "terraform-provider-kubernetes.exe"}, found)
	manifest, err := fs.ReadFile(archive, "kubemorph.json")
	require.NoError(t, err)
	assert.JSONEq(t, `{"version": "1.2.3", "platform": "windows_arm64"}`, string(manifest))

	content, err := os.ReadFile(filepath.Join(r.folder, name))
	require.NoError(t, err)
	sums, err := os.ReadFile(filepath.Join(r.folder, "kubemorph_1.2.3_SHA256SUMS"))
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprintf("%x  %s\n", sha256.Sum256(content), name), string(sums))
	assert.FileExists(t, filepath.Join(r.folder, "registry.opentofu.org/kubemorph/kubectl/terraform-provider-kubectl_1.2.3_windows_arm64.zip"))
}
