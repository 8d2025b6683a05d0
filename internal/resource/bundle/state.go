package bundle

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Member is an object of the bundle that the cluster has. It is stored, so its JSON form is a promise.
type Member struct {
	Record object.Record `json:"record"`
	// Behind is the manifest as last applied, where a failure left that different from the stored text.
	Behind map[string]any `json:"behind,omitempty"`
	// Version tells whether the object has changed since it was last read.
	Version string `json:"version,omitempty"`
	// Revisions counts how often each hidden value has changed, by path.
	Revisions map[string]int `json:"revisions,omitempty"`
	// Frozen are the paths at which its kind had rules that demand the old value, when it was last read.
	Frozen []morph.Path `json:"frozen,omitempty"`
	Run    Progress     `json:"run,omitempty"`
	// Expired says that it is a Job which removed itself after it was seen to complete.
	Expired bool `json:"expired,omitempty"`
	// Tainted says that a failed create made it. Its text then spells out its whole name, since a delete will have nothing else.
	Tainted bool `json:"tainted,omitempty"`
	// Kept says that it had Helm's annotation to keep it when it was last read.
	Kept bool `json:"kept,omitempty"`
	// Displaced says that a hook of the same name has been written over it.
	Displaced bool `json:"displaced,omitempty"`

	// manifest is Behind, or else the stored text's document.
	manifest   map[string]any
	sourceText map[string]any
	text       string
	adopted    bool
	// shelters names a kept member that would be deleted with this one, if any.
	shelters string
}

// State is what a bundle has in the cluster, by key.
type State map[string]Member

// Open joins what is stored: the members, the documents of the stored text, and each member's text for plans.
func Open(members map[string]Member, documents []Document, texts map[string]string) State {
	state := make(State, len(members))
	for key, member := range members {
		member.manifest, member.text = member.Behind, texts[key]
		if member.Behind == nil {
			member.manifest = object.WithName(nil, member.Record.Ref)
		}
		state[key] = member
	}
	for _, document := range documents {
		if member, ok := state[document.Key]; ok && member.Behind == nil {
			member.manifest, member.sourceText = document.Manifest, document.SourceText
			state[document.Key] = member
		}
	}
	state.markShelters()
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
			members[key] = Member{Record: object.Record{Ref: ref}, Behind: manifest}
		}
	}
	return members, nil
}

// Close returns what is to be stored beside the text that has these documents.
func (s State) Close(documents []Document) (members map[string]Member, texts map[string]string) {
	written := make(map[string]map[string]any, len(documents))
	for _, document := range documents {
		written[document.Key] = document.Manifest
	}
	members, texts = make(map[string]Member, len(s)), make(map[string]string, len(s))
	for key, member := range s {
		member.Behind = nil
		if written[key] == nil || !payload.Equal(member.manifest, written[key]) {
			member.Behind = member.manifest
		}
		members[key], texts[key] = member, member.text
	}
	return members, texts
}

// Tainted returns what a failed create may record: the members that it made. The next apply deletes them, so not those that it adopted.
func (s State) Tainted(visibility morph.Visibility) State {
	made := State{}
	for key, member := range s {
		member.Tainted = true
		if !member.adopted {
			made[key] = member.showing(member.manifest, visibility)
		}
	}
	return made
}

// showing returns the member with the text for that manifest.
func (m Member) showing(manifest map[string]any, visibility morph.Visibility) Member {
	if m.Tainted {
		manifest = object.WithName(manifest, m.Record.Ref)
	}
	m.text = render(m.spelt(manifest), m.Revisions, visibility)
	return m
}

// Unsettled says why an apply has work to do although no text has changed, or is "".
func (s State) Unsettled() string {
	for _, key := range s.Keys() {
		if reason := s[key].Record.Unsettled(); reason != "" {
			return reason
		}
	}
	return ""
}

// Refs returns the members' objects.
func (s State) Refs() []cluster.Ref {
	var refs []cluster.Ref
	for _, member := range s {
		refs = append(refs, member.Record.Ref)
	}
	return refs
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

// Only returns a copy that has just the members under those keys.
func (s State) Only(keys []string) State { return s.Without(s.Without(keys).Keys()) }

func (m Member) document() Document { return Document{Manifest: m.manifest, SourceText: m.sourceText} }

// remember takes what an operation found. The record needs no copy of the manifest, which the member has.
func (m Member) remember(result *object.Result) Member {
	m.Record, m.Version, m.Expired = result.Record, versionOf(result.Live), false
	m.Record.Applied, m.Run, m.Frozen, m.Kept = nil, progressOf(result.Live), nil, isKept(result.Live)
	if !m.Record.Ref.GroupKind().BuiltIn() {
		m.Frozen = frozenPaths(result.Live, result.Schema, nil)
	}
	return m
}

// versionOf prefers the generation, which a change of status leaves alone.
func versionOf(live map[string]any) string {
	if generation := payload.Meta(live, "generation"); generation != "" {
		return payload.Meta(live, "uid") + "/" + generation
	}
	return payload.Meta(live, "resourceVersion")
}

// prior leaves out the drift: a bundle's text is never refreshed, so none of its values can be a stale one.
func (m Member) prior(spec Spec) *object.Prior {
	record := m.Record
	record.Drift = nil
	return &object.Prior{Manifest: m.manifest, SourceText: m.sourceText, Record: record, Moved: spec.Moved, RefreshSkipped: spec.RefreshSkipped}
}

// pair returns, for each document's key, the key of the member that is the same object.
// Namespace is the connection's, or "" if that is not known.
func (s State) pair(documents []Document, namespace string) map[string]string {
	pairs, free := map[string]string{}, map[cluster.Ref]string{}
	for key, member := range s {
		free[member.Record.Ref.AnyVersion()] = key
	}
	for _, document := range documents {
		if member, ok := s[document.Key]; ok {
			pairs[document.Key] = document.Key
			delete(free, member.Record.Ref.AnyVersion())
		}
	}
	for _, document := range documents {
		placed, bare := document.Ref.AnyVersion(), document.Ref.AnyVersion()
		placed.Namespace, bare.Namespace = cmp.Or(placed.Namespace, namespace), ""
		for _, ref := range []cluster.Ref{placed, bare} {
			if key, found := free[ref]; found && pairs[document.Key] == "" {
				pairs[document.Key] = key
				delete(free, ref)
			}
		}
	}
	return pairs
}

// leaving returns the members that no document stands for.
func (s State) leaving(pairs map[string]string) State {
	return s.Without(slices.Collect(maps.Values(pairs)))
}

func (s State) records() []object.Record {
	records := make([]object.Record, 0, len(s))
	for _, member := range s {
		records = append(records, member.Record)
	}
	return records
}
