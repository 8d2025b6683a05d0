// Package overlay is the `overlay` argument of a typed resource: YAML or JSON text that is merged over the object last. It is pure.
package overlay

import (
	"fmt"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Overlay is the parsed YAML or JSON. The zero value changes nothing.
type Overlay struct {
	tree, sourceText map[string]any
	// valueless is as in [yamldoc.Document]. Only Check refuses it, since a state may hold such a text.
	valueless string
	// keepsPlaceholders says that a placeholder is merged like any other value.
	keepsPlaceholders bool
}

var namePaths = []morph.Path{
	morph.PathOf("apiVersion"), morph.PathOf("kind"),
	morph.PathOf("metadata", "name"), morph.PathOf("metadata", "generateName"), morph.PathOf("metadata", "namespace"),
}

func invalidOverlayError(format string, args ...any) error {
	return problem.New("Invalid overlay", format, args...).At("overlay")
}

// Parse reads the argument, which may be blank.
func Parse(text string) (Overlay, error) {
	documents, err := yamldoc.ReadAsWritten(text)
	switch {
	case err != nil:
		return Overlay{}, invalidOverlayError("overlay cannot be read as YAML or JSON: %v", err)
	case len(documents) == 0:
		return Overlay{}, nil
	}
	tree, isObject := documents[0].Value.(map[string]any)
	if !isObject || len(documents) > 1 {
		return Overlay{}, invalidOverlayError("overlay must be one object, such as `spec: {field: value}`.")
	}
	return Overlay{tree: tree, sourceText: payload.Object(documents[0].SourceText), valueless: documents[0].Valueless}, nil
}

// Check finds fields that the schema lacks or types otherwise. Subject names the object in messages.
func (o Overlay) Check(subject fmt.Stringer, schema *openapi.Schema) error {
	if o.valueless != "" {
		return invalidOverlayError("%s: in overlay, %s has no value. Take the key out, or write null to remove the field from the object.", subject, o.valueless)
	}
	_, findings := morph.Body(o.typedValues(schema), schema)
	var lines []string
	for _, finding := range findings {
		if finding.Issue != morph.JSONText {
			lines = append(lines, fmt.Sprintf("%s %s", finding.Path, finding.Message))
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return invalidOverlayError("%s: in overlay, %s", subject, problem.Lines(lines))
}

func (o Overlay) typedValues(schema *openapi.Schema) map[string]any {
	return morph.AsWritten(o.tree, o.sourceText, schema)
}

// valuesFor returns the values as that object stores them: a Secret has its stringData under data.
func (o Overlay) valuesFor(object map[string]any, schema *openapi.Schema) map[string]any {
	values := o.typedValues(schema)
	plain := payload.Object(values, "stringData")
	if kinds.Of(object) != kinds.Secret || plain == nil {
		return values
	}
	folded, _ := morph.Body(map[string]any{"apiVersion": object["apiVersion"], "kind": object["kind"], "stringData": plain}, schema)
	values = payload.Without(values, "stringData")
	for key := range plain {
		values = payload.With(values, payload.At(folded, "data", key), "data", key)
	}
	return values
}

// WithPlaceholders returns the overlay for an update to start from. A placeholder otherwise changes nothing,
// and the update would miss that the cluster has another value there.
func (o Overlay) WithPlaceholders() Overlay {
	o.keepsPlaceholders = true
	return o
}

// IsBlank reports whether the overlay changes nothing, and so needs no schema.
func (o Overlay) IsBlank() bool { return len(o.tree) == 0 }

// Over returns the body that is sent for the manifest with the overlay merged in.
func (o Overlay) Over(manifest map[string]any, schema *openapi.Schema) (map[string]any, error) {
	merger := morph.Merger{Unset: morph.Placeholder, ByItem: func(_ []any, list *openapi.Schema) bool { return list.Merges() }}
	if o.keepsPlaceholders {
		merger.Unset = payload.Unknown{}
	}
	merged := payload.Object(merger.Merge(manifest, o.valuesFor(manifest, schema), schema))
	renames := func(path morph.Path) bool { return !payload.Equal(path.Get(manifest), path.Get(merged)) }
	if at := slices.IndexFunc(namePaths, renames); at >= 0 {
		return nil, invalidOverlayError("overlay changes %s, which is part of the object's name. Take it out, and name the object in metadata.", namePaths[at])
	}
	body, _ := morph.Body(merged, schema)
	return body, nil
}

// Under returns the live object as it would be without the overlay: each field that the overlay sets has the manifest's
// value.
func (o Overlay) Under(live, manifest map[string]any, schema *openapi.Schema) map[string]any {
	return payload.Object(removeOverlay(live, manifest, o.valuesFor(live, schema), schema))
}

// removeOverlay is Under for one value. Base is the manifest's value, and over is the overlay's.
func removeOverlay(live, base, over any, schema *openapi.Schema) any {
	if fields, isObject := over.(map[string]any); isObject {
		rest := payload.Object(live)
		for key, value := range fields {
			field, _ := schema.Field(key)
			rest = payload.With(rest, removeOverlay(rest[key], payload.At(base, key), value, field), key)
			if rest[key] == nil {
				delete(rest, key)
			}
		}
		if len(rest) == 0 && base == nil {
			return nil
		}
		return rest
	}
	if items, isList := over.([]any); isList && schema.Merges() {
		return removeOverlayItems(slices.Clone(payload.List(live)), base, items, schema)
	}
	return base
}

func removeOverlayItems(live []any, base any, over []any, schema *openapi.Schema) []any {
	for _, item := range over {
		switch at, own := schema.Find(live, item), schema.Match(base, item); {
		case at < 0:
		case own == nil:
			live = slices.Delete(live, at, at+1)
		default:
			live[at] = removeOverlay(live[at], own, item, schema.Item())
		}
	}
	return live
}

// Baseline records how the server's answer to an apply differs from the overlay.
func (o Overlay) Baseline(answer map[string]any, schema *openapi.Schema) morph.Baseline {
	body, _ := morph.Body(o.valuesFor(answer, schema), schema)
	return morph.NewBaseline(body, answer, schema)
}

// Drifted returns the overlay's YAML with the live value at each field that has changed since the apply, or "" if no
// field has.
func (o Overlay) Drifted(live map[string]any, since, removals morph.Baseline, schema *openapi.Schema) (string, error) {
	values := o.valuesFor(live, schema)
	body, _ := morph.Body(values, schema)
	drift := append(since.Drift(body, live, schema), findReappeared(values, live, removals, schema)...)
	if len(drift) == 0 {
		return "", nil
	}
	return yamldoc.Write(morph.WriteDrift(values, body, drift, morph.NewMask(live, nil)))
}
