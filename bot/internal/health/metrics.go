// Package health lets others watch the bot: metrics, probes and a dead-man's switch.
package health

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
)

// storeTimeout is how long a scrape or a probe waits for the store.
const storeTimeout = 5 * time.Second

// Vitals is where the signs of the bot's health are read.
type Vitals struct {
	Store *store.Store
	Now   func() time.Time
	// Connected is about Slack's socket, and ConfigOK about the last reload.
	Connected, Leading, ConfigOK func() bool
}

// Monitor counts what the bot does, and serves that with its Vitals.
type Monitor struct {
	vitals     Vitals
	registry   *prometheus.Registry
	polls      *prometheus.CounterVec
	pollTime   prometheus.Histogram
	deliveries *prometheus.CounterVec

	mu sync.Mutex
	// delivered is when Slack last took a message, by lane.
	delivered map[string]time.Time
}

// NewMonitor returns a monitor with a registry of its own.
func NewMonitor(v Vitals) *Monitor {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), fleetCollector{v})
	factory := promauto.With(registry)
	flag := func(name, help string, isSet func() bool) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return oneIf(isSet()) })
	}
	flag("upgradebot_slack_connected", "Whether a socket to Slack is open.", v.Connected)
	flag("upgradebot_leader", "Whether this replica posts and writes.", v.Leading)
	flag("upgradebot_config_ok", "Whether the config and its clusters were last read without error.", v.ConfigOK)
	return &Monitor{
		vitals: v, registry: registry, delivered: map[string]time.Time{},
		polls: factory.NewCounterVec(prometheus.CounterOpts{Name: "upgradebot_polls_total", Help: "Polls by this replica."}, []string{"result"}),
		pollTime: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "upgradebot_poll_duration_seconds", Help: "How long polls take.", Buckets: prometheus.ExponentialBuckets(0.05, 2, 11),
		}),
		deliveries: factory.NewCounterVec(prometheus.CounterOpts{Name: "upgradebot_deliveries_total", Help: "Attempts to send a message."}, []string{"result"}),
	}
}

func oneIf(set bool) float64 {
	if set {
		return 1
	}
	return 0
}

// Polled counts a poll. An error is the bot's own; a cluster that cannot be read is blind.
func (m *Monitor) Polled(took time.Duration, blind bool, err error) {
	result := "ok"
	if err != nil {
		result = "error"
	} else if blind {
		result = "blind"
	}
	m.polls.WithLabelValues(result).Inc()
	m.pollTime.Observe(took.Seconds())
}

// Delivered counts an attempt to send a message.
func (m *Monitor) Delivered(due store.Due, err error) {
	result := "ok"
	if errors.Is(err, chat.ErrRateLimited) {
		result = "rate_limited"
	} else if err != nil {
		result = "error"
	}
	m.deliveries.WithLabelValues(result).Inc()
	if err == nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.delivered[due.Lane()] = time.Now()
	}
}

var (
	verdictDesc  = prometheus.NewDesc("upgradebot_cluster_verdict", "1 for each cluster's verdict.", []string{"cluster", "verdict"}, nil)
	findingsDesc = prometheus.NewDesc("upgradebot_cluster_findings", "Root causes and unexplained symptoms.", []string{"cluster", "severity"}, nil)
	ackedDesc    = prometheus.NewDesc("upgradebot_cluster_acknowledged", "Whether the cluster has blockers, and each is acknowledged, snoozed or planned.", []string{"cluster"}, nil)
	pollAgeDesc  = prometheus.NewDesc("upgradebot_cluster_last_poll_age_seconds", "Time since any replica polled the cluster.", []string{"cluster"}, nil)
	depthDesc    = prometheus.NewDesc("upgradebot_outbox_depth", "Posts and edits waiting for Slack.", nil, nil)
	oldestDesc   = prometheus.NewDesc("upgradebot_outbox_oldest_age_seconds", "How long the oldest post has waited.", nil, nil)
	fixesDesc    = prometheus.NewDesc("upgradebot_fixes", "Applied fixes that are still on record.", []string{"outcome"}, nil)
)

// fleetCollector reads the store at each scrape. Only the leader reports, so that sums over replicas are right.
type fleetCollector struct{ Vitals }

func (fleetCollector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{verdictDesc, findingsDesc, ackedDesc, pollAgeDesc, depthDesc, oldestDesc, fixesDesc} {
		out <- desc
	}
}

func (c fleetCollector) Collect(out chan<- prometheus.Metric) {
	if !c.Leading() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	gauge := gauges(out)
	err := c.Store.View(ctx, func(tx *store.Tx) error {
		return errors.Join(gauge.clusters(tx, c.Now()), gauge.outbox(tx), gauge.fixes(tx))
	})
	if err != nil {
		out <- prometheus.NewInvalidMetric(verdictDesc, err)
	}
}

type gauges chan<- prometheus.Metric

func (g gauges) set(desc *prometheus.Desc, value float64, labels ...string) {
	g <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

func (g gauges) clusters(tx *store.Tx, now time.Time) error {
	silenced, err := tx.SilencedClusters(now)
	if err != nil {
		return err
	}
	clusters, err := tx.Clusters()
	for _, c := range clusters {
		g.set(verdictDesc, 1, c.Name, string(c.Verdict))
		g.set(findingsDesc, float64(c.Blockers), c.Name, string(triage.Blocker))
		g.set(findingsDesc, float64(c.Warnings), c.Name, string(triage.Warning))
		g.set(ackedDesc, oneIf(silenced[c.Name]), c.Name)
		g.set(pollAgeDesc, now.Sub(c.PolledAt).Seconds(), c.Name)
	}
	return err
}

func (g gauges) outbox(tx *store.Tx) error {
	backlog, err := tx.Backlog()
	if err != nil {
		return err
	}
	g.set(depthDesc, float64(backlog.Depth))
	g.set(oldestDesc, backlog.Lag().Seconds())
	return nil
}

func (g gauges) fixes(tx *store.Tx) error {
	fixes, err := tx.AppliedFixes("", time.Time{})
	outcomes := map[string]float64{}
	for _, fix := range fixes {
		outcomes[cmp.Or(string(fix.Outcome), "watching")]++
	}
	for outcome, n := range outcomes {
		g.set(fixesDesc, n, outcome)
	}
	return err
}
