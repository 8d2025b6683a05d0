package object

import (
	"maps"
	"slices"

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

// RefuseUnfilled is RefusePlaceholders for a new object, which has no live value that morph.Placeholder could stand for.
func RefuseUnfilled(subject string, manifest map[string]any) error {
	return placeholderError(subject, morph.Placeholders(manifest))
}

// checkPlaceholders refuses a morph.Placeholder that the state does not have in the same place. Only there does it stand for the live value.
func (in intent) checkPlaceholders() error {
	// An unknown value may yet change where the others stand. The apply then checks.
	if !in.IsKnown() || len(morph.Placeholders(in.body)) == 0 {
		return nil
	}
	if in.prior == nil {
		return RefuseUnfilled(in.ref.String(), in.body)
	}
	// Under ignore_changes, Terraform itself has put the stored placeholder there, by position.
	held := in.heldPaths()
	stray := strayPlaceholders(in.body, in.bodyOf(in.prior.Manifest), in.schema, nil)
	return placeholderError(in.ref.String(), slices.DeleteFunc(stray, func(path morph.Path) bool { return morph.AnyCovers(held, path) }))
}

func strayPlaceholders(body, stored any, schema *openapi.Schema, at morph.Path) []morph.Path {
	if body == morph.Placeholder && stored != morph.Placeholder {
		return []morph.Path{at}
	}
	var paths []morph.Path
	for _, key := range slices.Sorted(maps.Keys(payload.Object(body))) {
		field, _ := schema.Field(key)
		paths = append(paths, strayPlaceholders(payload.At(body, key), payload.At(stored, key), field, at.Field(key))...)
	}
	items := payload.List(body)
	for i, storedItem := range sameItemsIn(payload.List(stored), items, schema) {
		paths = append(paths, strayPlaceholders(items[i], storedItem, schema.Item(), at.Item(i))...)
	}
	return paths
}

// sameItemsIn returns for each item the stored one that it is sure to be, or nil. Without keys, only an item that has
// neither moved nor changed is: otherwise it might get its neighbour's password.
func sameItemsIn(stored, items []any, schema *openapi.Schema) []any {
	if schema.Merges() {
		return schema.Counterparts(items, stored)
	}
	same := make([]any, len(items))
	for i, item := range items[:min(len(items), len(stored))] {
		mayHaveShifted := len(items) < len(stored) && payload.Equal(item, stored[i+1])
		if payload.Equal(item, stored[i]) && !mayHaveShifted {
			same[i] = stored[i]
		}
	}
	return same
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
		for i, liveItem := range schema.Counterparts(body, payload.List(live)) {
			items[i] = withLiveValues(body[i], liveItem, schema.Item())
		}
		return items
	}
	if body == morph.Placeholder && live != nil {
		return live
	}
	return body
}
