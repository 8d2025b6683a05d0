package switchover

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const twoEntries = `# A remark.

provider "registry.terraform.io/hashicorp/helm" {
  version     = "2.17.0"
  constraints = "~> 2.0"
  hashes = [
    "h1:theirs",
    "zh:theirs",
  ]
}

provider "registry.terraform.io/hashicorp/random" {
  version = "3.0.0"
}
`

func lockOf(t *testing.T, text string, entries ...lockEntry) lockFile {
	lock, err := parseLock([]byte(text), lockFileName)
	require.NoError(t, err)
	for _, entry := range entries {
		lock, err = lock.with(entry)
		require.NoError(t, err)
	}
	return lock
}

var ourHelm = lockEntry{provider: helm, version: "2.99.1234", constraints: "~> 2.0", hashes: []string{"h1:ours"}}

func TestAnEditOfTheLockFileKeepsAllElse(t *testing.T) {
	want := strings.NewReplacer("2.17.0", "2.99.1234", "h1:theirs", "h1:ours", "    \"zh:theirs\",\n", "").Replace(twoEntries)
	assert.Equal(t, want, string(lockOf(t, twoEntries, ourHelm).text))
	assert.Equal(t, asSavedOnWindows(want), string(lockOf(t, asSavedOnWindows(twoEntries), ourHelm).text))
}

func TestANewEntryGoesInTheOrderOfTheAddresses(t *testing.T) {
	lock := lockOf(t, "", lockEntry{provider: helm, version: "1.0.0"}, lockEntry{provider: kubernetes, version: "1.0.0"}, lockEntry{provider: alekc, version: "1.0.0"})
	require.Len(t, lock.entries, 3)
	assert.Equal(t, []address{alekc, helm, kubernetes}, []address{lock.entries[0].provider, lock.entries[1].provider, lock.entries[2].provider})
}

func TestTheRestoredLockFileKeepsAnotherProvidersUpgrade(t *testing.T) {
	kept := lockOf(t, asSavedOnWindows(twoEntries))
	originals := map[address]original{helm: {entry: kept.entries[0]}}
	restored, err := restoredLock(lockOf(t, twoEntries, ourHelm), kept, originals)
	require.NoError(t, err)
	assert.Equal(t, kept.text, restored.text)

	upgraded := strings.Replace(twoEntries, "3.0.0", "3.1.0", 1)
	restored, err = restoredLock(lockOf(t, upgraded, ourHelm), kept, originals)
	require.NoError(t, err)
	assert.Equal(t, upgraded, string(restored.text))
}

func TestALaterSwitchKeepsTheOriginalEntriesAndAddsANewProviders(t *testing.T) {
	s := switching{originalLock: lockOf(t, twoEntries), record: record{Providers: map[address]offer{helm: {Version: ourHelm.version}}}}
	added := lockEntry{provider: kubernetes, version: "3.1.0"}
	require.NoError(t, s.noteOriginalEntries(lockOf(t, twoEntries, ourHelm, added), []address{helm, kubernetes}))
	assert.Equal(t, lockOf(t, twoEntries, added).text, s.originalLock.text)
}
