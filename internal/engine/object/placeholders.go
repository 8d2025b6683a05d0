package object

import (
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// PlaceholderError refuses a write that has the placeholder of a hidden value where the value is meant.
type PlaceholderError struct {
	// Subject names the object, or the configuration.
	Subject string
	Paths   []morph.Path
}

func (e *PlaceholderError) Error() string { return e.Problem().Detail }

// Problem words the error.
func (e *PlaceholderError) Problem() *problem.Problem {
	return problem.New("A hidden value's placeholder cannot be sent", "%s has a placeholder instead of a value at:\n\n%s\n\n"+
		"In `object` and `objects`, a hidden value reads as a placeholder. Read the value from `sensitive_object`, which has it at the same path. "+
		"For a module that you cannot edit, set object_shape = %q in the provider block. "+
		"In place of a bundle's placeholder, or of one in generated configuration, write the value itself.",
		e.Subject, problem.Indented(morph.Texts(e.Paths)), morph.Hashicorp)
}

// RefusePlaceholders returns an error if configured values hold a placeholder that was copied from what the provider shows.
// The trees may hold unknowns. It needs no cluster, so a plan can refuse what every request would.
func RefusePlaceholders(subject string, trees ...map[string]any) error {
	var paths []morph.Path
	for _, tree := range trees {
		paths = append(paths, morph.CopiedPlaceholders(tree)...)
	}
	return placeholderError(subject, paths)
}

func placeholderError(subject string, paths []morph.Path) error {
	if len(paths) == 0 {
		return nil
	}
	return &PlaceholderError{Subject: subject, Paths: paths}
}

// withLiveValues returns a body with the live value in place of each morph.Placeholder, for a write that cannot leave the value out.
// A key that the live object lacks is dropped.
func withLiveValues(body, live any, schema *openapi.Schema) any {
	switch body := body.(type) {
	case map[string]any:
		fields := make(map[string]any, len(body))
		for key, value := range body {
			field, _ := schema.Field(key)
			if value != morph.Placeholder || payload.At(live, key) != nil {
				fields[key] = withLiveValues(value, payload.At(live, key), field)
			}
		}
		return fields
	case []any:
		items := make([]any, len(body))
		for i, item := range body {
			liveItem := morph.Path{}.Item(i).Get(live)
			if schema.Merges() {
				liveItem = schema.Match(live, item)
			}
			items[i] = withLiveValues(item, liveItem, schema.Item())
		}
		return items
	}
	if body == morph.Placeholder && live != nil {
		return live
	}
	return body
}
