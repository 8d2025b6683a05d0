package helmrelease

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/parallel"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/bundle"
)

// resourceType tells the engine's requests apart.
const resourceType = "helm_release"

var words = object.Vocabulary{
	Configuration: "chart",
	Resource:      "release",
	Source:        "the chart's output",
	Exists:        func(cluster.Ref) string { return "set take_ownership = true" },
	Replace:       "turn the object off in the values for one apply, which deletes it",
	Replan:        "A plan that refreshes the object and names it recreates it.",
	Drift:         "To keep such a change, make it in the release's values.",
	Keep:          "use a removed block with destroy = false",
	KeepDropped:   "give them the annotation " + change.ResourcePolicyAnnotation + "=keep with kubectl annotate",
	SkipHook:      "turn it off in the values, or set disable_webhooks = true, which skips every hook",
}

// release is one refresh, plan, apply or delete of a release.
type release struct {
	*Provider
	store   store
	history history
	// prior is the state, or the zero value for a new resource.
	prior State
	// revisions has the records that have been read or written, by number.
	revisions map[int]*revision
	members   bundle.State
	// restarted are the keys of the workloads that this apply restarts.
	restarted []string
}

// revision is a record with the objects and the hidden values that it has.
type revision struct {
	stored
	content change.Content
	note    recordNote
	hidden  []string
}

// open lists a release's records. It refuses another cluster's release of the same name.
func (p *Provider) open(ctx context.Context, c *session.Cluster, id object.Release, prior State) (*release, error) {
	r := &release{Provider: p, store: store{p.Driver, c, id}, prior: prior, revisions: map[int]*revision{}, members: bundle.State{}}
	if prior.Private.Cluster == "" {
		c.PrefetchIdentity(ctx)
	}
	var err error
	r.history, err = r.store.list(ctx)
	if err != nil || !r.history.exists() || r.hasKnownRecord() {
		return r, err
	}
	if isElsewhere, err := r.isInOtherCluster(ctx); !isElsewhere {
		return r, err
	}
	connected, err := c.Identity(ctx)
	if err != nil {
		return r, err
	}
	return r, &object.OtherClusterError{Object: r.ref(), Connected: connected}
}

// ref names the release as if it were an object, for messages and for a plan's note.
func (r *release) ref() cluster.Ref { return refOf(r.store.id) }

func refOf(id object.Release) cluster.Ref {
	return cluster.Ref{APIVersion: "helm.sh/v1", Kind: "Release", Namespace: id.Namespace, Name: id.Name}
}

func (r *release) cluster() *session.Cluster { return r.store.cluster }

// hasKnownRecord reports whether the record that the state last saw is still there.
func (r *release) hasKnownRecord() bool {
	known, found := r.history.find(r.prior.Private.Revision)
	return found && known.uid == r.prior.Private.RecordUID
}

// isAsLastSeen reports whether no revision has been added or has ended since the state was written.
func (r *release) isAsLastSeen() bool {
	return r.continuesState() && r.history.latest().revision == r.prior.Private.Revision
}

// continuesState reports whether what the state says of each object still holds. A revision that has succeeded since may have changed any.
func (r *release) continuesState() bool {
	return r.hasKnownRecord() && r.history.deployed() == r.prior.Private.Deployed
}

func (r *release) isInOtherCluster(ctx context.Context) (bool, error) {
	match, err := object.Record{Ref: r.ref(), Cluster: r.prior.Private.Cluster}.MatchCluster(ctx, r.cluster())
	return err == nil && match != cluster.SameCluster, err
}

// isAnothers reports whether another resource has taken the release over since this one's state was written.
func (r *release) isAnothers() bool {
	owner := r.history.owner()
	return r.prior.Private.Revision != 0 && owner != "" && owner != ownerMadeWay && owner != r.prior.Private.Owner
}

