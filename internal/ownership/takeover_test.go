package ownership

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// holdings returns the fields of each manager after a takeover, or nil if nothing needs to move.
func holdings(t *testing.T, takeover Takeover, entries ...string) map[string]any {
	takeover.Manager, takeover.Predecessor = us, IsTool
	live := managed(t, `{}`, entries...)
	list, err := takeover.ManagedFields(live)
	require.NoError(t, err)
	require.Equal(t, managed(t, `{}`, entries...), live, "the live object was mutated")
	if list == nil {
		return nil
	}
	held := map[string]any{}
	for _, item := range list {
		held[managerOf(item.(map[string]any)).Name] = item.(map[string]any)["fieldsV1"]
	}
	return held
}

func TestAPredecessorLosesAllAndAControllerNothing(t *testing.T) {
	assert.Equal(t, tree(t, `{"Terraform": {"f:a": {}, "f:b": {}}, "controller": {"f:c": {}}}`), holdings(t, Takeover{},
		entry(us+" Apply", `{"f:a": {}}`), entry("helm Update", `{"f:b": {}}`), entry("controller Update", `{"f:c": {}}`)))
}

func TestAContributorLosesOnlyWhatWeSet(t *testing.T) {
	takeover := Takeover{Contributor: func(Manager) bool { return true }, Rehearsal: managed(t, `{}`, entry(us+" Apply", `{"f:a": {}}`))}
	assert.Equal(t, tree(t, `{"Terraform": {"f:a": {}}, "kubectl-edit": {"f:b": {}}}`),
		holdings(t, takeover, entry("kubectl-edit Update", `{"f:a": {}, "f:b": {}}`)))
}

func TestAnExceptedKeyIsNeitherTakenNorKept(t *testing.T) {
	assert.Equal(t, tree(t, `{"Terraform": {"f:type": {}}, "helm": {"f:data": {"f:a": {}}}}`), holdings(t, Takeover{Except: "data"},
		entry("helm Update", `{"f:type": {}, "f:data": {"f:a": {}}}`), entry(us+" Apply", `{"f:data": {"f:b": {}}}`)))
}

func TestAFinishedTakeoverWritesNothing(t *testing.T) {
	assert.Nil(t, holdings(t, Takeover{}, entry(us+" Apply", `{"f:a": {}}`), entry("controller Update", `{"f:b": {}}`)))
}

func TestNoOwnerAtAllIsOneEmptyEntry(t *testing.T) {
	assert.Equal(t, tree(t, `{"": null}`), holdings(t, Takeover{Except: "data"}, entry(us+" Apply", `{"f:data": {}}`)))
}
