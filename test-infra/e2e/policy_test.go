package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
)

const (
	policyAddress = "kubernetes_validating_admission_policy_v1.it"
	policyName    = `name = "@NS@"`
	policyRule    = `api_groups = ["@GROUP@"], api_versions = ["v1"], operations = ["CREATE"], resources = ["widgets"]`
	plainPolicy   = `failure_policy = "Fail", audit_annotations = [], match_constraints = { resource_rules = [{ ` + policyRule + ` }] }
  validations = [{ expression = "object.spec.size < 3", message = "too large" }]`
	fullPolicy = `failure_policy = "Ignore", audit_annotations = [{ key = "size", value_expression = "'large'" }]
  param_kind = { api_version = "v1", kind = "ConfigMap" }, match_conditions = [{ name = "always", expression = "true" }]
  variables = [{ name = "limit", expression = "3" }, { name = "double", expression = "variables.limit * 2" }]
  validations = [{ expression = "variables.double > 0", message = "no", message_expression = "'never'", reason = "Forbidden" }]
  match_constraints = {
    match_policy = "Exact", resource_rules = [{ ` + policyRule + `, scope = "Namespaced" }]
    exclude_resource_rules = [{ ` + policyRule + `, resource_names = ["spared"] }]
    namespace_selector = { match_expressions = [{ key = "tier", operator = "In", values = ["b", "a"] }] }
    object_selector = { label_selector = { match_labels = { checked = "yes" } } }
  }`
)

func (s *scene) policy(metadata, spec, arguments string) target {
	s.config("resource \"kubernetes_validating_admission_policy_v1\" \"it\" {\nmetadata = { %s }\nspec = {\n%s\n}\n%s\n}", metadata, spec, arguments)
	return s.object("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "@NS@")
}

func TestAPolicyIsThePeersAndTakesOverItsState(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.UsePeer(peer, "3.1.0")
		s.UseProvider(peer)
		policy := s.policy(policyName+`, labels = { a = "0", b = "0" }, annotations = { a = "0" }`, plainPolicy, "")
		s.Apply()
		s.policy(policyName+`, namespace = "none", labels = { a = "1" }, annotations = { b = "1" }`, fullPolicy, `timeouts { create = "1m" }`)
		s.Apply()
		uid, full := policy.uid(), policy.at("spec")
		policy.patch(`{"metadata": {"labels": {"theirs": "1"}}}`)
		require.Zero(t, s.Run("state", "replace-provider", "-auto-approve", peer, cli.Source).ExitCode)
		s.UseProvider(cli.Source)
		s.RequireEmptyPlan()

		s.policy(policyName, plainPolicy, "")
		s.output("generation", policyAddress+".metadata.generation")
		s.settles()
		s.outputIs("generation", "3")
		policy.has("metadata.labels", `{"theirs": "1"}`)
		policy.has("spec", `{"failurePolicy": "Fail", "validations": [{"expression": "object.spec.size < 3", "message": "too large"}],
  "matchConstraints": {"matchPolicy": "Equivalent", "namespaceSelector": {}, "objectSelector": {},
  "resourceRules": [{"apiGroups": ["@GROUP@"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["widgets"], "scope": "*"}]}}`)

		s.policy(policyName, fullPolicy, "")
		s.settles()
		// The peer leaves out the reason.
		full = morph.KnownPath("validations[0].reason").Set(full, "Forbidden")
		assert.Equal(t, []any{uid, full}, []any{policy.uid(), policy.at("spec")})
		s.Destroy()
		policy.isGone()
	})
}

func TestAWeakenedPolicyIsPutBack(t *testing.T) {
	s := underOne(t)
	policy := s.policy(policyName, plainPolicy, "")
	s.Apply()
	applied := policy.at("spec")
	policy.patch(`{"spec": {"failurePolicy": "Ignore", "matchConditions": [{"name": "never", "expression": "false"}]}}`)
	s.settles()
	assert.Equal(t, applied, policy.at("spec"))
	policy.delete()
	s.plans(policyAddress, "create")
}

