# Only the leading replica exports the clusters' series, so each rule aggregates
# the pod away and keeps firing across a takeover.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {name: upgradebot}
spec:
  groups:
    - name: upgradebot-clusters
      rules:
        - alert: UpgradebotClusterBlocked
          expr: |
            max by (cluster) (max_over_time(upgradebot_cluster_findings{severity="blocker"}[2m])) > 0
            unless max by (cluster) (max_over_time(upgradebot_cluster_acknowledged[2m])) > 0
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.cluster }} is stuck or broken"
            description: "For the cause, type /upgrade why {{ $labels.cluster }} in Slack."
        - alert: UpgradebotClusterBlockedAcknowledged
          expr: max by (cluster) (max_over_time(upgradebot_cluster_acknowledged[2m])) > 0
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.cluster }} is stuck or broken, and somebody knows"
            description: "Each blocker is acknowledged, snoozed or planned. To see who has it, type /upgrade handover in Slack."
        - alert: UpgradebotClusterUnreadable
          expr: max by (cluster) (max_over_time(upgradebot_cluster_verdict{verdict="unknown"}[2m])) > 0
          for: 45m # a single node's API is away for the whole of its reboot
          labels: {severity: warning}
          annotations:
            summary: "upgradebot cannot read {{ $labels.cluster }}"
            description: Run upgradebot doctor.
        - alert: UpgradebotClusterNotPolled
          expr: min by (cluster) (upgradebot_cluster_last_poll_age_seconds) > 1800 # keep above the config's poll
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.cluster }} has not been polled for half an hour"
            description: Read the bot's log.
    - name: upgradebot-itself
      rules:
        - alert: UpgradebotDown
          expr: absent(upgradebot_leader == 1)
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: No replica of upgradebot is posting
            description: Look at its pods and its store.
        - alert: UpgradebotMessagesLate
          expr: max(upgradebot_outbox_oldest_age_seconds) > 600
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: Messages have waited ten minutes for Slack
            description: The bot's log names the remedy. No message is lost meanwhile.
        - alert: UpgradebotEventsLate
          expr: max by (receiver) (upgradebot_receiver_oldest_age_seconds) > 300
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "Events have waited five minutes for the receiver {{ $labels.receiver }}"
            description: The bot's log says how it fails. No event is lost meanwhile.
        - alert: UpgradebotSlackDisconnected
          expr: max(upgradebot_slack_connected) == 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: Clicks and commands do not reach upgradebot
            description: Run upgradebot doctor.
        - alert: UpgradebotConfigRefused
          expr: min(upgradebot_config_ok) == 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: upgradebot cannot use its config, or cannot list some of its clusters
            description: The old config is still running, but a restart would not. The bot's log names the cause.
