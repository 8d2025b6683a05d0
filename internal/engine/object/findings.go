package object

import (
	"context"
	"fmt"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

// faults are the findings that the server would refuse.
func (in intent) faults() []morph.Finding {
	return slices.DeleteFunc(slices.Clone(in.findings), func(f morph.Finding) bool {
		return f.Issue == morph.JSONText || (f.Issue == morph.RepeatedKey && in.takesRepeats())
	})
}

func isWrongShape(finding morph.Finding) bool {
	return finding.Issue == morph.WrongShape || finding.Issue == morph.RepeatedKey
}

func (in intent) warnOfText(ctx context.Context) {
	for _, finding := range in.findings {
		if finding.Issue == morph.JSONText {
			problem.Warn(ctx, problem.New("An object or list is written as text", "%s: %s %s", in.ref, finding.Path, finding.Message))
		}
	}
}

func (in intent) warnOfUnknownFields(ctx context.Context) {
	if len(in.unknownFields) > 0 && in.UnknownFields == WarnOfUnknownFields {
		problem.Warn(ctx, problem.New("Fields are unknown to the cluster: "+in.ref.String(), "%s has fields that its kind lacks, and is applied without them:\n\n%s",
			in.ref, problem.Indented(morph.Texts(in.unknownFields))))
	}
}

func (in intent) findingsProblem() *problem.Problem {
	faults := in.faults()
	lines := make([]string, len(faults))
	for i, fault := range faults {
		lines[i] = fmt.Sprintf("%s %s", fault.Path, fault.Message)
	}
	return problem.New("The manifest does not fit the schema", "%s: %s", in.ref, problem.Lines(lines)).At(within(in.Attribute, faults[0].Path))
}

// WarnOfDroppedFields names the fields of a manifest that its CRD, as this run applies it, no longer has.
// The server stops returning them at once, even if the object is not written to.
func WarnOfDroppedFields(ctx context.Context, c Cluster, manifest map[string]any) {
	ref := cluster.RefOf(manifest)
	if fields := undeclared(manifest, c.ComingSchema(ref)); len(fields) > 0 {
		problem.Warn(ctx, problem.New("The CRD's new schema lacks a field", "%s sets fields that its CRD, as this plan applies it, does not have:\n\n%s\n\n"+
			"The cluster will not keep their values. Remove them from the manifest, or keep them in the CRD.", ref, problem.Indented(fields)))
	}
}

// undeclared returns the paths of a manifest that a CRD's own schema lacks.
func undeclared(manifest map[string]any, schema *openapi.Schema) []string {
	if schema == nil {
		return nil
	}
	var fields []string
	_, findings := morph.Body(manifest, schema)
	for _, finding := range findings {
		// The server adds these fields to the schema of an object, and to the schema of each embedded object.
		isImplied := slices.ContainsFunc(finding.Path.Keys(), func(key string) bool { return key == "apiVersion" || key == "kind" || key == "metadata" })
		if finding.Issue == morph.UnknownField && !isImplied {
			fields = append(fields, finding.Path.String())
		}
	}
	return fields
}

// withoutUnknownFields returns the intent with the fields that its kind lacks set aside, unless they are to be refused.
func (in intent) withoutUnknownFields() intent {
	in.unknownFields = nil
	if in.UnknownFields == RefuseUnknownFields {
		return in
	}
	var others []morph.Finding
	for _, finding := range in.findings {
		if finding.Issue == morph.UnknownField {
			in.unknownFields = append(in.unknownFields, finding.Path)
		} else {
			others = append(others, finding)
		}
	}
	in.body, in.findings = morph.Remove(in.body, in.unknownFields), others
	return in
}
