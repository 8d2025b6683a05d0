// Package kinds holds what the provider knows about Kubernetes' own kinds
// without asking a cluster. Plans are built from it, so that they come out the
// same whether or not the cluster exists yet.
package kinds

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Kind is a kind within its API group, in any version. The core group is "".
type Kind struct{ Group, Name string }

// Kinds that more than one package treats specially.
var (
	Secret      = Kind{"", "Secret"}
	Namespace   = Kind{"", "Namespace"}
	PVC         = Kind{"", "PersistentVolumeClaim"}
	PV          = Kind{"", "PersistentVolume"}
	Pod         = Kind{"", "Pod"}
	Service     = Kind{"", "Service"}
	StatefulSet = Kind{"apps", "StatefulSet"}
	Job         = Kind{"batch", "Job"}
	CRD         = Kind{"apiextensions.k8s.io", "CustomResourceDefinition"}
)

// Named returns the kind that an apiVersion and a kind name stand for.
func Named(apiVersion, kind string) Kind {
	group, _, found := strings.Cut(apiVersion, "/")
	if !found {
		group = ""
	}
	return Kind{group, kind}
}

// Of returns the kind of an object or manifest.
func Of(object map[string]any) Kind {
	return Named(payload.Text(object, "apiVersion"), payload.Text(object, "kind"))
}

// DefinedBy returns the kind that a CRD defines.
func DefinedBy(crd map[string]any) Kind {
	return Kind{payload.Text(crd, "spec", "group"), payload.Text(crd, "spec", "names", "kind")}
}

// BuiltIn reports whether Kubernetes itself defines the kind's group, so that no CRD can change it.
func (k Kind) BuiltIn() bool {
	// A CRD's group must have a dot.
	return !strings.Contains(k.Group, ".") || slices.Contains(builtInGroups, k.Group)
}

// ClusterScoped reports whether the kind is built in and has no namespace.
func (k Kind) ClusterScoped() bool { return table[k].clusterScoped }

// HoldsData reports whether deleting an object of the kind loses data or other
// objects, so that only the user may decide to replace it.
func (k Kind) HoldsData() bool { return table[k].holdsData }

// Scalable reports whether the kind is built in and has spec.replicas, which an autoscaler may set.
func (k Kind) Scalable() bool { return table[k].scalable }

// TopLevel returns the kind's top-level keys other than apiVersion, kind and metadata.
func (k Kind) TopLevel() []string {
	if keys := table[k].topLevel; keys != "" {
		return strings.Fields(keys)
	}
	return []string{"spec", "status"}
}

// Derived returns the fields that the server works out from other fields.
func (k Kind) Derived() []Derivation {
	derived := slices.Clip(table[k].derived)
	if name, alias, has := k.Mirrored(); has {
		derived = append(derived, Derivation{name, []string{alias}}, Derivation{alias, []string{name}})
	}
	return derived
}

// PodSpec returns the path of the kind's pod spec, or "".
func (k Kind) PodSpec() string { return table[k].podSpec }

// Mirrored returns a field and its deprecated alias, each of which the server fills in from the other.
func (k Kind) Mirrored() (name, alias string, has bool) {
	podSpec := table[k].podSpec
	return podSpec + ".serviceAccountName", podSpec + ".serviceAccount", podSpec != ""
}

// Assigned returns the fields that the cluster fills in, once and for all, where they are left blank.
func (k Kind) Assigned() []string { return table[k].assigned }

// Exclusive returns the fields whose values no two objects can have at once.
func (k Kind) Exclusive() []string { return table[k].exclusive }

// Narrowed returns the label selectors to which a managed cluster adds requirements of its own.
func (k Kind) Narrowed() []string { return table[k].narrowed }

// Bookkeeping returns the annotations that the kind's controller keeps for itself, and that an exported manifest has by accident.
func (k Kind) Bookkeeping() []string { return table[k].bookkeeping }

// Contents says what is always deleted together with an object of the kind, or is "".
func (k Kind) Contents() string { return table[k].contents }

// DeletesPVCs reports whether an object is a StatefulSet whose PVCs are deleted with it.
func DeletesPVCs(object map[string]any) bool {
	return Of(object) == StatefulSet && payload.Text(object, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete"
}

// OrderMatters reports whether the lists under that key, in any kind, merge by key and yet mean something else in another order.
func OrderMatters(key string) bool { return slices.Contains(orderedLists, key) }

// Bulky returns the paths that are too large to be worth showing twice.
func (k Kind) Bulky() []string { return table[k].bulky }

// Derivation says that a change at or below From may change each path in To.
type Derivation struct {
	From string
	To   []string
}

// NodePorts returns the node ports that a Service asks for by number. It is empty for any other kind.
func NodePorts(object map[string]any) []int {
	if Of(object) != Service {
		return nil
	}
	texts := []string{payload.Text(object, "spec", "healthCheckNodePort")}
	for _, port := range payload.List(object, "spec", "ports") {
		texts = append(texts, payload.Text(port, "nodePort"))
	}
	var ports []int
	for _, text := range texts {
		if port, err := strconv.Atoi(text); err == nil && port != 0 {
			ports = append(ports, port)
		}
	}
	return ports
}

// DeletesPVCsWhenScaled reports whether a StatefulSet deletes the PVCs of the replicas that it loses.
func DeletesPVCsWhenScaled(set map[string]any) bool {
	return payload.Text(set, "spec", "persistentVolumeClaimRetentionPolicy", "whenScaled") == "Delete"
}
