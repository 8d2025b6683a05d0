package helmrelease

import (
	"context"
	"errors"
	"maps"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Plan is what a plan promises of the computed attributes. It depends only on the configuration, the state, and the records that the state names.
type Plan struct {
	// MayMakeRevision says that `metadata` is unknown.
	MayMakeRevision bool
	// ChartVersion is that of the new revision's chart, or "" if it is not known.
	ChartVersion string
	// Objects has each object's text, which may be unknown. It is unknown as a whole if the keys are, and nil if the state has none and keeps it so.
	Objects any
	// Restarts are the keys of the workloads that are restarted. That is not known unless all of Objects is.
	Restarts []string
	// MustReplace says that the release has another name or namespace.
	MustReplace bool
	Note        change.PlanNote
}

var unknownRevision = Plan{MayMakeRevision: true, Objects: payload.Unknown{}}

// PlanUpdate plans a change of a release that the state has.
func (p *Provider) PlanUpdate(ctx context.Context, planner check.Planner, prior State, a Arguments) (Plan, error) {
	if a.NameIsUnknown || a.release() != prior.release() {
		return p.planRename(ctx, planner, prior, a)
	}
	needsRevision, err := p.needsRevision(ctx, planner.Cluster, prior, a)
	isRefreshed := !prior.Private.PendingCode.SkipsRefresh()
	var plan Plan
	switch {
	case err != nil:
		return Plan{}, err
	case needsRevision && isRefreshed:
		plan, err = p.planUpgrade(ctx, planner, prior, a)
	case needsRevision:
		plan, err = unknownRevision, p.announceUnknown(ctx, planner, prior, a)
	case isRefreshed:
		plan, err = p.planRepair(ctx, planner, prior, a)
	default:
		// The apply may find that the cluster has been rebuilt.
		plan = unknownRevision
	}
	// Terraform may go on to plan a replacement, and this tells that second call.
	plan.Note.FirstCall = prior.release().ID()
	return plan, err
}

// needsRevision reports whether an apply has to render the chart. The cluster may be nil.
func (p *Provider) needsRevision(ctx context.Context, c *session.Cluster, prior State, a Arguments) (bool, error) {
	hasChanged := prior.Results.Status != Deployed || prior.Private.Unrecorded || a.changesInputsOf(prior) || p.changesVersionOf(prior, a)
	if !a.IsOnDisk() || a.InputsAreUnknown || p.ChartsAreUnknown && a.DependencyUpdate {
		return hasChanged, nil
	}
	found, err := p.fetch(ctx, a.Source)
	if err != nil {
		// An upgrade's plan reports that by itself.
		return hasChanged, p.reportFetch(ctx, err, !hasChanged)
	}
	digest, seen := found.Facts().Digest, prior.Private.DigestOnDisk
	isSameSource := a.Chart == prior.Chart && a.Repository == prior.Repository
	switch {
	case isSameSource && seen != "" && seen != digest:
		return false, problem.New("The chart has changed since it was read", "The files of the chart %s are not as they were when %s was refreshed. "+
			"Nothing was done to the release. Plan again, with refreshing on.", a.Source, refOf(a.release()))
	case hasChanged:
		return true, nil
	case prior.Private.ChartDigest != "":
		return digest != prior.Private.ChartDigest, nil
	case c == nil || prior.Private.Deployed == 0 || prior.Private.PendingCode.SkipsRefresh():
		return false, nil
	}
	deployed, err := store{p.Driver, c, a.release()}.get(ctx, prior.Private.Deployed)
	return err == nil && !found.IsRecordedAs(deployed.Chart, a.ReuseValues), err
}

// reportFetch returns a chart's failure to load, if that is due. Like hashicorp/helm 2, it lets that version's plan go on: the apply may yet bring the chart.
func (p *Provider) reportFetch(ctx context.Context, err error, isDue bool) error {
	switch {
	case !isDue:
		return nil
	case p.Major == 2:
		return object.Report(ctx, object.Doubt(err))
	}
	return err
}

// planRepair plans an apply that makes no revision, and corrects any drift from the record.
func (p *Provider) planRepair(ctx context.Context, planner check.Planner, prior State, a Arguments) (Plan, error) {
	var plan Plan
	if prior.Results.Objects != nil {
		texts := map[string]any{}
		for key, text := range prior.Results.Objects {
			texts[key] = text
		}
		for key, text := range prior.Private.Restored {
			texts[key] = text
		}
		maps.DeleteFunc(texts, func(_ string, text any) bool { return text == "" })
		plan.Objects = texts
	}
	if a.RestartOnConfigChange {
		plan.Restarts = prior.Private.RepairRestarts
	}
	hasWork := len(prior.Private.Restored) > 0 || prior.Results.Pending != ""
	if !hasWork || planner.Cluster == nil || planner.Session.Applying() {
		return plan, nil
	}
	r, err := p.resume(ctx, planner.Cluster, prior)
	if err != nil {
		return plan, err
	}
	return plan, r.check(ctx, planner, r.repairRequest(a))
}

// check has the engine try and announce a request.
func (r *release) check(ctx context.Context, planner check.Planner, request change.Request) error {
	// An error would also stop a destroy, which begins with an ordinary plan.
	if refusal := r.checkWritable(); refusal != nil {
		return object.Report(ctx, object.Doubt(refusal))
	}
	_, err := planner.Update(ctx, request, request.Ownership, false)
	return err
}

func (p *Provider) planUpgrade(ctx context.Context, planner check.Planner, prior State, a Arguments) (Plan, error) {
	plan := unknownRevision
	source, isSettled := p.chooseSource(prior, a)
	found, err := p.fetchForPlan(ctx, a, source)
	if err != nil {
		return plan, err
	}
	if found == nil || planner.Cluster == nil {
		return plan, p.announceUnknown(ctx, planner, prior, a)
	}
	r, err := p.resume(ctx, planner.Cluster, prior)
	if err != nil {
		return plan, err
	}
	if isSettled {
		plan.ChartVersion = found.Facts().Version
	}
	d, err := r.renderForPlan(ctx, a, found, prior.Private.Capabilities, false)
	if d == nil {
		return plan, errors.Join(err, p.announceUnknown(ctx, planner, prior, a))
	}

	predicted := r.predict(ctx, d)
	knowsCluster := prior.Private.Revision != 0 && (prior.Private.Capabilities != nil || !found.Facts().ReadsCapabilities)
	if !isSettled || !knowsCluster || a.isFiltered() {
		predicted.texts = nil
	} else if predicted.texts != nil {
		request := r.request(a)
		request.Content = predicted.content
		plan.Objects, plan.Restarts = predicted.texts, request.Restarts()
	}
	return plan, r.checkDraft(ctx, planner, d, predicted, change.PlanNote{})
}

// fetchForPlan returns nil if the chart cannot be had before the apply, or could not be rendered.
func (p *Provider) fetchForPlan(ctx context.Context, a Arguments, source chart.Source) (chart.Chart, error) {
	if a.InputsAreUnknown || a.OptionsAreUnknown || a.NameIsUnknown || p.ChartsAreUnknown {
		return nil, nil
	}
	found, err := p.fetch(ctx, source)
	if err != nil {
		return nil, p.reportFetch(ctx, err, true)
	}
	values, err := p.Library.MergeValues(a.Inputs)
	if err == nil && a.Lint {
		chosen := chosenValues{plain: values.Stored, writeOnly: values.WriteOnly, hidden: chart.Leaves(values.Sensitive)}
		all := chosen.all(p.Library)
		err = explainRendering(found.Lint(all, a.Namespace), a, append(hiddenValues(all, chosen.note(), change.Content{}), a.SensitiveValues...))
	}
	return found, err
}

// renderForPlan returns nil if the chart fails, with an error unless the apply may fare better. Capabilities may be nil, and the cluster is then asked.
func (r *release) renderForPlan(ctx context.Context, a Arguments, found chart.Chart, capabilities *chart.Capabilities, startsOver bool) (*draft, error) {
	d, err := r.newDraft(a, found, startsOver)
	if err == nil && capabilities == nil && found.Facts().ReadsCapabilities {
		capabilities, err = r.knownCapabilities(ctx, r.cluster())
	}
	if err != nil {
		return nil, err
	}
	if capabilities != nil {
		d.options.Capabilities = *capabilities
	}
	d.options.Lookup = r.lookUpForPlan
	err = r.renderAndTrace(ctx, d)
	if refusal, isRefusal := errors.AsType[*chart.RenderError](err); isRefusal && refusal.RestsOnCluster {
		return nil, object.Report(ctx, object.Doubt(err))
	}
	if err != nil && r.rendersWithLiveLookups(ctx, *d) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return d, nil
}

// checkDraft tries and announces a new revision. The note says whether it follows the end of another resource.
func (r *release) checkDraft(ctx context.Context, planner check.Planner, d *draft, predicted prediction, note change.PlanNote) error {
	if planner.Session.Applying() {
		return nil
	}
	request, err := r.requestFor(ctx, d, d.action == change.Install && r.history.deployed() != 0)
	if err != nil {
		return err
	}
	request.Uncertain = predicted.uncertainKeys(r.members)
	request.Note.Requested = request.Note.Requested || note.FirstCall != ""
	if d.CreateNamespace {
		r.cluster().Expect(namespaceManifest(d.Namespace))
	}
	predicted.warnOfRedrawn(ctx)
	return errors.Join(r.check(ctx, planner, request), r.announceOptions(ctx, d, request))
}

// announceUnknown names every object that the state has, for an upgrade that cannot be rendered yet.
func (p *Provider) announceUnknown(ctx context.Context, planner check.Planner, prior State, a Arguments) error {
	request, err := p.storedRequest(ctx, planner, prior, a)
	if err != nil {
		return err
	}
	request.Content = change.Content{Unknown: true}
	if !a.NoHooks {
		request.HookNamespace = &a.Namespace
	}
	_, err = planner.Update(ctx, request, request.Ownership, false)
	return err
}

// storedRequest returns the release as the state has it, with its manifests and hooks if the cluster can be asked for them.
func (p *Provider) storedRequest(ctx context.Context, planner check.Planner, prior State, a Arguments) (change.Request, error) {
	a.Name, a.Namespace = prior.Name, prior.Namespace
	if planner.Cluster == nil || prior.Private.PendingCode.SkipsRefresh() {
		request := newRequest(a, a.SensitiveValues)
		request.Recorded = recoveredMembers(prior).Inventory()
		return request, nil
	}
	r, err := p.openForRemoval(ctx, planner.Cluster, prior)
	if err != nil {
		return change.Request{}, err
	}
	return r.request(a), nil
}
