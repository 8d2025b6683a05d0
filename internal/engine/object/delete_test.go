package object

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatHoldsAnObjectIsNamed(t *testing.T) {
	assert.Empty(t, describeFinalizers(liveOf(t, secret, `{}`)))
	assert.Equal(t, " It is held by the finalizers a, kubernetes: check the controllers that should remove them. Some content remains.",
		describeFinalizers(tree(t, `{"metadata": {"finalizers": ["a"]}, "spec": {"finalizers": ["kubernetes"]}, "status": {"conditions": [
			{"type": "NamespaceContentRemaining", "status": "True", "message": "Some content remains"},
			{"type": "NamespaceFinalizersRemaining", "status": "False", "message": "None"}]}}`)))
}
