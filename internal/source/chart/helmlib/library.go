// Package helmlib implements package chart with Helm's library. It uses that for loading, values and templates, and never for a cluster.
//
// The library is Helm 4's. Where that renders otherwise than Helm 3, which hashicorp/helm has, this package follows Helm 3:
// a differing text changes a checksum annotation, and so restarts pods.
package helmlib

import (
	"io"
	"log"
	"log/slog"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
)

// Limits are what a chart may cost. A chart is input from outside.
type Limits struct {
	// Archive bounds the bytes of a packed chart, and Index those of a repository's index.
	Archive, Index int64
	// RenderTime bounds one rendering, and RenderMemory how many bytes the heap may grow by meanwhile.
	RenderTime   time.Duration
	RenderMemory uint64
}

const mebibyte = 1 << 20

// DefaultLimits are far above what published charts need. The largest are about 1 MiB packed, and render in a second.
var DefaultLimits = Limits{Archive: 20 * mebibyte, Index: 100 * mebibyte, RenderTime: 30 * time.Second, RenderMemory: 1024 * mebibyte}

// unpackedLimit bounds the files of a chart with its subcharts, as in Helm 3.
const unpackedLimit = 100 * mebibyte

// Library is Helm's library behind [chart.Library].
type Library struct{ limits Limits }

// New returns the library. It sets the globals by which Helm's code is configured.
func New(limits Limits) *Library {
	archive.MaxDecompressedChartSize = unpackedLimit
	// Helm's warnings quote values, and the CLI would log them.
	slog.SetDefault(slog.New(slog.DiscardHandler))
	log.SetOutput(io.Discard)
	return &Library{limits: limits}
}

// Satisfies implements [chart.Library].
func (*Library) Satisfies(version, wanted string) bool {
	wanted = strings.TrimSpace(wanted)
	if strings.TrimPrefix(version, "v") == strings.TrimPrefix(wanted, "v") {
		return true
	}
	constraint, constraintErr := semver.NewConstraint(wanted)
	parsed, versionErr := semver.NewVersion(version)
	if constraintErr != nil || versionErr != nil {
		return false
	}
	// A constraint ignores what follows a "+", by which two builds differ.
	return constraint.Check(parsed) && !strings.Contains(wanted, "+")
}

// IsExact implements [chart.Library].
func (*Library) IsExact(wanted string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(strings.TrimSpace(wanted), "v"))
	return err == nil
}

// MergeTrees implements [chart.Library].
func (*Library) MergeTrees(base, over map[string]any) map[string]any {
	return loader.MergeMaps(base, over)
}

var _ chart.Library = (*Library)(nil)
