package command

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestParseUndoesWhatKeyboardsDo(t *testing.T) {
	for want, typed := range map[string][]string{
		"why prod-east": {
			"why prod-east", "WHY prod-east", "  Why \t prod-east \r\n", "why\u00a0prod-east", "\ufeffwhy prod-east\u200b",
			"why “prod-east”", "why ‘prod-east’", `why "prod-east"`, "why «prod-east»", "why `prod-east`", "```why prod-east```",
			"why prod–east", "why prod‑east", "why prod-east.", "why <prod-east>", "ｗｈｙ　ｐｒｏｄ－ｅａｓｔ",
		},
		"status env=prod,tier!=db": {"status env = prod, tier != db", `status env="prod",tier!=db`},
		"":                         {"", "  ", "``"},
	} {
		for _, text := range typed {
			if got, err := parse(text); err != nil || got.String() != want {
				t.Errorf("parse(%q) = %q, %v; want %q", text, got, err, want)
			}
		}
	}
}

func TestParseRefusesAnEndlessLine(t *testing.T) {
	if _, err := parse(strings.Repeat("x", maxTyped+1)); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v, want an error that names the limit", err)
	}
}

func TestParseUntil(t *testing.T) {
	now := time.Date(2026, 6, 12, 9, 0, 0, 0, time.UTC)
	for text, want := range map[string]time.Duration{
		"4h": 4 * time.Hour, "for 90 MIN": 90 * time.Minute, "1h30m": 90 * time.Minute, "1.5 hours": 90 * time.Minute,
		"1 day 2 hours": 26 * time.Hour, "2w": 14 * day, "1 month": 30 * day, "until 2026-06-13": 39 * time.Hour, "2026-6-12": 15 * time.Hour,
	} {
		if got, err := parseUntil(strings.Fields(text), now, 30*day); err != nil || got.Sub(now) != want {
			t.Errorf("%q gives %v, %v; want %v", text, got.Sub(now), err, want)
		}
	}
	for text, want := range map[string]string{
		"4": "cannot read", "01/02/2027": "YYYY-MM-DD", "-4h": "cannot read", "4 moons": "cannot read", "2 months": "30 days", "": "cannot read",
		"0h": "not in the future", "2026-06-11": "not in the future", "31d": "30 days", "99999w": "30 days", "9999-01-01": "30 days",
	} {
		if _, err := parseUntil(strings.Fields(text), now, 30*day); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want an error with %q", text, err, want)
		}
	}
}

func TestAPlanMayLastAYear(t *testing.T) {
	now := time.Date(2026, 6, 12, 9, 0, 0, 0, time.UTC)
	for _, text := range []string{"1y", "1 year", "12mo 5d"} {
		if got, err := parseUntil(strings.Fields(text), now, longestPlan); err != nil || !got.Equal(now.AddDate(1, 0, 0)) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}

func TestParseLeavesTheTextOfANoteAlone(t *testing.T) {
	const text = "Don't touch “A”, `b = c` – see <this>.\n  Ask Zoë."
	for _, head := range []string{"note prod-east ", " NOTE\u00a0“prod–east”\n", "note prod-east: "} {
		if got, err := parse(head + text + " "); err != nil || got.verb != "note" || !slices.Equal(got.args, []string{"prod-east", text}) {
			t.Errorf("after %q: got %q, %v", head, got.args, err)
		}
	}
}
