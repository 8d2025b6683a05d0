package apierror

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

// Immutable returns the first cause that says a field cannot change, or nil. Such a cause is not enough to delete the
// object: a dry run must also accept the same body as a new object.
//
// The messages of a custom resource are chosen by the CRD's author. For a custom resource, every cause must therefore
// come from a CEL rule that requires the old value.
func (e *Error) Immutable(kind kinds.Kind, schema *openapi.Schema) *Cause {
	if e.Reason() != Invalid || len(e.Causes) == 0 {
		return nil
	}
	if kind.BuiltIn() {
		if at := slices.IndexFunc(e.Causes, Cause.forbidsChange); at >= 0 {
			return &e.Causes[at]
		}
		return nil
	}
	if slices.ContainsFunc(e.Causes, func(cause Cause) bool { return !cause.breaksImmutabilityRule(schema) }) {
		return nil
	}
	return &e.Causes[0]
}

func (c Cause) forbidsChange() bool {
	// Only these two types of cause can be about a change. The other types are about the new value alone.
	aboutChange := c.Type == metav1.CauseTypeFieldValueInvalid || c.Type == metav1.CauseTypeForbidden
	return aboutChange && messageMatches(c.withoutValue(), immutable)
}

// breaksImmutabilityRule reports whether the cause comes from a CEL rule that requires the old value. It checks the
// rules of the field and of its parents, because a rule may report a field below itself.
func (c Cause) breaksImmutabilityRule(root *openapi.Schema) bool {
	broken := func(rule openapi.Rule) bool {
		said := rule.Message
		if said == "" {
			said = "failed rule: " + rule.Expression
		}
		return Freezes(rule) && strings.HasSuffix(c.Message, ": "+strings.TrimSpace(said))
	}
	path := c.Path()
	for depth := range len(path) + 1 {
		if schema := path[:depth].Schema(root); schema != nil && slices.ContainsFunc(schema.Rules, broken) {
			return true
		}
	}
	return false
}

// Freezes reports whether a rule demands the old value, as self == oldSelf does.
func Freezes(rule openapi.Rule) bool {
	sides := equality.FindStringSubmatch(strings.Join(strings.Fields(rule.Expression), ""))
	return sides != nil && sides[1] != sides[3] && sides[2] == sides[4]
}
