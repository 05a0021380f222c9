package knowledge

import "github.com/upgradebot/upgradebot/playbooks/internal/kinds"

const (
	configAdvice       = "Correct or remove that part of config.yaml. Newer releases refuse unknown fields that older ones passed over."
	placementAdvice    = "Label the nodes that should run it, or correct nodeSelector and tolerations in config.yaml."
	alertmanagerAdvice = "Correct alertmanager.yaml in that Secret. amtool check-config tests a copy of it."
)

var (
	monitoringConfig   = Target{Kind: kinds.ConfigMap, Namespace: "openshift-monitoring", Name: "cluster-monitoring-config", Field: "data"}
	userWorkloadConfig = Target{Kind: kinds.ConfigMap, Namespace: "openshift-user-workload-monitoring", Name: "user-workload-monitoring-config", Field: "data"}
)

// monitoringRows are about the monitoring stack. Those for user workloads come before their platform twins.
var monitoringRows = []Row{
	{
		// These may have the reason InvalidConfiguration, and say nothing of what the config holds.
		Operators: of("monitoring"), When: when(
			`Please investigate the degraded status error`, `ConfigMap could not be loaded`, `error occurred when retrieving the Cluster Monitoring`,
			`failed to get ClusterMonitoring`,
		), Passes: true,
		Sample: `InvalidConfigurationFailed: Rollout of the monitoring stack failed and is degraded. Please investigate the degraded status error.`,
	},
	{
		Operators: of("monitoring"), When: when(`UserWorkloadInvalidConfiguration`, `User Workload (?:Monitoring )?Configuration .*could not be parsed`),
		Settings: at(userWorkloadConfig),
		Means:    "The user workload monitoring config does not parse",
		Advice:   configAdvice,
		Sample:   `UserWorkloadInvalidConfiguration: invalid UWM configuration: the user workload monitoring configuration in "openshift-user-workload-monitoring/user-workload-monitoring-config" could not be parsed: error unmarshaling: unknown field "x"`,
	},
	{
		Operators: of("monitoring"), When: when(`^InvalidConfiguration`, `Cluster Monitoring ConfigMap (?:could not be parsed|doesn.t contain)`),
		Settings: at(monitoringConfig),
		Means:    "The monitoring config does not parse",
		Advice:   configAdvice,
		Sample:   `InvalidConfiguration: failed to parse data at key "config.yaml": error unmarshaling: yaml: line 3: did not find expected key`,
	},
	{
		Operators: of("monitoring"), When: when(`\.monitoring\.coreos\.com "user-workload" is invalid: \[?spec\.`),
		Settings: at(userWorkloadConfig),
		Means:    "A value in the user workload monitoring config is refused",
		Advice:   "Correct the setting of that name in config.yaml.",
		Sample:   `UpdatingUserWorkloadPrometheusFailed: UpdatingUserWorkloadPrometheus: updating Prometheus object failed: Prometheus.monitoring.coreos.com "user-workload" is invalid: spec.retention: Invalid value: "15 days"`,
	},
	{
		Operators: of("monitoring"), When: when(`\.monitoring\.coreos\.com "(?:k8s|main)" is invalid: \[?spec\.`),
		Settings: at(monitoringConfig),
		Means:    "A value in the monitoring config is refused",
		Advice:   "Correct the setting of that name in config.yaml.",
		Sample:   `UpdatingPrometheusFailed: UpdatingPrometheus: updating Prometheus object failed: Prometheus.monitoring.coreos.com "k8s" is invalid: spec.retention: Invalid value: "15 days"`,
	},
	{
		Operators: of("monitoring"), When: when(`user-workload"?: .*remote write \d+: `),
		Settings: at(userWorkloadConfig),
		Means:    "A remote write entry for user workloads is not usable",
		Advice:   "Create the Secret or key that the entry names in openshift-user-workload-monitoring, or remove the entry.",
		Sample:   `UpdatingUserWorkloadPrometheusFailed: UpdatingUserWorkloadPrometheus: Prometheus "openshift-user-workload-monitoring/user-workload": ReconciliationFailed: remote write 0: secrets "writer" not found`,
	},
	{
		Operators: of("monitoring"), When: when(`remote write \d+: `),
		Settings: at(monitoringConfig),
		Means:    "A remote write entry is not usable",
		Advice:   "Create the Secret or key that the entry names in openshift-monitoring, or remove the entry.",
		Sample:   `UpdatingPrometheusFailed: UpdatingPrometheus: Prometheus "openshift-monitoring/k8s": ReconciliationFailed: remote write 0: secrets "writer" not found`,
	},
	{
		Operators: of("monitoring"), When: when(`Alertmanager openshift-user-workload-monitoring/.*(?:provision alertmanager configuration|failed to (?:initialize|load) .*(?:secret|config))`),
		Settings: at(in(kinds.Secret, "openshift-user-workload-monitoring", "alertmanager-user-workload")),
		Means:    "The configuration of the user workloads' Alertmanager is invalid",
		Advice:   alertmanagerAdvice,
		Sample:   `UpdatingUserWorkloadAlertmanagerFailed: UpdatingUserWorkloadAlertmanager: waiting for Alertmanager openshift-user-workload-monitoring/user-workload: condition Reconciled: status False: reason ReconciliationFailed: provision alertmanager configuration: failed to initialize from secret: undefined receiver "pager" used in route`,
	},
	{
		Operators: of("monitoring"), When: when(`Alertmanager.*(?:provision alertmanager configuration|failed to (?:initialize|load) .*(?:secret|config))`),
		Settings: at(in(kinds.Secret, "openshift-monitoring", "alertmanager-main")),
		Means:    "Alertmanager's configuration is invalid",
		Advice:   alertmanagerAdvice,
		Sample:   `UpdatingAlertmanagerFailed: UpdatingAlertmanager: waiting for Alertmanager object changes failed: waiting for Alertmanager openshift-monitoring/main: condition Reconciled: status False: reason ReconciliationFailed: provision alertmanager configuration: failed to initialize from secret: undefined receiver "pager" used in route`,
	},
	{
		Operators: of("monitoring"), When: when(`no status available`, `route is not yet Admitted`), Passes: true, Needs: of("ingress"),
		Means:  "No router admits monitoring's routes",
		Advice: "Make sure that the routeSelector and namespaceSelector of the default IngressController take in openshift-monitoring.",
		Sample: `UpdatingAlertmanagerFailed: UpdatingAlertmanager: waiting for Alertmanager Route to become ready failed: waiting for route openshift-monitoring/alertmanager-main: no status available`,
	},
	{
		Operators: of("monitoring"), When: when(`waiting for (?:RouteReady|route)`, `Route to become ready`), Passes: true, Needs: of("ingress"),
		Sample: `UpdatingAlertmanagerFailed: UpdatingAlertmanager: waiting for Alertmanager Route to become ready failed: waiting for route openshift-monitoring/alertmanager-main: context deadline exceeded`,
	},
	{
		Operators: of("monitoring"), When: when(`(?:Prometheus "|waiting for Prometheus )openshift-monitoring/k8s"?: (?:\w*Pods?\w*Ready|expected \d+ replicas)`), Passes: true,
		Follow: at(in(kinds.StatefulSet, "openshift-monitoring", "prometheus-k8s")),
		Sample: `UpdatingPrometheusFailed: UpdatingPrometheus: Prometheus "openshift-monitoring/k8s": SomePodsNotReady: shard 0: pod prometheus-k8s-1: containers with unready status: [prometheus]`,
	},
	{
		Operators: of("monitoring"), When: when(`waiting for Alertmanager openshift-monitoring/main: (?:expected \d+ replicas|condition Available)`), Passes: true,
		Follow: at(in(kinds.StatefulSet, "openshift-monitoring", "alertmanager-main")),
		Sample: `UpdatingAlertmanagerFailed: UpdatingAlertmanager: waiting for Alertmanager object changes failed: waiting for Alertmanager openshift-monitoring/main: expected 2 replicas, got 1 available replicas`,
	},
	{
		Operators: of("monitoring"), When: when(
			`waiting for \w+Rollout of`, `SomePodsNotReady`, `NoPodReady`, `expected \d+ replicas`, `observed generation`, `context deadline exceeded`,
			`timed out waiting for the condition`,
		), Passes: true,
		Sample: `UpdatingNodeExporterFailed: UpdatingNodeExporter: reconciling node-exporter DaemonSet failed: updating DaemonSet object failed: waiting for DaemonSetRollout of openshift-monitoring/node-exporter: context deadline exceeded: too many daemonset pods are unavailable (2 > 1 max unavailable)`,
	},
	{
		Operators: of("monitoring"), When: when(`^alertmanager-main .*Loading configuration file failed`), OfPod: true,
		Settings: at(in(kinds.Secret, "openshift-monitoring", "alertmanager-main")),
		Means:    "Alertmanager's configuration is invalid",
		Advice:   alertmanagerAdvice,
		Sample:   `alertmanager-main is crashing: msg="Loading configuration file failed" err="undefined receiver"`,
	},
	{
		Operators: of("monitoring"), When: when(`^\S+-user-workload .*(?:no node has the label|does not tolerate the taint)`), OfPod: true,
		Settings: at(userWorkloadConfig),
		Means:    "User workload monitoring's placement fits no node",
		Advice:   placementAdvice,
		Sample:   `prometheus-user-workload cannot be scheduled: no node has the label node-role.kubernetes.io/infra`,
	},
	{
		Operators: of("monitoring"), When: when(
			`^(?:prometheus|alertmanager|thanos|grafana|telemeter|metrics-server|monitoring-plugin|\w+-state-metrics)\S* .*(?:no node has the label|does not tolerate the taint)`,
		), OfPod: true,
		Settings: at(monitoringConfig),
		Means:    "Monitoring's placement fits no node",
		Advice:   placementAdvice,
		Sample:   `prometheus-k8s cannot be scheduled: no node has the label node-role.kubernetes.io/infra`,
	},
}
