package problem

import (
	"fmt"
	"strings"
)

// Lines joins the lines of one message, and cuts a long list short.
func Lines(lines []string) string {
	const most = 10
	if len(lines) > most {
		lines = append(lines[:most:most], fmt.Sprintf("And %d more.", len(lines)-most))
	}
	return strings.Join(lines, "\n")
}

// Indented is Lines for a list that stands apart from the text. The CLI does not wrap an indented line.
func Indented(lines []string) string { return "  " + strings.ReplaceAll(Lines(lines), "\n", "\n  ") }

// IndentedInFull is Indented without the limit on lines. It is for a list that must be complete, such as the objects
// that a plan deletes.
func IndentedInFull(lines []string) string { return "  " + strings.Join(lines, "\n  ") }
