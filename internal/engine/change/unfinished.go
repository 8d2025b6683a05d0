package change

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
)

// UnfinishedID returns the mark of the objects that an apply has made and not yet recorded. The next run has to come to the
// same one with no state of this one's, so it is a digest of the stored keys, or for a new resource of the desired ones.
func (r Request) UnfinishedID() string {
	objects := r.Stored.Objects
	if len(objects) == 0 {
		objects = r.Objects
	}
	keys := make([]string, len(objects))
	for i, desired := range objects {
		keys[i] = desired.Key
	}
	slices.Sort(keys)
	digest := sha256.Sum256([]byte(strings.Join(keys, "\n")))
	return fmt.Sprintf("%x", digest[:10])
}

// WithUnfinishedID returns the request with that id in the spec of each object. Only a bundle has one.
func (r Request) WithUnfinishedID() Request {
	if !r.IsBundle() {
		return r
	}
	r.unfinishedID = r.UnfinishedID()
	if len(r.Recorded) == 0 {
		r.installing = r.listCollections()
	}
	return r
}

// mostCollections bounds a list that is sent with every object of an install.
const mostCollections = 100

// listCollections returns the kinds and namespaces of the desired objects, as refs without a name.
// It leaves out CRDs if any comes from a crds/ folder, since nothing in the cluster would tell such a CRD from the others.
func (r Request) listCollections() []cluster.Ref {
	hasCRDsFolder := slices.ContainsFunc(r.Objects, func(desired Desired) bool { return desired.InCRDsFolder })
	var collections []cluster.Ref
	for _, desired := range r.Objects {
		collection := desired.Ref
		collection.Name = ""
		isSpared := hasCRDsFolder && collection.GroupKind() == kinds.CRD
		if !isSpared && len(collections) < mostCollections && !slices.Contains(collections, collection) {
			collections = append(collections, collection)
		}
	}
	return collections
}

// marksUnfinished reports whether new objects are marked, which costs a request each at the end of the apply.
// An install with neither a wait nor a hook goes without: it is over in moments, and adopting its objects finishes it.
func (r Request) marksUnfinished() bool {
	return r.IsBundle() && (len(r.Recorded) > 0 || r.Wait != nil || len(r.Hooks) > 0)
}

// mostNotedAdditions keeps the list well within the size that the server allows for annotations.
const mostNotedAdditions = 500

// isListable reports whether a revert would prune the object, and the next run could find it by its name.
func (d Desired) isListable() bool { return d.Ref.Name != "" && !d.InCRDsFolder }

// Additions returns the objects that an update is about to add.
func (s Set) Additions() []cluster.Ref {
	var refs []cluster.Ref
	for _, step := range s.Steps(Verb.Writes) {
		if step.Verb == Create && step.Key == "" && step.Object.isListable() {
			refs = append(refs, step.Object.Ref)
		}
	}
	return refs[:min(len(refs), mostNotedAdditions)]
}

// AdditionIn returns which of the objects that an update has left are new to its state, or nil. An adopted object was not its to prune.
func (r Request) AdditionIn(objects Inventory) *object.Addition {
	isStored := map[string]bool{}
	for _, desired := range r.Stored.Objects {
		_, isStored[desired.Key] = r.Recorded[desired.Key]
	}
	var added []object.AddedObject
	for _, desired := range r.Objects {
		recorded := objects[desired.Key]
		if recorded.Record.UID != "" && !isStored[desired.Key] && !recorded.Adopted && desired.isListable() {
			added = append(added, object.AddedObject{Ref: desired.Ref, UID: recorded.Record.UID})
		}
	}
	if len(added) == 0 {
		return nil
	}
	return &object.Addition{To: r.unfinishedID, Objects: added[:min(len(added), mostNotedAdditions)]}
}

// ListHolder returns the step of the stored object on which an update lists the objects that it adds.
func (r Request) ListHolder(s Set) (_ Step, found bool) {
	isStored := map[string]bool{}
	for _, desired := range r.Stored.Objects {
		isStored[desired.Key] = true
	}
	holders := slices.DeleteFunc(s.Steps(func(verb Verb) bool { return verb == Unchanged || verb.Removes() || verb.Writes() && verb != Create }), func(step Step) bool {
		return !isStored[step.Key] || !step.Deletion.IsOurs() || !step.Recorded.canHoldList()
	})
	if len(holders) == 0 || r.Operation != Apply || !r.IsBundle() || r.Moved {
		return Step{}, false
	}
	// The best holder outlasts the apply, and has no controller that acts on a new annotation.
	rank := func(step Step) int {
		isWorkload := step.Recorded.Record.Ref.GroupKind().Stage() >= kinds.Workloads
		return slices.Index([]bool{step.Verb <= Update && !isWorkload, step.Verb <= Update, step.Verb.Writes(), true}, true)
	}
	return slices.MinFunc(holders, func(a, b Step) int { return cmp.Compare(rank(a), rank(b)) }), true
}

// Annotated returns the record once only its object's marks have changed. Metadata is the server's answer.
func (r Recorded) Annotated(metadata map[string]any) Recorded {
	r.Record = r.Record.WithMarksOf(metadata)
	if metadata != nil {
		r.Version = versionOf(metadata)
	}
	return r
}

// canHoldList reports whether the next run's refresh is sure to read the object.
func (r Recorded) canHoldList() bool {
	return !r.Expires() && !r.Record.Terminating && !r.Record.MarkedUnfinished
}
