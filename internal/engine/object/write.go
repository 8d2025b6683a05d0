package object

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/writeonly"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// liveStatus is how a live object relates to the resource that names it.
type liveStatus int

const (
	absent liveStatus = iota
	// managed is the object that the state knows.
	managed
	// inherited is an object that a replaced resource has handed off, that a killed run of this resource has created,
	// or that has Helm's annotations for this resource's release.
	inherited
	// foreign is somebody else's, and can only be adopted.
	foreign
)

func (in intent) liveStatusOf(live map[string]any) liveStatus {
	isLeftByKilledRun := in.UnfinishedID != "" && unfinishedMarkOf(live) == in.UnfinishedID
	switch {
	case live == nil:
		return absent
	case in.prior == nil && (isHandOff(ownerAnnotationOf(live)) || isLeftByKilledRun || in.Release.mayTake(live)):
		return inherited
	case in.prior == nil, in.prior.Moved && payload.Meta(live, "uid") != in.prior.Record.UID:
		return foreign
	}
	return managed
}

// write is one apply, worked out from an intent and the live object.
type write struct {
	intent
	// live is nil if the object does not exist.
	live       map[string]any
	liveStatus liveStatus
	policy     ownership.Policy
	// before is the body that was last applied, or nil if that is not known.
	before map[string]any
	// held are the paths of the body at which the manifest still has what a refresh wrote into the state.
	held []morph.Path
	// sent is the body less what is left to others, plus the write-only values and the annotation kubemorph/owner.
	sent map[string]any
	// remove are the paths to remove from the live object although another field manager owns them too.
	remove []morph.Path
	// keep are the paths that the server must not prune, although we own them and no longer send them.
	keep []morph.Path
	// keepsEmptyBlocks says that sent has blocks which hashicorp/kubernetes wrote for a null.
	keepsEmptyBlocks bool
}

// planApply works out the write that brings the live object to the intent.
func (in intent) planApply(live map[string]any) write {
	if live == nil && in.prior != nil {
		in = in.withPlaceholdersFrom(in.bodyOf(in.prior.Applied()))
	}
	w := write{intent: in, live: live, liveStatus: in.liveStatusOf(live)}
	w.policy = ownership.Policy{Manager: in.manager(), Force: in.Force, Yields: ownership.Yields, Predecessors: in.predecessors()}
	if w.liveStatus == managed {
		w.policy.Former = in.prior.Record.Manager
	}
	w.policy.TakesOverFields = w.isAdoptionOrImport() && in.Adoption == TakeOver
	if w.liveStatus == managed && !w.isAdoptionOrImport() {
		w.before, w.held = w.lastAppliedBody(), in.heldPaths()
	}
	ours := ownership.Owned(live, w.policy.Ours)
	w.sent = w.bodyToSend(ours)
	if w.isPadded() {
		w.sent = ownership.WithPadding(w.sent, in.bodyOf(in.prior.Applied()), live, w.schema)
	}
	if w.mayHaveEmptyBlocks() {
		w = w.withEmptyBlocks(ours)
	}
	if live != nil {
		w.remove, w.keep = w.pathsToRemove(ours), w.pathsToKeep()
	}
	if in.ClientSide {
		return w.asClientSide()
	}
	return w
}

// isAdoptionOrImport reports whether the write adopts the object, or is the first since an import or a move.
func (w write) isAdoptionOrImport() bool {
	return w.liveStatus == foreign || w.liveStatus == managed && w.prior.Record.Takeover
}

// heldPaths finds the values that came from a refresh, as under ignore_changes. They may be stale by now.
func (in intent) heldPaths() []morph.Path {
	stored := in.bodyOf(in.prior.Manifest)
	paths := slices.Clone(in.prior.Record.Held)
	for _, drift := range in.prior.Record.Drift {
		if !containsPath(paths, drift.Path) {
			paths = append(paths, drift.Path)
		}
	}
	return slices.DeleteFunc(paths, func(path morph.Path) bool {
		value := path.Get(in.body)
		return value == nil || !payload.Equal(value, path.Get(stored)) || !in.sameItems(path, stored)
	})
}

func containsPath(paths []morph.Path, path morph.Path) bool {
	return slices.ContainsFunc(paths, func(other morph.Path) bool { return slices.Equal(path, other) })
}

// sameItems reports whether path leads through the same items of merging lists in the body and in another.
func (in intent) sameItems(path morph.Path, other map[string]any) bool {
	for i := range path {
		list, item := path[:i].Schema(in.schema), path[:i+1]
		if list.Merges() && list.Identify(item.Get(in.body)) != list.Identify(item.Get(other)) {
			return false
		}
	}
	return true
}

