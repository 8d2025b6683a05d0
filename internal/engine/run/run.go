// Package run carries out the steps of a change set, stage by stage. It is the only package that deletes.
//
// A resource type calls [Create], [Update] or [Delete] with the request that it gave to its plan.
package run

import (
	"context"
	"errors"
	"maps"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/parallel"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// Outcome is how far an apply has got.
type Outcome struct {
	// Began is false if the apply has done nothing, so that the prior state still holds.
	Began bool
	// Objects are what the resource has now.
	Objects change.Inventory
	// Action is what the apply turned out to be.
	Action change.Action
	// Result is the object of a resource that is one object, or nil if the apply did not get to it or left an expired Job alone.
	Result *object.Result
	// Unclaimed are objects that a replaced resource or a killed install has left, and that this resource does not want. They may be another's to take.
	Unclaimed change.Inventory
}

// Update runs the steps of an update. The outcome holds all that was done, also with an error.
func Update(ctx context.Context, c *session.Cluster, request change.Request) (Outcome, error) {
	return newRunner(c, request).run(ctx)
}

// UpdateAfter is Update for a resource that keeps its own record in the cluster. It calls record between the checks and the first write.
func UpdateAfter(ctx context.Context, c *session.Cluster, request change.Request, record func() error) (Outcome, error) {
	r := newRunner(c, request)
	r.beforeWrites = record
	return r.run(ctx)
}

// Create runs the steps of a new resource, which goes on from what the resource that it replaces has left.
// After a failure, Terraform taints the resource and later deletes it, so the outcome then lacks what was merely adopted.
func Create(ctx context.Context, c *session.Cluster, request change.Request) (Outcome, error) {
	c.NoteCreate(request.Type, request.AllowDataLoss)
	request.Namespace = c.Namespace
	handOff, isReplacement := c.Take(request)
	if isReplacement {
		request = request.Replacing(handOff.Request)
	}
	r := newRunner(c, request)
	maps.Copy(r.results, handOff.Results)
	outcome, err := r.run(ctx)
	if !isReplacement && !request.Single {
		untaken := c.Untaken(request.Type)
		warnOfUnclaimed(ctx, untaken)
		maps.Copy(untaken, outcome.Unclaimed)
		outcome.Unclaimed = untaken
	}
	if err == nil {
		return outcome, nil
	}

	for key, recorded := range outcome.Objects {
		recorded.Tainted = true
		outcome.Objects[key] = recorded
		if recorded.Adopted {
			delete(outcome.Objects, key)
		}
	}
	outcome.Began = len(outcome.Objects) > 0
	if !outcome.Began {
		outcome.Result = nil
	}
	return outcome, err
}

// Delete runs the steps of a destroy, or of the first half of a replacement; see [change.Request.Deleting].
func Delete(ctx context.Context, c *session.Cluster, request change.Request) error {
	r := newRunner(c, request)
	_, err := r.run(ctx)
	if err != nil || request.Operation != change.MakeWay || len(r.handedOff.Recorded) == 0 {
		return err
	}
	left := r.request
	left.Recorded = r.handedOff.Recorded
	c.Leave(session.HandOff{Request: left, Results: r.handedOff.Results})
	if request.Note.MayMove {
		warnOfMove(ctx, left.Recorded)
	}
	return nil
}

func warnOfMove(ctx context.Context, left change.Inventory) {
	names := namesOf(left)
	problem.Warn(ctx, problem.New("Objects were kept for the new resource, among them "+names[0], "These were not deleted, and the new resource goes on from them:\n\n%s\n\n"+
		"If it connects to another cluster, they stay in this one and in no state. Delete them with kubectl then.", problem.Indented(names)))
}

func warnOfUnclaimed(ctx context.Context, left change.Inventory) {
	if names := namesOf(left); len(names) > 0 {
		problem.Warn(ctx, problem.New("A replaced bundle has left objects, among them "+names[0], "The plan could not compare these with the new YAML, so they were not deleted:\n\n%s\n\n"+
			"The next plan prunes those that no bundle has taken by then.", problem.Indented(names)))
	}
}

func namesOf(objects change.Inventory) []string {
	var names []string
	for _, record := range objects.Records() {
		names = append(names, record.Ref.String())
	}
	return names
}

// runner is one apply of one resource.
type runner struct {
	cluster *session.Cluster
	// request is the one that the steps were built from.
	request     change.Request
	portHolders *check.PortHolders
	// beforeWrites may be nil.
	beforeWrites func() error

	mu sync.Mutex
	// objects are what the resource has at this moment, and results the last answer for each.
	objects change.Inventory
	results map[string]*object.Result
	// handedOff are the objects that have been left for a successor.
	handedOff session.HandOff
	// madeByHooks has the uids of the objects that this apply's hooks have created, and standIns the hooks that hold an ordinary object's key.
	madeByHooks map[string]bool
	standIns    map[string]change.HookRun
}

func newRunner(c *session.Cluster, request change.Request) *runner {
	r := &runner{cluster: c, request: request, results: map[string]*object.Result{}, madeByHooks: map[string]bool{}, standIns: map[string]change.HookRun{}}
	r.handedOff.Recorded, r.handedOff.Results = change.Inventory{}, map[string]*object.Result{}
	return r
}

// run checks the steps once more, and runs them until a stage fails.
func (r *runner) run(ctx context.Context) (Outcome, error) {
	request, set, err := check.BeforeApply(ctx, r.cluster, r.request)
	r.request, r.objects = request, change.Inventory{}
	maps.Copy(r.objects, request.Recorded)
	if err == nil && r.beforeWrites != nil {
		err = r.beforeWrites()
	}
	began := err == nil
	if began {
		r.portHolders = check.NewPortHolders(r.cluster, set)
		r.announceToOthers(set)
		check.Prefetch(ctx, r.cluster, request, set)
		r.noteAdditions(ctx, set)
		r.noteOwedRestarts(set)
		err = check.Gathered(request, r.runStages(ctx, set))
	}

	outcome := Outcome{Began: began, Objects: r.objects, Action: request.Action}
	if began && request.IsBundle() {
		outcome.Unclaimed = r.collectLeftovers(ctx)
		r.markFinished(ctx, set)
	}
	if keys := r.objects.Keys(); request.Single && len(keys) > 0 {
		outcome.Result = r.results[keys[0]]
	}
	return outcome, err
}

// announceToOthers keeps the run's other resources from deleting what this one is about to adopt, or has just imported.
func (r *runner) announceToOthers(set change.Set) {
	for _, step := range set.Steps(change.Verb.Writes) {
		isNew := step.Verb == change.Create && step.Key == ""
		if isNew {
			r.cluster.Expect(step.Object.Manifest)
		}
		if r.request.Spec.AdoptionID != "" && isNew {
			r.cluster.MarkAdopting(step.Object.Ref)
		}
		if r.request.Single && r.request.Operation == change.Apply && step.Recorded.Record.Takeover {
			r.cluster.MarkAdopting(step.Recorded.Record.Ref)
		}
	}
}

func (r *runner) runStages(ctx context.Context, set change.Set) error {
	var failure error
	for _, stage := range set.Stages {
		failure = errors.Join(failure, r.runStage(ctx, stage.Steps))
		if failure != nil && (!stage.NextIsIndependent || parallel.HitsAll(ctx, failure)) {
			break
		}
	}
	return failure
}

// runStage runs steps that are all of one sort.
func (r *runner) runStage(ctx context.Context, steps []change.Step) error {
	switch verb := steps[0].Verb; {
	case verb == change.RunHook:
		return r.runHooks(ctx, steps)
	case verb == change.Wait:
		return r.awaitAll(ctx, steps)
	case verb == change.Restart:
		return parallel.Each(ctx, r.cluster.Width, steps, func(step change.Step) error { return r.restart(ctx, step) })
	case verb.Removes():
		return r.removeAll(ctx, steps)
	}
	return parallel.Each(ctx, r.cluster.Width, steps, func(step change.Step) error { return r.write(ctx, step) })
}

// current returns the object of a step as the resource has it now, and the key that it has so far.
func (r *runner) current(step change.Step) (_ change.Recorded, key string, exists bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, key := range []string{step.Object.Key, step.Key} {
		if recorded, found := r.objects[key]; found {
			return recorded, key, true
		}
	}
	return change.Recorded{}, "", false
}

// record stores an object under a key, in place of the one under its former key. The result may be nil.
func (r *runner) record(formerKey, key string, recorded change.Recorded, result *object.Result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.objects, formerKey)
	delete(r.results, formerKey)
	r.objects[key] = recorded
	if result != nil && (r.request.Single || r.request.Wait != nil) {
		r.results[key] = result
	}
}

func (r *runner) forget(key string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.objects, key)
	delete(r.results, key)
}
