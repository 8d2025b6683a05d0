package hiding

import (
	"context"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

// Unmatched returns the paths that stand for no value in any of the manifests or objects, which may hold unknowns.
func Unmatched(paths []morph.Path, objects ...map[string]any) []morph.Path {
	return slices.DeleteFunc(slices.Clone(paths), func(path morph.Path) bool {
		return slices.ContainsFunc(objects, func(object map[string]any) bool { return mayMatch(path, object) })
	})
}

func mayMatch(path morph.Path, object map[string]any) bool {
	if path.MayMatch(object) {
		return true
	}
	if kinds.Of(object) != kinds.Secret {
		return false
	}
	// A Secret's stringData is sent as data, and a path may name either.
	body, _ := morph.Body(object, nil)
	return morph.InBody(object, path).MayMatch(body)
}

// WarnOfUnmatched warns of each unmatched path of sensitive_fields, unless it names a field that is merely unset so far.
// The schema is nil if the subject has no single one.
func WarnOfUnmatched(ctx context.Context, subject string, unmatched []morph.Path, schema *openapi.Schema) {
	for _, path := range unmatched {
		advice := path.Misfit(schema)
		mayCome := advice == "" && (path.IsDeclared(schema) || morph.PathOf("status").Covers(path))
		if mayCome {
			continue
		}
		if advice == "" {
			advice = "Check its spelling and letter case, or remove it."
		}
		problem.Warn(ctx, problem.New("A path in sensitive_fields hides nothing: "+path.String(),
			"sensitive_fields has %s, which matches nothing in %s. %s", path, subject, advice).At("sensitive_fields"))
	}
}

// RefuseToPrint returns the error for a plan that would print the old values at those paths, which it begins to hide.
// It is nil if there are none.
func RefuseToPrint(subject string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return problem.New("The plan would print values that it begins to hide", "The state of %s still shows these values, "+
		"and Terraform prints the old value of all that a plan changes:\n\n%s\n\n"+
		"Apply the change of sensitive_fields, sensitive_values or visible_fields by itself first, and then the rest. "+
		"If the resource is tainted, run `terraform untaint` before that, and use -replace afterwards.", subject, problem.Indented(paths))
}

// RefuseUnknownValue returns the error for a plan that would print the old values at those paths or keys,
// any of which may be a new entry of sensitive_values that is unknown. It is nil if there are none.
func RefuseUnknownValue(subject string, printed []string) error {
	if len(printed) == 0 {
		return nil
	}
	return problem.New("The plan may print a value that it begins to hide", "sensitive_values gains an entry that is not known until apply, "+
		"so the provider cannot tell whether the state of %s shows it. Terraform would print the old values of:\n\n%s\n\n"+
		"Apply what the entry depends on first, with -target. If the value is new, you can also add the entry in the next apply.", subject, problem.Indented(printed))
}
