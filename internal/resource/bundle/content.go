package bundle

import (
	"errors"
	"slices"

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
}

// Content is what a source comes to. It depends on no cluster.
type Content struct {
	// Documents are the ordinary objects. A patch may have left unknown values in them.
	Documents []Document
	// Hooks includes those that never run.
	Hooks []Hook
	// Unknown says that there is no telling yet which objects there are.
	Unknown bool
}

// Parse reads the text, gives the namespace to the objects that name none, merges the patches in, and sets the hooks apart.
func (p *Parser) Parse(source Source) (Content, error) {
	documents, textErr := p.documents(source.YAML, source.Namespace)
	patches, patchesKnown, patchesErr := parsePatches(source.Patches)
	if err := errors.Join(textErr, patchesErr); err != nil {
		return Content{}, err
	}
	content := Content{Unknown: source.Unknown || !patchesKnown}
	if !content.Unknown {
		documents, patchesErr = patched(documents, patches)
		if patchesErr != nil {
			return Content{}, patchesErr
		}
	}
	for _, document := range documents {
		content.Unknown = content.Unknown || !knowsHelmAnnotations(document.Manifest)
		if hook, isHook := hookOf(document); isHook && !source.NoHooks {
			content.Hooks = append(content.Hooks, hook)
		} else {
			content.Documents = append(content.Documents, document)
		}
	}
	if !patchesKnown {
		// The patches may yet make a hook of one of two objects that share a name.
		return content, nil
	}
	return content, checkDistinct(slices.Concat(content.Documents, content.shownHooks()), func(d Document) string { return d.Key })
}

// All returns every object under its own key. Of two with one key, the ordinary one is the later.
func (c Content) All() []Document {
	var all []Document
	for _, hook := range c.Hooks {
		all = append(all, hook.Document)
	}
	return append(all, c.Documents...)
}

// shownHooks returns the hooks that can run, under keys that add their events: a chart may use one name for several.
func (c Content) shownHooks() []Document {
	var shown []Document
	for _, hook := range c.Hooks {
		if hook.canRun() {
			hook.Key = hook.label()
			shown = append(shown, hook.Document)
		}
	}
	return shown
}

// Former returns the members that the content has only as hooks. They were applied as ordinary objects,
// and are no longer sent or mended, but they have not left the text and so are not pruned.
func (c Content) Former(members State) State {
	former := State{}
	for _, hook := range c.Hooks {
		member, isMember := members[hook.Key]
		if isMember && !slices.ContainsFunc(c.Documents, func(d Document) bool { return d.Key == hook.Key }) {
			former[hook.Key] = member
		}
	}
	return former
}

// HookRevisions counts how often each hidden value of a hook has changed, by the hook's key and the path.
type HookRevisions map[string]map[string]int

// Revise returns the revisions once the content has changed.
func (r HookRevisions) Revise(before, after Content, visibility morph.Visibility) HookRevisions {
	old := map[string]map[string]any{}
	for _, hook := range before.shownHooks() {
		old[hook.Key] = hook.Manifest
	}
	revised := HookRevisions{}
	for _, hook := range after.shownHooks() {
		if counts := (Member{manifest: old[hook.Key], Revisions: r[hook.Key]}).revise(hook.Manifest, visibility); len(counts) > 0 {
			revised[hook.Key] = counts
		}
	}
	return revised
}

// HookTexts returns the text that each hook shows as, other than those that still show as members.
func (c Content) HookTexts(revisions HookRevisions, members State, visibility morph.Visibility) map[string]any {
	former, texts := c.Former(members), map[string]any{}
	for _, hook := range c.Hooks {
		if _, isMember := former[hook.Key]; hook.canRun() && !isMember {
			texts[hook.label()] = plannedText(hook.Document, revisions[hook.label()], visibility)
		}
	}
	return texts
}

// plannedText is unknown if any of the document's values is.
func plannedText(document Document, revisions map[string]int, visibility morph.Visibility) any {
	if !payload.Known(document.Manifest) {
		return payload.Unknown{}
	}
	return render(Member{manifest: document.Manifest, sourceText: document.SourceText}.spelt(document.Manifest), revisions, visibility)
}