// checkWritable refuses a release that is somebody else's, or that somebody is working on.
func (r *release) checkWritable() error {
	id := r.store.id
	switch latest := r.history.latest(); {
	case r.isAnothers():
		return problem.New("Another resource has adopted the release", "%s has been installed or adopted by another resource, which may be in another state, "+
			"and so is not written to from here. Take it out of this configuration, which does not uninstall it. "+
			"If the other resource no longer exists, remove this one from the state and import %s/%s.", r.ref(), id.Namespace, id.Name)
	case r.history.isBusy(time.Now()):
		return problem.New("Another program is working on the release", "Revision %d of %s is %s, and another program began it at %s. Apply again once that has ended. "+
			"If it was killed, wait until the revision is %s old, or remove it:\n\n  kubectl delete %s %s --namespace %s",
			latest.revision, r.ref(), latest.status, latest.created.Format(time.RFC3339), abandonedAfter,
			r.store.resource.Plural, r.store.handle(latest.revision).Ref.Name, id.Namespace)
	}
	return nil
}

// load reads the records of those revisions that exist and have not been read.
func (r *release) load(ctx context.Context, numbers ...int) error {
	wanted := slices.DeleteFunc(slices.Clone(r.history), func(e entry) bool { return r.revisions[e.revision] != nil || !slices.Contains(numbers, e.revision) })
	var mu sync.Mutex
	return parallel.Each(ctx, r.cluster().Width, wanted, func(e entry) error {
		found, err := r.store.get(ctx, e.revision)
		if err != nil {
			return err
		}
		read, err := r.revisionOf(found, e.note)
		mu.Lock()
		defer mu.Unlock()
		r.revisions[e.revision] = read
		return err
	})
}

// revisionOf reads a record's objects. The note is nil for another program's record.
func (r *release) revisionOf(found stored, note *recordNote) (*revision, error) {
	read := &revision{stored: found}
	if note != nil {
		read.note = *note
	} else {
		read.note = r.inferNote(found.record)
	}
	hooks, err := found.hookFiles()
	if err == nil {
		read.content, err = r.contentOf(r.store.id, found.Manifest, hooks)
	}
	if note == nil {
		read.note.Derived = read.guessDerived()
	}
	read.hidden = slices.Concat(hiddenValues(found.values(), read.note, read.content), read.derivedValues())
	return read, err
}

// hidden returns every value to hide: those of the records that have been read, and those that the arguments list.
func (r *release) hidden(a Arguments) []string {
	values := slices.Concat(a.SensitiveValues, r.prior.SensitiveValues)
	for _, read := range r.revisions {
		values = append(values, read.hidden...)
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// request returns what the arguments ask of the engine, for the release's members and no content.
func (r *release) request(a Arguments) change.Request {
	request := newRequest(a, r.hidden(a))
	request.Recorded = r.members.Inventory()
	if base := r.revisions[r.history.base()]; base != nil {
		request.Stored = a.withHooks(base.content)
	}
	return request
}

func newRequest(a Arguments, hidden []string) change.Request {
	id := a.release()
	spec := bundle.Options(object.Spec{
		Manager: ownership.HelmManager, Force: new(true), Release: id, SensitiveValues: hidden, UnknownFields: object.WarnOfUnknownFields,
	})
	spec.Words = words
	if a.NoValidation {
		// Helm 3 installs an object with unknown fields either way.
		spec.UnknownFields = object.DropUnknownFields
	}
	if a.TakeOwnership {
		spec.AdoptionID = id.ID()
	}
	request := change.Request{
		Type: resourceType, Spec: spec, Ownership: change.Ownership{AdoptionID: id.ID()}, AllowDataLoss: a.AllowDataLoss,
		WaitLimit: time.Duration(a.TimeoutSeconds) * time.Second, SkipsDeleteWait: !a.Wait && !a.Atomic, RestartsOnConfigChange: a.RestartOnConfigChange,
	}
	if a.Wait || a.Atomic {
		request.Wait = wait.AsHelm(a.WaitForJobs)
	}
	return request
}

// withHooks returns the content without its hooks if the arguments turn them off.
func (a Arguments) withHooks(content change.Content) change.Content {
	if a.NoHooks {
		content.Hooks = nil
	}
	return content
}
