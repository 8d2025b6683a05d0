package query

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func liveObject(t *testing.T, kind, metadata string) map[string]any {
	documents, err := yamldoc.Read("{apiVersion: v1, kind: " + kind + ", metadata: {" + metadata + "}}")
	require.NoError(t, err)
	return payload.Object(documents[0].Value)
}

func TestOwnedObjectsAreToldFromThoseThatPeopleMade(t *testing.T) {
	for _, c := range []struct {
		kind, metadata string
		owned          bool
	}{
		{"Pod", "name: a, ownerReferences: [{name: b}, {name: c, controller: true}]", true},
		{"Pod", "name: a, ownerReferences: [{name: b}]", false},
		{"ConfigMap", "name: kube-root-ca.crt, namespace: shop", true},
		{"Secret", "name: kube-root-ca.crt, namespace: shop", false},
		{"Service", "name: kubernetes, namespace: default", true},
		{"Service", "name: kubernetes, namespace: shop", false},
		{"Namespace", "name: default, managedFields: [{manager: kubectl-label}]", true},
		{"Namespace", "name: kube-flannel", false},
		{"ServiceAccount", "name: default, namespace: shop", true},
		{"ServiceAccount", "name: job-controller, namespace: kube-system", true},
		{"ServiceAccount", "name: job-controller, namespace: shop", false},
		{"ServiceAccount", "name: lb-controller, namespace: kube-system, managedFields: [{manager: helm}]", false},
		{"PersistentVolume", "name: a, annotations: {pv.kubernetes.io/provisioned-by: disks}", true},
		{"PersistentVolumeClaim", "name: a, managedFields: [{manager: kube-controller-manager}, {manager: resizer, subresource: status}]", true},
		{"PersistentVolumeClaim", "name: a, managedFields: [{manager: kube-controller-manager}, {manager: kubectl-create}]", false},
		{"Namespace", "name: a, managedFields: [{manager: kube-controller-manager, subresource: status}]", false},
	} {
		live := liveObject(t, c.kind, c.metadata)
		assert.Equal(t, !c.owned, Request{}.includesObject(live), "%s {%s}", c.kind, c.metadata)
		assert.True(t, Request{IncludeOwned: true}.includesObject(live))
	}
}

func TestAnObjectThatIsBeingDeletedIsNeverListed(t *testing.T) {
	assert.False(t, Request{IncludeOwned: true}.includesObject(liveObject(t, "Pod", `name: a, deletionTimestamp: "2026-01-01T00:00:00Z"`)))
}
