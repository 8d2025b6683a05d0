package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestABundlesPatchTakesAnUnknownValueAndKeepsItHidden(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		write := func(word string) {
			s.config("resource \"terraform_data\" \"word\" { input = sensitive(%q) }", word)
			s.bundle("b", `patches = [
				{ apiVersion = "v1", kind = "Secret", metadata = { name = "it" }, stringData = { key = terraform_data.word.id, word = "`+secretWord+`", old = null } },
			]`, "{apiVersion: v1, kind: Secret, metadata: {name: it}, data: {old: YQ==, own: Yg==}}", mapDocument("it", "1"))
		}
		write("1")
		created := s.Apply()
		assert.Empty(t, created.Warnings)
		assert.Regexp(t, `"ConfigMap/\S+/it" += jsonencode.*"Secret/\S+/it" += \(known after apply\)`, created.Flat())
		secret := s.it("v1", "Secret")
		secret.has("data.old", "null")
		secret.has("data.own", `"Yg=="`)
		first := secret.at("data.key")

		updated := s.Apply("-replace", "terraform_data.word")
		s.warnsOnce(updated, "The bundle may recreate 1 object, Secret")
		assertHidden(t, created.Output+updated.Output)
		assert.NotEqual(t, first, secret.at("data.key"))
		s.RequireEmptyPlan()
	})
}

func TestAPatchResourceThatFightsABundleIsPointedToPatches(t *testing.T) {
	s := underOne(t)
	s.bundle("b", "", mapDocument("it", "1"))
	s.config(`resource "kubernetes_patch" "p" {
		depends_on = [kubernetes_bundle.b]
		manifest   = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "it", namespace = "@NS@" }, data = { a = "2", b = "2" } }
	}`)
	fight := s.Apply()
	s.warnsOnce(fight, "A kubernetes_patch fights a bundle")
	assert.Contains(t, fight.Flat(), "sets: data.a A kubernetes_patch and a bundle cannot share a field")

	s.config("")
	s.bundle("b", `patches = [{ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "it" }, data = { a = "2", b = "2" } }]`, mapDocument("it", "1"))
	s.Apply()
	s.it("v1", "ConfigMap").has("data", `{"a": "2", "b": "2"}`)
	s.RequireEmptyPlan()
}
