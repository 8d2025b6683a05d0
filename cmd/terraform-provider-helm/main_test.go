package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheProgramsOwnNameChoosesTheMajorVersion(t *testing.T) {
	for program, want := range map[string]int{
		"mirror/terraform-provider-helm_v2.99.0":     2,
		"mirror/terraform-provider-helm_v3.2.0":      3,
		"mirror/terraform-provider-helm_v0.1.0":      3,
		"folder_v2.1/terraform-provider-helm":        3,
		"mirror/terraform-provider-helm_v2.17.0.exe": 2,
	} {
		assert.Equal(t, want, majorVersionOf(program), program)
	}
}
