package object

import (
	"context"
	"errors"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// A check's verdict is nil if the apply should succeed, a doubt if it fails unless something changes, and else an error.

// doubt is a problem that the same apply may yet mend.
type doubt struct{ error }

func (d doubt) Unwrap() error { return d.error }

// IsDoubt reports whether the same apply may still remove the cause of a refusal.
func IsDoubt(verdict error) bool {
	_, isDoubt := errors.AsType[doubt](verdict)
	return isDoubt
}

// Doubt returns a problem as a verdict that the same apply may yet mend.
func Doubt(fault error) error { return doubt{fault} }

// IsWaitedOut reports whether a verdict is about something that an apply waits for, such as an object that is being deleted.
func IsWaitedOut(verdict error) bool { return errors.Is(verdict, errNotYet) }

// Report turns a doubt into a warning, and returns any other verdict.
func Report(ctx context.Context, verdict error) error {
	if !IsDoubt(verdict) || ctx.Err() != nil {
		return verdict
	}
	fault := problem.List(verdict)[0]
	problem.Warn(ctx, problem.New(fault.Summary, "%s\n\nThe apply fails unless that has changed by then.", fault.Detail))
	return nil
}

// judge returns the verdict on the outcome of a dry run.
func judge(run Outlook, s subject, err error, verb string) error {
	kind, refused := s.ref.GroupKind(), apierror.Of(err)
	unfit := errors.Is(err, cluster.ErrNoKind) || apierror.Is(err, apierror.Invalid, apierror.Malformed, apierror.Mistyped)
	_, isTyped := errors.AsType[problem.Typed](err)
	switch {
	case isTyped:
		return err
	case err == nil, apierror.Is(err, apierror.Stale, apierror.NoDryRun):
		return nil
	case errors.Is(err, cluster.ErrNoAccess):
		return s.explain(err, "checked")
	case refused.Reason() == apierror.Missing && run.Expects(refused.Needs()):
		return nil
	case refused.Reason() == apierror.TooLarge && !refused.Foreign:
		return s.explain(err, verb)
	case unfit && run.Redefines(kind):
		return nil
	case unfit && kind.BuiltIn():
		return s.explain(err, verb)
	}
	return doubt{s.explain(err, verb)}
}

func (in intent) judgeFindings(redefined bool) error {
	switch faults := in.faults(); {
	case len(faults) == 0, redefined:
		return nil
	case in.kind().BuiltIn(), slices.ContainsFunc(faults, isWrongShape):
		return in.findingsProblem()
	}
	return doubt{in.findingsProblem()}
}

// judgeInvalidUpdate weighs the refusal of an update against the outcome of a dry run of the same body as a new object.
// A change that is invalid only in place is never an error: the plan is not told of -replace, and an error would block it.
func judgeInvalidUpdate(run Outlook, s subject, refused, asNew error) Trial {
	immutable, causes := s.immutable(refused), apierror.Of(refused).Causes
	switch {
	case asNew != nil && immutable != nil:
		return trialOf(run, s, asNew, "changed in place, and cannot be recreated")
	case asNew != nil, len(causes) == 0:
		return trialOf(run, s, refused, "updated")
	case immutable != nil:
		return Trial{Outcome: NeedsNewObject, Verdict: doubt{s.inPlaceProblem(causes, s.immutableAdvice())}, Immutable: s.causes(*immutable)}
	case run.Redefines(s.ref.GroupKind()):
		return Trial{Outcome: Inconclusive}
	}
	return Trial{Outcome: Refused, Verdict: doubt{s.inPlaceProblem(causes, "A new object could have these values. "+s.replaceAdvice())}}
}
