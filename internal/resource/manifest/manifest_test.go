package manifest

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/migrate"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var settings = cluster.Ref{APIVersion: "v1", Kind: "ConfigMap", Namespace: "shop", Name: "settings"}

func stored() State {
	written := object.WithName(nil, settings)
	config := Config{Manifest: written, Spec: object.Spec{Manifest: written}}
	return State{Config: config, Object: payload.With(written, "0f3c", "metadata", "uid")}.Recovered()
}

func TestAnUpdateIsSettledOnlyIfTheClusterNeedNotHearOfIt(t *testing.T) {
	pending, withSecret := stored(), stored().Config
	pending.Pending, withSecret.WriteOnly = "a wait failed", map[string]any{"data": "a"}
	assert.True(t, stored().Settled(stored().Config, Changes{}))
	for _, changes := range []Changes{{Request: true}, {Revision: true}, {Cluster: true}} {
		assert.False(t, stored().Settled(stored().Config, changes), changes)
	}
	assert.False(t, pending.Settled(pending.Config, Changes{}))
	assert.False(t, stored().Settled(withSecret, Changes{}))
}

func TestAPlanKeepsTheUIDUnlessTheObjectMayBeMadeAnew(t *testing.T) {
	terminating := stored()
	terminating.Record.Terminating = true
	uid := func(s State, changes Changes) any {
		return payload.At(s.PlanUpdate(s.Config, changes).Object, "metadata", "uid")
	}
	assert.Equal(t, "0f3c", uid(stored(), Changes{Request: true}))
	assert.Equal(t, unknown, uid(stored(), Changes{Cluster: true}))
	assert.Equal(t, unknown, uid(terminating, Changes{}))
}

func TestARefreshSaysWhyAnApplyHasWorkToDo(t *testing.T) {
	for want, c := range map[string]struct {
		state State
		seen  object.Observation
		found object.Record
	}{
		"":                              {state: stored()},
		object.LostWriteOnly.Sentence(): {state: stored(), seen: object.Observation{LostWriteOnly: true}},
		PendingTakeover:                 {state: Arriving(migrate.Source{Ref: settings}, morph.Shallow)},
		"ConfigMap shop/settings was recreated outside Terraform": {state: stored(), found: object.Record{Ref: settings, Recreated: true}},
	} {
		c.seen.Result = &object.Result{Live: object.WithName(nil, settings), Record: c.found}
		assert.Equal(t, want, c.state.observed(&c.seen).Pending)
	}
}

func TestPrivateDataOfAnotherObjectIsToldApart(t *testing.T) {
	state := stored()
	assert.True(t, state.ShowsItsRecord())
	state.Record.Ref.Name = "other"
	assert.False(t, state.ShowsItsRecord())
}
