package lifecycle

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// explain words a failure for the user. The verb is what could not be done: "created", "read".
func (o *operation) explain(err error, verb string) error {
	lead := fmt.Sprintf("%s cannot be %s", o.ref, verb)
	known, isProblem := errors.AsType[*problem.Problem](err)
	switch {
	case isProblem && strings.HasPrefix(known.Detail, o.ref.String()):
		return known
	case errors.Is(err, cluster.ErrNoKind):
		return problem.New(known.Summary, "%s. %s %s", lead, known.Detail, o.noKindAdvice()).
			At(within(o.Attribute, kindPath)).Because(err)
	case isProblem:
		return problem.New(known.Summary, "%s. %s", lead, known.Detail).Because(err)
	case cluster.Code(err) == 0:
		return problem.New("The operation did not finish", "%s: %w.", lead, err)
	}
	if o.immutableCause(cluster.Refused(err)) != nil {
		err = fmt.Errorf("%w: %w", ErrImmutable, err)
	}
	return o.explainRefusal(cluster.Refused(err), lead).Because(err)
}

func (o *operation) noKindAdvice() string {
	if o.kind().BuiltIn() {
		return "Check apiVersion and kind against `kubectl api-resources`."
	}
	return "Check apiVersion and kind, or install the CRD. If this configuration does, add depends_on for it."
}

func (o *operation) explainRefusal(refusal *cluster.Refusal, lead string) *problem.Problem {
	said := sentence(o.redact(firstLine(refusal.Message)))
	switch {
	case len(conflicts(refusal)) > 0:
		return o.conflictProblem(conflicts(refusal), lead)
	case byAdmission(refusal):
		return problem.New("Admission control denied the request", "%s: %s", lead, sentence(o.redact(refusal.Message)))
	case refusal.Code == http.StatusUnprocessableEntity && len(refusal.Causes) > 0:
		return o.invalidProblem(refusal, lead)
	case refusal.Code == http.StatusNotFound && refusal.Kind == "namespaces":
		return problem.New("The namespace does not exist",
			"%s: the namespace %q does not exist. Create it; if this configuration does, add depends_on for it.", lead, refusal.Name)
	case refusal.Code == http.StatusForbidden && strings.Contains(refusal.Message, `User "`):
		return problem.New("Permission denied", "%s: %s Grant that right, or connect as a user who has it.", lead, said)
	case refusal.Mistyped():
		return problem.New("The manifest does not fit the schema", "%s: %s", lead, o.redact(mistypedText(refusal.Message)))
	case refusal.WebhookDown():
		return problem.New("A webhook does not answer", "%s: %s Check that the webhook's pods are running.", lead, said)
	case refusal.Code >= http.StatusInternalServerError || refusal.Code == http.StatusTooManyRequests:
		return problem.New("The API server failed", "%s: %s (HTTP %d) Try again once the cluster is healthy.", lead, said, refusal.Code)
	}
	return problem.New("The API server refused the request", "%s: %s", lead, said)
}

func (o *operation) conflictProblem(all []conflict, lead string) *problem.Problem {
	var lines []string
	for _, c := range all {
		if o.stopsAt(c) {
			lines = append(lines, fmt.Sprintf("  %s: conflict with %q", o.redact(strings.TrimPrefix(c.field, ".")), c.manager))
		}
	}
	return problem.New("Field manager conflict", "%s, because another manager has set its fields to other values:\n\n%s\n\n"+
		"To take them back, set force_conflicts = true in a field_manager block. "+
		"To leave them to that manager, list them in computed_fields or remove them from the manifest.", lead, listed(lines))
}

func (o *operation) invalidProblem(refusal *cluster.Refusal, lead string) *problem.Problem {
	var lines []string
	for _, cause := range refusal.Causes {
		if !strings.Contains(cause.Message, "some validation rules were not checked") {
			lines = append(lines, o.causeText(cause))
		}
	}
	summary, detail := "The manifest is invalid", fmt.Sprintf("%s:\n\n%s", lead, listed(lines))
	if o.immutableCause(refusal) != nil {
		summary, detail = "The change cannot be made in place", detail+"\n\n"+o.immutableAdvice()
	}
	return problem.New(summary, "%s", detail).At(within(o.Attribute, serverPath(refusal.Causes[0].Field)))
}

func (o *operation) immutableAdvice() string {
	switch {
	case o.editing:
		return "A patch never replaces its object. Change that field where the object is defined."
	case o.Typed:
		return "Undo the change, or pass -replace with this resource's address."
	case o.adopting:
		return "Make the manifest match the existing object, or delete that object first."
	case o.kind().Precious():
		return fmt.Sprintf("A %s is never replaced unasked, since what it holds would be lost. "+
			"Undo the change, or pass -replace with this resource's address.", o.ref.Kind)
	}
	return "A plan that refreshes the object and knows the new value replaces it, unless deletion_policy is \"keep\". " +
		"Plan again, pass -replace with this resource's address, or undo the change."
}

func (o *operation) existsProblem() error {
	if o.Typed {
		return problem.New("The object already exists", "%s already exists, and this resource did not create it. "+
			"To manage it here, import it. Otherwise choose another name.", o.ref)
	}
	return problem.New("The object already exists", "%s already exists, and this resource did not create it. "+
		"To manage it here, import it or set adopt = true. Otherwise choose another name.", o.ref)
}

func (o *operation) renamedProblem() error {
	return problem.New("The manifest names another object", "%s was planned as an update, but its manifest now has another %s. "+
		"Nothing was changed. Plan again, with refreshing on, and the object will be replaced.",
		o.prior.Record.Ref, Renamed(o.Manifest, *o.prior))
}

// causeText gives one cause as "field: what is wrong".
func (o *operation) causeText(cause metav1.StatusCause) string {
	path, field := serverPath(cause.Field), cause.Field
	message := o.redact(withoutValue(cause.Message, o.hidesValueAt(path)))
	if path != nil {
		field = path.String()
	}
	if field == "" || field == "<nil>" || field == "[]" {
		return "  " + message
	}
	return "  " + field + ": " + message
}

var (
	// compoundValue is a whole object or list, in Go's notation or JSON.
	compoundValue = regexp.MustCompile(`^(\w+ value): [^":]*[{\[(].*[}\])](: |$)`)
	scalarValue   = regexp.MustCompile(`^(\w+ value): ("(?:[^"\\]|\\.)*"|[^:]*)(: |$)`)
)

// withoutValue cuts from a cause the object or list that it quotes, which may hold anything, and if asked a scalar too.
func withoutValue(message string, scalars bool) string {
	message = firstLine(message)
	if scalars && !compoundValue.MatchString(message) {
		return scalarValue.ReplaceAllString(message, "$1$3")
	}
	return compoundValue.ReplaceAllString(message, "$1$2")
}

var goValue = regexp.MustCompile(`, got &?(value\.|\{).*`)

func mistypedText(message string) string {
	if _, rest, ok := strings.Cut(message, "): "); ok {
		message = rest
	}
	return strings.TrimPrefix(goValue.ReplaceAllString(message, ""), ".")
}

// firstLine drops the diff that follows some refusals.
func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func sentence(text string) string { return strings.TrimRight(text, ". ") + "." }
