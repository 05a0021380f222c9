package outbox

import (
	"cmp"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/upgradebot/upgradebot/bot/internal/store"
)

// method is a kind of call that Slack limits by itself.
type method int

const (
	posting method = iota
	editing
	uploading
)

func methodOf(d store.Due) method {
	switch {
	case d.Upload:
		return uploading
	case d.Posted:
		return editing
	default:
		return posting
	}
}

// Pace is how fast the sender may go.
type Pace struct {
	// Post is the time between posts to one channel, and Edit that between edits anywhere.
	Post, Edit time.Duration
	// Retry is the first wait after a failure. It doubles up to 30 times that.
	Retry time.Duration
	// Patience is how long a message waits for a thread or a search that Slack refuses, before it goes without.
	Patience time.Duration
}

// SlackPace keeps within Slack's limits, bursts included: a post a second to a channel, 50 edits a minute.
var SlackPace = Pace{Post: time.Second, Edit: time.Minute / (50 - editBurst), Retry: time.Second, Patience: 3 * time.Minute}

const (
	postBurst  = 3
	editBurst  = 8
	maxBackoff = 30
)

// hold keeps something from being tried again too soon.
type hold struct {
	until    time.Time
	failures int
}

// lane is the messages that wait for one rate limit.
type lane struct {
	turns
	limiter *rate.Limiter
	// failed is true if the last attempt did.
	failed bool
}

// pacer decides which message goes next, and when.
type pacer struct {
	Pace
	lanes map[string]*lane
	// A failure holds up no more than it must: one message, one channel, one method, or everything.
	messages, channels map[string]hold
	methods            map[method]time.Time
	outage             hold
}

func newPacer(pace Pace) *pacer {
	return &pacer{
		Pace:     pace,
		lanes:    map[string]*lane{},
		messages: map[string]hold{},
		channels: map[string]hold{},
		methods:  map[method]time.Time{},
	}
}

// next picks the message that should go now. If there is none, it says how long to wait, up to limit.
func (p *pacer) next(due []store.Due, now time.Time, limit time.Duration) (best *store.Due, wait time.Duration) {
	wait = limit
	ready := map[*lane][]store.Due{}
	for _, d := range inTurn(due) {
		if delay := p.delay(d, now); delay > 0 {
			wait = min(wait, delay)
		} else {
			ready[p.lane(d)] = append(ready[p.lane(d)], d)
		}
	}
	for lane, messages := range ready {
		// Messages that keep failing get every other turn at most, however many and urgent they are.
		untried := slices.DeleteFunc(slices.Clone(messages), func(d store.Due) bool { return p.messages[d.Key].failures > 0 })
		if lane.failed && len(untried) > 0 {
			messages = untried
		}
		if d := lane.first(messages); best == nil || cmp.Or(cmp.Compare(rankOf(d), rankOf(*best)), best.QueuedAt.Compare(d.QueuedAt)) > 0 {
			best = &d
		}
	}
	return best, wait
}

func (p *pacer) delay(d store.Due, now time.Time) time.Duration {
	limiter := p.lane(d).limiter
	delay := time.Duration((1 - limiter.TokensAt(now)) / float64(limiter.Limit()) * float64(time.Second))
	for _, until := range []time.Time{p.outage.until, p.methods[methodOf(d)], p.channels[d.Channel].until, p.messages[d.Key].until} {
		delay = max(delay, until.Sub(now))
	}
	return delay
}

func (p *pacer) lane(d store.Due) *lane {
	name := d.Lane()
	if p.lanes[name] == nil {
		limiter := rate.NewLimiter(rate.Every(p.Post), postBurst)
		if d.Posted {
			limiter = rate.NewLimiter(rate.Every(p.Edit), editBurst)
		}
		p.lanes[name] = &lane{limiter: limiter, turns: turns{served: map[string]time.Time{}}}
	}
	return p.lanes[name]
}

// spend counts an attempt, which has failed until it is known to have succeeded.
func (p *pacer) spend(d store.Due, now time.Time) {
	lane := p.lane(d)
	lane.limiter.ReserveN(now, 1)
	lane.take(d.Cluster, now)
	lane.failed = true
}

func (p *pacer) longer(h hold, now time.Time) hold {
	return hold{until: now.Add(p.Retry * time.Duration(min(1<<min(h.failures, 8), maxBackoff))), failures: h.failures + 1}
}

func (p *pacer) succeeded(d store.Due) {
	p.outage, p.lane(d).failed = hold{}, false
	delete(p.channels, d.Channel)
	delete(p.messages, d.Key)
}
