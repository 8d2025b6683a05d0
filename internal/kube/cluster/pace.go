package cluster

import (
	"net/http"
	"time"
)

const (
	// nearWidth keeps a server busy that answers at once.
	nearWidth = 16
	// maxWidth stays under the 100 streams that the API server allows a connection.
	maxWidth = 64
	minWidth = 2
	// answersPerStep is how many answers win back one of the width that a 429 has cost.
	answersPerStep = 4
)

// pace is what the answers so far say about how much to ask at once.
type pace struct {
	// roundTrip is the shortest time that an answer took, or 0 before the first.
	roundTrip time.Duration
	// owed is how many more answers it takes to be back at the full width.
	owed int
}

func (p pace) fullWidth() int { return min(nearWidth+2*int(p.roundTrip.Milliseconds()), maxWidth) }

func (p pace) width() int { return max(p.fullWidth()-p.owed/answersPerStep, minWidth) }

// after returns the pace after one more answer. A 429 halves the width.
func (p pace) after(code int, took time.Duration) pace {
	if p.roundTrip == 0 || took < p.roundTrip {
		p.roundTrip = took
	}
	if code == http.StatusTooManyRequests {
		p.owed = (p.fullWidth() - max(p.width()/2, minWidth)) * answersPerStep
	} else {
		p.owed = max(p.owed-1, 0)
	}
	return p
}

// Width returns how many objects to work on at once: more if the server is far away, and fewer while it answers 429.
func (c *Client) Width() int {
	c.paceMu.Lock()
	defer c.paceMu.Unlock()
	return c.pace.width()
}

func (c *Client) noteAnswer(code int, took time.Duration) {
	c.paceMu.Lock()
	defer c.paceMu.Unlock()
	c.pace = c.pace.after(code, took)
}
