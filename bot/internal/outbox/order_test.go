package outbox

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
)

func TestTheOrderOfOneChannel(t *testing.T) {
	// A key is its cluster's letter and a number. After it, > names the parent, ! marks a blocker and ? a click.
	for name, test := range map[string]struct{ queued, want string }{
		"clusters take turns":                          {"a1 a2 a3 b1 b2 c1", "a1 b1 c1 a2 b2 a3"},
		"a blocker waits for one of a backlog at most": {"a1! a2! a3! a4 b1!", "a1 b1 a2 a3 a4"},
		"new blockers go before news of old ones":      {"a1>a0! b1>b0! c1!", "c1 a1 b1"},
		"new blockers go before their own evidence":    {"a1! a2>a1 a3! a4>a3", "a1 a3 a2 a4"},
		"a run of clicks lets a blocker in":            {"a1>a0? a2>a0? a3>a0? b1!", "a1 b1 a2 a3"},
		"a run of blockers lets another's news in":     {"a1! a2! a3! b1>b0!", "a1 b1 a2 a3"},
		"routine posts wait for all blockers":          {"b1 a1! a2!", "a1 a2 b1"},
		"a thread keeps its order":                     {"b1 a1 a2>a1 a3>a1!", "a1 a2 a3 b1"},
	} {
		now := time.Now()
		var due []store.Due
		for i, word := range strings.Fields(test.queued) {
			d := store.Due{Cluster: word[:1], Channel: "C1", QueuedAt: now.Add(time.Duration(i))}
			d.Key, d.Parent, _ = strings.Cut(strings.TrimRight(word, "!?"), ">")
			d.Priority = map[byte]store.Priority{'!': store.PriorityBlocker, '?': store.PriorityClick}[word[len(word)-1]]
			due = append(due, d)
		}
		var sent []string
		for pace := newPacer(SlackPace); len(due) > 0; now = now.Add(SlackPace.Post) {
			next, _ := pace.next(due, now, lookEvery)
			pace.spend(*next, now)
			pace.succeeded(*next)
			sent, due = append(sent, next.Key), slices.DeleteFunc(due, func(d store.Due) bool { return d.Key == next.Key })
		}
		if got := strings.Join(sent, " "); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
