package sequence

import (
	"fmt"
	"slices"
	"strings"
)

const (
	claimKind    = "PersistentVolumeClaim"
	claimSpec    = `{"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}`
	claimManager = "kube-controller-manager"
	claimPrefix  = "data-"
)

func claimOf(set ref) ref { return ref{"v1", claimKind, set.namespace, claimPrefix + set.name + "-0"} }

// isProvided tells a StatefulSet's claim from one that is configured.
func (r ref) isProvided() bool { return r.kind == claimKind && strings.HasPrefix(r.name, claimPrefix) }

// provideClaim gives a StatefulSet a claim that it owns, as its controller does under whenDeleted: Delete.
// The real one does so only for pods, and at a time of its own, which a replay could not repeat.
func (w *world) provideClaim(set *liveObject) {
	r := claimOf(set.ref)
	w.track(r)
	claim := w.namespace.get(r)
	if claim != nil && slices.Contains(claim.owners, set.uid) {
		return
	}
	owners := parse(w.t, fmt.Sprintf(`[{"apiVersion": %q, "kind": %q, "name": %q, "uid": %q, "controller": true, "blockOwnerDeletion": true}]`,
		set.apiVersion, set.kind, set.name, set.uid))
	if claim != nil && (snapshot{r: claim}).keeps(claim.uid) {
		w.t.Logf("%s adopts %s", set.ref, r)
		w.namespace.set(r, claimManager, "metadata.ownerReferences", owners)
		return
	}
	w.t.Logf("%s gets a new %s", set.ref, r)
	w.namespace.remove(r)
	tree := parse(w.t, fmt.Sprintf(`{"apiVersion": "v1", "kind": %q, "metadata": {"name": %q, "labels": {"app": "store"}}, "spec": %s}`, r.kind, r.name, claimSpec))
	w.namespace.create(r, claimManager, with(tree, pathOf(w.t, "metadata.ownerReferences"), owners))
}
