package object

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// The checks try a planned change against the schema and by a dry run. What is sure to fail is an
// error, and what the same apply may yet mend is at most a warning. The manifest may hold unknowns.

// CheckCreate checks a new object.
func CheckCreate(ctx context.Context, c *session.Cluster, spec Spec) error {
	Announce(c, spec, nil)
	r, in, fit, err := openForCheck(ctx, c, newIntent(spec, nil))
	if !fit || !in.isKnown() {
		return report(ctx, err)
	}
	// An object that another resource manages may be deleted before this one is created.
	_, mayGo := c.Manager(in.ref)
	w := in.planApply(nil)
	if in.AdoptionID == "" || mayGo {
		err = r.dryRunPost(ctx, w.sent, w.manager())
		if !apierror.Is(err, apierror.AlreadyExists) {
			return report(ctx, judge(c, w.subject(r), err, in.verb()))
		}
		if mayGo {
			return nil
		}
	}
	w, err = readAndPlanApply(ctx, r, in)
	if err == nil {
		err = dryRunApply(ctx, r, w)
	}
	if w.live != nil && apierror.Is(err, apierror.Invalid) {
		// The object in the way may be gone by the time of the apply.
		return report(ctx, doubt{w.subject(r).explain(err, "adopted")})
	}
	return report(ctx, judge(c, w.subject(r), err, in.verb()))
}

// CheckUpdate checks a change of the prior object. If only a new object can take it, and mayReplace
// allows, it reports that the object must be replaced and warns why.
func CheckUpdate(ctx context.Context, c *session.Cluster, spec Spec, prior Prior, mayReplace bool) (replace bool, err error) {
	replace, verdict := tryUpdate(ctx, c, spec, &prior, mayReplace)
	return replace, report(ctx, verdict)
}

// tryUpdate returns the verdict on a write to an object that exists. Prior is nil if the state does not know it.
func tryUpdate(ctx context.Context, c *session.Cluster, spec Spec, prior *Prior, mayReplace bool) (replace bool, verdict error) {
	Announce(c, spec, prior)
	r, in, fit, err := openForCheck(ctx, c, newIntent(spec, prior))
	if !fit {
		return false, err
	}
	guessed := !in.isKnown()
	if guessed {
		in = in.withUnknownsUnchanged()
	}
	w, err := readAndPlanApply(ctx, r, in)
	if err != nil {
		return false, judge(c, w.subject(r), err, in.verb())
	}
	refused := dryRunApply(ctx, r, w)
	s := w.subject(r)
	switch {
	case guessed && s.immutable(refused) == nil && !errors.Is(refused, cluster.ErrNoAccess):
		// The guess may be at fault.
		return false, nil
	case w.live == nil || !apierror.Is(refused, apierror.Invalid):
		return false, judge(c, s, refused, in.verb())
	}
	replace, err = weighReplacement(ctx, c, r, w, refused, mayReplace)
	if guessed && err != nil {
		err = doubt{err}
	}
	return replace, err
}

// weighReplacement returns the verdict on an update that is refused as invalid, after a dry run of the write as a new object.
func weighReplacement(ctx context.Context, c *session.Cluster, r remote, w write, refused error, mayReplace bool) (replace bool, verdict error) {
	s, anew := w.subject(r), dryRunCreate(ctx, c, r, w.intent, w.live)
	isOurs := w.liveStatus == managed && w.prior.Record.describes(w.live)
	replace, verdict = judgeInvalidUpdate(c, s, refused, anew, mayReplace && isOurs)
	if replace {
		problem.Warn(ctx, problem.New("The object must be replaced: "+w.ref.String(),
			"%s will be deleted and created anew, because the server refuses this change in place:\n\n%s", w.ref, s.causes(*s.immutable(refused))))
	}
	return replace, verdict
}

// openForCheck is open, and reports whether the body is fit for a dry run.
func openForCheck(ctx context.Context, c *session.Cluster, in intent) (_ remote, _ intent, fit bool, err error) {
	if !in.knowsKind() {
		return remote{}, in, false, nil
	}
	WarnOfDroppedFields(ctx, c, in.Manifest)
	r, in, err := open(ctx, c, in)
	if err != nil {
		return r, in, false, judge(c, in.subject(r), err, in.verb())
	}
	in.warnOfText(ctx)
	return r, in, len(in.faults()) == 0, in.judgeFindings(c.Redefines(in.kind()))
}

// withUnknownsUnchanged puts the old values in place of unknowns. The manifest then still shows an immutable change in what is known.
func (in intent) withUnknownsUnchanged() intent {
	in.Manifest = payload.Object(fillIn(in.Manifest, payload.Unknown{}, in.prior.Manifest))
	in.WriteOnly, in.KeepWriteOnly = nil, true
	return in.withSchema(in.ref, in.schema)
}

// dryRunApply finds out by dry runs whether send would succeed, and warns of what it would remove to that end.
func dryRunApply(ctx context.Context, r remote, w write) error {
	_, err := serverSideApply(ctx, r, w, true)
	var conflict error
	if isConflict(err) {
		// A conflict masks every other fault.
		conflict = err
		_, err = r.apply(ctx, w.sent, cluster.Write{Manager: w.manager(), Force: true, DryRun: true})
	}
	if w.live != nil {
		err = dryRunRepair(ctx, r, w, err)
	}
	if err == nil {
		return conflict
	}
	return err
}

// dryRunRepair goes on from the outcome of a plain dry run.
func dryRunRepair(ctx context.Context, r remote, w write, err error) error {
	if outlivedItsCRD(err) {
		// The apply repairs that first, which a dry run cannot.
		return nil
	}
	removesMore := err == nil && len(w.remove) > 0
	if removesMore || apierror.Is(err, apierror.Invalid) {
		err = dryRunAsPatch(ctx, r, w, nil)
	}
	if !apierror.Is(err, apierror.Invalid) {
		return err
	}
	obstacles, err := findObstacles(ctx, r, w, err)
	var lines []string
	for _, c := range w.conflictsAt(obstacles) {
		lines = append(lines, fmt.Sprintf("%s, set by %s", c.Field, c.Manager))
	}
	if err == nil && len(lines) > 0 {
		problem.Warn(ctx, problem.New("Fields that others set will be removed", "%s has fields that the server does not accept beside "+
			"the configured ones:\n\n%s\n\nApplying removes them. To keep them, make the manifest match.", w.ref, problem.Indented(slices.Compact(lines))))
	}
	return err
}