func (w write) bodyToSend(ours ownership.Fields) map[string]any {
	computed := morph.Resolve(w.Computed, w.body)
	if w.before != nil {
		computed = append(computed, w.takenByControllers(w.body, w.live)...)
	}
	omission := ownership.Omission{Before: w.before, Live: w.live, Schema: w.schema, Ours: ours, Computed: computed, Held: w.held, Drifted: w.driftedPaths()}
	body := w.body
	if w.policy.TakesOverFields {
		// A placeholder's value, if left out, would go with the earlier tool's other fields.
		body = payload.Object(withLiveValues(body, w.live, w.schema))
	}
	sent := WithName(omission.From(body), w.ref)
	// What was decided from the live object must not be sent to a later version of it.
	restsOnLive := w.keepsWriteOnly() || !payload.Equal(sent, w.body)
	sent = payload.Object(writeonly.Merge(sent, w.writeOnlyValues(), w.schema))
	if restsOnLive {
		sent = forVersionOf(w.live, sent)
	}
	sent = w.withUnfinishedMarks(sent)
	// An adoption makes this resource the owner. Any other write keeps the owner, and drops the annotation of a hand-off.
	switch owner := ownerAnnotationOf(w.live); {
	case w.liveStatus == foreign && w.Adoption != Visit:
		return withOwnerAnnotation(sent, w.AdoptionID)
	case !isHandOff(owner):
		return withOwnerAnnotation(sent, owner)
	}
	return sent
}

// isPadded reports whether the object was a typed workload, whose pod template is to stay as that left it.
func (w write) isPadded() bool { return w.liveStatus == managed && w.prior.Record.Padded }

// mayHaveEmptyBlocks reports whether the object may have a block such as namespaceSelector: {}, which hashicorp/kubernetes
// sent for a null. That is so if that provider made the last write, and so left no baseline, or if our last write kept such a block.
func (w write) mayHaveEmptyBlocks() bool {
	return w.before != nil && (!w.prior.Record.Baseline.Recorded || w.prior.Record.EmptyBlocks)
}

func (w write) withEmptyBlocks(ours ownership.Fields) write {
	freeForm := &openapi.Schema{Type: openapi.Any}
	withNulls, _ := morph.Body(morph.KeepingNulls(w.Manifest, freeForm), w.schema)
	sent := ownership.EmptyBlocks{Before: w.before, WithNulls: withNulls, Live: w.live, Schema: w.schema, Ours: ours}.AddTo(w.sent)
	if !payload.Equal(sent, w.sent) {
		w.sent, w.keepsEmptyBlocks = forVersionOf(w.live, sent), true
	}
	return w
}

func (w write) driftedPaths() []morph.Path {
	var (
		drift           []morph.Difference
		paths, computed []morph.Path
	)
	switch {
	case w.before != nil:
		drift = w.prior.Record.Baseline.Drift(w.before, w.prior.Record.Visible(w.live), w.schema)
		computed = w.leftToOthers(w.before, w.live)
	case w.live != nil:
		drift = morph.Baseline{}.Drift(w.body, w.live, w.schema)
		computed = w.leftToOthers(w.body, w.live)
	}
	for _, d := range drift {
		if !morph.AnyCovers(computed, d.Path) {
			paths = append(paths, d.Path)
		}
	}
	return paths
}

func (w write) pathsToRemove(ours ownership.Fields) []morph.Path {
	paths := ownership.StaleMirrors(w.body, w.live, ours)
	if isHandOff(ownerAnnotationOf(w.live)) && w.liveStatus != foreign {
		paths = append(paths, ownerAnnotationPath)
	}
	// Only kubectl's edits count as a change of key, and kubectl does not always yield.
	if !w.policy.StopsAt(w.live, "kubectl") {
		for _, item := range ownership.Rekeyed(w.before, w.sent, w.live, w.schema) {
			paths = append(paths, item.Live)
		}
	}
	return paths
}

func (w write) pathsToKeep() []morph.Path {
	var paths []morph.Path
	// What the cluster has assigned cannot be taken back, and these objects are not to be replaced for it.
	if w.policy.TakesOverFields || w.Release.Exists() || w.kind().HoldsData() {
		paths = pathsIn(w.live, w.kind().Assigned())
	}
	if w.overwrites() {
		paths = append(paths, pathsIn(w.live, lifelines)...)
	}
	if w.keepsReplicas() {
		paths = append(paths, replicasPath)
	}
	// An imported Secret's manifest leaves its values out, and must not thereby delete them.
	if w.isAdoptionOrImport() && w.kind() == kinds.Secret {
		paths = append(paths, morph.PathOf("data"))
	}
	// An import changes no content, and removing kubectl's copy would give a Deployment a new generation.
	// A Secret's last-applied annotation contains its data, so that annotation is removed.
	if isImport := w.policy.TakesOverFields && w.liveStatus == managed; isImport && w.kind() != kinds.Secret {
		paths = append(paths, morph.PathOf("metadata", "annotations", morph.LastApplied).Expand(w.live)...)
	}
	return slices.DeleteFunc(paths, func(path morph.Path) bool { return path.Get(w.sent) != nil })
}

