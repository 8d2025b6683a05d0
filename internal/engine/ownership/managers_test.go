package ownership

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyPeopleAndEarlierProvidersYield(t *testing.T) {
	for name, want := range map[string]bool{
		"kubectl": true, "kubectl-edit": true, "HashiCorp": true, "terraform-provider-kubectl_v2": true,
		"kubectlish": false, "helm": false, "kube-controller-manager": false, "": false,
	} {
		assert.Equal(t, want, Yields(name), name)
	}
}

func TestAToolWritesWholeManifests(t *testing.T) {
	for manager, want := range map[Manager]bool{
		{Name: "helm"}: true, {Name: "kubectl-client-side-apply"}: true, {Name: "kubectl", Applies: true}: true, {Name: "pulumi-kubernetes-1a"}: true,
		{Name: "kubectl"}: false, {Name: "kubectl-edit"}: false, {Name: "helmet"}: false, {Name: "helm", Subresource: "status"}: false,
	} {
		assert.Equal(t, want, IsTool(manager), manager)
	}
}

func TestTheLargestWriterIsTheAuthorUnlessAToolIsKnown(t *testing.T) {
	writers := []string{
		owning("script Update", `{"f:a": {}, "f:b": {}}`), owning("labeller Update", `{"f:c": {}}`),
		owning("operator Update", `{"f:d": {}, "f:e": {}, "f:f": {}}`), owning("operator Update status", `{"f:status": {}}`),
	}
	contributes := Contributors(managed(t, `{}`, writers...))
	for name, want := range map[string]bool{"script": true, "kubectl-edit": true, "labeller": false, "operator": false} {
		assert.Equal(t, want, contributes(Manager{Name: name}), name)
	}
	withHelm := managed(t, `{}`, append(writers, owning("helm Update", `{"f:g": {}}`))...)
	assert.False(t, Contributors(withHelm)(Manager{Name: "script"}))
}
