package session

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var web = cluster.Ref{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "default", Name: "web"}

// undialled returns a cluster on loopback that no test sends a request to.
func undialled(t *testing.T, s *Session, host string) *Cluster {
	c, err := s.For(cluster.Settings{Host: host})
	require.NoError(t, err)
	return c
}

func TestNothingOfOneRunReachesTheNext(t *testing.T) {
	holder := NewHolder("test")
	first := holder.Begin(Settings{})
	first.BeginApplying()
	first.NoteRefreshed(web)
	first.FirstWarning("said")
	undialled(t, first, "127.0.0.1:1").MarkAdopting(web)
	first.Stop()
	require.True(t, first.Applying() && first.Refreshed(web) && !first.FirstWarning("said") && first.Stopped().Err() != nil)

	holder.Begin(Settings{})
	next := holder.Current()
	assert.False(t, next.Applying())
	assert.False(t, next.Refreshed(web))
	assert.True(t, next.FirstWarning("said"))
	assert.False(t, undialled(t, next, "127.0.0.1:1").IsAdopting(web))
	assert.NoError(t, next.Stopped().Err())
}

func TestAManifestFindsItsObjectInAnyVersionAndOnlyOnItsOwnCluster(t *testing.T) {
	s := NewHolder("test").Current()
	undialled(t, s, "127.0.0.1:1").Manage(web, []byte("private"))
	written := cluster.Ref{APIVersion: "apps/v2", Kind: "Deployment", Name: "web"}
	private, _ := undialled(t, s, "127.0.0.1:1").Manager(written)
	assert.Equal(t, "private", string(private))
	_, found := undialled(t, s, "127.0.0.1:2").Manager(written)
	assert.False(t, found)
}

func TestAnExpectedCRDGivesEachVersionsSchema(t *testing.T) {
	crd, err := payload.Parse([]byte(`{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "widgets.a.test"},
		"spec": {"group": "a.test", "names": {"kind": "Widget"}, "versions": [{"name": "v1", "schema": {"openAPIV3Schema":
		{"type": "object", "properties": {"size": {"type": "integer"}}}}}]}}`))
	require.NoError(t, err)
	c := undialled(t, NewHolder("test").Current(), "127.0.0.1:1")
	c.Expect(payload.Object(crd))
	assert.True(t, c.Expects(kinds.CRD, "widgets.a.test"))
	assert.True(t, c.Redefines(kinds.Kind{Group: "a.test", Name: "Widget"}))
	assert.Equal(t, openapi.Integer, c.ComingSchema(cluster.Ref{APIVersion: "a.test/v1", Kind: "Widget"}).Fields["size"].Type)
	assert.Nil(t, c.ComingSchema(cluster.Ref{APIVersion: "a.test/v2", Kind: "Widget"}))
}

func TestAHandOverIsSeenByWhicheverResourceIsPlannedSecond(t *testing.T) {
	written, other := cluster.Ref{APIVersion: "apps/v2", Kind: "Deployment", Name: "web"}, web
	other.Name = "other"

	c := undialled(t, NewHolder("test").Current(), "127.0.0.1:1")
	assert.False(t, c.Leave(web, true))
	leaving, holdsData := c.Take(written)
	assert.True(t, leaving)
	assert.True(t, holdsData)

	c = undialled(t, NewHolder("test").Current(), "127.0.0.1:1")
	leaving, _ = c.Take(written)
	assert.False(t, leaving)
	assert.True(t, c.Leave(web, true))
	assert.False(t, c.Leave(other, true))
}