func (w write) keepsWriteOnly() bool {
	return w.KeepWriteOnly && w.liveStatus == managed && w.prior.Record.WriteOnly != nil
}

// writeOnlyOutline follows the configuration, unless a plan does not know that yet.
func (w write) writeOnlyOutline() any {
	if w.secret != nil {
		return writeonly.Outline(w.secret, w.schema)
	}
	if w.keepsWriteOnly() {
		return w.prior.Record.WriteOnly
	}
	return nil
}

// writeOnlyValues returns the write-only values to send. Until their revision changes, it resends the live values instead of the configured ones.
func (w write) writeOnlyValues() any {
	outline := w.writeOnlyOutline()
	if outline == nil {
		return nil
	}
	configured, _ := writeonly.Pick(w.secret, outline)
	if !w.keepsWriteOnly() {
		return configured
	}
	liveValues, _ := writeonly.Pick(w.live, w.prior.Record.WriteOnly)
	kept, _ := writeonly.Pick(liveValues, outline)
	return writeonly.Merge(configured, kept, w.schema)
}

// record describes the write, given the server's answer if there was one.
func (w write) record(answer map[string]any) Record {
	record := Record{Manager: w.manager(), Release: w.Release.ID(), WriteOnly: w.writeOnlyOutline(), Held: w.held, Padded: w.isPadded()}
	// A value that is left to another manager this time may still have such blocks.
	record.EmptyBlocks = w.keepsEmptyBlocks || (w.before != nil && w.prior.Record.EmptyBlocks)
	if answer == nil {
		return record
	}
	record.Baseline = morph.NewBaseline(w.body, record.Visible(answer), w.schema)
	record.Baseline.Differences = slices.DeleteFunc(record.Baseline.Differences, func(d morph.Difference) bool { return morph.AnyCovers(w.held, d.Path) })
	if w.takesOverReplicas() {
		// The count is not the server's answer to ours. Under ignore_changes, the next refresh has to show it.
		record.Baseline.Differences = slices.DeleteFunc(record.Baseline.Differences, func(d morph.Difference) bool { return replicasPath.Covers(d.Path) })
	}
	for _, list := range morph.Reordered(w.body, answer, w.schema) {
		if !morph.AnyCovers(w.held, list.Path) {
			record.Unordered = append(record.Unordered, list.Path)
		}
	}
	return record
}

// predictObject returns the object that the write would leave if those further paths of it went too, defaults and admission aside.
func (w write) predictObject(obstacles []morph.Path) map[string]any {
	pruned := slices.DeleteFunc(ownership.Pruned(w.sent, w.live, w.schema, w.policy.Ours), func(path morph.Path) bool { return morph.AnyCovers(w.keep, path) })
	kept := morph.Remove(w.live, slices.Concat(pruned, w.remove, obstacles))
	if !w.hasRepeats() {
		return payload.Object(morph.Merge(kept, w.sent, w.schema))
	}
	// An item that was repeated so far has one owner for all of it, so nothing tells which of its fields to prune.
	appliable := w.appliable()
	kept = morph.WithoutReplacedRepeats(kept, appliable, w.schema)
	return morph.WithRepeats(payload.Object(morph.Merge(kept, appliable, w.schema)), w.sent, w.live, w.schema)
}

// conflictsAt returns a conflict with each other owner of the obstacles, at the part of the body that they are in.
func (w write) conflictsAt(obstacles []morph.Path) ownership.Conflicts {
	var all ownership.Conflicts
	for _, path := range obstacles {
		for _, name := range ownership.Owners(w.live, w.live, w.schema, path) {
			if name != w.manager() {
				all = append(all, ownership.Conflict{Path: w.inBody(path[:len(path)-1]), Field: path.String(), Manager: name})
			}
		}
	}
	return all
}

// inBody returns the path at which the body has the live object's value at path, or nil.
func (w write) inBody(path morph.Path) morph.Path {
	var found morph.Path
	for i, step := range path {
		if _, isIndex := step.Index(); !isIndex {
			found = append(found, step)
			continue
		}
		at := path[:i].Schema(w.schema).Find(payload.List(found.Get(w.body)), path[:i+1].Get(w.live))
		if at < 0 {
			return nil
		}
		found = found.Item(at)
	}
	return found
}
