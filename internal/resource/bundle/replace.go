package bundle

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
)

// Terraform replaces a bundle for -replace, and after a first apply that failed. It deletes the old resource and
// then creates the new one, and nothing passes between the two. So the old one marks the objects that are to stay.

// unfinished reports whether the members are what a failed first apply left.
func (s State) unfinished() bool {
	for _, member := range s {
		if member.Tainted {
			return true
		}
	}
	return false
}

// Succeeds reports whether a new bundle is the replacement of a tainted one that has some of its objects, and not
// a second bundle beside it. Terraform does not say, so short of a failed first apply this goes by the objects in common.
func (s Spec) Succeeds(old State, namespace string) bool {
	if old.unfinished() {
		return true
	}
	adopts := s.Each.AdoptionID != ""
	keepsMost := len(old) > 0 && 2*len(old.Leaving(s.Documents, namespace)) <= len(old)
	return keepsMost && !adopts
}

// Staying returns the keys of the members that outlast a replacement, if the new text has them. After a failed
// first apply that is all but a failed Job or Pod; otherwise those that hold data or are kept, or all under the policy to keep.
func (s Spec) Staying(old State) []string {
	retrying := old.unfinished()
	return slices.DeleteFunc(old.Keys(), func(key string) bool {
		goesOn := retrying && old[key].Run != failed
		kept := s.Policy == object.Keep || old[key].isKept()
		return !goesOn && !kept && !old[key].Record.Ref.GroupKind().HoldsData()
	})
}

// CheckReplacement tries the objects of a bundle that takes the place of an old one.
// It returns the staying keys, less those of the objects that cannot take their change in place.
func CheckReplacement(ctx context.Context, c *session.Cluster, spec Spec, old State, staying []string) ([]string, error) {
	r := newRun(c, spec, old)
	going := slices.DeleteFunc(old.Without(staying).Keys(), func(key string) bool { return !r.deletion(old[key], object.Replaced).Deletes() })
	var recreated sync.Map
	err := r.checkEach(ctx, func(ctx context.Context, document Document) error {
		replace, err := r.checkInReplacement(ctx, document, staying, going)
		if replace {
			recreated.Store(r.pairs[document.Key], true)
		}
		return err
	})
	return slices.DeleteFunc(slices.Clone(staying), func(key string) bool {
		_, goes := recreated.Load(key)
		return goes
	}), err
}

// checkInReplacement reports whether a staying member has to be recreated after all. The going members
// are deleted before any object is sent, so if there are some, every refusal would leave a gap and is an error.
func (r *run) checkInReplacement(ctx context.Context, document Document, staying, going []string) (replace bool, err error) {
	spec := r.specFor(document)
	member, exists := r.member(document)
	// The old text is not at hand. Its place in a dry run is only to tell what is left to others.
	prior := object.Prior{Manifest: document.Manifest, SourceText: document.SourceText, Record: member.Record}
	switch ours := exists && !member.Record.Recreated; {
	case ours && !slices.Contains(staying, r.pairs[document.Key]):
		return false, object.CheckSuccessor(ctx, r.cluster, spec, member.Record)
	case ours && (len(going) == 0 || r.prior.unfinished()):
		// A retry keeps what runs, and may be what mends the refusal, as by a new Job for the bundle's own webhook.
		return object.CheckUpdate(ctx, r.cluster, spec, prior, r.mayRecreate(member))
	case ours:
		return object.CheckSurvivor(ctx, r.cluster, spec, &prior, r.mayRecreate(member), r.prior[going[0]].Record)
	case len(going) == 0:
		return false, r.checkCreate(ctx, document)
	case exists:
		return object.CheckSurvivor(ctx, r.cluster, spec, nil, false, r.prior[going[0]].Record)
	}
	key, _ := r.predecessorOf(ctx, document)
	return false, object.CheckSuccessor(ctx, r.cluster, spec, r.prior[cmp.Or(key, going[0])].Record)
}

// Inheriting returns the state of a failed first apply with the released members that it did not get to, which would otherwise be in no state.
func (s State) Inheriting(released State, documents []Document, namespace string) State {
	all, pairs := s.Without(nil), released.pair(documents, namespace)
	for _, document := range documents {
		member, wasReleased := released[pairs[document.Key]]
		if _, reached := s[document.Key]; wasReleased && !reached {
			member.manifest, member.sourceText = document.Manifest, document.SourceText
			all[document.Key] = member
		}
	}
	return all
}
