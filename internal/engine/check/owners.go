package check

import (
	"errors"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// fate is what becomes of an object when another is deleted.
type fate int

const (
	survives fate = iota
	// goesAnyway is for an object that is gone already, or that the run deletes for another reason.
	goesAnyway
	goesAlong
)

// ownerGraph finds the dependents of one object, as the garbage collector does. It works upwards, from an object to its owners.
type ownerGraph struct {
	// root is the object that is deleted.
	root object.Record
	// read returns an object's metadata, or nil if it does not exist.
	read func(cluster.Ref) (map[string]any, error)
	// crdOf returns the name of the CRD of an object's kind, or "".
	crdOf     func(cluster.Ref) string
	isLeaving func(uid string) bool

	fates map[string]fate
	// unread is the failure to read an owner, which then counts as surviving.
	unread error
}

// takes reports whether a live object is deleted together with the root.
func (g *ownerGraph) takes(live map[string]any) bool {
	return payload.Meta(live, "uid") != g.root.UID && g.fateOf(live) == goesAlong
}

func (g *ownerGraph) fateOf(live map[string]any) fate {
	uid := payload.Meta(live, "uid")
	if uid == g.root.UID {
		return goesAlong
	}
	if known, seen := g.fates[uid]; seen {
		return known
	}
	if g.fates == nil {
		g.fates = map[string]fate{}
	}
	// Objects that own one another keep one another.
	g.fates[uid] = survives
	found := g.fateByContainers(cluster.RefOf(live))
	if found != goesAlong {
		found = max(found, g.fateByOwners(live))
	}
	if found == survives && g.isLeaving(uid) {
		found = goesAnyway
	}
	g.fates[uid] = found
	return found
}

// fateByOwners follows the rule that an object goes when its last owner has.
func (g *ownerGraph) fateByOwners(live map[string]any) fate {
	found := survives
	for _, reference := range payload.List(live, "metadata", "ownerReferences") {
		owner := g.fateOfOwner(reference, payload.Meta(live, "namespace"))
		if owner == survives {
			return survives
		}
		found = max(found, owner)
	}
	return found
}

func (g *ownerGraph) fateOfOwner(reference any, namespace string) fate {
	uid := payload.Text(reference, "uid")
	if uid == g.root.UID {
		return goesAlong
	}
	owner, err := g.read(cluster.Ref{
		APIVersion: payload.Text(reference, "apiVersion"), Kind: payload.Text(reference, "kind"), Namespace: namespace, Name: payload.Text(reference, "name"),
	})
	switch {
	case errors.Is(err, cluster.ErrNoKind):
		// The garbage collector waits for a kind that it cannot look up.
		return survives
	case err != nil:
		g.unread = err
		return survives
	case payload.Meta(owner, "uid") != uid:
		return goesAnyway
	}
	return g.fateOf(owner)
}

// fateByContainers follows the rule that an object goes with its Namespace and with its CRD. Only a cluster-scoped root can take those.
func (g *ownerGraph) fateByContainers(ref cluster.Ref) fate {
	if g.root.Ref.Namespace != "" {
		return survives
	}
	var containers []cluster.Ref
	if ref.Namespace != "" {
		containers = append(containers, cluster.Ref{APIVersion: namespaces.APIVersion, Kind: namespaces.Kind, Name: ref.Namespace})
	}
	if name := g.crdOf(ref); name != "" {
		containers = append(containers, cluster.Ref{APIVersion: crds.APIVersion, Kind: crds.Kind, Name: name})
	}
	for _, container := range containers {
		if container.AnyVersion() == g.root.Ref.AnyVersion() {
			return goesAlong
		}
		// A Namespace or CRD seldom has an owner, so it counts as having none if it cannot be read.
		if live, _ := g.read(container); live != nil && g.fateOf(live) == goesAlong {
			return goesAlong
		}
	}
	return survives
}

// isEphemeral reports whether a PVC is a pod's scratch volume, which is made to go with the pod.
func isEphemeral(live map[string]any) bool {
	return kinds.Of(live) == kinds.PVC && slices.ContainsFunc(payload.List(live, "metadata", "ownerReferences"), func(owner any) bool {
		return payload.Text(owner, "kind") == kinds.Pod.Name && strings.HasPrefix(payload.Meta(live, "name"), payload.Text(owner, "name")+"-")
	})
}

func isTerminating(live map[string]any) bool { return payload.Meta(live, "deletionTimestamp") != "" }
