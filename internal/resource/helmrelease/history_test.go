package helmrelease

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// historyOf reads statuses such as "superseded deployed failed*". A star marks a record of this provider's.
func historyOf(statuses string) history {
	var all history
	for i, word := range strings.Fields(statuses) {
		status, isOurs := strings.CutSuffix(word, "*")
		e := entry{revision: i + 1, status: Status(status)}
		if isOurs {
			e.note = &recordNote{}
		}
		all = append(all, e)
	}
	return all
}

func numbersOf(h history) (numbers []int) {
	for _, e := range h {
		numbers = append(numbers, e.revision)
	}
	return numbers
}

func TestTheActiveRevisionsAreTheLastDeployedAndTheAttemptsSince(t *testing.T) {
	for statuses, want := range map[string]struct {
		active   []int
		deployed int
	}{
		"":                                {nil, 0},
		"superseded deployed":             {[]int{2}, 2},
		"deployed failed pending-upgrade": {[]int{1, 2, 3}, 1},
		"failed pending-install":          {[]int{1, 2}, 0},
		"deployed deployed":               {[]int{2}, 2},
		"superseded uninstalled":          {nil, 0},
		"superseded uninstalled failed":   {[]int{3}, 0},
		"superseded superseded failed":    {[]int{2, 3}, 2},
	} {
		h := historyOf(statuses)
		assert.Equal(t, want.active, numbersOf(h.active()), statuses)
		assert.Equal(t, want.deployed, h.deployed(), statuses)
	}
}

func TestMaxHistorySparesWhatTellsOfLiveObjects(t *testing.T) {
	h := historyOf("superseded deployed failed failed failed")
	assert.Empty(t, h.surplus(0, nil))
	assert.Equal(t, []int{1}, numbersOf(h.surplus(4, nil)))
	assert.Equal(t, []int{1, 4}, numbersOf(h.surplus(1, []int{3})))
}

func TestOnlyAnotherProgramsRecentPendingRevisionBlocks(t *testing.T) {
	var began time.Time
	assert.True(t, historyOf("deployed pending-upgrade").isBusy(began.Add(time.Minute)))
	assert.False(t, historyOf("deployed pending-upgrade").isBusy(began.Add(time.Hour)))
	assert.False(t, historyOf("deployed pending-upgrade*").isBusy(began))
	assert.False(t, historyOf("deployed failed").isBusy(began))
}

func TestACreateTakesOnlyANameThatIsFreeOrItsOwnUnfinishedInstall(t *testing.T) {
	for _, c := range []struct {
		statuses  string
		arguments Arguments
		refusal   string
	}{
		{"", Arguments{}, ""},
		{"failed* pending-install*", Arguments{}, ""},
		{"failed", Arguments{}, "set replace = true"},
		{"uninstalled", Arguments{Replace: true}, ""},
		{"deployed*", Arguments{Namespace: "a", Name: "b"}, `import it with the id "a/b"`},
		{"deployed* failed*", Arguments{}, "already exists"},
		{"deployed", Arguments{Replace: true}, "already exists"},
		{"deployed", Arguments{UpgradeInstall: true}, ""},
	} {
		err := (&release{history: historyOf(c.statuses)}).checkNameIsFree(c.arguments)
		if c.refusal == "" {
			require.NoError(t, err, c.statuses)
		} else {
			require.ErrorContains(t, err, c.refusal, c.statuses)
		}
	}
}
