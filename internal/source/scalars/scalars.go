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
	// likelyText matches what YAML reads as a number or a boolean, and what people seldom mean as one: 0123, 1.10, 12e34, NO.
	likelyText = regexp.MustCompile(`^(0[0-9]+|[1-9][0-9]*\.[1-9][0-9]*0|[0-9]+[eE][0-9]+|(?i:y|n|yes|no|on|off))$`)
	// versionKey matches the fields in which even 8.0 is text.
	versionKey = regexp.MustCompile(`(?i)(version|tag|release|revision)$`)
	// numberKey matches the fields that people fill with such spellings on purpose: 0644, 1.50, 129e6.
	numberKey = regexp.MustCompile(`(?i)(mode|cpu|memory|storage)$`)
)

// CheckUnambiguous refuses a custom object in which a value may be a string that YAML has respelt.
// It is for a caller that hands the values on without their source text, and has no schema to ask.
func CheckUnambiguous(document yamldoc.Document) error {
	manifest := payload.Object(WithKnownTexts(document))
	if kinds.Of(manifest).BuiltIn() {
		return nil
	}
	var fields []string
	morph.Respell(payload.Without(manifest, "status"), payload.Object(document.SourceText), func(path morph.Path, value any, text string) any {
		keys := path.Keys()
		_, isBoolean := value.(bool)
		isNumberField := !isBoolean && numberKey.MatchString(keys[len(keys)-1])
		if !isNumberField && (likelyText.MatchString(text) || versionKey.MatchString(keys[len(keys)-1])) {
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
