package change

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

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

// WithUnfinishedID returns the request with that id in the spec of each object. A resource that is one object has none.
func (r Request) WithUnfinishedID() Request {
	if !r.Single {
		r.unfinishedID = r.UnfinishedID()
	}
	return r
}

// marksUnfinished reports whether new objects are marked, which costs a request each at the end of the apply.
// An install with neither a wait nor a hook goes without: it is over in moments, and adopting its objects finishes it.
func (r Request) marksUnfinished() bool {
	return !r.Single && (len(r.Recorded) > 0 || r.Wait != nil || len(r.Hooks) > 0)
}

// mostNotedAdditions keeps the list well within the size that the server allows for annotations.
const mostNotedAdditions = 500

// Additions returns the objects that an update adds and a revert would prune, and the step of the recorded object on which they are to be listed.
func (s Set) Additions() (refs []cluster.Ref, holder Step, found bool) {
	var holders []Step
	for _, step := range s.Steps(func(verb Verb) bool { return verb != RunHook && verb != Wait }) {
		switch {
		case step.Verb == Create && step.Key == "" && step.Object.Ref.Name != "" && !step.Object.InCRDsFolder:
			refs = append(refs, step.Object.Ref)
		case step.Verb != Create && step.Deletion.IsOthers() == "" && step.Recorded.canHoldList():
			holders = append(holders, step)
		}
	}
	if len(refs) == 0 || len(holders) == 0 {
		return nil, Step{}, false
	}
	// The best holder outlasts the apply, and has no controller that acts on a new annotation.
	rank := func(step Step) int {
		isWorkload := step.Recorded.Record.Ref.GroupKind().Stage() >= kinds.Workloads
		return slices.Index([]bool{step.Verb <= Update && !isWorkload, step.Verb <= Update, step.Verb.Writes(), true}, true)
	}
	holder = slices.MinFunc(holders, func(a, b Step) int { return cmp.Compare(rank(a), rank(b)) })
	return refs[:min(len(refs), mostNotedAdditions)], holder, true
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
