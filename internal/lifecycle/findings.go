package lifecycle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// faults are the findings that the server would refuse.
func (o *operation) faults() []morph.Finding {
	return slices.DeleteFunc(slices.Clone(o.findings), func(f morph.Finding) bool { return f.Issue == morph.JSONText })
}

func isWrongShape(finding morph.Finding) bool { return finding.Issue == morph.WrongShape }

func (o *operation) warnOfText(ctx context.Context) {
	for _, finding := range o.findings {
		if finding.Issue == morph.JSONText {
			problem.Warn(ctx, problem.New("An object or list is written as text", "%s: %s %s", o.ref, finding.Path, finding.Message))
		}
	}
}

func (o *operation) findingsProblem(faults []morph.Finding) *problem.Problem {
	lines := make([]string, len(faults))
	for i, fault := range faults {
		lines[i] = fmt.Sprintf("%s %s", fault.Path, fault.Message)
	}
	return problem.New("The manifest does not fit the schema", "%s: %s", o.ref, listed(lines)).At(within(o.Attribute, faults[0].Path))
}

// listed joins the lines of one message, and cuts a long list short.
func listed(lines []string) string {
	const most = 10
	if len(lines) > most {
		lines = append(lines[:most:most], fmt.Sprintf("And %d more.", len(lines)-most))
	}
	return strings.Join(lines, "\n")
}
