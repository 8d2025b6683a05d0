package morph

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPathThatTheSchemaRulesOutIsExplained(t *testing.T) {
	for text, want := range map[string]string{
		"spec.template.spec.containers[*].image":            "",
		`spec.template.spec.containers[name="a"].env[0]`:    "",
		"spec[*].anything":                                  "",
		"spec.template.spec.containers[*].imagePullPolicie": "imagePullPolicy",
		"spec.template.spec.containers.image":               "containers[*].image",
		`spec.template.spec.containers[nam="a"]`:            "have no field nam",
		"spec.template[0]":                                  "is not a list",
		"spec.template.spec.containers[0].image.tag":        "has no parts",
	} {
		misfit := KnownPath(text).Misfit(deploymentSchema)
		assert.Equal(t, want == "", misfit == "", text)
		assert.Contains(t, misfit, want, text)
		assert.Empty(t, KnownPath(text).Misfit(nil), text)
	}
}

func TestAPathMayMatchWhatIsUnknown(t *testing.T) {
	tree := map[string]any{"open": unknown, "users": []any{map[string]any{"role": unknown, "word": "a"}}}
	for text, want := range map[string]bool{"open.a[0]": true, `users[role="admin"].word`: true, "users[*].Word": false, "users.word": false} {
		assert.Equal(t, want, KnownPath(text).MayMatch(tree), text)
	}
}
