package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDiagnosticsAreListedAndFolded(t *testing.T) {
	result := newResult("Plan: 1 to add\n\nWarning: Old\n\nUse the\nnew one.\n", "\nError: One\n\n  x = \"Error: no\"\n\nError: Two\n", 1)

	assert.Equal(t, []string{"Old Use the new one."}, result.Warnings)
	assert.Equal(t, []string{`One x = "Error: no"`, "Two"}, result.Errors)
	assert.Empty(t, result.fault())
}

func TestProviderBugsAreFaults(t *testing.T) {
	for _, line := range []string{
		"Error: Provider produced inconsistent result after apply",
		"Error: Provider returned invalid result object after apply",
		"Error: Plugin did not respond",
		"Error: Plugin error",
		"panic: runtime error: index out of range",
	} {
		assert.NotEmpty(t, newResult("", "\n"+line+"\n", 1).fault(), line)
	}
}
