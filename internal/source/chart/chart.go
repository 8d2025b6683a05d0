// Package chart says what the Helm provider needs of a chart: finding it, merging its values and rendering it.
//
// It links nothing of Helm. Package helmlib implements [Library] with Helm's own code, and only cmd/terraform-provider-helm imports that.
package chart

import (
	"context"
	"encoding/json"
)

// Library finds charts and reads values. It is safe for concurrent use.
type Library interface {
	// Fetch finds a chart, downloads it if need be, and loads it.
	Fetch(ctx context.Context, settings Settings, source Source) (Chart, error)
	// Resolve returns the version that Fetch would choose from a repository or a registry.
	Resolve(ctx context.Context, settings Settings, source Source) (string, error)
	// Satisfies reports whether a chart's version is the wanted one, or lies in the wanted range.
	Satisfies(version, wanted string) bool
	// IsExact reports whether a wanted version names one version, and no range.
	IsExact(wanted string) bool
	// MergeValues reads the arguments that give values.
	MergeValues(inputs Inputs) (Values, error)
	// MergeTrees returns base with the values of over in it. Maps merge, and all else is replaced.
	MergeTrees(base, over map[string]any) map[string]any
}

// Chart is a loaded chart with its subcharts. It is safe for concurrent use.
type Chart interface {
	Facts() Facts
	// Render returns a [*RenderError] if the chart's own checks or templates fail.
	Render(ctx context.Context, options Options) (*Rendering, error)
	// Lint returns the linter's errors.
	Lint(values map[string]any, namespace string) error
	// IsRecordedAs reports whether a release's record was made from this chart, as far as it tells. It lacks the subcharts.
	// IgnoresValues is for a release that reuses its values, whose record has those in place of the chart's.
	IsRecordedAs(recorded json.RawMessage, ignoresValues bool) bool
}

// Facts are what is known of a chart without rendering it.
type Facts struct {
	Name, Version, AppVersion string
	// Digest covers all that a rendering depends on, and no time stamp.
	Digest string
	// ReadsCapabilities says that a rendering may depend on the cluster's version or APIs.
	ReadsCapabilities bool
}

// File is a file of a chart, or one document that it renders to.
type File struct {
	// Path begins with the chart's name: "store/templates/web.yaml".
	Path string
	Text string
}
