package wait

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFailIfGivesAControllerTimeToReplaceTheStatusFromBeforeAnUpdate(t *testing.T) {
	spec, err := Compile(Block{Until: "status.health == 'Healthy'", FailIf: "status.health == 'Degraded'"})
	require.NoError(t, err)
	began := time.Now()
	before := map[string]any{"health": "Degraded", "revision": "1"}
	outcomeAfter := func(elapsed time.Duration, status map[string]any) outcome {
		object := node{"apiVersion": "example.test/v1", "kind": "Application", "status": status}
		decided, _ := spec.evaluateSnapshot(snapshot{node: object, now: began.Add(elapsed), options: Options{OutdatedStatus: before}}, history{began: began})
		return decided.outcome
	}
	assert.Equal(t, pending, outcomeAfter(time.Second, before))
	assert.Equal(t, failed, outcomeAfter(slowGrace, before))
	assert.Equal(t, failed, outcomeAfter(time.Second, map[string]any{"health": "Degraded", "revision": "2"}))
	assert.Equal(t, succeeded, outcomeAfter(time.Second, map[string]any{"health": "Healthy", "revision": "2"}))
}
