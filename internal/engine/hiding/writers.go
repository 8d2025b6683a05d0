// Package hiding has the rules on hidden values that reach beyond one view: what a resource
// that only looks at an object must hide for the one that writes it, and what the user is told
// of hiding that cannot work. Which values are hidden is for package morph to say.
package hiding

import (
	"slices"
	"strings"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// Writer is what one resource hides of an object that it writes.
type Writer struct {
	Visibility morph.Visibility
	// Manager is the name that it writes under, or ownership.PatchPrefix for a patch that chooses its own.
	Manager string
	// HasWriteOnly says that it also writes values which Visibility does not tell of.
	HasWriteOnly bool
}

func (w Writer) is(manager ownership.Manager) bool {
	return manager.Name == w.Manager || w.Manager == ownership.PatchPrefix && strings.HasPrefix(manager.Name, w.Manager)
}

// Writers holds the writers that a run has come across, by object. It is safe for concurrent use, and its zero value is ready.
// It does not tell clusters apart, which at worst hides a value too many.
type Writers struct {
	mu    sync.Mutex
	byRef map[cluster.Ref][]Writer
}

// Note adds a writer of the object that a manifest names.
func (w *Writers) Note(ref cluster.Ref, writer Writer) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byRef == nil {
		w.byRef = map[cluster.Ref][]Writer{}
	}
	w.byRef[ref.AnyVersion()] = append(w.byRef[ref.AnyVersion()], writer)
}

// writersOf includes those whose manifest leaves the namespace to the connection.
func (w *Writers) writersOf(live map[string]any) []Writer {
	placed := cluster.RefOf(live).AnyVersion()
	bare := placed
	bare.Namespace = ""
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Concat(w.byRef[placed], w.byRef[bare])
}

// Known returns own, with all that the known writers of the object hide.
func (w *Writers) Known(own morph.Visibility, live map[string]any) morph.Visibility {
	for _, writer := range w.writersOf(live) {
		own.Sensitive = slices.Concat(own.Sensitive, writer.Visibility.Sensitive)
		own.Values = slices.Concat(own.Values, writer.Visibility.Values)
	}
	return own
}

// Possible is Known, and also hides every value that a resource has set of which the run does not know what it hides.
// Terraform shows an apply only the resources that change, and never those of another state.
func (w *Writers) Possible(own morph.Visibility, live map[string]any) morph.Visibility {
	writers := w.writersOf(live)
	mayHideMore := func(manager ownership.Manager) bool {
		isKnown := false
		for _, writer := range writers {
			if writer.is(manager) && writer.HasWriteOnly {
				return true
			}
			isKnown = isKnown || writer.is(manager)
		}
		return !isKnown && (manager.Name == object.DefaultManager || ownership.IsPatch(manager.Name))
	}
	visibility := w.Known(own, live)
	visibility.Sensitive = slices.Concat(visibility.Sensitive, ownedValues(live, ownership.Owned(live, mayHideMore), nil))
	return visibility
}

// ownedValues returns the paths of the scalars that are owned, each by itself or as part of an atomic value.
func ownedValues(tree any, owned ownership.Fields, at morph.Path) []morph.Path {
	if !owned.Any() {
		return nil
	}
	var paths []morph.Path
	switch tree := tree.(type) {
	case map[string]any:
		for key, value := range tree {
			paths = append(paths, ownedValues(value, partOf(owned, owned.Field(key)), at.Field(key))...)
		}
	case []any:
		for i, item := range tree {
			paths = append(paths, ownedValues(item, partOf(owned, owned.Item(item)), at.Item(i))...)
		}
	case bool, nil:
	default:
		paths = append(paths, at)
	}
	return paths
}

// partOf returns the ownership of a part. In an atomic value, whoever owns the whole owns each part.
func partOf(whole, part ownership.Fields) ownership.Fields {
	if whole.HasParts() {
		return part
	}
	return whole
}
