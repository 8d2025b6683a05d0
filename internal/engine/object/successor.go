package object

import (
	"cmp"
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// This file tries a new object while the object that it replaces still exists.

// DryRunSuccessor tries a new object that is to be created once the old one is deleted.
func DryRunSuccessor(ctx context.Context, c Cluster, spec Spec, old Prior) Trial {
	if spec.AsNew != nil {
		spec.Manifest = spec.AsNew
	}
	r, in, fit, err := openForCheck(ctx, c, newIntent(spec, nil))
	if !fit || !in.IsKnown() {
		return in.notTried(err)
	}
	_, live, err := locate(ctx, c, recordedIntent(Spec{}, old.Record), wholeObject)
	if err == nil {
		err = dryRunInPlaceOf(ctx, c, r, in, live)
	}
	mayGoAhead := err == nil || apierror.Is(err, apierror.NoDryRun)
	if mayGoAhead && live != nil && in.Guard != nil {
		sent := in.withPlaceholdersFrom(live).planWrite(nil).sent
		guardErr := in.Guard(ctx, Preview{
			Ref: old.Record.Ref, Schema: in.schema, Live: live, Manager: in.manager(), Replaces: true,
			After: func() map[string]any { return sent },
		})
		err = cmp.Or(guardErr, err)
	}
	return trialOf(c, in.subject(r), err, in.verb())
}

// DryRunKnownValues tries a successor that has unknown values, with the old object's values in their place.
// The guess may be at fault, so the trial is a refusal only if the server objects to a value that is known.
func DryRunKnownValues(ctx context.Context, c Cluster, spec Spec, old Prior) Trial {
	_, in, fit, err := openForCheck(ctx, c, newIntent(spec, nil))
	if !fit {
		return in.notTried(err)
	}
	guess := spec
	guess.Manifest = payload.Object(fillIn(spec.Manifest, payload.Unknown{}, WithName(old.Manifest, old.Record.Ref)))
	guess.WriteOnly = nil
	r, in, err := open(ctx, c, newIntent(guess, nil))
	if err == nil {
		w := in.planWrite(nil)
		err = r.dryRunPost(ctx, w.sent, w.manager())
	}
	isKnownFault := func(cause apierror.Cause) bool { return blamesKnownValue(cause, spec) }
	if !apierror.Is(err, apierror.Invalid) || !slices.ContainsFunc(apierror.Of(err).Causes, isKnownFault) {
		return Trial{Outcome: Untried}
	}
	return trialOf(c, in.subject(r), err, in.verb())
}

// blamesKnownValue reports whether a cause is about one value that the manifest has, and not about how that fits with an unknown one.
func blamesKnownValue(cause apierror.Cause, spec Spec) bool {
	aboutOneValue := []metav1.CauseType{metav1.CauseTypeFieldValueInvalid, metav1.CauseTypeFieldValueNotSupported, metav1.CauseTypeTooLong}
	path := cause.Path()
	value := path.Get(spec.Manifest)
	switch {
	case len(path) == 0, value == nil, !payload.Known(value), !slices.Contains(aboutOneValue, cause.Type):
		return false
	case metadataPath.Covers(path):
		return true
	}
	// An incomplete manifest leaves its unknown values out, so nothing tells which values have one beside them.
	_, isScalar := payload.Spell(value)
	siblings := payload.Object(path[:len(path)-1].Get(spec.Manifest))
	return isScalar && !spec.Incomplete && !slices.ContainsFunc(slices.Collect(maps.Values(siblings)), isUnknown)
}

// dryRunInPlaceOf asks whether the server would create the object once old, which may be nil, is deleted.
func dryRunInPlaceOf(ctx context.Context, c Cluster, r remote, in intent, old map[string]any) error {
	w := in.withPlaceholdersFrom(old).planWrite(nil)
	err := r.dryRunPost(ctx, withoutValuesHeldBy(old, w), w.manager())
	switch {
	case apierror.Is(err, apierror.OverQuota) && old != nil:
		return checkQuotaInPlaceOf(ctx, r, w, old)
	case apierror.Is(err, apierror.NoDryRun) && validatesBeforeWebhook(ctx, r, w, old):
		return nil
	case !apierror.Is(err, apierror.AlreadyExists):
		return err
	case cluster.RefOf(old).AnyVersion() == in.ref.AnyVersion():
		return nil
	}
	// Names move from one resource to the next when a list under `count` shifts, and the next resource may not have been refreshed yet.
	other, err := r.get(ctx)
	if err != nil || c.IsRecorded(in.ref) || ownership.Owned(other, ownership.Named(in.manager())).Any() {
		return err
	}
	return in.planWrite(other).checkWritable()
}

// validatesBeforeWebhook reports whether the server validates the object before it asks the webhook that takes no dry run.
// It does if it refuses the same body as an update, and the new object has then passed validation.
func validatesBeforeWebhook(ctx context.Context, r remote, w write, old map[string]any) bool {
	return apierror.Is(dryRunOver(ctx, r, w, old), apierror.Invalid)
}

// dryRunOver tries a new object's body as an update of the old one. It is nil if they have different names.
func dryRunOver(ctx context.Context, r remote, w write, old map[string]any) error {
	if cluster.RefOf(old).AnyVersion() != w.ref.AnyVersion() {
		return nil
	}
	_, err := r.update(ctx, old, payload.Object(morph.Merge(old, w.sent, w.schema)), cluster.Write{Manager: w.manager(), DryRun: true})
	return err
}

// checkQuotaInPlaceOf goes on from a create that only quota refuses, which is the server's last check. The old object's share comes free.
// An update is charged with just the difference, so its dry run tells whether that is enough.
func checkQuotaInPlaceOf(ctx context.Context, r remote, w write, old map[string]any) error {
	if err := dryRunOver(ctx, r, w, old); apierror.Is(err, apierror.OverQuota) {
		return err
	}
	return nil
}

// withoutValuesHeldBy returns what is sent, less the ports and addresses that old gives up. Their being taken would mask every other fault.
func withoutValuesHeldBy(old map[string]any, w write) map[string]any {
	return morph.Remove(w.sent, sharedExclusivePaths(w.sent, old))
}

// AsksForExclusiveValue reports whether a manifest names a port or an address that only one object can have.
func AsksForExclusiveValue(manifest map[string]any) bool {
	return HoldsValueWantedBy(manifest, manifest)
}

// HoldsValueWantedBy reports whether a live object has a port or an address that the manifest asks for.
func HoldsValueWantedBy(live, manifest map[string]any) bool {
	return len(sharedExclusivePaths(manifest, live)) > 0
}

// sharedExclusivePaths returns the paths at which wanted asks for a port or an address that holder has.
func sharedExclusivePaths(wanted, holder map[string]any) []morph.Path {
	patterns := kinds.Of(wanted).Exclusive()
	held := pathsIn(holder, patterns)
	return slices.DeleteFunc(pathsIn(wanted, patterns), func(path morph.Path) bool {
		value := path.Get(wanted)
		// A headless Service holds no address, and is another sort of Service without the word.
		isHeadless := value == "None" || payload.Equal(value, []any{"None"})
		isHeld := slices.ContainsFunc(held, func(at morph.Path) bool { return payload.Equal(at.Get(holder), value) })
		return isHeadless || morph.IsZero(value) || !isHeld
	})
}
