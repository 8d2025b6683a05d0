package morph

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func TestThePlanThatHidesAValueLeavesItInPlace(t *testing.T) {
	before := widgetWith(t, `{"word": "old", "size": "1", "args": ["-l", "old"]}`)
	after := widgetWith(t, `{"word": "new", "size": "2", "args": ["-l", "new"]}`)
	prior := Show(before, nil, Options{}, nil)
	options := Options{Sensitive: paths(t, "spec.word", "spec.args[1]")}
	exposure := options.ObjectMask(before).ExposureIn(prior.Object)
	planned := PlanUpdate(Update{Before: before, After: after, Prior: prior}, options).Object

	assert.Equal(t, []string{"spec.args[1]", "spec.word"}, exposure.Printed(planned))
	assert.Equal(t, []string{"spec.args[1]"}, exposure.Printed(exposure.Keep(planned)))
	kept := exposure.KeepSurroundings(planned)
	assert.Empty(t, exposure.Printed(kept))
	assert.Equal(t, unknown, at(t, kept, "spec.size"))

	concealed := prior.Concealed(options.ObjectMask(before))
	assert.Equal(t, Show(before, nil, options, nil).Object, concealed.Object)
}

func TestAChangedNeighbourPrintsAnItem(t *testing.T) {
	stored := widgetWith(t, `{"users": [{"word": "a", "size": 1}, {"size": 1}]}`)
	exposure := NewMask(stored, paths(t, "spec.users[*].word")).ExposureIn(stored)
	assert.Empty(t, exposure.Printed(widgetWith(t, `{"users": [{"word": "a", "size": 2}, {"size": 1}]}`)))
	assert.NotEmpty(t, exposure.Printed(widgetWith(t, `{"users": [{"word": "a", "size": 1}, {"size": 2}]}`)))
	assert.NotEmpty(t, exposure.Printed(widgetWith(t, `{"users": [{"word": "a", "size": 1}]}`)))
}

func TestAValueThatIsListedAsItChangesKeepsItsPredecessorOutOfThePlan(t *testing.T) {
	stored := widgetWith(t, `{"word": "old", "args": ["-v"]}`)
	manifest := widgetWith(t, `{"word": "new", "args": ["new", "-v"]}`)
	exposure := NewMask(stored, nil).ExposureIn(stored).WithPredecessors(manifest, []string{"new"})
	assert.Equal(t, widgetWith(t, `{"word": "old", "args": ["new", "-v"]}`), exposure.Keep(manifest))
}

func TestAPlanLeavesOpenWhatTheStoredViewHidesOtherwise(t *testing.T) {
	manifest := widgetWith(t, `{"a": "one", "b": "two"}`)
	both := Options{Sensitive: paths(t, "spec.a", "spec.b")}
	prior := Show(manifest, nil, both, nil)
	planned := func(prior View, options Options) any {
		return payload.At(PlanUpdate(Update{Before: manifest, After: manifest, Prior: prior}, options).Object, "spec")
	}
	assert.Equal(t, map[string]any{"a": HiddenValue, "b": unknown}, planned(prior, Options{Sensitive: paths(t, "spec.a")}))

	withNull := View{Object: PathOf("spec", "b").Set(prior.Object, nil), Hidden: prior.Hidden}
	assert.Equal(t, map[string]any{"a": HiddenValue, "b": unknown}, planned(withNull, both))
	assert.Equal(t, prior.Object, withNull.AlsoHiding(Visibility{}).Object)
}
