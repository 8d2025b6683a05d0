package template

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The kubectl provider's end-to-end tests compare each function's result with alekc/kubectl's.

func TestAFaultNamesTheFileTheLineAndTheCause(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("self.txt", []byte(`${templatefile("self.txt", {})}`), 0o600))
	for text, want := range map[string]string{
		"\n${HOME}":                        "a.yaml:2,3-7 uses the variable HOME, which is not among those given: name.",
		"${":                               "a.yaml:1",
		`${list(name)}`:                    "a.yaml gives no text",
		`x${lookup(map("a", 1), name)}`:    `the map lacks the key "b"`,
		`x${map("a")}`:                     "a key has no value",
		`x${index(["a"], name)}`:           "the list lacks the item",
		`x${templatefile("self.txt", {})}`: `no function named "templatefile"`,
	} {
		_, err := Render("a.yaml", text, map[string]string{"name": "b"})
		assert.ErrorContains(t, err, want)
	}
}
