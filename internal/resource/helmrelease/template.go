package helmrelease

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
)

// TemplateArguments are those of the data source helm_template.
type TemplateArguments struct {
	Arguments
	IncludeCRDs bool     `json:"include_crds"`
	SkipTests   bool     `json:"skip_tests"`
	ShowOnly    []string `json:"show_only"`
	KubeVersion string   `json:"kube_version"`
	APIVersions []string `json:"api_versions"`
	// AsksCluster takes the capabilities from the cluster.
	AsksCluster bool `json:"validate"`
}

// Template is a chart's output as text.
type Template struct {
	Manifest string
	// Manifests has the same text by file, each under its path below the chart's root.
	Manifests map[string]string
	CRDs      []string
	Notes     string
}

// Template renders a chart as for an install. The cluster is nil unless the arguments ask for it.
func (p *Provider) Template(ctx context.Context, c *session.Cluster, a TemplateArguments) (Template, error) {
	found, err := p.fetch(ctx, a.Source)
	if err != nil {
		return Template{}, err
	}
	// Here set_wo is an argument like any other.
	a.WriteOnlyRevision = 1
	values, err := chooseValues(p.Library, a.Arguments, 0, nil)
	if err != nil {
		return Template{}, err
	}
	options := chart.Options{
		Name: a.Name, Namespace: a.Namespace, Revision: 1, Values: values.all(p.Library), HelmVersion: p.helmVersion(), SubchartNotes: a.SubchartNotes,
		Capabilities: chart.Capabilities{Version: a.KubeVersion, Further: a.APIVersions},
	}
	if c != nil {
		live, err := p.knownCapabilities(ctx, c)
		if err != nil {
			return Template{}, err
		}
		options.Capabilities = *live
	}
	rendering, err := found.Render(ctx, options)
	if err != nil {
		return Template{}, explainRendering(err, a.Arguments, hiddenValues(options.Values, values.note(), change.Content{}))
	}
	return a.print(rendering)
}

func (a TemplateArguments) print(rendering *chart.Rendering) (Template, error) {
	template := Template{Notes: rendering.Notes, Manifests: map[string]string{}}
	var documents []chart.File
	for _, file := range rendering.CRDs {
		template.CRDs = append(template.CRDs, file.Text)
		if a.IncludeCRDs {
			documents = append(documents, chart.File{Path: file.Path, Text: strings.TrimSpace(file.Text)})
		}
	}
	documents = append(documents, rendering.Documents...)
	for _, hook := range rendering.Hooks {
		if !a.NoHooks && (!hook.IsTest || !a.SkipTests) {
			documents = append(documents, hook.File)
		}
	}
	documents, err := a.shown(documents)
	template.Manifest = chart.Join(documents)
	for _, document := range documents {
		// As in hashicorp/helm, what follows a separator in a file of crds/ has no path. Configurations have these keys in their for_each.
		parts := separator.Split(chart.Join([]chart.File{document}), -1)
		key := belowRoot(document.Path)
		for _, part := range parts {
			if text := strings.TrimSpace(part); text != "" {
				template.Manifests[key] += "---\n" + text + "\n"
				key = ""
			}
		}
	}
	return template, err
}

var separator = regexp.MustCompile(`(?m)^---`)

func belowRoot(file string) string {
	_, below, _ := strings.Cut(file, "/")
	return below
}

// shown returns the documents that show_only picks, in the order of its patterns.
func (a TemplateArguments) shown(documents []chart.File) ([]chart.File, error) {
	patterns := slices.DeleteFunc(slices.Clone(a.ShowOnly), func(pattern string) bool { return pattern == "" })
	if len(patterns) == 0 {
		return documents, nil
	}
	var picked []chart.File
	for i, pattern := range patterns {
		matched := slices.DeleteFunc(slices.Clone(documents), func(document chart.File) bool {
			// A malformed pattern matches nothing, which is reported.
			matches, _ := path.Match(pattern, belowRoot(document.Path))
			return !matches
		})
		if len(matched) == 0 {
			return nil, problem.New("No template matches", "show_only has %q, and the chart renders no object from such a file. "+
				`Write a path below the chart's root, such as "templates/deployment.yaml".`, pattern).At(fmt.Sprintf("show_only[%d]", i))
		}
		picked = append(picked, matched...)
	}
	return picked, nil
}
