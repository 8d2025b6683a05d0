package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestVariablesArePassedOnInTheirOrder(t *testing.T) {
	given, err := parse([]string{"back", "--var-file", "a.tfvars", "--cli=tofu", "-var", "tier=one"})
	require.NoError(t, err)
	assert.Equal(t, "tofu", given.cli)
	assert.Equal(t, []string{"-var-file=a.tfvars", "-var=tier=one"}, given.back.VariableOptions)
}

func TestTheExitCodeTellsAWrongCommandLineFromAFailure(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, want := range map[string]struct {
		code int
		text string
	}{
		"":                 {2, "a command is needed"},
		"swap":             {2, `"swap" is not a command`},
		"back --add a.zip": {2, "not defined: -add"},
		"switch elsewhere": {2, "works on the current folder"},
		"switch --help":    {0, "--add ARCHIVE"},
		"--version":        {0, "kubemorph dev"},
		"switch":           {1, "Run kubemorph in a root module"},
	} {
		var output strings.Builder
		assert.Equal(t, want.code, run(t.Context(), strings.Fields(line), &output, &output), line)
		assert.Contains(t, output.String(), want.text, line)
	}
}
