package lifecycle

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Plan says what a check is for.
type Plan struct {
	// Prior is nil for a new object.
	Prior *Prior
	// Replacing says that an object of this name, if there is one, is deleted first.
	Replacing func(cluster.Ref) bool
	// MayReplace allows the verdict that the object must be replaced.
	MayReplace bool
}

// Check tries a planned change against the schema and by a dry run. What is sure to fail is an error,
// and what the same apply may yet mend is at most a warning. The manifest may hold unknowns.
// If only a new object can take the change, a warning says why.
func Check(ctx context.Context, client *cluster.Client, spec Spec, plan Plan) (replace bool, err error) {
	o := newOperation(client, spec, plan.Prior)
	ctx, done := o.relay(ctx)
	defer done()
	if o.announce(); !o.knowsKind() {
		return false, nil
	}
	if err := o.open(ctx); err != nil {
		return false, o.judge(ctx, err)
	}
	if fit, err := o.checkFindings(ctx); !fit {
		return false, err
	}
	if plan.Prior == nil {
		return false, o.judge(ctx, o.checkCreate(ctx, plan))
	}
	return o.checkUpdate(ctx, plan)
}

// checkFindings reports whether the body is fit for a dry run.
func (o *operation) checkFindings(ctx context.Context) (fit bool, err error) {
	o.warnOfText(ctx)
	faults := o.faults()
	switch {
	case len(faults) == 0:
		return true, nil
	case o.kindIsChanging():
		return false, nil
	case o.kind().BuiltIn() || slices.ContainsFunc(faults, isWrongShape):
		return false, o.findingsProblem(faults)
	}
	warning := o.findingsProblem(faults)
	problem.Warn(ctx, problem.New(warning.Summary, "%s\n\nThe apply fails unless the CRD has changed by then.", warning.Detail))
	return false, nil
}

func (o *operation) checkCreate(ctx context.Context, plan Plan) error {
	if !payload.Known(o.Manifest) || !payload.Known(o.WriteOnly) {
		return nil
	}
	replacing := plan.Replacing != nil && plan.Replacing(o.ref)
	if o.Owner != "" && !replacing {
		if err := o.find(ctx); err != nil {
			return err
		}
		if o.adopting {
			_, err := o.apply(ctx, true)
			return err
		}
	}
	_, err := o.handle.Metadata().TryCreate(ctx, o.outgoing(), o.manager())
	switch refusal := cluster.Refused(err); {
	case replacing && (refusal.Reason == metav1.StatusReasonAlreadyExists || isTaken(refusal)):
		return nil
	case refusal.Reason == metav1.StatusReasonAlreadyExists:
		return o.existsProblem()
	}
	return err
}

func (o *operation) checkUpdate(ctx context.Context, plan Plan) (replace bool, err error) {
	// With its unknowns at their old values, a manifest still shows an immutable change in what is known.
	guessed := !payload.Known(o.Manifest) || !payload.Known(o.WriteOnly)
	if guessed {
		o.Manifest, _ = assumeUnchanged(o.Manifest, plan.Prior.Manifest).(map[string]any)
		o.WriteOnly, o.KeepWriteOnly, o.secret = nil, true, nil
		o.body, _ = o.bodyOf(o.Manifest)
	}
	if err := o.find(ctx); err != nil {
		return false, o.judge(ctx, err)
	}
	failure := o.rehearse(ctx)
	cause := o.immutableCause(cluster.Refused(failure))
	switch {
	case cause != nil:
		// The wording only confirms. What proves it is that the same body would do for a new object.
		_, err := o.handle.Metadata().TryCreate(ctx, WithName(o.body, o.ref), o.manager())
		if refusal := cluster.Refused(err); err != nil && refusal.Reason != metav1.StatusReasonAlreadyExists && !isTaken(refusal) {
			return false, o.judge(ctx, err)
		}
		return o.judgeImmutable(ctx, *cause, plan.MayReplace && !o.adopting), nil
	case failure == nil || guessed && !errors.Is(failure, cluster.ErrNoAccess):
		return false, nil
	case len(conflicts(failure)) == 0 && (o.repairFor(failure) != nil || len(o.emptyingPatch()) > 0):
		// The apply repairs these first, which a dry run cannot.
		return false, nil
	}
	return false, o.judge(ctx, failure)
}

// rehearse makes the dry run. A conflict would mask every other fault, so a forced one follows it.
func (o *operation) rehearse(ctx context.Context) error {
	_, err := o.apply(ctx, true)
	if len(conflicts(err)) == 0 {
		return err
	}
	if _, forced := o.handle.Apply(ctx, o.outgoing(), cluster.Write{Manager: o.manager(), Force: true, DryRun: true}); forced != nil {
		return forced
	}
	return err
}

func assumeUnchanged(after, before any) any {
	switch after := after.(type) {
	case payload.Unknown:
		return before
	case map[string]any:
		fields := make(map[string]any, len(after))
		for key, value := range after {
			fields[key] = assumeUnchanged(value, morph.Path{}.Field(key).Get(before))
		}
		return fields
	case []any:
		items := make([]any, len(after))
		for i, item := range after {
			items[i] = assumeUnchanged(item, morph.Path{}.Item(i).Get(before))
		}
		return items
	}
	return after
}

func (o *operation) judgeImmutable(ctx context.Context, cause metav1.StatusCause, mayReplace bool) bool {
	if mayReplace && !o.kind().Precious() {
		problem.Warn(ctx, problem.New("The object must be replaced",
			"%s will be deleted and created anew, because the server refuses this change in place:\n\n%s", o.ref, o.causeText(cause)))
		return true
	}
	problem.Warn(ctx, problem.New("The apply will fail",
		"%s cannot be changed in place:\n\n%s\n\n%s", o.ref, o.causeText(cause), o.immutableAdvice()))
	return false
}

// judge returns the error for a fault that is sure to recur in the apply, and warns of any other.
func (o *operation) judge(ctx context.Context, err error) error {
	refusal := cluster.Refused(err)
	invalid := refusal.Code == http.StatusUnprocessableEntity || refusal.Code == http.StatusBadRequest || refusal.Mistyped()
	noKind := errors.Is(err, cluster.ErrNoKind)
	switch {
	// A conflict without causes only means that the object changed during the check.
	case err == nil, o.kindIsChanging() && (noKind || invalid), refusal.Code == http.StatusConflict && len(refusal.Causes) == 0:
		return nil
	case refusal.Kind == "namespaces" && o.client.Announced(cluster.Subject{Namespace: refusal.Name}):
		return nil
	case errors.Is(err, cluster.ErrNoAccess), ctx.Err() != nil:
		return o.explain(err, "checked")
	case o.kind().BuiltIn() && (noKind || invalid && !byAdmission(refusal) && !isTaken(refusal)):
		return o.explain(err, o.verb())
	}
	for _, fault := range problem.List(o.explain(err, o.verb())) {
		problem.Warn(ctx, problem.New(fault.Summary, "%s\n\nThe apply fails unless that has changed by then.", fault.Detail))
	}
	return nil
}

func byAdmission(refusal *cluster.Refusal) bool {
	return strings.Contains(refusal.Message, "admission webhook") || strings.Contains(refusal.Message, "AdmissionPolicy '")
}

// isTaken reports whether another object holds a port, an address or a share of a quota, which it may yet give up.
func isTaken(refusal *cluster.Refusal) bool {
	return strings.Contains(refusal.Message, "already allocated") || strings.Contains(refusal.Message, "exceeded quota")
}
