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

// concurrencyLimit is what the answers so far say about how much to ask at once.
type concurrencyLimit struct {
	// roundTrip is the shortest time that an answer took, or 0 before the first.
	roundTrip time.Duration
	// responsesToRecover is how many more answers it takes to be back at the full width.
	responsesToRecover int
}

func (p concurrencyLimit) fullWidth() int {
	return min(nearWidth+2*int(p.roundTrip.Milliseconds()), maxWidth)
}

func (p concurrencyLimit) currentWidth() int {
	return max(p.fullWidth()-p.responsesToRecover/answersPerStep, minWidth)
}

// afterResponse returns the pace after one more answer. A 429 halves the width.
func (p concurrencyLimit) afterResponse(code int, took time.Duration) concurrencyLimit {
	if p.roundTrip == 0 || took < p.roundTrip {
		p.roundTrip = took
	}
	if code == http.StatusTooManyRequests {
		p.responsesToRecover = (p.fullWidth() - max(p.currentWidth()/2, minWidth)) * answersPerStep
	} else {
		p.responsesToRecover = max(p.responsesToRecover-1, 0)
	}
	return p
}

// Width returns how many objects to work on at once: more if the server is far away, and fewer while it answers 429.
func (c *Client) Width() int {
	c.paceMu.Lock()
	defer c.paceMu.Unlock()
	return c.pace.currentWidth()
}

func (c *Client) noteAnswer(code int, took time.Duration) {
	c.paceMu.Lock()
	defer c.paceMu.Unlock()
	c.pace = c.pace.afterResponse(code, took)
}
