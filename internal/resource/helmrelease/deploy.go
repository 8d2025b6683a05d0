package helmrelease

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/run"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// recordLimit bounds the writes to the records that follow a timeout or an interrupt.
const recordLimit = 30 * time.Second

// deployment is what an apply knows of its plan.
type deployment struct {
	// planned is the plan's `objects`.
	planned any
	// unannounced are the keys of further objects that the plan has said nothing of.
	unannounced []string
	// startsOver says that the CLI has shown the replacement of a release that works.
	startsOver bool
}

// deploy renders the chart, and applies the result as a new revision.
func (r *release) deploy(ctx context.Context, a Arguments, source chart.Source, how deployment) (*State, error) {
	d, err := r.renderLive(ctx, a, source, how.startsOver)
	if err != nil {
		return nil, err
	}
	request, err := r.requestFor(ctx, d, how.startsOver)
	if err != nil {
		return nil, err
	}
	request.Unplanned = slices.Concat(how.unannounced, r.unplannedKeys(request, how.planned))
	if a.CreateNamespace {
		r.cluster().Expect(namespaceManifest(a.Namespace))
	}

	outcome, failure := run.UpdateAfter(ctx, r.cluster(), request, func() error { return r.beginRevision(ctx, d) })
	if !outcome.Began {
		return nil, failure
	}
	r.deployed.add(r.store.id)
	r.restarted = request.Restarts()
	if failure == nil && a.RecreatePods && d.action == change.Upgrade {
		failure = r.recreatePods(ctx, request, outcome)
	}
	r.takeOutcome(outcome, request)
	if failure == nil {
		return r.concludeSuccess(ctx, d, how)
	}
	return r.concludeFailure(ctx, d, request, outcome, failure)
}

func (r *release) renderLive(ctx context.Context, a Arguments, source chart.Source, startsOver bool) (*draft, error) {
	found, err := r.fetch(ctx, source)
	if err != nil {
		return nil, err
	}
	d, err := r.newDraft(a, found, startsOver)
	if err != nil {
		return nil, err
	}
	if found.Facts().ReadsCapabilities {
		// An earlier resource of this apply may have brought a CRD.
		r.prior.Private.Capabilities, err = r.discover(ctx, r.cluster(), time.Now())
		if err != nil {
			return nil, object.Explain(err, r.ref(), "told what the cluster serves")
		}
		d.options.Capabilities = *r.prior.Private.Capabilities
	}
	d.options.Lookup = r.lookUpLive
	return d, r.renderAndTrace(ctx, d)
}

// takeOutcome makes members of the objects that an apply has left. The crds/ folders are no part of the release.
func (r *release) takeOutcome(outcome run.Outcome, request change.Request) {
	objects := maps.Clone(outcome.Objects)
	maps.DeleteFunc(objects, func(_ string, recorded change.Recorded) bool { return recorded.InCRDsFolder })
	r.members = r.members.After(objects, request.Spec.Visibility())
}

func (r *release) concludeSuccess(ctx context.Context, d *draft, how deployment) (*State, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordLimit)
	defer cancel()
	done := map[change.Action]string{change.Install: "Install complete", change.Upgrade: "Upgrade complete"}[d.action]
	err := r.markDeployed(ctx, d.revision, cmp.Or(d.Description, done))
	if err == nil {
		err = r.trimHistory(ctx, d.MaxHistory)
	}
	shown := map[string][]generated{}
	for key, text := range payload.Object(how.planned) {
		shown[key] = generatedIn(payload.Text(text))
	}
	r.prior.Private.Definitions = d.definitionTexts()
	return r.conclude(ctx, d.Arguments, shown, err)
}

func (r *release) concludeFailure(ctx context.Context, d *draft, request change.Request, outcome run.Outcome, failure error) (*State, error) {
	wasInterrupted := errors.Is(ctx.Err(), context.Canceled) && !errors.Is(context.Cause(ctx), context.DeadlineExceeded)
	ctx = context.WithoutCancel(ctx)
	limited, cancel := context.WithTimeout(ctx, recordLimit)
	defer cancel()
	// The summary names the fault, and quotes no value.
	failure = errors.Join(failure, r.setStatus(limited, d.revision, failed, problem.List(failure)[0].Summary))
	if !wasInterrupted {
		failure = errors.Join(failure, r.undo(ctx, d, request, outcome))
	}
	if !r.history.exists() {
		return nil, failure
	}

	limited, cancel = context.WithTimeout(ctx, recordLimit)
	defer cancel()
	failure = errors.Join(failure, r.trimHistory(limited, d.MaxHistory))
	return r.conclude(limited, d.Arguments, nil, failure)
}

func namespaceManifest(name string) map[string]any {
	return map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": name, "labels": map[string]any{"name": name}}}
}

// createNamespace needs only the permission to create, as in Helm, and none if the namespace can be seen to exist.
func (r *release) createNamespace(ctx context.Context) error {
	manifest := namespaceManifest(r.store.id.Namespace)
	handle := r.cluster().Handle(cluster.Resource{APIVersion: "v1", Kind: "Namespace", Plural: "namespaces"}, cluster.RefOf(manifest))
	if live, _ := handle.Metadata().Get(ctx); live != nil {
		return nil
	}
	_, err := handle.PostNew(ctx, manifest, cluster.Write{Manager: ownership.HelmManager})
	if apierror.Is(err, apierror.AlreadyExists) {
		return nil
	}
	return object.Explain(err, handle.Ref, "created")
}

// beginRevision writes a draft's record, before any of its objects.
func (r *release) beginRevision(ctx context.Context, d *draft) error {
	if d.CreateNamespace && len(r.history) == 0 {
		if err := r.createNamespace(ctx); err != nil {
			return err
		}
	}
	status := map[change.Action]Status{change.Install: pendingInstall, change.Upgrade: pendingUpgrade}[d.action]
	return r.addRevision(ctx, d.revision, status)
}
