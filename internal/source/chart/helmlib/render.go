package helmlib

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	helm "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	release "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
)

const notesFile = "NOTES.txt"

func (l *loaded) Render(ctx context.Context, options chart.Options) (*chart.Rendering, error) {
	var rendering *chart.Rendering
	err := l.limits.bound(ctx, func(ctx context.Context) (err error) {
		rendering, err = l.render(ctx, options)
		return err
	})
	if err != nil {
		return nil, err
	}
	return rendering, nil
}

func (l *loaded) render(ctx context.Context, options chart.Options) (*chart.Rendering, error) {
	c, err := l.prepare(options)
	if err != nil {
		return nil, &chart.RenderError{Cause: err}
	}
	rendering := &chart.Rendering{CRDs: crdsOf(c)}
	rendering.RecordedChart, err = json.Marshal(c)
	if err != nil {
		return nil, err
	}
	seen, err := capabilitiesOf(options, rendering.CRDs)
	if err != nil {
		return nil, &chart.RenderError{Cause: err}
	}
	if wanted := c.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, seen.KubeVersion.Version) {
		return nil, &chart.RenderError{Cause: fmt.Errorf("its kubeVersion is %s, and Kubernetes is %s", wanted, seen.KubeVersion.Version), RestsOnCluster: true}
	}

	functions := newFunctions(ctx, options)
	if options.Lookup != nil && (mentions(c, "lookup") || mentions(c, "tpl")) {
		functions.traceTemplates(c)
	}
	files, err := execute(c, options, seen, functions)
	if functions.lookupErr != nil {
		return nil, functions.lookupErr
	}
	if err != nil {
		return nil, &chart.RenderError{Cause: err, RestsOnCluster: len(functions.unsettled) > 0 || failsForWantOfAPIs(ctx, c, options, seen, err)}
	}
	rendering.HasDraws, rendering.Unsettled = functions.hasDrawn, slices.Sorted(maps.Keys(functions.unsettled))
	rendering.Notes = takeNotes(files, c.Name(), options.SubchartNotes)
	return rendering, sortInto(rendering, files)
}

// prepare returns a copy of the chart that has just the subcharts which the values turn on.
func (l *loaded) prepare(options chart.Options) (*helm.Chart, error) {
	c := clone(l.original)
	if options.Reused != nil {
		var earlier helm.Chart
		if err := json.Unmarshal(options.Reused.Chart, &earlier); err != nil || earlier.Metadata == nil {
			return nil, errors.New("reuse_values is set, and the last revision's record has no chart")
		}
		defaults, err := coalesce(&earlier, options.Reused.Values)
		if err != nil {
			return nil, err
		}
		c.Values = defaults
	}
	return c, chartutil.ProcessDependencies(c, options.Values)
}

func execute(c *helm.Chart, options chart.Options, seen capabilities, functions *functions) (map[string]string, error) {
	values, err := coalesce(c, options.Values)
	if err != nil {
		return nil, err
	}
	if !options.SkipsSchema {
		// The library's loader follows no reference to a file or a URL.
		if err := util.ValidateAgainstSchema(c, values); err != nil {
			return nil, fmt.Errorf("the values do not fit its values.schema.json:\n%w", err)
		}
	}
	top := common.Values{"Values": values, "Capabilities": &seen, "Release": map[string]any{
		"Name": options.Name, "Namespace": options.Namespace, "Service": "Helm",
		"Revision": options.Revision, "IsInstall": !options.IsUpgrade, "IsUpgrade": options.IsUpgrade,
	}}
	return engine.Engine{CustomTemplateFuncs: functions.funcMap()}.RenderWithContext(functions.ctx, c, top)
}

// failsForWantOfAPIs reports whether a chart gets further on a cluster that has every API.
func failsForWantOfAPIs(ctx context.Context, c *helm.Chart, options chart.Options, seen capabilities, failure error) bool {
	if !mentions(c, "APIVersions") {
		return false
	}
	seen.APIVersions = everyAPI{}
	_, err := execute(c, options, seen, newFunctions(ctx, options))
	return err == nil || err.Error() != failure.Error()
}

// takeNotes removes the notes from the rendered files, and returns them with the chart's own first.
func takeNotes(files map[string]string, chartName string, includesSubcharts bool) string {
	own := path.Join(chartName, "templates", notesFile)
	notes := []string{files[own]}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !strings.HasSuffix(name, notesFile) {
			continue
		}
		if includesSubcharts && name != own {
			notes = append(notes, files[name])
		}
		delete(files, name)
	}
	return strings.Join(slices.DeleteFunc(notes, func(text string) bool { return text == "" }), "\n")
}

// sortInto splits the rendered files into documents and hooks. Helm 3 trims each, where Helm 4 keeps the space at its end.
func sortInto(rendering *chart.Rendering, files map[string]string) error {
	// Helm 3 sorts webhook configurations by their kind's name, among the custom kinds. Helm 4 puts them before those.
	isWebhook := func(kind string) bool { return strings.HasSuffix(kind, "WebhookConfiguration") }
	order := slices.DeleteFunc(slices.Clone(releaseutil.InstallOrder), isWebhook)
	hooks, manifests, err := releaseutil.SortManifests(files, nil, order)
	if err != nil {
		return &chart.RenderError{Cause: err}
	}
	for _, manifest := range manifests {
		rendering.Documents = append(rendering.Documents, chart.File{Path: manifest.Name, Text: strings.TrimSpace(manifest.Content)})
	}
	for _, hook := range hooks {
		hook.Manifest = strings.TrimSpace(hook.Manifest)
		rendering.Hooks = append(rendering.Hooks, chart.Hook{File: chart.File{Path: hook.Path, Text: hook.Manifest}, IsTest: slices.Contains(hook.Events, release.HookTest)})
	}
	rendering.RecordedHooks, err = json.Marshal(hooks)
	return err
}