func TestAnImportedPolicyPlansNoChange(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		policy := s.policy(policyName+`, labels = { a = "1" }`, fullPolicy, "")
		s.Apply()
		require.Zero(t, s.Run("state", "rm", policyAddress).ExitCode)
		s.failsOnce(s.Run("import", policyAddress, "a/b"), "Write just its name")
		require.Zero(t, s.Run("import", policyAddress, s.ns).ExitCode)
		s.RequireEmptyPlan()

		require.Zero(t, s.Run("state", "rm", policyAddress).ExitCode)
		by := map[string]string{
			"terraform": `identity = { api_version = "admissionregistration.k8s.io/v1", kind = "ValidatingAdmissionPolicy", name = "@NS@" }`,
			"tofu":      `id = "@NS@"`,
		}
		s.config("import {\nto = %s\n%s\n}", policyAddress, by[s.CLI])
		s.Plan("-generate-config-out=generated.tf")
		assert.Contains(t, s.Apply().Output, "1 imported, 0 added, 0 changed")
		policy.patch(`{"metadata": {"labels": {"theirs": "1"}}}`)
		s.RequireEmptyPlan()
		s.Destroy()
	})
}

func TestAPolicyPrintsNoCredentialThatWasImportedOrHasDrifted(t *testing.T) {
	s := underOne(t)
	policy := s.policy(policyName+`, annotations = { token = "first" }`, plainPolicy, "")
	s.Apply()
	policy.patch(`{"metadata": {"annotations": {"token": "hush-1"}}}`)
	assert.NotContains(t, s.Apply().Output, "hush")
	policy.has("metadata.annotations.token", `"first"`)

	policy.patch(`{"metadata": {"annotations": {"token": "hush-2"}}}`)
	require.Zero(t, s.Run("state", "rm", policyAddress).ExitCode)
	require.Zero(t, s.Run("import", policyAddress, s.ns).ExitCode)
	s.policy(policyName+`, annotations = { token = "`+morph.Placeholder+`" }`, fullPolicy, "")
	assert.NotContains(t, s.Apply().Output, "hush")
	policy.has("metadata.annotations.token", `"hush-2"`)
	s.RequireEmptyPlan()

	s.failsOnce(s.ApplyFails("-replace="+policyAddress), "has a placeholder instead of a value")
	policy.has("metadata.annotations.token", `"hush-2"`)
	s.Destroy()
}

func TestAPolicysOverlayWinsShowsItsOwnDriftAndGoes(t *testing.T) {
	s := underOne(t)
	policy := s.policy(policyName, plainPolicy, `overlay = "spec: {failurePolicy: Ignore, variables: [{name: v, expression: '1'}]}"`)
	s.settles()
	policy.has("spec.failurePolicy", `"Ignore"`)
	policy.patch(`{"spec": {"variables": [{"name": "v", "expression": "2"}]}}`)
	plan := s.Plan().Output
	assert.Contains(t, plan, "~ overlay")
	assert.NotContains(t, plan, "~ spec")
	s.settles()
	policy.has("spec.variables", `[{"name": "v", "expression": "1"}]`)

	s.policy(policyName, fullPolicy, `overlay = "spec: {paramKind: null}"`)
	s.settles()
	policy.has("spec.paramKind", "null")
	s.policy(policyName, plainPolicy, "")
	s.settles()
	policy.has("spec.failurePolicy", `"Fail"`)
	policy.has("spec.variables", "null")
	s.Destroy()
}

func TestABadPolicyFailsInThePlan(t *testing.T) {
	s := underOne(t)
	for overlay, want := range map[string]string{
		"spec: {failurePolcy: Fail}": "ValidatingAdmissionPolicy @NS@: in overlay, spec.failurePolcy",
		"metadata: {name: other}":    "overlay changes metadata.name",
		"spec: {":                    "overlay cannot be read",
	} {
		s.policy(policyName, plainPolicy, `overlay = "`+overlay+`"`)
		s.failsOnce(s.PlanFails(), want)
	}
	s.policy(policyName, plainPolicy+`, match_conditions = [{ name = "broken", expression = "1 +" }]`, "")
	s.failsOnce(s.PlanFails(), `spec.match_conditions\[0\].expression`)
	s.policy("", plainPolicy, "")
	s.failsOnce(s.PlanFails(), "Set name or generate_name")
}

func TestARenamedPolicyIsReplacedUnlessItsKindIsProtected(t *testing.T) {
	s := underOne(t)
	policy := s.policy(policyName, plainPolicy, "")
	s.Apply()
	s.provider("config_path = \"@KUBECONFIG@\"\nprotected_kinds = [\"ValidatingAdmissionPolicy\"]")
	s.failsOnce(s.PlanFails("-destroy"), "protected_kinds")
	s.policy(`generate_name = "@NS@-"`, plainPolicy, "")
	s.failsOnce(s.PlanFails(), "protected_kinds")

	s.UseProvider(cli.Source)
	s.output("id", policyAddress+".id")
	s.settles()
	policy.isGone()
	assert.Regexp(t, "^"+s.ns+`-\w{5}$`, s.Output("id"))
	s.Destroy()
}
