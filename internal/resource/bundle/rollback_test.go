package bundle

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/enginetest"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

func TestAnObjectThatWasNotRolledBackHidesWhatItsUpdateHid(t *testing.T) {
	podWith := func(value string) change.Recorded {
		return change.Recorded{Manifest: enginetest.Object(t, "Pod web spec: {containers: [{name: web, env: [{name: MODE, value: "+value+"}]}]}")}
	}
	showsEnv := morph.Visibility{Visible: []morph.Path{morph.PathOf("spec")}}
	for name, wanted := range map[string]morph.Visibility{
		"no longer visible": {},
		"a sensitive value": {Visible: showsEnv.Visible, Values: []string{"hush-4711"}},
		"a sensitive field": {Visible: showsEnv.Visible, Sensitive: []morph.Path{morph.KnownPath("spec.containers[*].env[*].value")}},
	} {
		after := State{"pod": {Recorded: podWith("plain")}}.AfterRollback(change.Inventory{"pod": podWith("hush-4711")}, showsEnv, wanted)
		assert.Contains(t, after["pod"].text, `"value":"(sensitive value`, name)
		assert.NotContains(t, after["pod"].text, "hush-4711", name)
	}

	restored := State{"pod": {Recorded: podWith("plain")}}.AfterRollback(change.Inventory{"pod": podWith("plain")}, showsEnv, morph.Visibility{})
	assert.Contains(t, restored["pod"].text, `"value":"plain"`)
}
