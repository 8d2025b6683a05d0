package bundle

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func TestTheTextKeepsANewlyHiddenValueUntilTheStateIsOpenedAgain(t *testing.T) {
	hiding := Hiding{Visibility: morph.Visibility{Sensitive: []morph.Path{morph.PathOf("data", "word")}}}
	stored := map[string]any{"map": `{"data":{"size":"1","word":"old"}}`}

	kept, printed := hiding.Keep(stored, map[string]any{"map": `{"data":{"size":"2","word":"(sensitive value 1)"}}`})
	assert.Equal(t, map[string]any{"map": `{"data":{"size":"2","word":"old"}}`}, kept)
	assert.Empty(t, printed)
	assert.Equal(t, map[string]any{"map": `{"data":{"size":"2","word":"(sensitive value 1)"}}`}, hiding.Conceal(payload.Object(kept)))

	for _, planned := range []any{payload.Unknown{}, map[string]any{}, map[string]any{"map": payload.Unknown{}}} {
		kept, printed = hiding.Keep(stored, planned)
		assert.Equal(t, planned, kept)
		assert.Equal(t, map[string][]string{"map": {"data.word"}}, printed)
	}
}

func TestAMemberThatAnApplyLeftBehindHidesTheValueOfTheEarlierList(t *testing.T) {
	manifest := map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "data": map[string]any{"word": "earlier"}}
	state := State{"map": {Recorded: change.Recorded{Manifest: manifest}}}
	after := state.Pinning([]string{"earlier"}).After(state.Inventory(), morph.Visibility{Values: []string{"later"}})
	assert.Contains(t, after["map"].text, `"word":"(sensitive value 1)"`)
}
