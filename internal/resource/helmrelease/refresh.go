package helmrelease

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// Refresh returns the state as the cluster has it, or nil if the release has no record any more.
func (p *Provider) Refresh(ctx context.Context, planner check.Planner, prior State) (*State, error) {
	// The requests for the plan's facts need not wait for the release's.
	var (
		facts   Private
		finding sync.WaitGroup
	)
	searching, stop := context.WithCancel(ctx)
	defer finding.Wait()
	defer stop()
	finding.Go(func() {
		_ = problem.Guard(func() error {
			facts = p.findFacts(searching, planner.Cluster, prior)
			return nil
		})
	})

	r, err := p.open(ctx, planner.Cluster, prior.release(), prior)
	if err != nil {
		return nil, err
	}
	if !r.history.exists() {
		return nil, r.warnIfInOtherCluster(ctx)
	}
	fresh, err := r.refresh(ctx)
	if err != nil {
		return nil, err
	}
	r.warnOfOthersRevision(ctx)
	p.refreshed.add(prior.release())
	planner.Refreshed(r.request(prior.Arguments), nil)

	finding.Wait()
	fresh.Private.Capabilities, fresh.Private.NewestVersion, fresh.Private.DigestOnDisk = facts.Capabilities, facts.NewestVersion, facts.DigestOnDisk
	return fresh, nil
}

// findFacts returns what an upgrade's plan would rest on. It leaves out what it cannot find, and that plan then knows less or reports why.
func (p *Provider) findFacts(ctx context.Context, c *session.Cluster, prior State) Private {
	var facts Private
	facts.Capabilities, _ = p.knownCapabilities(ctx, c)
	switch source := prior.Source; {
	case p.ChartsAreUnknown:
	case source.IsOnDisk():
		if found, err := p.fetch(ctx, source); err == nil {
			facts.DigestOnDisk = found.Facts().Digest
		}
	case prior.Private.IsUnpinned:
		source.Version = ""
		facts.NewestVersion, _ = p.Library.Resolve(ctx, p.Charts, source)
	}
	return facts
}

func (r *release) refresh(ctx context.Context) (*State, error) {
	if err := r.refreshMembers(ctx, r.prior.Arguments); err != nil {
		return nil, err
	}
	generatedIn := map[string][]generated{}
	if r.continuesState() {
		generatedIn = r.prior.Private.generatedValues()
	}
	fresh := r.describe(ctx, r.prior.Arguments, generatedIn)
	fresh.Private.Unrecorded = r.prior.Private.Unrecorded || r.hasUnrecordedRevision()
	if fresh.Private.Unrecorded {
		fresh.Results.Pending = "an apply has failed, or has not stored its state"
	}
	installed := fresh.Results.Metadata.Version
	if !r.continuesState() && r.prior.SelectsVersion() && !r.Library.Satisfies(installed, r.prior.Version) {
		fresh.Version = installed
	}
	return fresh, nil
}

func (p Private) generatedValues() map[string][]generated {
	all := map[string][]generated{}
	for key, member := range p.Members {
		all[key] = member.Generated
	}
	return all
}

// hasUnrecordedRevision reports whether this resource has written a revision that its state does not know.
func (r *release) hasUnrecordedRevision() bool {
	latest := r.history.latest()
	known := max(r.prior.Private.Revision, r.prior.Results.Metadata.Revision)
	return known != 0 && latest.revision > known && latest.note != nil && !r.isAnothers()
}

