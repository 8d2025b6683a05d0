package helmlib

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	helm "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/lint"
	"helm.sh/helm/v4/pkg/chart/v2/lint/support"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// loaded is a chart in memory. Helm's code changes a chart as it renders it, so each use takes a copy.
type loaded struct {
	original *helm.Chart
	facts    chart.Facts
	limits   Limits
}

func newLoaded(c *helm.Chart, limits Limits) *loaded {
	digest := sha256.New()
	writeWhole(digest, c)
	return &loaded{original: c, limits: limits, facts: chart.Facts{
		Name: c.Name(), Version: c.Metadata.Version, AppVersion: c.Metadata.AppVersion, Digest: fmt.Sprintf("%x", digest.Sum(nil)[:16]),
		// The values may hold templates too.
		ReadsCapabilities: c.Metadata.KubeVersion != "" || mentions(c, "Capabilities") || mentions(c, "tpl"),
	}}
}

func (l *loaded) Facts() chart.Facts { return l.facts }

// mentions reports whether a template of the chart or of a subchart has a word.
func mentions(c *helm.Chart, word string) bool {
	inTemplate := func(file *common.File) bool { return bytes.Contains(file.Data, []byte(word)) }
	inSubchart := func(subchart *helm.Chart) bool { return mentions(subchart, word) }
	return slices.ContainsFunc(c.Templates, inTemplate) || slices.ContainsFunc(c.Dependencies(), inSubchart)
}

// writeWhole writes what a rendering depends on. Trees that were read from YAML always marshal.
func writeWhole(to io.Writer, c *helm.Chart) {
	_ = json.NewEncoder(to).Encode([]any{c.Metadata, c.Values})
	writeFiles(to, c)
	byName := func(a, b *helm.Chart) int {
		return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.Metadata.Version, b.Metadata.Version))
	}
	for _, subchart := range slices.SortedFunc(slices.Values(c.Dependencies()), byName) {
		writeWhole(to, subchart)
	}
}

// writeFiles leaves out the lock file of a chart of apiVersion v1, which has the time of its last update.
func writeFiles(to io.Writer, c *helm.Chart) {
	files := slices.Concat(c.Templates, c.Files, []*common.File{{Name: "values.schema.json", Data: c.Schema}})
	for _, file := range slices.SortedFunc(slices.Values(files), func(a, b *common.File) int { return cmp.Compare(a.Name, b.Name) }) {
		if file.Name != "requirements.lock" {
			fmt.Fprintf(to, "%q %d %s", file.Name, len(file.Data), file.Data)
		}
	}
}

func (l *loaded) IsRecordedAs(text json.RawMessage, ignoresValues bool) bool {
	var recorded helm.Chart
	if json.Unmarshal(text, &recorded) != nil || recorded.Metadata == nil {
		return false
	}
	var ours, theirs bytes.Buffer
	writeFiles(&ours, l.original)
	writeFiles(&theirs, &recorded)
	own, other := l.original.Metadata, recorded.Metadata
	isSame := own.Name == other.Name && own.Version == other.Version && own.AppVersion == other.AppVersion && bytes.Equal(ours.Bytes(), theirs.Bytes())
	switch {
	case !isSame, ignoresValues:
		return isSame
	case len(own.Dependencies) == 0:
		return len(l.original.Values)+len(recorded.Values) == 0 || reflect.DeepEqual(l.original.Values, recorded.Values)
	}
	// The record's values have those of the subcharts merged in.
	return !slices.ContainsFunc(chart.Leaves(l.original.Values), func(at morph.Path) bool { return at.Get(l.original.Values) != at.Get(recorded.Values) })
}

// clone copies what [chartutil.ProcessDependencies] changes. The files are shared.
func clone(c *helm.Chart) *helm.Chart {
	copied, metadata := *c, *c.Metadata
	copied.Metadata, metadata.Dependencies = &metadata, nil
	for _, dependency := range c.Metadata.Dependencies {
		metadata.Dependencies = append(metadata.Dependencies, new(*dependency))
	}
	var subcharts []*helm.Chart
	for _, subchart := range c.Dependencies() {
		subcharts = append(subcharts, clone(subchart))
	}
	copied.SetDependencies(subcharts...)
	return &copied
}

// crdsOf returns the files of the crds/ folders.
func crdsOf(c *helm.Chart) []chart.File {
	var files []chart.File
	for _, crd := range c.CRDObjects() {
		files = append(files, chart.File{Path: path.Clean(filepath.ToSlash(crd.Filename)), Text: string(crd.File.Data)})
	}
	return files
}

func (l *loaded) Lint(values map[string]any, namespace string) error {
	// The linter reads only from a folder.
	folder, err := os.MkdirTemp("", "kubemorph-lint-*")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if err := chartutil.SaveDir(l.original, folder); err != nil {
		return err
	}
	var faults []string
	for _, message := range lint.RunAll(filepath.Join(folder, l.original.Name()), values, namespace).Messages {
		if message.Severity == support.ErrorSev {
			faults = append(faults, fmt.Sprintf("%s: %v", message.Path, message.Err))
		}
	}
	if len(faults) == 0 {
		return nil
	}
	return &chart.RenderError{Cause: errors.New(strings.Join(faults, "\n"))}
}
