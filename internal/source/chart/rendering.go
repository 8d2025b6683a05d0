package chart

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
)

// Options are all that a rendering depends on, beside the chart.
type Options struct {
	Name, Namespace string
	Revision        int
	IsUpgrade       bool
	Values          map[string]any
	// Reused, if set, has the defaults that take the place of the chart's own.
	Reused *Reused

	// Capabilities are the cluster's. What is empty is as in Helm 3 without a cluster.
	Capabilities Capabilities
	// HelmVersion is what templates are told, such as "v3.18".
	HelmVersion string
	// Lookup may be nil, and the function lookup then finds nothing.
	Lookup Lookup
	Draws  Draws

	// InstallsCRDs says that the crds/ folders are installed first, so that templates see their kinds among the capabilities.
	InstallsCRDs  bool
	SubchartNotes bool
	// SkipsSchema leaves values.schema.json out, as for stand-ins that it might refuse.
	SkipsSchema bool
}

// Reused is an earlier revision's chart, as its record has it, and that revision's values.
type Reused struct {
	Chart  json.RawMessage
	Values map[string]any
}

// Capabilities are a cluster's version and APIs. They are stored, so the JSON form is a promise.
type Capabilities struct {
	Version string `json:"version,omitempty"`
	Major   string `json:"major,omitempty"`
	Minor   string `json:"minor,omitempty"`
	// Kinds has the kinds of each API version. It is nil if no cluster was asked.
	Kinds map[string][]string `json:"kinds,omitempty"`
	// Further are entries that the user adds, such as "a.test/v1".
	Further []string `json:"-"`
}

// Lookup answers the template function of that name. It returns an empty map for an object that does not exist.
// IsSettled says that every later call, in any process, gets the same answer.
type Lookup func(ctx context.Context, apiVersion, kind, namespace, name string) (found map[string]any, isSettled bool, err error)

// Draws says what the functions return that differ from one rendering to the next, such as randAlphaNum, now and genCA.
type Draws int

// The sorts of draws. Two renderings with the two sorts of stand-ins differ wherever a draw has an effect, and are the same every time.
const (
	RealDraws Draws = iota
	FirstStandIns
	SecondStandIns
)

// Rendering is a chart's output.
type Rendering struct {
	// Documents are the ordinary objects, in Helm's install order.
	Documents []File
	Hooks     []Hook
	// CRDs are the files of the crds/ folders of the chart and of the subcharts that are on.
	CRDs  []File
	Notes string
	// RecordedChart and RecordedHooks are for the release's record.
	RecordedChart, RecordedHooks json.RawMessage

	// HasDraws says that a template has called a function that draws.
	HasDraws bool
	// Unsettled are the paths of the templates that have looked up something which may yet change.
	Unsettled []string
}

// Hook is the document of a hook.
type Hook struct {
	File
	IsTest bool
}

// Join returns documents as Helm prints and records them.
func Join(documents []File) string {
	var text strings.Builder
	for _, document := range documents {
		fmt.Fprintf(&text, "---\n# Source: %s\n%s\n", document.Path, document.Text)
	}
	return text.String()
}

// RenderError is a chart's refusal of its values or its cluster. Its text may quote any value.
type RenderError struct {
	Cause error
	// RestsOnCluster says that the chart might render with other APIs, other objects or another version of Kubernetes.
	RestsOnCluster bool
}

func (e *RenderError) Error() string { return e.Cause.Error() }

func (e *RenderError) Unwrap() error { return e.Cause }
