package object

import (
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// planMergePatch works out the whole object that a write by CreateOrPatch leaves.
func (in intent) planMergePatch(live map[string]any) write {
	w := write{intent: in, live: live, liveStatus: in.liveStatusOf(live), sent: in.body}
	if live == nil && in.AsNew != nil {
		w.body = WithName(in.AsNew, in.ref)
		w.sent = w.body
	}
	if live == nil {
		return w
	}
	if in.prior != nil {
		w.before = WithName(in.prior.Manifest, in.ref)
	}
	w.sent = payload.Object(morph.Rebase(live, w.before, in.body))
	if isHandOff(ownerAnnotationOf(live)) {
		w.sent = withOwnerAnnotation(w.sent, "")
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

func createOrPatch(ctx context.Context, r remote, w write) (_ *Result, err error) {
	var answer map[string]any
	if how := (cluster.Write{Manager: w.manager()}); w.live == nil {
		answer, err = r.create(ctx, w.sent, how)
	} else {
		answer, err = r.update(ctx, w.live, w.sent, how)
	}
	return resultFromResponse(ctx, r, w, answer, err)
}
