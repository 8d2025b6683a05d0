package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func (s *scene) cleanup(when, selection string, arguments ...string) {
	s.config("resource \"kubernetes_cleanup\" \"it\" {\nwhen = %q\nobjects {\napi_version = \"v1\"\nkind = \"ConfigMap\"\nnamespace = \"@NS@\"\n%s\n}\n%s\n}\n",
		when, selection, strings.Join(arguments, "\n"))
}

// leave makes a ConfigMap that the selector left=over matches.
func (s *scene) leave(name, metadata string) target {
	s.cluster.Apply(s.t, "others", s.fill("{apiVersion: v1, kind: ConfigMap, metadata: {"+metadata+" name: "+name+", namespace: @NS@, labels: {left: over}}}"))
	return s.object("v1", "ConfigMap", name)
}

func TestACleanupOnCreateRunsOnceAndAgainForItsTriggersOrAReplacement(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		first := s.leave("first", "")
		s.cleanup("create", `label_selector = "left=over"`, "triggers = 1")
		assert.Regexp(t, "with the labels left=over These match now: ConfigMap .*/first", s.Plan().Flat())
		s.Apply()
		first.isGone()

		second := s.leave("second", "")
		s.RequireEmptyPlan()
		assert.Contains(t, s.Plan("-replace=kubernetes_cleanup.it").Flat(), "ConfigMap/"+s.ns+"/second")
		s.cleanup("create", `label_selector = "left=over"`, "triggers = 1", "timeouts { create = \"1m\" }")
		s.Apply()
		assert.NotNil(t, second.get())
		s.cleanup("create", `label_selector = "left=over"`, "triggers = 2")
		s.Apply()
		second.isGone()

		third := s.leave("third", "")
		s.Destroy()
		assert.NotNil(t, third.get())
	})
}

func TestACleanupOnDestroyRunsOnlyThenAndNamesLatecomersAndFinalizers(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		early := s.leave("early", "")
		s.cleanup("destroy", `where = "metadata.labels.left == 'over'"`, "timeouts { delete = \"2s\" }")
		s.Apply()
		assert.Contains(t, s.Apply("-replace=kubernetes_cleanup.it").Flat(), "was replaced, and has deleted nothing")
		assert.Contains(t, s.Plan("-destroy", "-out=saved").Flat(), "These match now: ConfigMap "+s.ns+"/early")

		late := s.leave("late", "finalizers: [example.test/hold],")
		failed := s.ApplyFails("saved")
		s.failsOnce(failed, "late is being deleted.*example.test/hold")
		assert.Regexp(t, `may not have listed them: ConfigMap \S+/late( Error|$)`, failed.Warnings[0])
		early.isGone()
		late.patch(`{"metadata": {"finalizers": null}}`)
		s.Destroy()
		assert.Empty(t, s.StateList())
	})
}

func TestACleanupDeletesNothingForANameThatTurnsOutEmptyOrAnObjectThatTheApplyCreates(t *testing.T) {
	s := underOne(t)
	bystander := s.leave("bystander", "")
	s.file("name.tf", `resource "terraform_data" "name" { input = "" }`)
	s.cleanup("create", "name = terraform_data.name.output")
	assert.Regexp(t, `every ConfigMap in the namespace \S+, as far as .*cannot tell what matches.*objects\[0\].name is empty`, s.ApplyFails().Flat())
	assert.NotNil(t, bystander.get())

	s.file("name.tf", "%s", manifest("v1", "ConfigMap", ""))
	s.cleanup("create", `name = "it"`, "depends_on = [kubernetes_manifest.m]")
	assert.Contains(t, s.ApplyFails().Flat(), "another resource of this configuration manages it")
	assert.NotNil(t, s.it("v1", "ConfigMap").get())
}
