package wait

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTheBlocksGraceReplacesOnlyThatOfAFaultThatMayHeal(t *testing.T) {
	spec := &Spec{grace: new(time.Hour)}
	for own, want := range map[time.Duration]time.Duration{atOnce: atOnce, leftoverGrace: leftoverGrace, pullGrace: time.Hour, slowGrace: time.Hour} {
		assert.Equal(t, want, spec.graceOf(fault{grace: own}))
		assert.Equal(t, own, new(Spec).graceOf(fault{grace: own}))
	}
}

func TestADeadlineThatPassedBeforeTheLastChangeGetsTimeToBeWithdrawn(t *testing.T) {
	const deployment = `{"metadata": {"managedFields": [{"time": %q}, {"time": "2030-01-01T00:00:00Z", "subresource": "status"}]}, "status": {"conditions": [
		{"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded", "lastUpdateTime": "2025-01-01T00:10:00Z"}]}}`
	for written, want := range map[string]time.Duration{"2025-01-01T00:00:00Z": atOnce, "2025-01-01T00:20:00Z": leftoverGrace} {
		faults := deploymentFaults(sight(t, fmt.Sprintf(deployment, written)).node)
		assert.Equal(t, want, faults[0].grace)
	}
}
