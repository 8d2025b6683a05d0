package kustomize

import (
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// secretKeys hold what may be secret: a Secret's values, a generator's literals, and the value of a variable or of a JSON patch.
var secretKeys = []string{"data", "stringData", "literals", "value"}

// secretsIn returns each text of the files that a message must not quote. It errs on the side of too many.
func secretsIn(files map[string]string) []string {
	var found []string
	for _, text := range files {
		documents, _ := yamldoc.Read(text)
		isYAML := false
		for _, document := range documents {
			_, isText := document.Value.(string)
			isYAML = isYAML || !isText
			found = secretLeaves(found, document.Value, false)
		}
		if !isYAML {
			// This is a generator's file, or one of variables.
			found = withValues(found, text)
		}
	}
	return found
}

func secretLeaves(found []string, tree any, isSecret bool) []string {
	for key, value := range payload.Object(tree) {
		found = secretLeaves(found, value, isSecret || slices.Contains(secretKeys, key))
	}
	for _, item := range payload.List(tree) {
		found = secretLeaves(found, item, isSecret)
	}
	text, isScalar := payload.Spell(tree)
	switch {
	case isScalar && isSecret:
		return withValues(found, text)
	case isScalar && strings.Contains(text, ":"):
		// A patch or a plugin's configuration may stand in a string.
		documents, _ := yamldoc.Read(text)
		for _, document := range documents {
			if _, isText := document.Value.(string); !isText {
				found = secretLeaves(found, document.Value, false)
			}
		}
	}
	return found
}

// withValues adds a text, and the value of each of its lines that reads key=value.
func withValues(found []string, text string) []string {
	for line := range strings.Lines(text) {
		if _, value, isPair := strings.Cut(line, "="); isPair {
			found = append(found, strings.Trim(value, "\"' \r\n"))
		}
	}
	return append(found, text)
}
