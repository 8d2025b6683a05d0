package helmrelease

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/parallel"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/bundle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// draft is a new revision that has not been written.
type draft struct {
	Arguments
	chart   chart.Chart
	values  chosenValues
	options chart.Options
	action  change.Action

	// The rest is set by render.
	rendering *chart.Rendering
	revision  *revision
	// definitions are the documents of the crds/ folders.
	definitions []change.Desired
}

// newDraft chooses the values for the next revision. StartsOver makes an install of a release that exists.
func (r *release) newDraft(a Arguments, found chart.Chart, startsOver bool) (*draft, error) {
	d := &draft{Arguments: a, chart: found, action: change.Install}
	var base *revision
	if r.history.deployed() != 0 && !startsOver {
		d.action, base = change.Upgrade, r.revisions[r.history.base()]
	}
	var err error
	d.values, err = chooseValues(r.Library, a, r.prior.WriteOnlyRevision, base)
	d.options = chart.Options{
		Name: a.Name, Namespace: a.Namespace, Revision: r.history.latest().revision + 1, IsUpgrade: d.action == change.Upgrade,
		Values: d.values.all(r.Library), Reused: d.values.reused,
		HelmVersion: r.helmVersion(), InstallsCRDs: !a.SkipCRDs, SubchartNotes: a.SubchartNotes,
	}
	return d, err
}

// hiddenWith returns every value to hide in a message about the draft, also before it is rendered.
func (r *release) hiddenWith(d *draft) []string {
	if d.revision != nil {
		return slices.Concat(r.hidden(d.Arguments), d.revision.hidden)
	}
	return slices.Concat(r.hidden(d.Arguments), hiddenValues(d.options.Values, d.values.note(), change.Content{}))
}

// render makes the draft's record and objects.
func (r *release) render(ctx context.Context, d *draft) (err error) {
	defer func() { err = explainRendering(err, d.Arguments, r.hiddenWith(d)) }()
	d.rendering, err = d.chart.Render(ctx, d.options)
	if err != nil {
		return err
	}
	manifest := chart.Join(d.rendering.Documents)
	if d.isFiltered() {
		manifest, err = filter(ctx, *d.PostRender, manifest)
	}
	if err == nil {
		err = r.checkDocuments(ctx, r.store.id, manifest)
	}
	if err != nil {
		return err
	}

	next := &record{
		Name: d.Name, Namespace: d.Namespace, Revision: d.options.Revision, Info: recordInfo{Notes: d.rendering.Notes},
		Chart: d.rendering.RecordedChart, Manifest: manifest, Hooks: d.rendering.RecordedHooks,
	}
	next.Config, err = json.Marshal(d.options.Values)
	if err != nil {
		return problem.New("Invalid values", "The values have a number that is infinite or not a number, which a release's record cannot hold. Quote it.")
	}
	note := d.values.note()
	note.ChartDigest = d.chart.Facts().Digest
	d.revision, err = r.revisionOf(stored{record: next}, &note)
	if err == nil && !d.SkipCRDs {
		d.definitions, err = r.definitionsOf(r.store.id, d.rendering.CRDs, d.revision.content)
	}
	return err
}

// filter runs the program of postrender. The apply may yet write that program, or the files that it reads.
func filter(ctx context.Context, program PostRender, manifest string) (string, error) {
	var output, complaint bytes.Buffer
	command := exec.CommandContext(ctx, program.Path, program.Args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(manifest), &output, &complaint
	if err := command.Run(); err != nil {
		return "", &chart.RenderError{Cause: fmt.Errorf("the program of postrender, %s, failed: %w\n%s", program.Path, err, &complaint), RestsOnCluster: true}
	}
	if strings.TrimSpace(output.String()) == "" && manifest != "" {
		return "", &chart.RenderError{Cause: fmt.Errorf("the program of postrender, %s, printed nothing. It has to print the objects that it reads", program.Path)}
	}
	return output.String(), nil
}

// requestFor returns what a rendered draft asks of the engine.
func (r *release) requestFor(ctx context.Context, d *draft, startsOver bool) (change.Request, error) {
	request := r.request(d.Arguments)
	request.Spec.SensitiveValues = r.hiddenWith(d)
	request.Spec.Release.Overwrites = d.ForceUpdate
	request.Content, request.Action = d.withHooks(d.revision.content), d.action
	request.Resend, request.Rewait = d.ForceUpdate || r.history.latest().status != Deployed, true

	becameHooks := r.members.BecameHooks(d.revision.content)
	request.Recorded, request.BecameHooks = r.members.Without(becameHooks.Keys()).Inventory(), becameHooks.Inventory()
	for key, recorded := range request.Recorded {
		// A CRD that has moved from the templates to crds/ is not pruned.
		recorded.InCRDsFolder = hasKey(d.definitions, key)
		request.Recorded[key] = recorded
		if d.TakeOwnership && r.isAdoptedByAnother(recorded) {
			delete(request.Recorded, key)
		}
	}
	due, err := r.dueDefinitions(ctx, d, request)
	request.Objects = slices.Concat(due, request.Objects)
	if startsOver {
		request = request.Replacing(change.Request{Recorded: request.Recorded, Ownership: request.Ownership, Note: change.PlanNote{Requested: true, Matched: true}})
	}
	return request, err
}

// dueDefinitions returns the documents of the crds/ folders that the cluster lacks, or that upgrade_crds has yet to apply.
func (r *release) dueDefinitions(ctx context.Context, d *draft, request change.Request) ([]change.Desired, error) {
	var mu sync.Mutex
	texts, isDue := d.definitionTexts(), map[string]bool{}
	err := parallel.Each(ctx, r.cluster().Width, d.definitions, func(desired change.Desired) error {
		target, err := object.Listing(nil).Locate(ctx, r.cluster(), object.Record{Ref: desired.Ref}, request.Spec.Visibility())
		if d.action == change.Upgrade && !d.UpgradeCRDs && apierror.Is(err, apierror.Forbidden) {
			// Helm's upgrade never looks at crds/, and so needs no permission for CRDs.
			return nil
		}
		mu.Lock()
		defer mu.Unlock()
		isDue[desired.Key] = target.Live == nil || texts[desired.Key] != r.prior.Private.Definitions[desired.Key] && d.UpgradeCRDs
		return err
	})
	return slices.DeleteFunc(slices.Clone(d.definitions), func(desired change.Desired) bool { return !isDue[desired.Key] }), err
}

// definitionTexts returns the texts that `objects` has for the crds/ folders.
func (d *draft) definitionTexts() map[string]string {
	if !d.UpgradeCRDs {
		return nil
	}
	texts := map[string]string{}
	for key, text := range (bundle.State{}).Plan(d.definitions, nil, morph.Visibility{}) {
		texts[key] = payload.Text(text)
	}
	return texts
}
