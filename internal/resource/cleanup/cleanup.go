// Package cleanup is the resource kubernetes_cleanup, which deletes objects that others have made.
// It turns its selections into the recorded objects of a request that wants none of them. The engine checks, announces and makes each delete.
package cleanup

import (
	"context"
	"errors"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/run"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// ResourceType is the resource type's name.
const ResourceType = "kubernetes_cleanup"

var words = object.Vocabulary{Resource: "cleanup", Keep: "narrow the cleanup's objects, or drop it with a removed block that has destroy = false"}

// Arguments are those that say what a cleanup deletes.
type Arguments struct {
	Selections    []Selection
	AllowDataLoss []string
	// RunsOnCreate is false for a cleanup that runs when it is destroyed, along with the resources that may manage its matches.
	RunsOnCreate bool
}

// Private is the resource's private data. It is stored, so its JSON form is a promise.
type Private struct {
	// Cluster identifies the cluster that the resource was applied to.
	Cluster cluster.Identity `json:"cluster,omitempty"`
}

// IsElsewhere reports whether the connection leads to another cluster than the resource was applied to.
func (p Private) IsElsewhere(ctx context.Context, c *session.Cluster) (bool, error) {
	match, err := object.Record{Ref: cluster.Ref{Kind: "The cleanup"}, Cluster: p.Cluster}.MatchCluster(ctx, c)
	return err == nil && match != cluster.SameCluster, err
}

// RequireSameCluster keeps a cleanup from running against a cluster that it was not meant for.
func (p Private) RequireSameCluster(ctx context.Context, c *session.Cluster) error {
	isElsewhere, err := p.IsElsewhere(ctx, c)
	if isElsewhere {
		return problem.New("The connection leads to another cluster", "The cleanup was applied to another cluster than the one that the provider now connects to. "+
			"Nothing was deleted. Check the kubeconfig, its context and the host. If this cluster is meant, plan again, with refreshing on.")
	}
	return err
}

// PrivateOn returns the private data of a resource that is applied to the cluster.
func PrivateOn(ctx context.Context, c *session.Cluster) Private {
	return Private{Cluster: object.IdentityToRecord(ctx, c)}
}

// Matches returns the keys of the objects that match now, sorted.
func (a Arguments) Matches(ctx context.Context, c *session.Cluster) ([]string, error) {
	quiet, _ := problem.Collect(ctx)
	request, err := a.request(quiet, c)
	return request.Recorded.Keys(), err
}

// request has the objects that match now. The cluster may be nil.
func (a Arguments) request(ctx context.Context, c *session.Cluster) (change.Request, error) {
	request := change.Request{
		Operation: change.CleanUp, Type: ResourceType, Spec: object.Spec{Words: words}, AllowDataLoss: a.AllowDataLoss, Recorded: change.Inventory{},
	}
	for _, selection := range a.Selections {
		if c == nil || selection.IsUnknown {
			continue
		}
		if err := selection.addMatches(ctx, c, request.Recorded); err != nil {
			return request, err
		}
	}
	return request, nil
}

// checkedRequest is request for a cleanup that is about to run.
func (a Arguments) checkedRequest(ctx context.Context, c *session.Cluster) (change.Request, error) {
	request, err := a.request(ctx, c)
	if err != nil {
		return request, err
	}
	if a.RunsOnCreate {
		err = refuseWanted(c, request)
	}
	return request, errors.Join(err, refuseOwnersOfKept(request))
}

func (s Selection) warnOfUnservedKind(ctx context.Context) {
	problem.Warn(ctx, problem.New("The cluster has no such kind: "+s.Kind, "The cluster does not serve %s of %s, so nothing matches that objects block now. "+
		"If it should, check the spelling with `kubectl api-resources`.", s.Kind, s.APIVersion))
}

func (s Selection) addMatches(ctx context.Context, c *session.Cluster, into change.Inventory) error {
	resource, isServed, err := s.resolve(ctx, c)
	if err != nil {
		return err
	}
	if !isServed {
		s.warnOfUnservedKind(ctx)
		return nil
	}
	matches, err := s.find(ctx, c, resource)
	for _, live := range matches {
		ref := cluster.RefOf(live)
		record, recordErr := object.Record{}.Recognize(ctx, c, c.Handle(resource, ref), live)
		// These fields may keep the object. Its other values are not ours to hold.
		manifest := object.WithName(nil, ref)
		for _, field := range []string{"annotations", "ownerReferences"} {
			manifest = payload.With(manifest, payload.At(live, "metadata", field), "metadata", field)
		}
		into[ref.Key()], err = change.Recorded{Record: record, Manifest: manifest}, errors.Join(err, recordErr)
	}
	return err
}

// CheckScopes is Selection.Validate for what only the cluster tells: which kinds it has, and which custom kinds are cluster-scoped.
func (a Arguments) CheckScopes(ctx context.Context, c *session.Cluster) error {
	var faults []error
	for _, selection := range a.Selections {
		if selection.IsUnknown {
			continue
		}
		_, isServed, err := selection.resolve(ctx, c)
		if err == nil && !isServed && !c.Redefines(selection.ref().GroupKind()) {
			selection.warnOfUnservedKind(ctx)
		}
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

// Plan states the selections, names what matches now, and refuses what may not be deleted.
func (a Arguments) Plan(ctx context.Context, planner check.Planner) error {
	if planner.Cluster == nil && !session.ClusterIsComing(ctx, planner.ConnectError) {
		return planner.ConnectError
	}
	request, err := a.checkedRequest(ctx, planner.Cluster)
	if err != nil {
		return err
	}
	stated := make([]string, len(a.Selections))
	for i, selection := range a.Selections {
		stated[i] = selection.String()
		request.Unknown = request.Unknown || selection.IsUnknown
	}
	return planner.CleanUp(ctx, request, stated)
}

// Run deletes what matches now, and waits until it is gone. Announced are the keys that the plan is known to have named.
// It returns the keys of the objects that match afterwards.
func (a Arguments) Run(ctx context.Context, c *session.Cluster, announced []string) ([]string, error) {
	quiet, _ := problem.Collect(ctx)
	request, err := a.checkedRequest(quiet, c)
	if err != nil {
		return nil, err
	}
	outcome, err := run.Update(ctx, c, request)
	if outcome.Began {
		warnOfUnannounced(ctx, request, announced)
	}
	if err != nil {
		return nil, err
	}
	after, err := a.request(quiet, c)
	warnOfNewcomers(ctx, request.Recorded, after.Recorded)
	return after.Recorded.Keys(), err
}

func warnOfUnannounced(ctx context.Context, request change.Request, announced []string) {
	var names []string
	for _, key := range request.Recorded.Keys() {
		if deletion := request.DeletionOf(key, change.Cleaned); deletion.Deletes() && !slices.Contains(announced, key) {
			names = append(names, deletion.Record.Ref.String())
		}
	}
	if len(names) > 0 {
		problem.Warn(ctx, problem.New("The cleanup has found objects to delete, among them "+names[0],
			"These matched during the apply, and the plan may not have listed them:\n\n%s", problem.IndentedInFull(names)))
	}
}

// warnOfNewcomers names what was made while the cleanup ran. It is not deleted, since a controller that recreates an object would never let that end.
func warnOfNewcomers(ctx context.Context, before, after change.Inventory) {
	var names []string
	for _, key := range after.Keys() {
		if after[key].Record.UID != before[key].Record.UID {
			names = append(names, after[key].Record.Ref.String())
		}
	}
	if len(names) > 0 {
		problem.Warn(ctx, problem.New("Objects were made during the cleanup, among them "+names[0], "These match too, and were not deleted:\n\n%s\n\n"+
			"If a controller recreates them, remove that controller or its own resources first.", problem.IndentedInFull(names)))
	}
}
