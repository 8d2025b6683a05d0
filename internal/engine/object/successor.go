package object

import (
	"context"
	"errors"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// CheckSuccessor checks a new object that is to be created once the old one is deleted. Nothing may be
// deleted for a create that is known to be refused, so what CheckCreate only warns of is an error here.
func CheckSuccessor(ctx context.Context, c *session.Cluster, spec Spec, old Record) error {
	c.Expect(spec.Manifest)
	r, in, fit, err := openForCheck(ctx, c, newIntent(spec, nil))
	if fit && in.isKnown() {
		err = trySuccessor(ctx, c, r, in, old)
	}
	return blockDelete(err, old)
}

// CheckSurvivor checks a write to an object that outlasts a replacement in which old is deleted first. It is to
// CheckUpdate what CheckSuccessor is to CheckCreate. The manifest holds no unknowns, and prior is nil for somebody else's object.
func CheckSurvivor(ctx context.Context, c *session.Cluster, spec Spec, prior *Prior, mayReplace bool, old Record) (replace bool, err error) {
	replace, verdict := tryUpdate(ctx, c, spec, prior, mayReplace)
	if errors.Is(verdict, errNotYet) {
		// The apply waits for an object that is being deleted, and then makes it anew.
		return false, report(ctx, verdict)
	}
	return replace, blockDelete(verdict, old)
}

// blockDelete turns any verdict against a write into an error, which says that old stays.
func blockDelete(err error, old Record) error {
	if err == nil || errors.Is(err, cluster.ErrNoAccess) {
		return err
	}
	refused := problem.List(err)[0]
	return problem.New(refused.Summary, "%s\n\n%s is not deleted until its replacement would be accepted. "+
		"A destroy plans that replacement first, unless it is given -refresh=false.", refused.Detail, old.Ref).
		At(refused.Attribute).Because(err)
}

func trySuccessor(ctx context.Context, c *session.Cluster, r remote, in intent, old Record) error {
	_, live, err := locate(ctx, c, recordedIntent(Spec{}, old), wholeObject)
	if err == nil {
		err = dryRunCreate(ctx, c, r, in, live)
	}
	return judge(c, in.subject(r), err, in.verb())
}

// dryRunCreate asks by a dry run whether the server would create the object once old, which may be nil, has gone.
func dryRunCreate(ctx context.Context, c *session.Cluster, r remote, in intent, old map[string]any) error {
	w := in.withPlaceholdersFrom(old).planApply(nil)
	err := r.dryRunPost(ctx, withoutValuesHeldBy(old, w), w.manager())
	switch {
	case apierror.Is(err, apierror.OverQuota) && old != nil:
		// The old object's share comes free. Quota is the last check, so all others have passed.
		return nil
	case !apierror.Is(err, apierror.AlreadyExists):
		return err
	case cluster.RefOf(old).AnyVersion() == in.ref.AnyVersion():
		return nil
	}
	// Names move from one resource to the next when a list under `count` shifts, and that one may not have been refreshed yet.
	other, err := r.get(ctx)
	_, isManaged := c.Manager(in.ref)
	if err != nil || isManaged || ownership.Owned(other, ownership.Named(in.manager())).Any() {
		return err
	}
	return in.planApply(other).checkWritable()
}

// withoutValuesHeldBy returns what is sent, less the ports and addresses that old gives up. Their being taken would mask every other fault.
func withoutValuesHeldBy(old map[string]any, w write) map[string]any {
	held := pathsIn(old, w.kind().Exclusive())
	return morph.Remove(w.sent, slices.DeleteFunc(pathsIn(w.sent, w.kind().Exclusive()), func(path morph.Path) bool {
		value := path.Get(w.sent)
		// A headless Service holds no address, and is another sort of Service without the word.
		isHeadless := value == "None" || payload.Equal(value, []any{"None"})
		return isHeadless || !slices.ContainsFunc(held, func(at morph.Path) bool { return payload.Equal(at.Get(old), value) })
	}))
}
