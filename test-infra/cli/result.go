package cli

import (
	"regexp"
	"slices"
	"strings"
)

var (
	diagnosticStart = regexp.MustCompile(`(?m)^(Error|Warning): `)
	faultLine       = regexp.MustCompile(`(?m)(Provider (produced|returned)|Plugin did not respond|Plugin error|^panic:|^fatal error:).*`)
)

// A Result is what a finished command printed.
type Result struct {
	// Output is the standard output followed by the standard error.
	Output   string
	ExitCode int
	// Errors and Warnings have an entry for each diagnostic, folded like Flat. An
	// entry runs from its summary to the next diagnostic or the end of its stream.
	// The CLIs print warnings that share a summary as one.
	Errors, Warnings []string

	stdout string
}

func newResult(stdout, stderr string, exitCode int) Result {
	r := Result{Output: stdout + stderr, ExitCode: exitCode, stdout: stdout}
	r.collectDiagnostics(stdout)
	r.collectDiagnostics(stderr)
	return r
}

// Flat returns Output with each run of white space as one space, since the CLIs wrap their messages.
func (r Result) Flat() string {
	return fold(r.Output)
}

func (r *Result) collectDiagnostics(stream string) {
	texts := diagnosticStart.Split(stream, -1)
	for i, start := range diagnosticStart.FindAllString(stream, -1) {
		if start == "Error: " {
			r.Errors = append(r.Errors, fold(texts[i+1]))
		} else {
			r.Warnings = append(r.Warnings, fold(texts[i+1]))
		}
	}
}

// fault returns the first sign of a provider bug that no test may accept as its expected failure.
func (r Result) fault() string {
	return faultLine.FindString(r.Output)
}

// without returns the result with the lines of Output that contain a text left out. An empty text leaves out none.
func (r Result) without(text string) Result {
	lines := slices.DeleteFunc(strings.Split(r.Output, "\n"), func(line string) bool { return text != "" && strings.Contains(line, text) })
	r.Output = strings.Join(lines, "\n")
	return r
}

func fold(text string) string {
	return strings.Join(strings.Fields(text), " ")
}
