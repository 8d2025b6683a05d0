package session

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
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
	require.True(t, first.Applying() && !first.FirstWarning("said") && first.Stopped().Err() != nil)

	holder.Begin(Settings{})
	next := holder.Current()
	assert.False(t, next.Applying())
	assert.Equal(t, Unrefreshed, next.PhaseOf(web, false))
	assert.True(t, next.FirstWarning("said"))
	assert.False(t, undialled(t, next, "127.0.0.1:1").IsAdopting(web))
	assert.NoError(t, next.Stopped().Err())
}

func TestAManifestFindsItsObjectInAnyVersionAndOnlyOnItsOwnCluster(t *testing.T) {
	s := NewHolder("test").Current()
	undialled(t, s, "127.0.0.1:1").Record(Resource{Request: change.ForObject("a", object.Spec{}, &object.Prior{Record: object.Record{Ref: web}}), Private: []byte("private")})
	written := cluster.Ref{APIVersion: "apps/v2", Kind: "Deployment", Name: "web"}
	assert.Equal(t, "private", string(undialled(t, s, "127.0.0.1:1").ResourceOf(written).Private))
	assert.False(t, undialled(t, s, "127.0.0.1:2").IsRecorded(written))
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

func TestAnIntentionIsSeenByWhicheverResourceIsPlannedSecond(t *testing.T) {
	written, other := cluster.Ref{APIVersion: "apps/v2", Kind: "Deployment", Name: "web"}, web
	other.Name = "other"

	c := undialled(t, NewHolder("test").Current(), "127.0.0.1:1")
	assert.Empty(t, new(Session).Intend(c, web, DeletesData))
	assert.Equal(t, []Intention{DeletesData}, new(Session).Intend(c, written, Adopts))
	assert.Empty(t, new(Session).Intend(c, other, Holds))
}

func TestOnlyAPlanThatFollowsItsOwnRefreshIsTheFirst(t *testing.T) {
	s := NewHolder("test").Current()
	assert.Equal(t, Unrefreshed, s.PhaseOf(web, false))
	assert.Equal(t, SecondPlan, s.PhaseOf(web, true))
	s.NoteRefreshed(web)
	assert.Equal(t, FirstPlan, s.PhaseOf(web, true))
	s.BeginApplying()
	assert.Equal(t, SecondPlan, s.PhaseOf(web, true))
}

func TestAHandOffGoesToOneCreateOfItsTypeOnItsCluster(t *testing.T) {
	s := NewHolder("test").Current()
	spec := object.Spec{Manifest: object.WithName(nil, web)}
	undialled(t, s, "127.0.0.1:1").Leave(HandOff{Request: change.ForObject("a", spec, &object.Prior{Record: object.Record{Ref: web}})})
	takes := func(host, resourceType string) bool {
		c, err := s.For(cluster.Settings{Host: host, Token: "another"})
		require.NoError(t, err)
		_, found := c.Take(change.ForObject(resourceType, spec, nil))
		return found
	}
	assert.False(t, takes("127.0.0.1:2", "a"))
	assert.False(t, takes("127.0.0.1:1", "b"))
	assert.True(t, takes("127.0.0.1:1", "a"))
	assert.False(t, takes("127.0.0.1:1", "a"))
}
