package live

import (
	"net/http"
	"testing"
	"time"
)

func TestTheSkewMovesOnlyWhenAClockDoes(t *testing.T) {
	var c clock
	sent := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	for _, step := range []struct {
		what                string
		stamped, took, want time.Duration
	}{
		{"a few seconds", -4 * time.Second, 0, 0},
		{"a slow reply", time.Second, 40 * time.Second, 0},
		{"an hour behind", -time.Hour + 4*time.Second, 0, -time.Hour},
		{"drift", -time.Hour + 6*time.Second, 0, -time.Hour},
		{"mended", 7 * time.Second, 0, 0},
		{"ahead", 3 * time.Minute, 0, 3 * time.Minute},
	} {
		c.observe(sent.Add(step.stamped).Format(http.TimeFormat), sent, sent.Add(step.took))
		c.observe("", sent, sent)
		if got := time.Duration(c.skew.Load()); got != step.want {
			t.Errorf("%s: the skew is %s, want %s", step.what, got, step.want)
		}
	}
}
