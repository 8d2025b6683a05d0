package tfprotov6

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/helmrelease"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// This file decodes the arguments that helm_release and helm_template share.

// withDefaults returns the values with a default for each that is null.
func withDefaults(values attributes, defaults map[string]any) attributes {
	unset := map[string]any{}
	for name, byDefault := range defaults {
		if _, isDeclared := values[name]; isDeclared && values.get(name) == nil {
			unset[name] = byDefault
		}
	}
	return values.with(unset)
}

// bindHelm decodes values into a struct that has [helmrelease.Arguments] in it, which is given too.
func (m helmMajor) bindHelm(values attributes, into any, a *helmrelease.Arguments) error {
	trees := values.trees()
	trees["postrender"] = oneObject(trees["postrender"])
	// The results may be large, and are no arguments.
	for _, name := range helmResults {
		delete(trees, name)
	}
	if err := bindTree(trees, into); err != nil {
		return problem.New("Invalid number", "timeout, max_history and set_wo_revision take whole numbers.")
	}
	a.Namespace = cmp.Or(a.Namespace, payload.Text(helmDefaults()["namespace"]))
	a.NameIsUnknown = !values.known("name", "namespace")
	a.InputsAreUnknown = !values.known(helmrelease.Inputs...)
	a.OptionsAreUnknown = !payload.Known(trees)
	if m == helm2 {
		sortAsSDK(a.Set)
		sortAsSDK(a.Sensitive)
		for i, list := range a.Lists {
			a.Lists[i].Value = slices.DeleteFunc(list.Value, func(item string) bool { return item == "" })
		}
	}
	return nil
}

var helmResults = []string{"id", "status", "pending", "metadata", "objects", "manifest", "manifests", "resources", "crds", "notes", "restarts"}

func (m helmMajor) argumentsIn(values attributes) (helmrelease.Arguments, error) {
	var a helmrelease.Arguments
	err := m.bindHelm(withDefaults(values, helmDefaults()), &a, &a)
	return a, err
}

// sortAsSDK puts blocks in the order in which the plugin SDK lists a set: by the text of their hash. That decides between two that set one value.
func sortAsSDK(settings []chart.Setting) {
	hashOf := func(s chart.Setting) string {
		return fmt.Sprint(crc32.ChecksumIEEE(fmt.Appendf(nil, "name:%s;type:%s;value:%s;", s.Name, s.Type, s.Value)))
	}
	slices.SortFunc(settings, func(a, b chart.Setting) int { return cmp.Compare(hashOf(a), hashOf(b)) })
}

func (m helmMajor) validateHelm(config attributes) error {
	a, err := m.argumentsIn(config)
	if err != nil {
		return err
	}
	_, timeoutsErr := timeouts(config)
	_, lossErr := allowedLosses(config)
	return errors.Join(a.Validate(), timeoutsErr, lossErr)
}

// timedIfAsked is timed for a type whose operations have no limit by default.
func timedIfAsked(ctx context.Context, values attributes, operation string, work func(context.Context) error) error {
	if values.object("timeouts")[operation] == nil {
		return work(ctx)
	}
	return timed(ctx, values, operation, work)
}
