package object

import (
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// rollout is what a write has changed in the part of an object that its controller rolls out.
type rollout struct {
	// path leads to that part. It is nil if the write has changed nothing there.
	path          morph.Path
	before, after any
	// changed are the paths, within a pod template, at which the write has set another value.
	changed []morph.Path
	schema  *openapi.Schema
	// outdatedStatus is the status that the object had when it was written.
	outdatedStatus map[string]any
}

// rolloutOf compares the server's answer with the object as it was. A new object has nothing to go back to.
func (w write) rolloutOf(answer map[string]any) rollout {
	path := morph.KnownPath(strings.TrimSuffix(w.kind().PodSpec(), ".spec"))
	if !w.kind().BuiltIn() {
		path = morph.PathOf("spec")
	}
	if path == nil || w.live == nil || payload.Equal(path.Get(w.live), path.Get(answer)) {
		return rollout{}
	}
	r := rollout{path: path, before: path.Get(w.live), after: path.Get(answer), schema: path.Schema(w.schema)}
	r.outdatedStatus = payload.Object(w.live, "status")
	if w.kind().MakesPods() {
		computed := morph.Resolve(w.Computed, answer)
		r.changed = slices.DeleteFunc(r.pathsNotIn(r.before), func(inner morph.Path) bool { return morph.AnyCovers(computed, slices.Concat(path, inner)) })
	}
	return r
}

// pathsNotIn returns the paths of the rolled out part at which another version of it has something else.
func (r rollout) pathsNotIn(other any) []morph.Path {
	var paths []morph.Path
	for _, difference := range morph.NewBaseline(payload.Object(r.after), payload.Object(other), r.schema).Differences {
		paths = append(paths, difference.Path)
	}
	return paths
}

// isUndoneIn reports whether the live object is back at what it had, or has lost a value that the write has set.
// What others add meanwhile, as `kubectl rollout restart` does, undoes nothing.
func (r rollout) isUndoneIn(live map[string]any) bool {
	if r.path == nil {
		return false
	}
	now := r.path.Get(live)
	if payload.Equal(now, r.before) {
		return true
	}
	isLost := func(path morph.Path) bool {
		return containsPath(r.changed, path) && !hasAllItemsOf(path.Get(now), path.Get(r.after))
	}
	return len(r.changed) > 0 && slices.ContainsFunc(r.pathsNotIn(now), isLost)
}

// hasAllItemsOf reports whether a list has only gained items. It is false for any other value.
func hasAllItemsOf(list, earlier any) bool {
	isMissing := func(wanted any) bool { return !payload.Contains(payload.List(list), wanted) }
	return payload.List(earlier) != nil && !slices.ContainsFunc(payload.List(earlier), isMissing)
}
