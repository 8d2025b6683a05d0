package object

import (
	"context"
	"errors"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// A check's verdict is nil if the apply should succeed, a doubt if it fails unless something changes, and else an error.

// doubt is a problem that the same apply may yet mend.
type doubt struct{ error }

func (d doubt) Unwrap() error { return d.error }

// report turns a doubt into a warning.
func report(ctx context.Context, verdict error) error {
	if _, isDoubt := errors.AsType[doubt](verdict); !isDoubt || ctx.Err() != nil {
		return verdict
	}
	fault := problem.List(verdict)[0]
	problem.Warn(ctx, problem.New(fault.Summary, "%s\n\nThe apply fails unless that has changed by then.", fault.Detail))
	return nil
}

// outlook is what the run is known to apply.
type outlook interface {
	Expects(kind kinds.Kind, name string) bool
	Redefines(kind kinds.Kind) bool
}

// judge returns the verdict on the outcome of a dry run.
func judge(run outlook, s subject, err error, verb string) error {
	kind, refused := s.ref.GroupKind(), apierror.Of(err)
	unfit := errors.Is(err, cluster.ErrNoKind) || apierror.Is(err, apierror.Invalid, apierror.Malformed, apierror.Mistyped)
	switch {
	case err == nil, refused.Reason() == apierror.Stale:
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
func judgeInvalidUpdate(run outlook, s subject, refused, anew error, mayReplace bool) (replace bool, verdict error) {
	immutable, causes := s.immutable(refused) != nil, apierror.Of(refused).Causes
	switch {
	case anew != nil && immutable:
		return false, judge(run, s, anew, "changed in place, and cannot be created anew")
	case anew != nil, len(causes) == 0:
		return false, judge(run, s, refused, "updated")
	case immutable && mayReplace && !s.ref.GroupKind().HoldsData():
		return true, nil
	case immutable:
		return false, doubt{s.inPlaceProblem(causes, s.immutableAdvice())}
	case run.Redefines(s.ref.GroupKind()):
		return false, nil
	}
	return false, doubt{s.inPlaceProblem(causes, "A new object could have these values. "+s.replaceAdvice())}
}
