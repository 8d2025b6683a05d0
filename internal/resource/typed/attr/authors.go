package attr

import "github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"

// Authors tells who wrote the values at one place of a live object. The server records a write's fields
// before admission runs, so what admission adds has no owner. The zero value tells nothing.
type Authors struct {
	known          bool
	anyone, others ownership.Fields
}

// AuthorsOf reads an object's managedFields. Ours are the managers that the resource itself writes or wrote as.
func AuthorsOf(live map[string]any, ours func(ownership.Manager) bool) Authors {
	wrote := ownership.Owned(live, func(m ownership.Manager) bool { return m.Subresource == "" })
	return Authors{
		known:  wrote.Any(),
		anyone: ownership.Owned(live, ownership.Anyone),
		others: ownership.Owned(live, func(m ownership.Manager) bool { return !ours(m) }),
	}
}

func (a Authors) atField(key string) Authors {
	// Report no authors for the namespace, because the server records no owner for the fields that identify the object.
	if key == "namespace" {
		return Authors{}
	}
	return Authors{a.known, a.anyone.Field(key), a.others.Field(key)}
}

func (a Authors) atItem(item any) Authors {
	return Authors{a.known, a.anyone.Item(item), a.others.Item(item)}
}

// hasNoOwner reports whether the value is sure to be one that no client sent.
func (a Authors) hasNoOwner() bool { return a.known && !a.anyone.Any() }

// isOnlyOurs reports whether no other client has written to the value.
func (a Authors) isOnlyOurs() bool { return a.known && !a.others.Any() }

// forChildren returns the authors to use for the fields inside the value. Nothing is known about the fields of a value
// that is owned atomically.
func (a Authors) forChildren() Authors {
	if a.anyone.Any() && !a.anyone.HasParts() {
		return Authors{}
	}
	return a
}
