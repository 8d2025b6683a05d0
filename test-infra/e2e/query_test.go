package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
)

// underTerraform is for what OpenTofu lacks.
func underTerraform(t *testing.T) *scene {
	t.Parallel()
	return newScene(t, cli.New(t, "terraform"))
}

func listBlock(resourceType, name, arguments, config string) string {
	return spread(fmt.Sprintf(`list %q %q { provider = kubernetes; %s; config { namespace = "@NS@"; %s } }; `, resourceType, name, arguments, config))
}

func manifestList(apiVersion, kind, arguments, config string) string {
	return listBlock("kubernetes_manifest", kind, arguments, fmt.Sprintf("api_version = %q; kind = %q; %s", apiVersion, kind, config))
}

func (s *scene) query(blocks string, args ...string) cli.Result {
	s.file("find.tfquery.hcl", "%s", blocks)
	return s.Run(append([]string{"query"}, args...)...)
}

func TestAQueryGeneratesWhatAppliesUneditedAndHoldsNoSecret(t *testing.T) {
	s := underTerraform(t)
	s.kubectl("create", "deployment", "it", "--image", "example.test/app:1", "--replicas", "0", "--save-config")
	s.kubectl("apply", "-f", s.Write("secret.yaml", `---
{apiVersion: v1, kind: Secret, stringData: {word: secret-word},
  metadata: {name: it, annotations: {example.test/original: '{"data":{"word":"`+encoded("secret-word")+`"}}'}}}`))
	template := s.it("apps/v1", "Deployment").at("spec")
	blocks := manifestList("apps/v1", "Deployment", "", "") + manifestList("apps/v1", "ReplicaSet", "", "") +
		manifestList("v1", "ServiceAccount", "", "") + manifestList("v1", "Secret", "include_resource = true", "")

	printed := s.query(blocks, "-json", "-generate-config-out=generated.tf").Output + s.read("generated.tf")
	assert.NotContains(t, printed, "secret-word")
	assert.NotContains(t, printed, encoded("secret-word"))
	assert.NotContains(t, s.read("generated.tf"), "terminationMessagePath")
	assert.Contains(t, s.Apply().Output, "2 imported, 0 added")
	s.it("apps/v1", "Deployment").has("metadata.generation", "1")
	assert.Equal(t, template, s.it("apps/v1", "Deployment").at("spec"))
	s.it("v1", "Secret").has("data.word", `"`+encoded("secret-word")+`"`)
	s.RequireEmptyPlan()
}

func TestAQuerySaysWhenItsLimitCutsItShort(t *testing.T) {
	s := underTerraform(t)
	for _, name := range []string{"a", "b"} {
		s.kubectl("create", "serviceaccount", name)
	}
	result := s.query(manifestList("v1", "ServiceAccount", "limit = 2", ""))
	require.Zero(t, result.ExitCode, result.Output)
	assert.Empty(t, result.Warnings)

	result = s.query(manifestList("v1", "ServiceAccount", "limit = 2", "include_owned = true"))
	assert.Equal(t, 2, strings.Count(result.Output, "ServiceAccount "+s.ns+"/"))
	s.warnsOnce(result, "The list is cut short")

	s.failsOnce(s.query(manifestList("v1", "Pod", "", `field_selector = "spec.colour=red"`)), "spec.colour")
}

func TestAQueryOfTypedKindsGeneratesWhatAppliesUnedited(t *testing.T) {
	s := underTerraform(t)
	s.kubectl("create", "deployment", "it", "--image", "example.test/app:1", "--replicas", "0")
	s.kubectl("create", "secret", "generic", "it", "--from-literal", "word=secret-word")
	s.kubectl("create", "serviceaccount", "it")
	template := s.it("apps/v1", "Deployment").at("spec")
	blocks := listBlock("kubernetes_deployment_v1", "it", "", "") +
		listBlock("kubernetes_secret_v1", "it", "include_resource = true", "") +
		listBlock("kubernetes_default_service_account_v1", "it", "", "") +
		listBlock("kubernetes_namespace", "it", "", `field_selector = "metadata.name=@NS@"`)

	printed := s.query(blocks, "-json", "-generate-config-out=generated.tf").Output + s.read("generated.tf")
	assert.NotContains(t, printed, "secret-word")
	assert.Contains(t, s.Apply().Output, "4 imported, 0 added")
	assert.Equal(t, template, s.it("apps/v1", "Deployment").at("spec"))
	s.it("v1", "Secret").has("data.word", `"`+encoded("secret-word")+`"`)
	s.RequireEmptyPlan()
}
