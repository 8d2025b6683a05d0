package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// These are the reports that the project exists for.

const issuerSchema = `{"type":"object","properties":{
	"selfSigned":{"type":"object","properties":{"crlDistributionPoints":{"type":"array","items":{"type":"string"}}}},
	"ca":{"type":"object","properties":{"secretName":{"type":"string"}}}}}`

func TestSelfSignedIssuerAppliesInBothSpellings(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.crd("Issuer", issuerSchema)
		s.manifest("@API@", "Issuer", `spec = { selfSigned = {} }`)
		s.output("spec", address+".object.spec")
		s.settles()
		s.it("@API@", "Issuer").has("spec", `{"selfSigned":{}}`)
		s.outputIs("spec", `{"ca":null,"selfSigned":{"crlDistributionPoints":null}}`)

		s.manifest("@API@", "Issuer", `spec = { selfSigned = "{}" }`)
		assert.Contains(t, s.Apply().Flat(), "Write it plainly: selfSigned = {}")
		s.it("@API@", "Issuer").has("spec", `{"selfSigned":{}}`)
		s.RequireEmptyPlan()
	})
}

func TestSchemalessNestedListUpdatesInPlace(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.crd("NodePool", "")
		s.manifest("@API@", "NodePool", `spec = { securityGroups = [["sg-1"]], zone = { name = "a" } }`)
		s.output("spec", address+".object.spec")
		s.settles()
		pool := s.it("@API@", "NodePool")
		uid := pool.uid()

		const changed = `{"securityGroups":[["sg-1","sg-2"],[],[[9007199254740993,null,{}]]],"zone":{}}`
		s.manifest("@API@", "NodePool", `spec = jsondecode(<<JSON
`+changed+`
JSON
)`)
		s.settles()
		assert.Equal(t, changed, asJSON(t, pool.at("spec")))
		assert.Contains(t, s.Run("output", "-json", "spec").Output, changed)
		assert.Equal(t, uid, pool.uid())
	})
}

func TestRefusedWriteIsOneErrorThatSaysWhoMayNotDoWhat(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		reader := s.signIn(s.account("reader", "get"))
		s.provider("%s", reader)
		s.configMap(`{ a = "1" }`)
		s.output("data", address+".object.data")
		const refusal = `User "system:serviceaccount:@NS@:reader" cannot patch resource "configmaps"`
		s.failsOnce(s.ApplyFails(), "ConfigMap @NS@/it cannot be created", refusal)
		assert.Empty(t, s.StateList())

		s.provider(`config_path = "@KUBECONFIG@"`)
		s.Apply()
		s.provider("%s", reader)
		s.configMap(`{ a = "2", b = "3" }`)
		s.failsOnce(s.ApplyFails(), "ConfigMap @NS@/it cannot be updated", refusal)
		s.plans(address, "update")
		s.it("v1", "ConfigMap").has("data", `{"a":"1"}`)
	})
}
