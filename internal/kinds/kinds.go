// Package kinds holds what the provider knows about Kubernetes' own kinds
// without asking a cluster. Plans are built from it, so that they come out the
// same whether or not the cluster exists yet.
package kinds

import (
	"slices"
	"strings"
)

// Kind is a kind within its API group, in any version. The core group is "".
type Kind struct{ Group, Name string }

// Kinds that more than one package treats specially.
var (
	Secret    = Kind{"", "Secret"}
	Namespace = Kind{"", "Namespace"}
	CRD       = Kind{"apiextensions.k8s.io", "CustomResourceDefinition"}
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
	apiVersion, _ := object["apiVersion"].(string)
	kind, _ := object["kind"].(string)
	return Named(apiVersion, kind)
}

// BuiltIn reports whether Kubernetes itself defines the kind's group, so that no CRD can change it.
func (k Kind) BuiltIn() bool {
	// A CRD's group must have a dot.
	return !strings.Contains(k.Group, ".") || slices.Contains(builtInGroups, k.Group)
}

// ClusterWide reports whether the kind is built in and has no namespace.
func (k Kind) ClusterWide() bool { return table[k].clusterWide }

// Precious reports whether deleting an object of the kind loses data or other
// objects, so that only the user may decide to replace it.
func (k Kind) Precious() bool { return table[k].precious }

// TopLevel returns the kind's top-level keys other than apiVersion, kind and metadata.
func (k Kind) TopLevel() []string {
	if keys := table[k].topLevel; keys != "" {
		return strings.Fields(keys)
	}
	return []string{"spec", "status"}
}

// Derived returns the fields that the server works out from other fields.
func (k Kind) Derived() []Derivation { return table[k].derived }

// Bulky returns the paths that are too large to be worth showing twice.
func (k Kind) Bulky() []string { return table[k].bulky }

// Derivation says that a change at or below From may change each path in To.
type Derivation struct {
	From string
	To   []string
}
