package live

import (
	"net/http"
	"sync/atomic"
	"time"
)

// clockTolerance is a skew that changes no verdict. Ignoring so much also keeps the skew, and every time that is
// corrected by it, the same from poll to poll.
const clockTolerance = 10 * time.Second

// A clock follows the server's, from the Date of its replies.
type clock struct{ skew atomic.Int64 }

func (c *clock) observe(date string, sent, received time.Time) {
	stamped, err := http.ParseTime(date)
	if err != nil {
		return
	}
	// The server read its clock at some moment in between, so a slow reply is not mistaken for a skew.
	fits := func(skew time.Duration) bool {
		return stamped.After(sent.Add(skew-clockTolerance)) && stamped.Before(received.Add(skew+clockTolerance))
	}
	switch {
	case fits(time.Duration(c.skew.Load())):
	case fits(0):
		c.skew.Store(0)
	default:
		c.skew.Store(int64(stamped.Sub(received).Round(clockTolerance)))
	}
}

// Skew implements [triage.Clock], from the replies so far. Under ten seconds it is zero.
func (s *Source) Skew() time.Duration { return time.Duration(s.transport.clock.skew.Load()) }
