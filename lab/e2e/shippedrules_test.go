package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/upgradebot/upgradebot/lab/internal/process"
	"github.com/upgradebot/upgradebot/lab/internal/program"
)

// botSeries stands in for a scrape of the bot. The acknowledgements come first, so that no blocker is ever seen without its own.
const botSeries = `groups:
- name: lab
  rules:
  - {record: upgradebot_cluster_acknowledged, expr: vector(1), labels: {cluster: taken}}
  - {record: upgradebot_cluster_acknowledged, expr: vector(0), labels: {cluster: ignored}}
  - {record: upgradebot_cluster_acknowledged, expr: vector(0), labels: {cluster: well}}
  - {record: upgradebot_cluster_findings, expr: vector(0), labels: {cluster: well, severity: blocker}}
  - {record: upgradebot_cluster_findings, expr: vector(1), labels: {cluster: taken, severity: blocker}}
  - {record: upgradebot_cluster_findings, expr: vector(1), labels: {cluster: ignored, severity: blocker}}
  - {record: upgradebot_cluster_findings, expr: vector(1), labels: {cluster: on-an-older-bot, severity: blocker}}
  - {record: upgradebot_receiver_oldest_age_seconds, expr: vector(3), labels: {receiver: prompt}}
  - {record: upgradebot_receiver_oldest_age_seconds, expr: vector(900), labels: {receiver: dead}}
  - {record: upgradebot_leader, expr: vector(1)}
`

func TestTheShippedRulesTellAnAcknowledgedBlockerAndADeadReceiver(t *testing.T) {
	want := []string{
		"critical UpgradebotClusterBlocked ignored", "critical UpgradebotClusterBlocked on-an-older-bot",
		"warning UpgradebotClusterBlockedAcknowledged taken", "warning UpgradebotEventsLate dead",
	}
	path, err := program.Prometheus.Find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var shipped struct{ Spec json.RawMessage }
	group := must(process.NewGroup("prometheus"))
	t.Cleanup(func() { _ = group.Close() })
	err = errors.Join(
		yaml.Unmarshal(must(os.ReadFile("../../deploy/monitoring/alerts.yaml")), &shipped),
		os.WriteFile(group.Path("shipped.yml"), shipped.Spec, 0o600),
		os.WriteFile(group.Path("series.yml"), []byte(botSeries), 0o600),
		os.WriteFile(group.Path("prometheus.yml"), []byte("{global: {evaluation_interval: 200ms}, rule_files: [series.yml, shipped.yml]}"), 0o600),
		process.OnFreePorts(1, func(ports []int) error {
			address := fmt.Sprint("127.0.0.1:", ports[0])
			running, err := group.Start(exec.Command(path, "--config.file=prometheus.yml", "--web.listen-address="+address))
			if err != nil {
				return err
			}
			return running.Await(t.Context(), func(ctx context.Context) error {
				got, err := activeAlerts(ctx, address)
				if err == nil && !slices.Equal(got, want) {
					return fmt.Errorf("it has %q, want %q", got, want)
				}
				return err
			})
		}))
	if err != nil {
		t.Fatal(err)
	}
}

// activeAlerts lists those that are pending or firing.
func activeAlerts(ctx context.Context, address string) (alerts []string, err error) {
	resp, err := http.DefaultClient.Do(must(http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/api/v1/alerts", nil)))
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	var answer struct {
		Data struct {
			Alerts []struct {
				Labels struct{ Severity, Alertname, Cluster, Receiver string }
			}
		}
	}
	err = json.NewDecoder(resp.Body).Decode(&answer)
	for _, a := range answer.Data.Alerts {
		alerts = append(alerts, a.Labels.Severity+" "+a.Labels.Alertname+" "+a.Labels.Cluster+a.Labels.Receiver)
	}
	slices.Sort(alerts)
	return alerts, err
}
