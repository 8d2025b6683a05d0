package object

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Outcome is what a dry run has shown of a write.
type Outcome int

// The outcomes.
const (
	// Untried means that the server could not be asked: a value is unknown, the user may not write, or a webhook is down or takes no dry run.
	Untried Outcome = iota
	// Inconclusive means that the server did not get to validate the object, as for want of its namespace.
	Inconclusive
	// Accepted means that the write is valid.
	Accepted
	// Refused means that the write is invalid, and that a new object in the old one's place is no way out.
	Refused
	// NeedsNewObject means that the server refuses the change in place as immutable, and would accept a new object.
	NeedsNewObject
)

// Trial is the result of a dry run.
type Trial struct {
	Outcome Outcome
	// Verdict is what to tell the user if the write goes ahead as it is; see [Report].
	Verdict error
	// Immutable names the field that needs a new object, with the server's words.
	Immutable string
}

// trialOf reads the answer to a dry run.
func trialOf(run Outlook, s subject, err error, verb string) Trial {
	trial := Trial{Outcome: Inconclusive, Verdict: judge(run, s, err, verb)}
	switch {
	case err == nil, isConflict(err):
		trial.Outcome = Accepted
	case apierror.Is(err, apierror.Forbidden, apierror.WebhookDown, apierror.NoDryRun):
		trial.Outcome = Untried
	case apierror.Is(err, apierror.Invalid) && trial.Verdict != nil:
		trial.Outcome = Refused
	}
	return trial
}

// DryRunCreate tries a new object, or with Spec.AdoptionID the adoption of one that exists. The manifest may hold unknowns.
func DryRunCreate(ctx context.Context, c Cluster, spec Spec) Trial {
	r, in, fit, err := openForCheck(ctx, c, newIntent(spec, nil))
	if !fit || !in.IsKnown() {
		return in.notTried(err)
	}
	// An object that another resource manages may be deleted before this one is created.
	mayGo := c.IsRecorded(in.ref)
	w := in.planWrite(nil)
	err = r.dryRunPost(ctx, w.sent, w.manager())
	// A manifest that is invalid as a new object may be valid as an update, so read whether the object exists.
	mayAdopt := err != nil && in.AdoptionID != "" && !mayGo
	if !apierror.Is(err, apierror.AlreadyExists) && !mayAdopt {
		return trialOf(c, w.subject(r), err, in.verb())
	}
	if mayGo && in.AdoptionID == "" {
		return Trial{Outcome: Accepted}
	}
	w, err = readAndPlanWrite(ctx, c, r, in)
	if err == nil {
		err = w.guard(ctx, r)
	}
	if err == nil && !mayGo {
		err = dryRunApply(ctx, r, w)
	}
	if w.live != nil && apierror.Is(err, apierror.Invalid) {
		// The object in the way may be gone by the time of the apply.
		return Trial{Outcome: Refused, Verdict: doubt{w.subject(r).explain(err, "adopted")}}
	}
	return trialOf(c, w.subject(r), err, in.verb())
}

// notTried is the trial of a write that was not sent.
func (in intent) notTried(verdict error) Trial {
	if in.IsKnown() {
		return Trial{Outcome: Inconclusive, Verdict: verdict}
	}
	return Trial{Outcome: Untried, Verdict: verdict}
}

// DryRunUpdate tries a write to an object that exists. Prior is nil if the state does not know the object.
func DryRunUpdate(ctx context.Context, c Cluster, spec Spec, prior *Prior) Trial {
	r, in, fit, err := openForCheck(ctx, c, newIntent(spec, prior))
	guessed := !in.IsKnown()
	if !fit || in.Incomplete || (guessed && prior == nil) {
		return in.notTried(err)
	}
	if guessed {
		in = in.withUnknownsFrom(prior.Manifest)
	}
	w, err := readAndPlanWrite(ctx, c, r, in)
	if err == nil {
		err = w.guard(ctx, r)
	}
	if err != nil {
		return trialOf(c, w.subject(r), err, in.verb())
	}

	refused := dryRunApply(ctx, r, w)
	s := w.subject(r)
	switch {
	case guessed && s.immutable(refused) == nil && !errors.Is(refused, cluster.ErrNoAccess):
		// The guess may be at fault.
		return Trial{Outcome: Untried}
	case w.Method == CreateOrPatch && apierror.Is(refused, apierror.Forbidden):
		// hashicorp/kubernetes plans in silence for a user who may not write.
		return Trial{Outcome: Untried}
	case w.live == nil || !apierror.Is(refused, apierror.Invalid):
		return trialOf(c, s, refused, in.verb())
	}
	trial := dryRunAsNew(ctx, c, r, w, refused)
	if guessed && trial.Verdict != nil && !IsDoubt(trial.Verdict) {
		trial.Verdict = doubt{trial.Verdict}
	}
	return trial
}

// dryRunAsNew goes on from an update that is refused as invalid, and tries the write as a new object.
func dryRunAsNew(ctx context.Context, c Cluster, r remote, w write, refused error) Trial {
	in, s := w.intent, w.subject(r)
	if w.AsNew != nil {
		in.body = WithName(w.AsNew, w.ref)
	}
	trial := judgeInvalidUpdate(c, s, refused, dryRunInPlaceOf(ctx, c, r, in, w.live))
	isOurs := w.liveStatus == inherited || (w.liveStatus == managed && w.prior.Record.Describes(w.live))
	if trial.Outcome == NeedsNewObject && !isOurs {
		trial.Outcome = Refused
	}
	return trial
}

func dryRunMergePatch(ctx context.Context, r remote, w write) error {
	if w.live == nil {
		return nil
	}
	_, err := r.update(ctx, w.live, w.sent, cluster.Write{Manager: w.manager(), DryRun: true})
	return err
}

// openForCheck is open, and reports whether the body is fit for a dry run.
func openForCheck(ctx context.Context, c Cluster, in intent) (_ remote, _ intent, fit bool, err error) {
	if !in.knowsKind() {
		return remote{}, in, false, nil
	}
	WarnOfDroppedFields(ctx, c, in.Manifest)
	r, in, err := open(ctx, c, in)
	if err != nil {
		return r, in, false, judge(c, in.subject(r), err, in.verb())
	}
	in.warnOfText(ctx)
	if !c.Redefines(in.kind()) {
		in.warnOfUnknownFields(ctx)
	}
	return r, in, len(in.faults()) == 0, in.judgeFindings(c.Redefines(in.kind()))
}

// withUnknownsFrom puts the old values in place of unknowns. The manifest then still shows an immutable change in what is known.
func (in intent) withUnknownsFrom(old map[string]any) intent {
	in.Manifest = payload.Object(fillIn(in.Manifest, payload.Unknown{}, old))
	in.WriteOnly, in.KeepWriteOnly = nil, true
	return in.withSchema(in.ref, in.schema)
}

// dryRunApply finds out by dry runs whether send would succeed, and warns of what it would remove to that end.
func dryRunApply(ctx context.Context, r remote, w write) error {
	if w.Method == CreateOrPatch {
		return dryRunMergePatch(ctx, r, w)
	}
	_, err := serverSideApply(ctx, r, w, true)
	var conflict error
	if isConflict(err) {
		// A conflict masks every other fault.
		conflict = err
		_, err = r.apply(ctx, w.appliable(), cluster.Write{Manager: w.manager(), Force: true, DryRun: true})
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
	doesMore := err == nil && (len(w.remove) > 0 || w.hasRepeats())
	if doesMore || apierror.Is(err, apierror.Invalid) {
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
