package wait

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// failsAt gives a clock one look every ten seconds, with the fault at each "x", and returns the look that ends the wait, or -1.
func failsAt(spec *Spec, found fault, looks string) int {
	clock := newGraceClock(spec)
	for i, look := range looks {
		var faults []fault
		if look == 'x' {
			faults = []fault{found}
		}
		if clock.due(time.Unix(int64(10*i), 0), faults) != nil {
			return i
		}
	}
	return -1
}

func TestAFaultMustLastForItsGrace(t *testing.T) {
	pull := fault{grace: pullGrace}
	assert.Equal(t, 6, failsAt(&Spec{}, pull, "xxxxxxxx"))
	assert.Equal(t, -1, failsAt(&Spec{}, pull, "xxxxx.xxxxx"))
	assert.Equal(t, 2, failsAt(&Spec{grace: new(20 * time.Second)}, pull, "xxxx"))
	assert.Equal(t, 0, failsAt(&Spec{grace: new(time.Hour)}, fault{grace: atOnce}, "x"))
}

func TestACrashLoopLastsThroughTheRunsBetweenCrashes(t *testing.T) {
	crash := fault{grace: time.Minute, recurring: true}
	assert.Equal(t, 7, failsAt(&Spec{}, crash, "x..x...x"))
	assert.Equal(t, -1, failsAt(&Spec{}, crash, "x.......xx"))
}

func TestADeadlineThatPassedBeforeTheLastChangeGetsTimeToBeWithdrawn(t *testing.T) {
	const deployment = `{"metadata": {"managedFields": [{"time": %q}, {"time": "2030-01-01T00:00:00Z", "subresource": "status"}]}, "status": {"conditions": [
		{"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded", "lastUpdateTime": "2025-01-01T00:10:00Z"}]}}`
	for written, want := range map[string]int{"2025-01-01T00:00:00Z": 0, "2025-01-01T00:20:00Z": 1} {
		faults := deploymentFaults(sight(t, fmt.Sprintf(deployment, written)).node)
		assert.Equal(t, want, failsAt(&Spec{}, faults[0], "xx"))
	}
}
