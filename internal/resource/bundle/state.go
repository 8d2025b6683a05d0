package bundle

import (
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Member is an object of the bundle that the cluster has. It is stored, so its JSON form is a promise.
// Its manifest is Behind, or else the stored text's document.
type Member struct {
	change.Recorded
	// Behind is the manifest as last applied, where a failure left that different from the stored text.
	Behind map[string]any `json:"behind,omitempty"`
	// Revisions counts how often each hidden value has changed, by path.
	Revisions map[string]int `json:"revisions,omitempty"`
	// Pinned are the paths at which Behind has a sensitive value that the stored list may no longer have.
	Pinned []morph.Path `json:"pinned,omitempty"`

	// text is what plans show.
	text string
}

// State is what a bundle has in the cluster, by key.
type State map[string]Member

// Open joins what is stored: the members, the documents of the stored text, and each member's text for plans.
func Open(members map[string]Member, documents []change.Desired, texts map[string]string) State {
	state := make(State, len(members))
	for key, member := range members {
		member.Manifest, member.text = member.Behind, texts[key]
		if member.Behind == nil {
			member.Manifest = object.WithName(nil, member.Record.Ref)
		}
		state[key] = member
	}
	for _, document := range documents {
		member, isMember := state[document.Key]
		if !isMember {
			continue
		}
		// A member that was recovered from its text knows no folder by itself.
		member.InCRDsFolder = member.InCRDsFolder || document.InCRDsFolder
		if member.Behind == nil {
			member.Manifest, member.SourceText, member.InCRDsFolder = document.Manifest, document.SourceText, document.InCRDsFolder
		}
		state[document.Key] = member
	}
	return state
}

// Recover returns the members that the texts for plans name. That is all a delete has when the resource is tainted.
func Recover(texts map[string]string) (map[string]Member, error) {
	members := make(map[string]Member, len(texts))
	for key, text := range texts {
		tree, err := payload.Parse([]byte(text))
		manifest, _ := tree.(map[string]any)
		if err != nil || object.CheckName(tree, key, "") != nil {
			return nil, problem.New("The state is damaged", "The stored object %s cannot be read. Restore the state from a backup.", key)
		}
		if ref := cluster.RefOf(manifest); ref.Name != "" {
			members[key] = Member{Recorded: change.Recorded{Record: object.Record{Ref: ref}, Recovered: true}, Behind: manifest}
		}
	}
	return members, nil
}

// Close returns what is to be stored beside the text that has these documents.
func (s State) Close(documents []change.Desired) (members map[string]Member, texts map[string]string) {
	written := make(map[string]map[string]any, len(documents))
	for _, document := range documents {
		written[document.Key] = document.Manifest
	}
	members, texts = make(map[string]Member, len(s)), make(map[string]string, len(s))
	for key, member := range s {
		member.Behind = nil
		if written[key] == nil || !payload.Equal(member.Manifest, written[key]) {
			member.Behind = member.Manifest
		}
		members[key], texts[key] = member, member.text
	}
	return members, texts
}

// showing returns the member with the text for that manifest.
// A tainted member's text spells out its whole name, since its delete may have nothing else.
func (m Member) showing(manifest map[string]any, visibility morph.Visibility) Member {
	if m.Tainted {
		manifest = object.WithName(manifest, m.Record.Ref)
	}
	m.text = render(spelt(m.AsDesired(), manifest), m.Revisions, m.hiding(visibility))
	return m
}

// hiding returns the visibility with the member's pinned paths.
func (m Member) hiding(visibility morph.Visibility) morph.Visibility {
	visibility.Sensitive = slices.Concat(visibility.Sensitive, m.Pinned)
	return visibility
}

// Pinning returns the state with the places of those sensitive values pinned. An apply may store another list, and yet leave a member as it is.
func (s State) Pinning(values []string) State {
	pinned := make(State, len(s))
	for key, member := range s {
		if len(member.Pinned) == 0 {
			member.Pinned = morph.Visibility{Values: values}.AsIn(member.Manifest).Sensitive
		}
		pinned[key] = member
	}
	return pinned
}

// Unsettled says why an apply has work to do although no text has changed, or is "".
func (s State) Unsettled() string {
	for _, key := range s.Keys() {
		if reason := s[key].Record.Unsettled(); reason != "" {
			return reason
		}
		if s[key].OwesRestart {
			return s[key].Record.Ref.String() + " has yet to be restarted"
		}
	}
	return ""
}

// HasLeftovers reports whether a failed apply has left an object otherwise than the stored text has it.
func (s State) HasLeftovers() bool {
	return slices.ContainsFunc(s.Keys(), func(key string) bool { return s[key].Behind != nil })
}

// Keys returns the members' keys, sorted.
func (s State) Keys() []string { return slices.Sorted(maps.Keys(s)) }

// Without returns a copy that lacks the members under those keys.
func (s State) Without(keys []string) State {
	rest := make(State, len(s))
	maps.Copy(rest, s)
	for _, key := range keys {
		delete(rest, key)
	}
	return rest
}

// With returns a copy that has the other members too.
func (s State) With(others State) State {
	all := others.Without(nil)
	maps.Copy(all, s)
	return all
}

// BecameHooks returns the members that the content has only as hooks.
func (s State) BecameHooks(content change.Content) State {
	becameHooks := State{}
	for _, hook := range content.Hooks {
		if member, isMember := s[hook.Key]; isMember && content.IsOnlyHook(hook.Key) {
			becameHooks[hook.Key] = member
		}
	}
	return becameHooks
}

// Inventory returns the members as the engine knows them.
func (s State) Inventory() change.Inventory {
	inventory := make(change.Inventory, len(s))
	for key, member := range s {
		inventory[key] = member.Recorded
	}
	return inventory
}

// Unpinning returns the state with no pinned paths.
func (s State) Unpinning() State {
	unpinned := make(State, len(s))
	for key, member := range s {
		member.Pinned = nil
		unpinned[key] = member
	}
	return unpinned
}

// After returns the state that has the objects which an apply has left.
func (s State) After(objects change.Inventory, visibility morph.Visibility) State {
	after := make(State, len(objects))
	for key, recorded := range objects {
		before := s[key]
		member := Member{Recorded: recorded, Revisions: revise(before.Revisions, before.Manifest, recorded.Manifest, visibility), text: before.text}
		if payload.Equal(before.Manifest, recorded.Manifest) {
			member.Pinned = before.Pinned
		}
		// An object that the apply did not get to goes on showing its drift.
		if len(recorded.Record.Drift) == 0 || member.text == "" {
			member = member.showing(recorded.Manifest, visibility)
		}
		after[key] = member
	}
	return after
}
