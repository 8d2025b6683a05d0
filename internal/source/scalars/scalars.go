// Package scalars gives a manifest's unquoted and blank values the meaning that their place in the object asks for,
// as far as that is known without a schema. It is pure.
package scalars

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// WithKnownTexts returns a document's value with the source text wherever a string is sure to be due.
func WithKnownTexts(document yamldoc.Document) any {
	manifest, isObject := document.Value.(map[string]any)
	if !isObject {
		return document.Value
	}
	kind := kinds.Of(manifest)
	if payload.HasNull(manifest) {
		manifest = payload.Object(fillBlanks(kind, nil, manifest))
	}
	return morph.Respell(manifest, payload.Object(document.SourceText), func(path morph.Path, value any, text string) any {
		if kind.IsText(path.Keys()) {
			return text
		}
		return value
	})
}

var (
	// numberKey matches the fields in which people write numbers such as 0644, 0.50, 100.0 and 129e6.
	numberKey = regexp.MustCompile(`(?i)(mode|cpu|memory|storage|size|limit|value|divisor|percent|percentage|ratio|rate|sampling|` +
		`threshold|weight|factor|multiplier|probability|min|max|minimum|maximum|target|seconds)$`)
	// quantityMaps hold only quantities.
	quantityMaps = []string{"capacity", "default", "defaultRequest", "hard", "limits", "max", "maxLimitRequestRatio", "min", "overhead", "podFixed", "requests"}
)

// CheckUnambiguous refuses a manifest in which a value may be a string that YAML has respelt.
// It is for a caller that hands the values on without their source text, and has no schema to ask.
func CheckUnambiguous(document yamldoc.Document) error {
	manifest := payload.Object(WithKnownTexts(document))
	kind := kinds.Of(manifest)
	if kind == kinds.CRD {
		// Its schema has numbers under any name.
		return nil
	}
	var fields []string
	morph.Respell(payload.Without(manifest, "status"), payload.Object(document.SourceText), func(path morph.Path, value any, text string) any {
		if mayBeText(kind, path.Keys(), value, text) {
			fields = append(fields, path.String())
		}
		return value
	})
	if len(fields) == 0 {
		return nil
	}
	slices.Sort(fields)
	return fmt.Errorf("%s has an unquoted value at %s that YAML would respell, as it makes 1.1 of 1.10 and false of no: "+
		"quote it if it is text, and else write the plain number, true or false", document.Where(), strings.Join(fields, ", "))
}

// mayBeText judges a number or boolean that reads otherwise than it is written, and is not known to be a string.
func mayBeText(kind kinds.Kind, keys []string, value any, text string) bool {
	if _, isBoolean := value.(bool); isBoolean {
		return !kind.BuiltIn() && !strings.EqualFold(text, fmt.Sprint(value))
	}
	key, parent := keys[len(keys)-1], keys[max(0, len(keys)-2)]
	isNumberField := numberKey.MatchString(key) || slices.Contains(quantityMaps, parent)
	return !isNumberField || kinds.IsNamedValue(parent, key)
}
