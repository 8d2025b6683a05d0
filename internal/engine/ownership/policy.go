package ownership

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// Policy decides from which field managers a write may take fields. Every resource type uses it.
type Policy struct {
	// Manager is the field manager that we write as. Former is the field manager of our last write, if any.
	Manager, Former string
	// Force is the user's force_conflicts.
	Force *bool
	// Yields reports whether a manager's fields are taken when force_conflicts is not set.
	Yields func(name string) bool
	// TakesOverFields says that the object is being adopted or imported, and an earlier tool still owns its fields.
	TakesOverFields bool
	// Predecessors, if set, picks further managers whose fields are to become ours.
	Predecessors func(Manager) bool
}

// Forces reports whether every conflict is forced.
func (p Policy) Forces() bool { return p.Force != nil && *p.Force }

// Replaces reports whether all of a manager's fields are to become ours.
func (p Policy) Replaces(m Manager) bool {
	wasOurs := p.Former != "" && p.Former != p.Manager && Is(p.Former)(m)
	isEarlierTool := p.TakesOverFields && IsTool(m)
	isPredecessor := p.Predecessors != nil && p.Predecessors(m)
	return wasOurs || isEarlierTool || isPredecessor || m.Name == StandIn
}

// Ours reports whether a manager's fields are ours, or are about to be.
func (p Policy) Ours(m Manager) bool { return Is(p.Manager)(m) || p.Replaces(m) }

// StopsAt reports whether a conflict with the manager of that name stops a write.
func (p Policy) StopsAt(live map[string]any, name string) bool {
	wasOurs := name == p.Former && name != p.Manager
	if p.Forces() || wasOurs || p.takesOverFrom(live, name) {
		return false
	}
	return p.Force != nil || !p.Yields(name)
}

// takesOverFrom reports whether the takeover will move the named manager's fields to us, which ends the conflict. A dry
// run comes before the takeover, so the dry run still reports the conflict.
func (p Policy) takesOverFrom(live map[string]any, name string) bool {
	writers := []Manager{{Name: name}, {Name: name, Applies: true}}
	if slices.ContainsFunc(writers, p.Replaces) {
		return true
	}
	return p.TakesOverFields && slices.ContainsFunc(writers, Contributors(live))
}

// Conflict is a field that another manager has set to another value.
type Conflict struct {
	// Path is the field's path in the body. If the body has no such field, Path is nil and Field has the server's name
	// for the field.
	Path    morph.Path
	Field   string
	Manager string
}

// Conflicts is the error of a write that field manager conflicts have stopped.
type Conflicts []Conflict

func (Conflicts) Error() string { return "another manager has set fields to other values" }

// Stopping returns the conflicts that stop a write, or nil if it may be forced.
func (p Policy) Stopping(live map[string]any, all Conflicts) error {
	stopping := slices.DeleteFunc(slices.Clone(all), func(c Conflict) bool { return !p.StopsAt(live, c.Manager) })
	if len(stopping) == 0 {
		return nil
	}
	return stopping
}
