package helmlib

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	helm "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
)

// functions are the template functions that one rendering replaces, and what they have seen.
type functions struct {
	ctx     context.Context
	options chart.Options

	hasDrawn bool
	// templates are the files that are being rendered, the outermost first. One may include another, as for a checksum.
	templates []string
	unsettled map[string]bool
	// mayShare has each traced file, and whether it may leave what it looks up where the others read it.
	mayShare map[string]bool
	// lookupErr is kept whole, since a template's error is only text.
	lookupErr error
}

func newFunctions(ctx context.Context, options chart.Options) *functions {
	return &functions{ctx: ctx, options: options, unsettled: map[string]bool{}, mayShare: map[string]bool{}}
}

func (f *functions) funcMap() template.FuncMap {
	stock := sprig.TxtFuncMap()
	all := template.FuncMap{
		"lookup": f.lookup, enterTemplate: f.enter, leaveTemplate: f.leave,
		// Go iterates over a map in a random order. Any order is right, and a fixed order changes no checksum.
		"keys": sortedKeys, "values": valuesByKey,
	}
	standIns := standInsFor(f.options.Draws)
	for _, name := range drawingFunctions {
		all[name] = f.notingDraw(stock[name])
		if standIns != nil {
			all[name] = standIns[name]
		}
	}
	return withBounds(f.ctx, all, stock)
}

func (f *functions) notingDraw(function any) any {
	original := reflect.ValueOf(function)
	return reflect.MakeFunc(original.Type(), func(arguments []reflect.Value) []reflect.Value {
		f.hasDrawn = true
		return original.Call(arguments)
	}).Interface()
}

func (f *functions) lookup(apiVersion, kind, namespace, name string) (map[string]any, error) {
	if f.options.Lookup == nil {
		return map[string]any{}, nil
	}
	found, isSettled, err := f.options.Lookup(f.ctx, apiVersion, kind, namespace, name)
	if !isSettled && len(f.templates) > 0 {
		f.unsettled[f.templates[0]] = true
		if f.mayShare[f.templates[0]] {
			for name := range f.mayShare {
				f.unsettled[name] = true
			}
		}
	}
	f.lookupErr = err
	return found, err
}

// The functions by which a template says that it begins and ends.
const (
	enterTemplate = "kubemorphEnter"
	leaveTemplate = "kubemorphLeave"
)

// editsValues matches a call that changes what all templates read. The text is searched, since the call may be made only once the lookup finds something.
var editsValues = regexp.MustCompile(`\b(set|unset|(?:must)?[mM]erge(?:Overwrite)?)\s+(\$\s|[$.\w]*\.(Values|Release)\b)`)

// traceTemplates wraps each template in calls that print nothing and add no line. The engine does not tell a function which file calls it.
func (f *functions) traceTemplates(c *helm.Chart) {
	hasSharingLookup := slices.ContainsFunc(c.Templates, func(file *common.File) bool {
		return bytes.Contains(file.Data, []byte("lookup")) && editsValues.Match(file.Data)
	})
	c.Templates = slices.Clone(c.Templates)
	for i, file := range c.Templates {
		if !strings.HasPrefix(path.Base(file.Name), "_") {
			name := path.Join(c.ChartFullPath(), file.Name)
			f.mayShare[name] = hasSharingLookup || editsValues.Match(file.Data)
			text := fmt.Appendf(nil, "{{%s %q}}%s{{%s}}", enterTemplate, name, file.Data, leaveTemplate)
			c.Templates[i] = &common.File{Name: file.Name, Data: text}
		}
	}
	for _, subchart := range c.Dependencies() {
		f.traceTemplates(subchart)
	}
}

func (f *functions) enter(name string) string {
	f.templates = append(f.templates, name)
	return ""
}

func (f *functions) leave() string {
	f.templates = f.templates[:max(0, len(f.templates)-1)]
	return ""
}

func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func valuesByKey(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}
