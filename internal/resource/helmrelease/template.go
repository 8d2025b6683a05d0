package helmrelease

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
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
	parts, err := a.shown(splitIntoParts(documents))
	// hashicorp/helm sorts the parts by their number as text, so the eleventh comes before the third.
	// Configurations split the result and index it with count, where another order would swap their objects.
	slices.SortStableFunc(parts, func(p, q part) int { return strings.Compare(strconv.Itoa(p.number), strconv.Itoa(q.number)) })
	var manifest strings.Builder
	for _, p := range parts {
		manifest.WriteString(p.text)
		template.Manifests[p.path] += p.text
	}
	template.Manifest = manifest.String()
	return template, err
}

// part is one YAML document of a chart's output, with its separator.
type part struct {
	// number is the part's place in the order of installation.
	number int
	// path is below the chart's root.
	path, text string
}

func splitIntoParts(documents []chart.File) []part {
	var parts []part
	for _, document := range documents {
		file := belowRoot(document.Path)
		for _, text := range separator.Split(chart.Join([]chart.File{document}), -1) {
			text = strings.TrimSpace(text)
			if text == "" {
				continue
			}
			parts = append(parts, part{number: len(parts), path: file, text: "---\n" + text + "\n"})
			// As in hashicorp/helm, what follows a separator in a file of crds/ has no path. Configurations have these keys in their for_each.
			file = ""
		}
	}
	return parts
}

var separator = regexp.MustCompile(`(?m)^---`)

func belowRoot(file string) string {
	_, below, _ := strings.Cut(file, "/")
	return below
}

// shown returns the parts that show_only picks.
func (a TemplateArguments) shown(parts []part) ([]part, error) {
	patterns := slices.DeleteFunc(slices.Clone(a.ShowOnly), func(pattern string) bool { return pattern == "" })
	if len(patterns) == 0 {
		return parts, nil
	}
	var picked []part
	for i, pattern := range patterns {
		matched := slices.DeleteFunc(slices.Clone(parts), func(p part) bool {
			// A malformed pattern matches nothing, which is reported.
			matches, _ := path.Match(pattern, p.path)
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