// describe returns the state for the arguments and for the release as it is now.
func (r *release) describe(ctx context.Context, a Arguments, generatedIn map[string][]generated) *State {
	latest, hidden := r.revisions[r.history.latest().revision], r.hidden(a)
	visibility := morph.Visibility{Values: hidden}
	private := r.prior.Private
	private.PendingCode = ""
	if private.Revision == 0 && r.history.owner() != ownerMadeWay {
		private.Owner = r.history.owner()
	}
	if private.Cluster == "" || !r.hasKnownRecord() {
		private.Cluster = object.IdentityToRecord(ctx, r.cluster())
	}
	private.Revision, private.RecordUID, private.Deployed = latest.Revision, r.history.latest().uid, r.history.deployed()
	base := r.revisions[r.history.base()]
	private.ChartDigest, private.HasWriteOnly = base.note.ChartDigest, len(base.note.WriteOnly) > 0

	var texts map[string]string
	private.Members, texts = r.closeMembers(visibility, generatedIn)
	private.Restored = r.restoredTexts(texts, visibility, generatedIn)
	maps.Copy(texts, private.Definitions)
	repair := r.repairRequest(a)
	// The next plan may turn the argument on.
	repair.RestartsOnConfigChange = true
	private.RepairRestarts = repair.Restarts()

	recorded := latest.chartMetadata()
	return &State{Arguments: a, Private: private, Results: Results{
		Status: r.history.latest().status, Pending: r.members.Unsettled(), Objects: texts,
		Metadata: Metadata{
			Name: a.Name, Namespace: a.Namespace, Chart: recorded.Name, Version: recorded.Version, AppVersion: recorded.AppVersion, Revision: latest.Revision,
			Notes: redact(latest.Info.Notes, hidden), Values: shownValues(latest, a, hidden),
			FirstDeployed: unixTime(latest.Info.FirstDeployed), LastDeployed: unixTime(latest.Info.LastDeployed),
		},
	}}
}

func (r *release) warnIfInOtherCluster(ctx context.Context) error {
	isElsewhere, err := r.isInOtherCluster(ctx)
	if isElsewhere {
		problem.Warn(ctx, problem.New("The connection leads to another cluster", "%s was installed in another cluster than the one that the provider now connects to, "+
			"and this one does not have it. That is right if the cluster was rebuilt. Otherwise check the kubeconfig and do not apply: the state would forget the release.", r.ref()))
	}
	return err
}

// warnOfOthersRevision says that the release runs with other values than the configuration has. As in hashicorp/helm, that alone is no reason for an upgrade.
func (r *release) warnOfOthersRevision(ctx context.Context) {
	latest := r.history.latest()
	isOthers := latest.note == nil || r.isAnothers()
	if !isOthers || r.prior.Private.Revision == 0 || r.prior.ReuseValues || r.prior.WriteOnlyRevision > 0 {
		return
	}
	stored, _ := r.Library.MergeValues(r.prior.Inputs)
	known, recorded := asTree(stored.Stored), asTree(r.revisions[latest.revision].values())
	var paths []string
	for _, path := range slices.Concat(chart.Leaves(known), chart.Leaves(recorded)) {
		if !reflect.DeepEqual(path.Get(known), path.Get(recorded)) {
			paths = append(paths, path.String())
		}
	}
	slices.Sort(paths)
	if len(paths) > 0 && len(known) > 0 {
		problem.Warn(ctx, problem.New("The release was changed outside Terraform: "+r.ref().String(), "Revision %d of %s was not made from here, "+
			"and has other values than were last applied:\n\n%s\n\nThe next upgrade restores the configured ones. To have one now, change the release's description.",
			latest.revision, r.ref(), problem.Indented(slices.Compact(paths))))
	}
}

// Import returns the state of a release that exists. The arguments have its name, its namespace and the defaults.
func (p *Provider) Import(ctx context.Context, c *session.Cluster, a Arguments) (*State, error) {
	r, err := p.open(ctx, c, a.release(), State{Arguments: a})
	if err == nil && !r.history.exists() {
		err = problem.New("The release does not exist", "%s cannot be imported, because the namespace has no record of it. "+
			"Check the name, the namespace, the cluster and helm_driver with `helm list --all-namespaces`.", r.ref())
	}
	if err != nil {
		return nil, err
	}
	imported, err := r.refresh(ctx)
	if err != nil {
		return nil, err
	}
	imported.Chart, imported.Version = imported.Results.Metadata.Chart, imported.Results.Metadata.Version
	return imported, nil
}
