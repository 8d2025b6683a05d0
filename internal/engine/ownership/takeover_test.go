package ownership

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// holdings returns the fields of each manager after a takeover, or nil if nothing needs to move.
func holdings(t *testing.T, takeover Takeover, entries ...string) map[string]any {
	takeover.Manager, takeover.Predecessor = us, IsTool
	live := managed(t, `{"data": {"a": 1, "b": 2}}`, entries...)
	list, err := takeover.ManagedFields(live, nil)
	require.NoError(t, err)
	require.Equal(t, managed(t, `{"data": {"a": 1, "b": 2}}`, entries...), live, "the live object was mutated")
	if list == nil {
		return nil
	}
	held := map[string]any{}
	for _, item := range list {
		held[managedFieldsEntry(item.(map[string]any)).parseManager().Name] = item.(map[string]any)["fieldsV1"]
	}
	return held
}

func TestAPredecessorLosesAllAndAControllerNothing(t *testing.T) {
	assert.Equal(t, tree(t, `{"Terraform": {"f:a": {}, "f:b": {}}, "controller": {"f:c": {}}}`), holdings(t, Takeover{},
		owning(us+" Apply", `{"f:a": {}}`), owning("helm Update", `{"f:b": {}}`), owning("controller Update", `{"f:c": {}}`)))
}

func TestAContributorLosesOnlyWhatWeSet(t *testing.T) {
	takeover := Takeover{Contributor: func(Manager) bool { return true }, Rehearsal: managed(t, `{}`, owning(us+" Apply", `{"f:a": {}}`))}
	assert.Equal(t, tree(t, `{"Terraform": {"f:a": {}}, "kubectl-edit": {"f:b": {}}}`),
		holdings(t, takeover, owning("kubectl-edit Update", `{"f:a": {}, "f:b": {}}`)))
}

func TestAnExceptedKeyIsNeitherTakenNorKept(t *testing.T) {
	assert.Equal(t, tree(t, `{"Terraform": {"f:type": {}}, "helm": {"f:data": {"f:a": {}}}}`), holdings(t, Takeover{Except: paths(t, "data")},
		owning("helm Update", `{"f:type": {}, "f:data": {"f:a": {}}}`), owning(us+" Apply", `{"f:data": {"f:b": {}}}`)))
}

func TestAFinishedTakeoverWritesNothing(t *testing.T) {
	assert.Nil(t, holdings(t, Takeover{}, owning(us+" Apply", `{"f:a": {}}`), owning("controller Update", `{"f:b": {}}`)))
}

func TestNoOwnerAtAllIsOneEmptyEntry(t *testing.T) {
	assert.Equal(t, tree(t, `{"": null}`), holdings(t, Takeover{Except: paths(t, "data")}, owning(us+" Apply", `{"f:data": {}}`)))
}
