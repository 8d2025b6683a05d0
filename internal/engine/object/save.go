package object

import (
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Save is a typed resource's write: a plain create, or an update of just what differs between the prior manifest and the new one.
// Unlike an apply it leaves every other value as it is, takes repeated list keys, and can do without the right to patch.
// The manifests must be ready to send, since no schema is fetched.
type Save struct {
	Spec
	// Prior is nil for a new object.
	Prior *Prior
}

// Run creates the object or updates it, making it anew if it is gone. With an error there is a result only if a new object may have been made.
func (s Save) Run(ctx context.Context, c *session.Cluster) (*Result, error) {
	if err := checkSameObject(s.Manifest, s.Prior); err != nil {
		return nil, err
	}
	Announce(c, s.Spec, s.Prior)
	in := newIntent(s.Spec, s.Prior)
	return retry(ctx, c, in, func(bool) (*Result, error) {
		defer c.Lock(in.ref)()
		r, w, err := readAndPlanMergePatch(ctx, c, in)
		var result *Result
		if err == nil {
			result, err = save(ctx, r, w)
		}
		return result, w.subject(r).explain(err, in.verb())
	})
}

// Check is CheckUpdate for a save. Anew is the manifest of the object that would take the old one's place.
// A user who may plan but not write learns nothing from it.
func (s Save) Check(ctx context.Context, c *session.Cluster, anew map[string]any) (replace bool, err error) {
	in := newIntent(s.Spec, s.Prior)
	r, w, err := readAndPlanMergePatch(ctx, c, in)
	if err == nil && w.live != nil {
		_, err = r.update(ctx, w.live, w.sent, cluster.Write{Manager: w.manager(), DryRun: true})
	}
	switch {
	case apierror.Is(err, apierror.Forbidden):
		return false, nil
	case w.live == nil || !apierror.Is(err, apierror.Invalid):
		return false, report(ctx, judge(c, w.subject(r), err, in.verb()))
	}
	w.body = WithName(anew, w.ref)
	replace, err = weighReplacement(ctx, c, r, w, err, true)
	return replace, report(ctx, err)
}

// readAndPlanMergePatch is open and find for a manifest that needs no conversion.
func readAndPlanMergePatch(ctx context.Context, c *session.Cluster, in intent) (remote, write, error) {
	handle, err := c.Open(ctx, in.ref)
	r := remote{handle, in.redactor()}
	if err != nil {
		return r, write{intent: in}, err
	}
	in.ref, in.body = handle.Ref, WithName(in.Manifest, handle.Ref)
	live, err := r.get(ctx)
	w := in.planMergePatch(live)
	if err != nil {
		return r, w, err
	}
	return r, w, w.checkWritable()
}

// planMergePatch works out the whole object that a save leaves.
func (in intent) planMergePatch(live map[string]any) write {
	w := write{intent: in, live: live, liveStatus: liveStatusOf(in.prior, live), sent: in.body}
	if live == nil {
		return w
	}
	if in.prior != nil {
		w.before = WithName(in.prior.Manifest, in.ref)
	}
	w.sent = payload.Object(morph.Rebase(live, w.before, in.body))
	if w.liveStatus == inherited {
		w.sent = withAdoptionID(w.sent, "")
	}
	w.sent = morph.Remove(w.sent, outdatedMirrors(live, w.sent))
	return w
}

// outdatedMirrors returns the server's copy of a field that changes. Left in place, it brings a dropped value back.
func outdatedMirrors(live, wanted map[string]any) []morph.Path {
	name, alias, has := kinds.Of(live).Mirrored()
	if !has || morph.KnownPath(name).Get(live) == morph.KnownPath(name).Get(wanted) {
		return nil
	}
	return []morph.Path{morph.KnownPath(alias)}
}

func save(ctx context.Context, r remote, w write) (_ *Result, err error) {
	var answer map[string]any
	if how := (cluster.Write{Manager: w.manager()}); w.live == nil {
		answer, err = r.create(ctx, w.sent, how)
	} else {
		answer, err = r.update(ctx, w.live, w.sent, how)
	}
	return resultFromResponse(ctx, r, w, answer, err)
}
