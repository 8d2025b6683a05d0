package helmrelease

import (
	"slices"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// entry is one revision, as the metadata of the object that holds its record tells of it.
type entry struct {
	revision int
	status   Status
	uid      string
	created  time.Time
	// owner is the id of the resource that has installed or adopted the release, or "".
	owner string
	// note is nil for a record that another program has written.
	note *recordNote
}

// recordNote is what we add to a record, as an annotation. It is stored, so its JSON form is a promise.
type recordNote struct {
	// ChartDigest covers the subcharts too, which the record lacks.
	ChartDigest string `json:"chart,omitempty"`
	// Hidden and WriteOnly are paths in the record's values.
	Hidden    []morph.Path `json:"hidden,omitempty"`
	WriteOnly []morph.Path `json:"writeOnly,omitempty"`
	// Derived are the places in the revision's output that have something made of a write-only value.
	Derived []morph.Path `json:"derived,omitempty"`
	// Inferred says that the paths are a guess at another program's values.
	Inferred bool `json:"inferred,omitempty"`
	// UndoesCreate marks the rollback after a create whose upgrade of the release has failed.
	UndoesCreate bool `json:"undoesCreate,omitempty"`
}

// ownerMadeWay is the owner of a release that a replaced resource has left for the next create.
const ownerMadeWay = "released"

// history is a release's revisions, oldest first.
type history []entry

// latest is the zero entry if there is none.
func (h history) latest() entry {
	if len(h) == 0 {
		return entry{}
	}
	return h[len(h)-1]
}

func (h history) find(revision int) (_ entry, found bool) {
	at := slices.IndexFunc(h, func(e entry) bool { return e.revision == revision })
	if at < 0 {
		return entry{}, false
	}
	return h[at], true
}

// active returns the revisions whose objects may be in the cluster: the last one that was deployed, and the attempts since.
func (h history) active() history {
	for i, e := range slices.Backward(h) {
		switch e.status {
		case Deployed:
			return h[i:]
		case uninstalled:
			return h[i+1:]
		case superseded:
			// Helm supersedes a revision before it marks the next as deployed, and a rollback of its own may have failed.
			return h[i:]
		}
	}
	return h
}

func (h history) exists() bool { return len(h.active()) > 0 }

// deployed returns the number of the last revision that succeeded, or 0.
func (h history) deployed() int {
	if active := h.active(); len(active) > 0 && (active[0].status == Deployed || active[0].status == superseded) {
		return active[0].revision
	}
	return 0
}

// isReplaceable reports whether the replacement of a resource starts the release over. One that follows a failed create only tries that again.
func (h history) isReplaceable() bool {
	latest := h.latest()
	return latest.status == Deployed && (latest.note == nil || !latest.note.UndoesCreate)
}

// base returns the number of the revision that an upgrade starts from, or 0.
func (h history) base() int {
	if deployed := h.deployed(); deployed != 0 {
		return deployed
	}
	return h.active().latest().revision
}

// owner goes back past the revisions of other programs, which name none.
func (h history) owner() string {
	for _, e := range slices.Backward(h.active()) {
		if e.owner != "" {
			return e.owner
		}
	}
	return ""
}

// abandonedAfter is the age at which another program's pending revision counts as that of a killed run. Helm's own timeout is five minutes.
const abandonedAfter = 30 * time.Minute

// isBusy reports whether another program may still be working on the release.
func (h history) isBusy(now time.Time) bool {
	latest := h.latest()
	return latest.status.isPending() && latest.note == nil && now.Sub(latest.created) < abandonedAfter
}

// surplus returns the oldest revisions beyond a limit, which is 0 for none. It spares those that are needed to tell what the release has.
func (h history) surplus(limit int, needed []int) history {
	if limit <= 0 || len(h) <= limit {
		return nil
	}
	spare := slices.DeleteFunc(slices.Clone(h), func(e entry) bool {
		return e.revision == h.deployed() || e.revision == h.latest().revision || slices.Contains(needed, e.revision)
	})
	return spare[:min(len(spare), len(h)-limit)]
}
