package object

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

// ErrImmutable marks a refusal which says that a field cannot change.
var ErrImmutable = errors.New("the change cannot be made in place")

// subject is what it takes to word a failure about one object.
type subject struct {
	ref       cluster.Ref
	schema    *openapi.Schema
	attribute string
	words     Vocabulary
	redactor  *apierror.Redactor
}

func (in intent) subject(r remote) subject {
	return subject{in.ref, in.schema, in.Attribute, in.Words.WithDefaults(), r.redactor}
}

func (w write) subject(r remote) subject {
	s := w.intent.subject(r)
	if w.liveStatus == foreign {
		s.words.Replan, s.words.Replace = "The manifest has to match the object that it adopts.", "delete that object first"
	}
	return s
}

// Explain words a failed request about an object for the user. The verb is what could not be done: "read", "listed".
func Explain(err error, ref cluster.Ref, verb string) error {
	return Vocabulary{}.Explain(err, ref, verb)
}

// Explain is [Explain] in a resource type's words.
func (v Vocabulary) Explain(err error, ref cluster.Ref, verb string) error {
	return subject{ref: ref, words: v.WithDefaults(), redactor: apierror.NewRedactor(morph.Mask{}, nil, nil)}.explain(err, verb)
}

// explain words a failure, if there is one. The verb is what could not be done: "created", "read".
func (s subject) explain(err error, verb string) error {
	if err == nil {
		return nil
	}
	if _, isTyped := errors.AsType[problem.Typed](err); isTyped {
		return err
	}
	lead := fmt.Sprintf("%s cannot be %s", s.ref, verb)
	known, isProblem := errors.AsType[*problem.Problem](err)
	conflicts, isConflict := errors.AsType[ownership.Conflicts](err)
	switch {
	case isProblem && strings.HasPrefix(known.Detail, s.ref.String()):
		return known
	case errors.Is(err, cluster.ErrNoKind):
		return problem.New(known.Summary, "%s. %s %s", lead, known.Detail, s.noKindAdvice()).At(within(s.attribute, kindPath)).Because(err)
	case isProblem:
		return problem.New(known.Summary, "%s. %s", lead, known.Detail).Because(err)
	case isConflict:
		return s.conflictProblem(conflicts, lead).Because(err)
	case apierror.Code(err) == 0:
		return problem.New("The operation did not finish", "%s: %w.", lead, err)
	case s.immutable(err) != nil:
		return s.inPlaceProblem(apierror.Of(err).Causes, s.immutableAdvice()).Because(fmt.Errorf("%w: %w", ErrImmutable, err))
	}
	return s.refusalProblem(apierror.Of(err), lead).Because(err)
}

func (s subject) immutable(err error) *apierror.Cause {
	return apierror.Of(err).Immutable(s.ref.GroupKind(), s.schema)
}

func (s subject) noKindAdvice() string {
	if s.ref.GroupKind().BuiltIn() {
		return "Check apiVersion and kind against `kubectl api-resources`."
	}
	return "Check apiVersion and kind, or install the CRD. If this configuration does, add depends_on for it."
}

func (s subject) refusalProblem(refused *apierror.Error, lead string) *problem.Problem {
	said := sentence(s.redactor.Message(refused))
	switch refused.Reason() {
	case apierror.Denied:
		return problem.New("Admission control denied the request", "%s: %s", lead, said)
	case apierror.Invalid, apierror.Allocated:
		if len(refused.Causes) > 0 {
			return problem.New("The "+s.words.Configuration+" is invalid", "%s:\n\n%s", lead, s.causes(refused.Causes...)).At(s.attributeFor(refused.Causes))
		}
	case apierror.Missing:
		if kind, name := refused.Needs(); name != "" {
			what := kind.Name
			if kind == kinds.Namespace {
				what = "namespace"
			}
			return problem.New("The "+what+" does not exist",
				"%s: the %s %q does not exist. Create it; if this configuration does, add depends_on for it.", lead, what, name)
		}
	case apierror.Forbidden:
		return problem.New("Permission denied", "%s: %s Grant that RBAC permission, or connect as a user who has it.", lead, said)
	case apierror.Mistyped:
		return problem.New("The "+s.words.Configuration+" does not fit the schema", "%s: %s", lead, said)
	case apierror.WebhookDown:
		return problem.New("A webhook does not answer", "%s: %s Check that the webhook's pods are running.", lead, said)
	case apierror.TooLarge:
		return problem.New("The object is too large", "%s: %s The request has %d bytes. %s", lead, said, refused.Sent, sizeAdvice(refused))
	case apierror.Intercepted:
		return problem.New("A gateway refused the request", "%s: %s That answer is from a gateway, proxy or firewall "+
			"in front of the API server. Have it let this request through.", lead, said)
	case apierror.Unavailable:
		if refused.Foreign {
			return problem.New("The API server or its gateway failed", "%s: %s Try again once both are healthy.", lead, said)
		}
		return problem.New("The API server failed", "%s: %s (HTTP %d) Try again once the cluster is healthy.", lead, said, refused.Code)
	}
	return problem.New("The API server refused the request", "%s: %s", lead, said)
}

func sizeAdvice(refused *apierror.Error) string {
	if refused.Foreign {
		return "Raise the limit of the gateway in front of the API server, or make the object smaller."
	}
	return "A cluster stores about 1.5 MiB for an object, managedFields included. Split it, or keep the data elsewhere."
}

func (s subject) causes(causes ...apierror.Cause) string {
	return problem.Indented(s.redactor.Causes(s.words.ArgumentFor, causes...))
}

// attributeFor returns the argument that a diagnostic about the causes points at, or "".
func (s subject) attributeFor(causes []apierror.Cause) string {
	if s.words.ArgumentFor == nil {
		return within(s.attribute, causes[0].Path())
	}
	for _, cause := range causes {
		if argument := s.words.ArgumentFor(cause.Path()); argument != nil {
			return argument.String()
		}
	}
	return ""
}

func (s subject) conflictProblem(conflicts ownership.Conflicts, lead string) *problem.Problem {
	lines := make([]string, len(conflicts))
	for i, c := range conflicts {
		field := c.Path.String()
		if field == "" {
			field = s.redactor.Text(strings.TrimPrefix(c.Field, "."))
		}
		lines[i] = fmt.Sprintf("%s: conflict with %q", field, c.Manager)
	}
	return problem.New("Field manager conflict", "%s, because another manager has set its fields to other values:\n\n%s\n\n%s",
		lead, problem.Indented(lines), s.words.Conflict)
}

func (s subject) inPlaceProblem(causes []apierror.Cause, advice string) *problem.Problem {
	return problem.New("The change cannot be made in place", "%s cannot be changed in place:\n\n%s\n\n%s", s.ref, s.causes(causes...), advice).
		At(s.attributeFor(causes))
}

func (s subject) immutableAdvice() string {
	reason := s.words.Replan
	if s.ref.GroupKind().HoldsData() {
		reason = fmt.Sprintf("A %s is never replaced unasked, since what it holds would be lost.", s.ref.Kind)
	}
	return reason + " " + s.replaceAdvice()
}

func (s subject) replaceAdvice() string { return "Undo the change, or " + s.words.Replace + "." }

func sentence(text string) string { return strings.TrimRight(text, ". ") + "." }
