package morph

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACompactViewHasOnlyWhatIsSet(t *testing.T) {
	view := Show(served(t), deploymentSchema, Options{Shape: Compact}, nil)
	assert.Equal(t, tree(t, `{"name": "log", "image": "log:1"}`), at(t, view.Object, "spec.template.spec.containers[1]"))
	assert.Equal(t, tree(t, `{"name": "KEY", "value": "`+HiddenValue+`"}`), at(t, view.Object, firstContainer+".env[0]"))
	assert.NotContains(t, view.Object, "status")
}

func TestAHashicorpViewHasNullsAtEveryDepth(t *testing.T) {
	view := Show(served(t), deploymentSchema, Options{Shape: Hashicorp}, nil)
	assert.Equal(t, tree(t, `{"limits": null}`), at(t, view.Object, "spec.template.spec.containers[1].resources"))
}

func TestAHashicorpViewHidesOnlyWhatTheUserNames(t *testing.T) {
	secret := tree(t, `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "data": {"shown": "b3Blbg==", "named": "s3cr3t"}}`)
	view := Show(secret, nil, Options{Shape: Hashicorp, Sensitive: []Path{PathOf("data", "named")}}, nil)
	assert.Equal(t, "b3Blbg==", at(t, view.Object, "data.shown"))
	assert.NotContains(t, fmt.Sprint(view.Object), "s3cr3t")
	assert.Equal(t, "s3cr3t", at(t, Show(served(t), deploymentSchema, Options{Shape: Hashicorp}, nil).Object, firstContainer+".env[0].value"))
}

func TestTheHiddenPartIsTheSameInEveryShape(t *testing.T) {
	for _, shape := range []Shape{Compact, Hashicorp} {
		assert.Equal(t, Show(served(t), deploymentSchema, Options{}, nil).Hidden, Show(served(t), deploymentSchema, Options{Shape: shape}, nil).Hidden)
	}
}
