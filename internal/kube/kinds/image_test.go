package kinds

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyALatestOrUnpinnedImageIsAlwaysPulled(t *testing.T) {
	for image, want := range map[string]string{
		"web": "Always", "web:latest": "Always", "example.test:5000/web": "Always", "web:latest@sha256:ab": "Always",
		"web:1": "IfNotPresent", "example.test:5000/web:1": "IfNotPresent", "web@sha256:ab": "IfNotPresent",
	} {
		assert.Equal(t, want, DefaultPullPolicy(image), image)
	}
}
