package health

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/upgradebot/upgradebot/bot/internal/pager"
	"github.com/upgradebot/upgradebot/bot/internal/store"
)

var (
	receiverDepthDesc  = prometheus.NewDesc("upgradebot_receiver_depth", "Events waiting for a webhook or PagerDuty.", []string{"receiver"}, nil)
	receiverOldestDesc = prometheus.NewDesc("upgradebot_receiver_oldest_age_seconds", "How long the oldest of them has waited.", []string{"receiver"}, nil)
)

// ReportReceivers exports what waits for each receiver, until stop is called. Only the leader does so.
func (m *Monitor) ReportReceivers(receivers func() []pager.Receiver) (stop func()) {
	collector := &receiverCollector{m.vitals.Store, receivers}
	m.registry.MustRegister(collector)
	return func() { m.registry.Unregister(collector) }
}

type receiverCollector struct {
	store     *store.Store
	receivers func() []pager.Receiver
}

func (*receiverCollector) Describe(out chan<- *prometheus.Desc) {
	out <- receiverDepthDesc
	out <- receiverOldestDesc
}

func (c *receiverCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	for _, r := range c.receivers() {
		backlog, err := store.Read(ctx, c.store, func(tx *store.Tx) (store.Backlog, error) { return tx.ReceiverBacklog(r.Name) })
		if err != nil {
			out <- prometheus.NewInvalidMetric(receiverDepthDesc, err)
			return
		}
		gauges(out).set(receiverDepthDesc, float64(backlog.Depth), r.Name)
		gauges(out).set(receiverOldestDesc, backlog.Lag().Seconds(), r.Name)
	}
}
