package sequence

import "slices"

// A scenario is a resource and the kinds of its objects. Each seed makes one sequence of it for each way of sharing.
type scenario struct {
	name     string
	resource resource
	// subjects that come after a Namespace live in it.
	subjects []subject
	sharings []sharing
}

// scenariosOf has the bundles first: they are the longest, and mostly wait for a Namespace to go.
func scenariosOf(served []subject) []scenario {
	known := slices.Concat(served, []subject{namespaceSubject, claimSubject})
	all := []scenario{
		bundleOf("NamespaceBundle", unshared, known, "Secret", namespaceKind, "ConfigMap", claimKind, "StatefulSet"),
		bundleOf("MixedBundle", computed, known, "ConfigMap", claimKind, "StatefulSet", "Deployment", "Service", "Typed"),
	}
	for _, subj := range served {
		all = append(all, scenario{subj.kind, manifestResource{}, []subject{subj}, []sharing{unshared, computed, ignored}})
	}
	return all
}

// bundleOf takes one way of sharing, which cannot be ignore_changes: that does not reach into a text.
func bundleOf(name string, how sharing, known []subject, kinds ...string) scenario {
	var members []subject
	var shared []knob
	for _, kind := range kinds {
		subj := known[slices.IndexFunc(known, func(s subject) bool { return s.kind == kind })]
		subj.writeOnly = "" // A bundle has no write-only argument.
		members, shared = append(members, subj), append(shared, subj.shared...)
	}
	return scenario{name, bundleResource{shared}, members, []sharing{how}}
}

func (sc scenario) objects() []*object {
	var all []*object
	var home *object
	for _, subj := range sc.subjects {
		o := &object{subject: subj, home: home}
		all = append(all, o)
		if subj.kind == namespaceKind {
			home = o
		}
	}
	return all
}
