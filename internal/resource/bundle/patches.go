package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// objectPatch is one item of the `patches` argument.
type objectPatch struct {
	where string
	tree  map[string]any
}

// parsePatches reports whether it is known which objects the patches name. A null item is no patch, so that one can be conditional.
func parsePatches(tree any) (patches []objectPatch, known bool, err error) {
	items, isList := tree.([]any)
	if !isList && tree != nil && !isUnknown(tree) {
		return nil, false, problem.New("Invalid patch", "patches must be a list of objects, each with apiVersion, kind and metadata.name. Put [ and ] around a single one.")
	}
	known = !isUnknown(tree)
	var faults []error
	for i, item := range items {
		if item == nil {
			continue
		}
		patch := objectPatch{fmt.Sprintf("patches[%d]", i), payload.Object(item)}
		if _, isText := item.(string); patch.tree == nil && !isText && !isUnknown(item) {
			faults = append(faults, problem.New("Invalid patch", "%s must be one object with apiVersion, kind and metadata.name. Join lists of patches with concat().", patch.where))
		} else if err := object.CheckName(item, patch.where, ""); err != nil {
			faults = append(faults, problem.New("Invalid patch", "%w", err))
		}
		known = known && !slices.ContainsFunc(object.NamePaths, func(path morph.Path) bool { return isUnknownAt(item, path.Keys()...) })
		patches = append(patches, patch)
	}
	return patches, known, errors.Join(faults...)
}

func isUnknown(tree any) bool { return tree == payload.Unknown{} }

// isUnknownAt reports whether the value under the keys, or an object on the way to it, is unknown.
func isUnknownAt(tree any, keys ...string) bool {
	if isUnknown(tree) {
		return true
	}
	return len(keys) > 0 && isUnknownAt(payload.At(tree, keys[0]), keys[1:]...)
}

// patched returns the documents with the patches merged in, in their order.
func patched(documents []change.Desired, patches []objectPatch) ([]change.Desired, error) {
	result := slices.Clone(documents)
	var faults []error
	for _, patch := range patches {
		at, err := patch.target(documents)
		if err == nil {
			result[at], err = withPatch(result[at], patch, documents)
		}
		if err != nil {
			faults = append(faults, err)
		}
	}
	return result, errors.Join(faults[:min(len(faults), mostFaults)]...)
}

// target returns the position of the only document that the patch names. The API version plays no part, as in the keys of `objects`.
func (p objectPatch) target(documents []change.Desired) (int, error) {
	var named []int
	for i, document := range documents {
		if p.names(document) {
			named = append(named, i)
		}
	}
	switch picked := slices.DeleteFunc(slices.Clone(named), func(i int) bool { return !p.hasEventsOf(documents[i]) }); {
	case len(named) == 0:
		return 0, p.namesNone(documents)
	case len(named) == 1:
		return named[0], nil
	case len(picked) == 1:
		return picked[0], nil
	}
	return 0, p.namesSeveral(documents, named)
}

func (p objectPatch) names(document change.Desired) bool {
	ref := cluster.RefOf(p.tree)
	inNamespace := ref.Namespace == "" || ref.Namespace == document.Ref.Namespace || ref.GroupKind().ClusterScoped()
	return inNamespace && ref.GroupKind() == document.Ref.GroupKind() && nameOf(p.tree) == nameOf(document.Manifest)
}

func nameOf(manifest map[string]any) string {
	return cmp.Or(payload.Meta(manifest, "name"), payload.Meta(manifest, "generateName")+"*")
}

// hasEventsOf reports whether the patch spells out the document's hook annotation, or null for none. That tells a hook from its namesakes.
func (p objectPatch) hasEventsOf(document change.Desired) bool {
	events, stated := payload.Object(p.tree, "metadata", "annotations")[change.HookAnnotation]
	return stated && payload.Equal(events, payload.At(document.Manifest, "metadata", "annotations", change.HookAnnotation))
}

func (p objectPatch) object() cluster.Ref {
	ref := cluster.RefOf(p.tree)
	ref.Name = nameOf(p.tree)
	return ref
}

func (p objectPatch) namesNone(documents []change.Desired) error {
	ref := p.object()
	var namesakes, names []string
	for _, document := range documents {
		switch name := nameOf(document.Manifest); {
		case name == ref.Name:
			namesakes = append(namesakes, describeName(document))
		case document.Ref.GroupKind() == ref.GroupKind():
			names = append(names, name)
		}
	}
	hint := problem.Suggest(ref.Name, names)
	if len(namesakes) > 0 {
		hint = " These have that name:\n\n" + problem.Indented(namesakes)
	}
	return problem.New("A patch names no object", "%s is for %s in %s, which yaml does not have. "+
		"Correct the patch's apiVersion, kind, name or namespace, or remove it.%s", p.where, ref, ref.APIVersion, hint)
}

func (p objectPatch) namesSeveral(documents []change.Desired, named []int) error {
	var lines []string
	advice := fmt.Sprintf("To choose, give the patch that object's annotation %q, or null there for the one that is no hook.", change.HookAnnotation)
	for _, i := range named {
		lines = append(lines, describeName(documents[i]))
		if documents[i].Ref.Namespace != documents[named[0]].Ref.Namespace {
			advice = "To choose, set metadata.namespace in the patch. An object that names none has the bundle's namespace argument, if that is set."
		}
	}
	return problem.New("A patch names several objects", "%s is for %s, and yaml has %d:\n\n%s\n\n%s", p.where, p.object(), len(named), problem.Indented(lines), advice)
}

func describeName(document change.Desired) string {
	text := fmt.Sprintf("%s in %s", document.Name(), document.Ref.APIVersion)
	if document.Ref.Namespace == "" {
		text += ", with no namespace"
	}
	if events, isHook := payload.Spell(payload.At(document.Manifest, "metadata", "annotations", change.HookAnnotation)); isHook {
		text += fmt.Sprintf(", with %s: %q", change.HookAnnotation, events)
	}
	return text
}
