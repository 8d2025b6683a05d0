package bundle

import (
	"cmp"
	"errors"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Source is the arguments that say which objects a bundle has.
type Source struct {
	YAML, Namespace string
	// Patches is the argument's tree, which may hold unknowns.
	Patches any
	// NoHooks makes Helm's hooks ordinary objects.
	NoHooks bool
	// Unknown says that an argument other than Patches is not known yet.
	Unknown bool
	// Name is what messages call the YAML, if that is not the argument yaml.
	Name string
}

func (s Source) name() string { return cmp.Or(s.Name, "yaml") }

// Parse reads the text, gives the namespace to the objects that name none, merges the patches in, and sets the hooks apart.
func (p *Parser) Parse(source Source) (change.Content, error) {
	documents, textErr := p.Documents(source)
	patches, patchesKnown, patchesErr := parsePatches(source.Patches)
	if err := errors.Join(textErr, patchesErr); err != nil {
		return change.Content{}, err
	}
	content := change.Content{Unknown: source.Unknown || !patchesKnown}
	if !source.NoHooks {
		content.HookNamespace = &source.Namespace
	}
	if !content.Unknown {
		documents, patchesErr = patched(documents, patches)
		if patchesErr != nil {
			return change.Content{}, patchesErr
		}
	}
	for _, document := range documents {
		content.Unknown = content.Unknown || !knowsHelmAnnotations(document.Manifest)
		if hook, isHook := change.HookOf(document); isHook && !source.NoHooks {
			content.Hooks = append(content.Hooks, hook)
		} else {
			content.Objects = append(content.Objects, document)
		}
	}
	if !patchesKnown {
		// The patches may yet make a hook of one of two objects that share a name.
		return content, nil
	}
	return content, change.CheckDistinct(slices.Concat(content.Objects, shownHooks(content)), func(d change.Desired) string { return d.Key })
}

// shownHooks returns the hooks that can run, under keys that add their events: a chart may use one name for several.
func shownHooks(c change.Content) []change.Desired {
	var shown []change.Desired
	for _, hook := range c.Hooks {
		if hook.CanRun() {
			hook.Key = hook.Label()
			shown = append(shown, hook.Desired)
		}
	}
	return shown
}

// HookRevisions counts how often each hidden value of a hook has changed, by the hook's key and the path.
type HookRevisions map[string]map[string]int

// Revise returns the revisions once the content has changed.
func (r HookRevisions) Revise(before, after change.Content, visibility morph.Visibility) HookRevisions {
	old := map[string]map[string]any{}
	for _, hook := range shownHooks(before) {
		old[hook.Key] = hook.Manifest
	}
	revised := HookRevisions{}
	for _, hook := range shownHooks(after) {
		if counts := revise(r[hook.Key], old[hook.Key], hook.Manifest, visibility); len(counts) > 0 {
			revised[hook.Key] = counts
		}
	}
	return revised
}

// HookTexts returns the text that each hook shows as. It leaves out a hook that still shows as a member.
func HookTexts(c change.Content, revisions HookRevisions, members State, visibility morph.Visibility) map[string]any {
	becameHooks, texts := members.BecameHooks(c), map[string]any{}
	for _, hook := range c.Hooks {
		if _, isMember := becameHooks[hook.Key]; hook.CanRun() && !isMember {
			texts[hook.Label()] = plannedText(hook.Desired, revisions[hook.Label()], visibility)
		}
	}
	return texts
}

// plannedText is unknown if any of the document's values is.
func plannedText(document change.Desired, revisions map[string]int, visibility morph.Visibility) any {
	if !payload.Known(document.Manifest) {
		return payload.Unknown{}
	}
	return render(spelt(document, document.Manifest), revisions, visibility)
}

func knowsHelmAnnotations(manifest map[string]any) bool {
	return !slices.ContainsFunc(change.HelmAnnotations, func(key string) bool { return isUnknownAt(manifest, "metadata", "annotations", key) })
}
