package lifecycle

import (
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

// ErrImmutable marks a refusal that only a new object gets past.
var ErrImmutable = errors.New("the change cannot be made in place")

// immutableWording covers how Kubernetes' own validation refuses a change.
var immutableWording = regexp.MustCompile(`immutable|may not (be )?(change|updated)|cannot (change|be changed|be updated)|updates to .* are forbidden`)

// immutableCause returns the first cause for which only a new object helps, or nil.
// A custom kind's wording proves nothing, so there every cause must be a rule that demands the old value.
func (o *operation) immutableCause(refusal *cluster.Refusal) *metav1.StatusCause {
	if refusal.Code != http.StatusUnprocessableEntity || byAdmission(refusal) || len(refusal.Causes) == 0 {
		return nil
	}
	if !o.kind().BuiltIn() {
		if slices.ContainsFunc(refusal.Causes, func(cause metav1.StatusCause) bool { return !o.breaksFrozenRule(cause) }) {
			return nil
		}
		return &refusal.Causes[0]
	}
	for i, cause := range refusal.Causes {
		// Causes of the other types are about the new value alone, and quote it.
		aboutChange := cause.Type == metav1.CauseTypeFieldValueInvalid || cause.Type == metav1.CauseTypeForbidden
		if aboutChange && immutableWording.MatchString(withoutValue(cause.Message, true)) {
			return &refusal.Causes[i]
		}
	}
	return nil
}

// breaksFrozenRule looks at the field and its parents, since a rule may blame a field below it.
func (o *operation) breaksFrozenRule(cause metav1.StatusCause) bool {
	broken := func(rule openapi.Rule) bool {
		said := rule.Message
		if said == "" {
			said = "failed rule: " + rule.Expression
		}
		return demandsOldValue(rule.Expression) && strings.HasSuffix(cause.Message, ": "+strings.TrimSpace(said))
	}
	path := serverPath(cause.Field)
	for depth := range len(path) + 1 {
		if schema := path[:depth].Schema(o.schema); schema != nil && slices.ContainsFunc(schema.Rules, broken) {
			return true
		}
	}
	return false
}

var equality = regexp.MustCompile(`^(self|oldSelf)((?:\.\w+)*)==(self|oldSelf)((?:\.\w+)*)$`)

func demandsOldValue(rule string) bool {
	sides := equality.FindStringSubmatch(strings.Join(strings.Fields(rule), ""))
	return sides != nil && sides[1] != sides[3] && sides[2] == sides[4]
}

var bareKey = regexp.MustCompile(`\[([^\]"]*[^\]"0-9][^\]"]*)\]`)

// serverPath reads a field as the server writes it, with map keys unquoted. It is nil if that fails.
func serverPath(field string) morph.Path {
	path, _ := morph.ParsePath(bareKey.ReplaceAllString(strings.TrimPrefix(field, "."), `["$1"]`))
	return path
}
