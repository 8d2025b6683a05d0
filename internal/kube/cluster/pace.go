package cluster

import (
	"net/http"
	"time"
)

const (
	// nearWidth is the number of concurrent requests for a server with no network latency.
	nearWidth = 16
	// maxWidth stays under the 100 streams that the API server allows a connection.
	maxWidth = 64
	minWidth = 2
	// answersPerStep is how many responses it takes to allow one more concurrent request after a 429.
	answersPerStep = 4
)

// concurrencyLimit works out how many requests to make at once, from the server's latency and its 429 responses. That
// number is called the width.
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

// afterResponse returns the limit after one more response. A 429 halves the width.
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
