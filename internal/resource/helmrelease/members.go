package helmrelease

import (
	"context"
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/bundle"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// openMembers takes the objects as the state has them, each with its manifest from the record that was applied.
func (r *release) openMembers(ctx context.Context) error {
	known := r.prior.Private.Members
	numbers := []int{r.history.base(), r.history.latest().revision}
	for _, member := range known {
		numbers = append(numbers, member.Revision)
	}
	if err := r.load(ctx, numbers...); err != nil {
		return err
	}
	var documents []change.Desired
	for number, read := range r.revisions {
		for _, desired := range read.content.Objects {
			if known[desired.Key].Revision == number {
				documents = append(documents, desired)
			}
		}
	}
	r.members = bundle.Open(plainMembers(known), documents, r.prior.Results.Objects)
	return nil
}

func plainMembers(members map[string]Member) map[string]bundle.Member {
	plain := make(map[string]bundle.Member, len(members))
	for key, member := range members {
		plain[key] = member.Member
	}
	return plain
}

// refreshMembers reads every object that the state or an active record has.
func (r *release) refreshMembers(ctx context.Context, a Arguments) error {
	var active []int
	for _, e := range r.history.active() {
		active = append(active, e.revision)
	}
	err := r.load(ctx, active...)
	if err == nil && r.continuesState() {
		err = r.openMembers(ctx)
	}
	if err != nil {
		return err
	}

	// An object of the deployed revision is judged by that. Of the attempts since, the last one is the likeliest to have written it.
	slices.Reverse(active)
	for _, number := range slices.Concat([]int{r.history.deployed()}, active) {
		if read := r.revisions[number]; read != nil {
			r.members = r.members.With(r.candidatesOf(read))
		}
	}
	waitFailed := r.history.latest().status != Deployed && a.WaitForJobs
	r.members, err = bundle.Refresh(ctx, r.cluster(), r.request(a).Spec, r.members, waitFailed)
	for key, member := range r.members {
		member.Record.Release = r.store.id.ID()
		if r.isAdoptedByAnother(member.Recorded) {
			// What another release does to the object is no drift of this one's.
			member.Record.Drift, member.Record.UnrecordedWrite = nil, false
		}
		r.members[key] = member
	}
	return err
}

// candidatesOf returns the objects of a revision as members that have never been seen.
func (r *release) candidatesOf(read *revision) bundle.State {
	candidates := map[string]bundle.Member{}
	for _, desired := range read.content.Objects {
		record := object.Record{Ref: desired.Ref, Manager: ownership.HelmManager, Release: r.store.id.ID(), Unconfirmed: read.Revision != r.history.deployed()}
		if desired.Ref.Name != "" {
			candidates[desired.Key] = bundle.Member{Recorded: change.Recorded{Record: record}, Revisions: r.prior.Private.Members[desired.Key].Revisions}
		}
	}
	return bundle.Open(candidates, read.content.Objects, nil)
}

func (r *release) isAdoptedByAnother(recorded change.Recorded) bool {
	return change.Deletion{Record: recorded.Record, Ownership: change.Ownership{AdoptionID: r.store.id.ID()}}.IsAdoptedByAnother()
}

// closeMembers returns the members as they are stored, and their texts. Generated has the values that show as generated, by key.
func (r *release) closeMembers(visibility morph.Visibility, generatedIn map[string][]generated) (map[string]Member, map[string]string) {
	plain, texts := r.members.Close(nil)
	applied := r.appliedRevisions()
	members := make(map[string]Member, len(plain))
	for key, member := range plain {
		if texts[key] == "" {
			// The cluster no longer serves the object's version, so it could not be read.
			texts[key] = r.cleanTexts([]change.Desired{{Key: key, Manifest: member.Manifest, SourceText: member.SourceText}}, visibility)[key]
		}
		member.Behind, member.Pinned = nil, nil
		member.Record.Baseline = withoutHidden(member.Record.Baseline, visibility)
		members[key] = Member{Member: member, Revision: applied[key], Generated: generatedIn[key]}
		texts[key] = showGenerated(texts[key], generatedIn[key], member.Record.Drift)
	}
	return members, texts
}

// appliedRevisions returns, for each member, the latest of the records read that has its manifest.
func (r *release) appliedRevisions() map[string]int {
	applied := map[string]int{}
	for _, number := range slices.Sorted(maps.Keys(r.revisions)) {
		for _, desired := range r.revisions[number].content.Objects {
			member, isMember := r.members[desired.Key]
			// The deployed record is kept longest, so a later attempt that has the same manifest does not count.
			isSettled := applied[desired.Key] != 0 && applied[desired.Key] == r.history.deployed()
			if isMember && !isSettled && payload.Equal(member.Manifest, desired.Manifest) {
				applied[desired.Key] = number
			}
		}
	}
	return applied
}

// cleanTexts returns the texts that objects have once they are applied.
func (r *release) cleanTexts(documents []change.Desired, visibility morph.Visibility) map[string]string {
	texts := map[string]string{}
	for key, text := range r.members.Plan(documents, nil, visibility) {
		texts[key] = payload.Text(text)
	}
	return texts
}

// withoutHidden keeps a write-only value out of the state, should the server have changed one. That field then shows as drift.
func withoutHidden(baseline morph.Baseline, visibility morph.Visibility) morph.Baseline {
	baseline.Differences = slices.DeleteFunc(slices.Clone(baseline.Differences), func(difference morph.Difference) bool {
		tree := map[string]any{"value": difference.Live}
		return difference.Live != nil && visibility.NamedMask(tree).Pick(tree) != nil
	})
	return baseline
}

// restoredTexts returns what correcting the drift does to the texts; see [Private].
func (r *release) restoredTexts(texts map[string]string, visibility morph.Visibility, generatedIn map[string][]generated) map[string]string {
	deployed := r.revisions[r.history.deployed()]
	if deployed == nil {
		return nil
	}
	restored, wanted := map[string]string{}, byKey(deployed.content.Objects)
	for key := range r.members {
		if _, isWanted := wanted[key]; !isWanted {
			restored[key] = ""
		}
	}
	changed := slices.DeleteFunc(slices.Clone(deployed.content.Objects), func(desired change.Desired) bool {
		member, isMember := r.members[desired.Key]
		return isMember && len(member.Record.Drift) == 0 && !member.DiffersFrom(desired)
	})
	for key, text := range r.cleanTexts(changed, visibility) {
		if clean := showGenerated(text, generatedIn[key], nil); clean != texts[key] {
			restored[key] = clean
		}
	}
	return restored
}

// parseText returns the tree of a text that this package has made.
func parseText(text string) any {
	tree, _ := payload.Parse([]byte(text))
	return tree
}

// recoveredMembers returns the state's objects for a plan that cannot read the records. Each has its text for a manifest.
func recoveredMembers(prior State) bundle.State {
	members := plainMembers(prior.Private.Members)
	for key, member := range members {
		member.Behind = payload.Object(parseText(prior.Results.Objects[key]))
		members[key] = member
	}
	return bundle.Open(members, nil, prior.Results.Objects)
}
