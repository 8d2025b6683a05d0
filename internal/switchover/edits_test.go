package switchover

import (
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFailureUndoesEveryEdit(t *testing.T) {
	r := rootWith(t, map[string]string{"written": "written", "moved": "moved", "removed/file": "removed/file"})
	failure := errors.New("the last step failed")
	err := r.edit(func(e *edits) error {
		require.NoError(t, e.write(r.path("written"), []byte("new")))
		require.NoError(t, e.move(r.path("moved"), r.path("new", "folder", "moved")))
		require.NoError(t, e.link(r.path("new"), r.path("removed")))
		return failure
	})
	require.ErrorIs(t, err, failure)
	for _, name := range []string{"written", "moved", "removed/file"} {
		text, err := os.ReadFile(r.path(name))
		require.NoError(t, err)
		assert.Equal(t, name, string(text))
	}
	entries, err := os.ReadDir(r.folder)
	require.NoError(t, err)
	assert.Len(t, entries, 3)
}

func TestARecordThatCannotBeTrustedIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"format": 2}`: "a newer kubemorph",
		"<<<<<<< HEAD":  "damaged",
		`{"format": 1, "providers": {"registry.terraform.io/hashicorp/helm": {"version": ""}}}`:     "damaged",
		`{"format": 1, "providers": {"registry.terraform.io/hashicorp/aws": {"version": "1.0.0"}}}`: "damaged",
	} {
		_, err := rootWith(t, map[string]string{recordFileName: text}).readRecord()
		assert.ErrorContains(t, err, want, text)
	}
}

func TestMissingProvidersComeWithHowToGetThem(t *testing.T) {
	_, err := programsIn(t.Context(), t.TempDir(), []address{helm})
	require.ErrorContains(t, err, "terraform-provider-helm is missing")
	assert.ErrorContains(t, err, "go install . ./cmd/...")
}

func TestANewBuildNamesThePlatformsThatItLeavesBehind(t *testing.T) {
	withOwnHash := func(hash string) record {
		return record{Providers: map[address]offer{helm: {Builds: map[string]build{thisPlatform: {"0.1.0", hash}, "plan9_arm": {"0.1.0", "h1:other"}}}}}
	}
	s := switching{Root: rootWith(t, nil), installed: map[address]string{helm: "3.99.1234"}, refreshed: []string{thisPlatform}}
	s.before, s.record = withOwnHash("h1:first"), withOwnHash("h1:first")
	assert.Empty(t, s.platformNotes())
	s.record = withOwnHash("h1:second")
	require.Len(t, s.platformNotes(), 1)
	assert.Contains(t, s.platformNotes()[0], "plan9_arm")
}
