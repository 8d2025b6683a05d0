package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
)

func TestABundleKeepsRepeatedKeysAndFreeFormNulls(t *testing.T) {
	s := underOne(t)
	s.crd("Release", "")
	web, release := s.it("apps/v1", "Deployment"), s.it(s.api, "Release")
	apply := func(env, values string) {
		s.bundle("b", "", fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: it}, spec: {replicas: 0, selector: {matchLabels: {app: it}},
			template: {metadata: {labels: {app: it}}, spec: {containers: [{name: main, image: app, %s}]}}}}`, env),
			"{apiVersion: @API@, kind: Release, metadata: {name: it}, spec: "+values+"}")
		// The server warns of the repeated name.
		s.Apply()
		s.RequireEmptyPlan()
	}
	const container = "spec.template.spec.containers[0]"

	apply("workingDir: /srv, env: [{name: A, value: chart}, {name: B}, {name: A, value: one}]", "{user: 5, group: null}")
	web.has(container+".env", `[{"name": "A", "value": "chart"}, {"name": "B"}, {"name": "A", "value": "one"}]`)
	release.has("spec", `{"user": 5, "group": null}`)

	apply("env: [{name: A, value: chart}, {name: A, value: two}]", "{user: null}")
	web.has(container+".env", `[{"name": "A", "value": "chart"}, {"name": "A", "value": "two"}]`)
	web.has(container+".workingDir", "null")
	web.has("metadata.generation", "2")
	release.has("spec", `{"user": null}`)

	apply("env: [{name: B}]", "{}")
	web.has(container+".env", `[{"name": "B"}]`)
	release.has("spec", `{}`)
}

func TestABlockThatThePeerSentForANullOutlastsUpdates(t *testing.T) {
	s := underOne(t)
	s.UsePeer(peer, "3.1.0")
	s.UseProvider(peer)
	const container = `image = "app", securityContext = null`
	s.deployment(0, container)
	s.Apply()
	require.Zero(t, s.Run("state", "replace-provider", "-auto-approve", peer, cli.Source).ExitCode)
	s.UseProvider(cli.Source)
	for _, replicas := range []int{1, 0} {
		s.deployment(replicas, container)
		s.Apply()
		s.it("apps/v1", "Deployment").has("spec.template.spec.containers[0].securityContext", "{}")
	}
}

func TestAWebhookThatTakesNoDryRunStopsOnlyARecreationThatTheCLIDoesNotShow(t *testing.T) {
	s := underOne(t)
	s.proxy().Add(faults.Rule{Path: "dryRun", Fault: faults.Status(400, `admission webhook "audit.example.test" does not support dry run`)})
	s.bundle("b", "", jobDocument("one", ""))
	s.Apply()
	job := s.it("batch/v1", "Job")
	first := job.uid()

	s.bundle("b", "", jobDocument("two", ""))
	s.failsOnce(s.ApplyFails(), "The new object cannot be tried")
	require.Equal(t, first, job.uid())

	s.Apply("-replace=kubernetes_bundle.b")
	job.has("spec.template.spec.containers[0].image", `"two"`)
}
