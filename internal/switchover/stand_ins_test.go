package switchover

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	helm       address = "registry.terraform.io/hashicorp/helm"
	kubernetes address = "registry.terraform.io/hashicorp/kubernetes"
	alekc      address = "registry.terraform.io/alekc/kubectl"
)

func constraintsOf(texts ...string) []constraint {
	var constraints []constraint
	for _, text := range texts {
		constraints = append(constraints, constraint{text: text, place: "main.tf:1"})
	}
	return constraints
}

func TestTheOfferedVersionMeetsEveryConstraintAndKeepsTheMajorVersion(t *testing.T) {
	for name, c := range map[string]struct {
		choice versionChoice
		want   string
	}{
		"nothing is known":           {versionChoice{provider: helm}, "3.99.1234"},
		"alekc's 3 is not the first": {versionChoice{provider: alekc}, "2.99.1234"},
		"gavinbunney has only 1":     {versionChoice{provider: "registry.opentofu.org/gavinbunney/kubectl", constraints: constraintsOf(">= 1.14")}, "1.99.1234"},
		"the locked major":           {versionChoice{provider: helm, original: "2.17.0", constraints: constraintsOf(">= 2.0")}, "2.99.1234"},
		"a major alone":              {versionChoice{provider: helm, constraints: constraintsOf("~> 2")}, "2.99.1234"},
		"a pinned minor":             {versionChoice{provider: helm, constraints: constraintsOf(">= 2", "~> 2.12.0")}, "2.12.1234"},
		"an upper bound":             {versionChoice{provider: helm, constraints: constraintsOf(">= 2.4, < 2.10")}, "2.9.1234"},
		"an exact pin":               {versionChoice{provider: helm, constraints: constraintsOf("~> 2.0", "= 2.17.0")}, "2.17.0"},
		"a pin of two numbers":       {versionChoice{provider: helm, constraints: constraintsOf("2.17")}, "2.17.0"},
		"a pinned pre-release":       {versionChoice{provider: alekc, constraints: constraintsOf("3.0.0-beta2")}, "3.0.0-beta2"},
		"narrow, with an exclusion":  {versionChoice{provider: helm, constraints: constraintsOf("> 2.5.0, < 2.5.3", "!= 2.5.1")}, "2.5.2"},
		"narrow and locked":          {versionChoice{provider: helm, original: "2.5.2", constraints: constraintsOf(">= 2.5.0, <= 2.5.3")}, "2.5.2"},
		"an earlier offer":           {versionChoice{provider: helm, offered: "2.99.4321", original: "2.17.0"}, "2.99.4321"},
		"the modules have moved on":  {versionChoice{provider: helm, offered: "2.99.4321", original: "2.17.0", constraints: constraintsOf("~> 3.0")}, "3.99.1234"},
	} {
		c.choice.ownPatch = 1234
		version, err := c.choice.choose()
		require.NoError(t, err, name)
		assert.Equal(t, c.want, version, name)
	}
}

func TestAChoiceThatCannotBeMadeSaysWhy(t *testing.T) {
	for want, choice := range map[string]versionChoice{
		"main.tf:1: 2.17.0\n  main.tf:1: ~> 3.0":   {provider: helm, constraints: constraintsOf("2.17.0", "~> 3.0")},
		`main.tf:1: "latest" is not a version`:     {provider: helm, constraints: constraintsOf("latest")},
		"Upgrade that provider to version 2 first": {provider: helm, original: "1.3.2"},
	} {
		_, err := choice.choose()
		assert.ErrorContains(t, err, want)
	}
}

func TestEachRootHasAPatchNumberThatNoReleaseHas(t *testing.T) {
	assert.NotEqual(t, ownPatchFor("/roots/one"), ownPatchFor("/roots/two"))
	version, err := versionChoice{provider: helm, ownPatch: ownPatchFor("/roots/one")}.choose()
	require.NoError(t, err)
	assert.False(t, mayBeReleased(version))
	assert.True(t, mayBeReleased("3.1.2"))
}

func TestTheWayBackTakesTheReleaseThatWasInUseIfTheModulesStillAcceptIt(t *testing.T) {
	for _, c := range []struct{ constraint, original, offered, want string }{
		{">= 2.0", "2.8.0", "2.99.1234", "2.8.0"},
		{">= 2.0", "", "2.99.1234", "~> 2.0, >= 2.0"},
		{">= 2.0", "2.99.1234", "2.99.1234", "~> 2.0, >= 2.0"},
		{">= 3.0", "2.8.0", "3.99.1234", "~> 3.0, >= 3.0"},
	} {
		wanted, isOriginalVersion, err := versionToRestore(constraintsOf(c.constraint), c.original, c.offered)
		require.NoError(t, err)
		assert.Equal(t, c.want, wanted)
		assert.Equal(t, c.want == c.original, isOriginalVersion)
	}
}
