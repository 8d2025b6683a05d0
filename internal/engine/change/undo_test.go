package change_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/enginetest"
)

func TestUndoingLeavesDataAlone(t *testing.T) {
	before := []string{"ConfigMap old", "PersistentVolumeClaim ledger"}
	after := []string{"ConfigMap old", "PersistentVolumeClaim ledger", "ConfigMap new", "PersistentVolumeClaim spare"}
	objects := enginetest.Bundle(t, after, after).Recorded
	names := func(all change.Inventory) (found []string) {
		for _, record := range all.Records() {
			found = append(found, record.Ref.Name)
		}
		return found
	}

	failed := enginetest.Bundle(t, before, after)
	failed.Action = change.Upgrade
	undo, left := failed.Undoing(change.RollBack, objects, nil)
	assert.Equal(t, change.Rollback, undo.Action)
	assert.ElementsMatch(t, []string{"old", "new"}, names(undo.Recorded))
	assert.ElementsMatch(t, []string{"ledger", "spare"}, names(left))
	assert.Len(t, undo.Objects, 1)

	undo, left = failed.Undoing(change.DeleteAdded, objects, nil)
	assert.Equal(t, []string{"new"}, names(undo.Recorded))
	assert.ElementsMatch(t, []string{"old", "ledger", "spare"}, names(left))
	assert.Empty(t, undo.Objects)

	failed = enginetest.Bundle(t, nil, after)
	failed.Action = change.Install
	undo, left = failed.Undoing(change.RollBack, objects, nil)
	assert.Equal(t, change.Uninstall, undo.Action)
	assert.ElementsMatch(t, []string{"ledger", "spare"}, names(left))
}
