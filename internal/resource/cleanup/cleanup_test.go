package cleanup

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/enginetest"
)

func TestASelectionThatWouldMatchEverythingIsRefused(t *testing.T) {
	for want, selection := range map[string]Selection{
		"would delete every Service":   {Kind: "Service", Labels: " ", Where: " "},
		"would delete every Namespace": {Kind: "Namespace"},
		"would delete every Secret":    {Kind: "Secret", Labels: "!keep"},
		"would delete every Pod":       {Kind: "Pod", Where: "metadata.name != ''"},
		"would delete every Job":       {Kind: "Job", Where: "metadata.namespace != 'kube-system' && !('keep' in metadata.labels)"},
		"is cluster-scoped":            {Kind: "PersistentVolume", Namespace: "shop"},
		"reads no field":               {Kind: "Service", Where: "1 == 1"},
		"label_selector is malformed":  {Kind: "Service", Labels: "a in"},
	} {
		selection.APIVersion = "v1"
		require.ErrorContains(t, selection.Validate(), want)
	}
	require.NoError(t, Selection{APIVersion: "v1", Kind: "Service", Namespace: "shop"}.Validate())
	require.NoError(t, Selection{APIVersion: "v1", Kind: "Service", Where: "spec.type != 'ClusterIP'"}.Validate())
	require.NoError(t, Selection{APIVersion: "v1", Kind: "Service", IsUnknown: true}.Validate())
}

func planOn(t *testing.T, server *enginetest.Server, a Arguments, protectedKinds ...string) string {
	s, c := server.Connect(protectedKinds...)
	return enginetest.Said(t, func(ctx context.Context) error { return a.Plan(ctx, check.Planner{Session: s, Cluster: c}) })
}

func TestACleanupDeletesWhatMatchesAndIsNeitherKeptNorAdopted(t *testing.T) {
	server := enginetest.NewServer(t,
		"ConfigMap old data: {stage: over}", "ConfigMap new data: {stage: live}", "ConfigMap bare",
		"ConfigMap kept data: {stage: over}, metadata: {annotations: {helm.sh/resource-policy: keep}}",
		"ConfigMap adopted data: {stage: over}, metadata: {annotations: {kubemorph/owner: another}}",
	)
	a := Arguments{Selections: []Selection{{APIVersion: "v1", Kind: "ConfigMap", Namespace: "shop", Where: "data.stage == 'over'"}}}
	assert.Regexp(t, `adopted, because .*kept, because .*every ConfigMap in the namespace shop where data.stage == 'over' These match now: ConfigMap shop/old It stops`, planOn(t, server, a))
	assert.Regexp(t, "^Error: The object is protected", planOn(t, server, a, "ConfigMap"))
	assert.Empty(t, server.Writes())

	_, c := server.Connect()
	left, err := a.Run(t.Context(), c, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"ConfigMap/shop/adopted", "ConfigMap/shop/kept"}, left)
	assert.Equal(t, []string{"delete ConfigMap shop/old Background"}, server.Writes())
}

func TestACleanupDeletesNothingIfItWouldLoseDataThatIsNotAllowed(t *testing.T) {
	server := enginetest.NewServer(t, "ConfigMap plain", "Widget db", "PersistentVolumeClaim data "+enginetest.OwnedBy("Widget db"))
	a := Arguments{Selections: []Selection{{APIVersion: "v1", Kind: "ConfigMap", Namespace: "shop"}, {APIVersion: "a.test/v1", Kind: "Widget", Namespace: "shop"}}}
	assert.Regexp(t, `^Error: .*PersistentVolumeClaim shop/data.*allow_data_loss = \["Widget.a.test/shop/db"\]`, planOn(t, server, a))
	_, c := server.Connect()
	_, err := a.Run(t.Context(), c, nil)
	require.ErrorContains(t, err, "matches the cleanup")
	assert.Empty(t, server.Writes())

	a.AllowDataLoss = []string{"Widget.a.test/shop/db"}
	_, err = a.Run(t.Context(), c, nil)
	require.NoError(t, err)
	assert.Len(t, server.Writes(), 2)
}

func TestACleanupDoesNotDeleteAKeptObjectThroughItsOwner(t *testing.T) {
	kept := strings.Replace(enginetest.OwnedBy("ConfigMap parent"), "metadata: {", "metadata: {annotations: {helm.sh/resource-policy: keep}, ", 1)
	server := enginetest.NewServer(t, "ConfigMap parent", "ConfigMap child "+kept)
	a := Arguments{Selections: []Selection{{APIVersion: "v1", Kind: "ConfigMap", Namespace: "shop"}}}
	assert.Regexp(t, `^Error: .*ConfigMap shop/child must not be deleted.*its owner ConfigMap shop/parent`, planOn(t, server, a))
	_, c := server.Connect()
	_, err := a.Run(t.Context(), c, nil)
	require.Error(t, err)
	assert.Empty(t, server.Writes())
}
