// These cases were run once to measure how often the first finding names the cause in a report that no playbook was
// written from. The two that it missed have been mended since, so a new measure needs new cases.
//
// Each is a public issue or pull request, rebuilt as a small cluster by a model that had not read the playbooks.
// They come from searches for each operator's faults. Each has an even number, shows the cluster's own output, and has
// a cause that shows through the Kubernetes API or a pod's log. Most could be read only in excerpts.
//
// The answers are model-labelled, and were written before the first run. Messages are the report's own, with hosts,
// node names and releases replaced. What a report does not show is invented: ages, the objects around the fault, and
// every message but the fault's own. A case's comment says where that one is invented too. No case is a real capture.

package playbooks_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
)

// A report is a cluster and its right answer.
type report struct {
	name    string
	cluster func() *scenario.Cluster
	answer  string
	verdict triage.Verdict
	// names must all match the first finding's subject, summary and details, in any letter case.
	names []string
}

func TestUnseenReports(t *testing.T) {
	for _, r := range reports {
		t.Run(r.name, func(t *testing.T) {
			d := triage.Diagnose(t.Context(), r.cluster().Source(), playbooks.All(), triage.Options{Now: observed, Deep: true})
			t.Logf("answer:   %s", r.answer)
			t.Logf("verdict:  %s", d.Verdict)
			if d.Verdict != r.verdict {
				t.Errorf("miss: the verdict is %s, want %s", d.Verdict, r.verdict)
			}
			roots := slices.Concat(d.Findings, d.Unexplained)
			if len(roots) == 0 {
				t.Fatal("miss: there is no finding")
			}
			first := roots[0]
			t.Logf("playbook: %s", first.Playbook)
			t.Logf("subject:  %s", first.Subject)
			t.Logf("summary:  %s", first.Summary)
			for _, detail := range first.Details {
				t.Logf("detail:   %s", detail)
			}
			for _, step := range first.NextSteps {
				t.Logf("next:     %s %s", step.Text, step.Command)
			}
			if len(d.Findings) == 0 {
				t.Fatal("miss: the first root is unexplained")
			}
			for _, pattern := range r.unmatched(first.Subject.String() + " " + first.Summary + " " + strings.Join(first.Details, " ")) {
				t.Errorf("miss: nothing matches %s", pattern)
			}
		})
	}
}

// TestUnseenPatterns checks the cases themselves, and diagnoses nothing.
func TestUnseenPatterns(t *testing.T) {
	for _, r := range reports {
		t.Run(r.name, func(t *testing.T) {
			c := r.cluster()
			if len(c.Source().Objects) == 0 {
				t.Error("the cluster is empty")
			}
			if patterns := r.unmatched(r.answer); len(patterns) > 0 {
				t.Errorf("the right answer does not match %q", patterns)
			}
			var symptoms string
			for _, condition := range c.Version().Status.Conditions {
				symptoms += condition.Reason + " " + condition.Message + " "
			}
			if len(r.unmatched(symptoms)) == 0 {
				t.Errorf("quoting the ClusterVersion is enough: %s", symptoms)
			}
		})
	}
}

func (r report) unmatched(text string) []string {
	return slices.DeleteFunc(slices.Clone(r.names), func(pattern string) bool { return regexp.MustCompile("(?is)" + pattern).MatchString(text) })
}

var reports = []report{
	{
		// https://github.com/openshift/cloud-credential-operator/pull/242
		name: "a CredentialsRequest fails its new schema",
		answer: "The CredentialsRequest openshift-machine-api-azure cannot be updated, because its new schema requires " +
			"status.lastSyncCloudCredsSecretResourceVersion, which the stored object lacks.",
		verdict: triage.Stuck,
		names:   []string{`openshift-machine-api-azure`, `lastSyncCloudCredsSecretResourceVersion|required (value|field)|field.{0,60}(required|missing)|(missing|lacks).{0,40}field`},
		cluster: func() *scenario.Cluster {
			const object = `credentialsrequest "openshift-cloud-credential-operator/openshift-machine-api-azure" (123 of 602)`
			const rejected = `       1 task.go:81] error running apply for ` + object + `: CredentialsRequest.cloudcredential.openshift.io ` +
				`"openshift-machine-api-azure" is invalid: status.lastSyncCloudCredsSecretResourceVersion: Required value`
			c := cluster().Updating(scenario.NextMinor, 150*time.Minute).WaitingOn("machine-api").
				VersionSays("Failing", "True", "UpdatePayloadResourceInvalid",
					"Could not update "+object+": the object is invalid, possibly due to local cluster configuration", 2*time.Hour).
				VersionSays("Progressing", "True", "UpdatePayloadResourceInvalid",
					"Unable to apply "+scenario.NextMinor+": some cluster configuration is invalid", 150*time.Minute).
				Deployment("openshift-cluster-version", "cluster-version-operator", scenario.On("master-0", scenario.Printing(lines(
					"E0612 11:58:02.504859"+rejected, "E0612 11:58:19.097189"+rejected, "E0612 11:58:45.109906"+rejected)))).
				Deployment("openshift-cloud-credential-operator", "cloud-credential-operator", scenario.On("master-1"))
			relate(c, "cloud-credential", "credentialsrequests.cloudcredential.openshift.io openshift-cloud-credential-operator/openshift-machine-api-azure")
			return c.AddYAML(credentialsRequests, `
metadata: {namespace: openshift-cloud-credential-operator, name: openshift-machine-api-azure}
spec:
  providerSpec: {apiVersion: cloudcredential.openshift.io/v1, kind: AzureProviderSpec, roleBindings: [{role: Contributor}]}
  secretRef: {namespace: openshift-machine-api, name: azure-cloud-credentials}
status: {provisioned: true, lastSyncGeneration: 1}`)
		},
	},
	{
		// https://github.com/openshift/cluster-cloud-controller-manager-operator/pull/478
		// Invented: the words "not found", which the report's grep cuts off. The other operators are left healthy.
		name:    "the cloud controller's Secret was never made",
		answer:  "The pods of gcp-cloud-controller-manager cannot start, because the Secret gcp-ccm-cloud-credentials does not exist.",
		verdict: triage.Stuck,
		names:   []string{`gcp-ccm-cloud-credentials`, `not found|missing|not exist|absent|no such|is no secret|never (made|created)`},
		cluster: func() *scenario.Cluster {
			const namespace, name = "openshift-cloud-controller-manager", "gcp-cloud-controller-manager"
			const stalled = "deployment " + name + " rollout stalled: ProgressDeadlineExceeded"
			const message = "Failed to resync for operator: " + scenario.Release + " because &{%!e(string=failed to sync operands: " + stalled +
				") %!e(*errors.errorString=&{" + stalled + "})}"
			unmounted := func(node string) scenario.PodState {
				return scenario.On(node, scenario.Waiting("ContainerCreating", "", 80*time.Minute),
					mounting("cloud-sa-volume", corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "gcp-ccm-cloud-credentials"}}),
					scenario.Warned("FailedMount", `MountVolume.SetUp failed for volume "cloud-sa-volume" : secret "gcp-ccm-cloud-credentials" not found`))
			}
			c := cluster().AddOperator("cloud-controller-manager", namespace+"-operator", namespace).Installing(scenario.Release, 90*time.Minute).
				VersionSays("Available", "False", "", "", 90*time.Minute).
				Deployment(namespace+"-operator", "cluster-cloud-controller-manager-operator", scenario.On("master-0")).
				Deployment(namespace, name, unmounted("master-0"), unmounted("master-1")).
				Degraded("cloud-controller-manager", "SyncingFailed", message, 70*time.Minute).
				VersionSays("Failing", "True", "ClusterOperatorDegraded", "Cluster operator cloud-controller-manager is degraded", time.Hour)
			c.Operator("cloud-controller-manager").Status.Versions[0].Version = ""
			scenario.Get[appsv1.Deployment](c, triage.Deployments.Resource, namespace, name).Status.Conditions = []appsv1.DeploymentCondition{{
				Type: appsv1.DeploymentProgressing, Status: corev1.ConditionFalse, Reason: "ProgressDeadlineExceeded",
				Message: `ReplicaSet "` + name + `-6bd9bd869b" has timed out progressing.`, LastTransitionTime: c.Ago(70 * time.Minute),
			}}
			return warn(c, triage.Deployments.Ref(namespace, name), "ConfigurationCheckFailed",
				`error calculating configuration hash: Secret "gcp-ccm-cloud-credentials" not found`)
		},
	},
	{
		// https://github.com/openshift/cluster-authentication-operator/issues/566
		// The fault needs a top-level domain with digits, so this host does not end in example.com.
		name:    "the apps domain is not a valid host name",
		answer:  "The API server rejects the status of Ingress/cluster, because a host name under the domain apps.okd.example620 is not valid.",
		verdict: triage.Degraded,
		names:   []string{`ingress(/cluster|\.config| config| "?cluster)`, `example620`, `invalid|not (a )?valid|reject|refus|validat`, `host ?name|domain`},
		cluster: func() *scenario.Cluster {
			const host = `"oauth-openshift.apps.okd.example620"`
			invalid := func(field string) string {
				return fmt.Sprintf("status.componentRoutes.%s: Invalid value: %s: status.componentRoutes.%[1]s in body must be of type hostname: %[2]s", field, host)
			}
			c := authentication(cluster()).AddYAML(ingressConfigs, "{metadata: {name: cluster}, spec: {domain: apps.okd.example620}}")
			return degradedAtRest(c, "authentication", "CustomRouteController_SyncError",
				`CustomRouteControllerDegraded: Ingress.config.openshift.io "cluster" is invalid: [`+invalid("currentHostnames")+", "+invalid("defaultHostname")+"]",
				14*time.Hour)
		},
	},
	{
		// https://github.com/crc-org/crc/issues/2186
		// Invented: the operator's condition, in the words that the operator uses for a failed pruner.
		name:    "the last image pruner job failed",
		answer:  "The Job image-pruner-1617667200 failed while the build API was briefly unavailable, and the operator stays degraded until a later job succeeds.",
		verdict: triage.Degraded,
		names:   []string{`image-pruner-1617667200`, `fail|error|backoff`},
		cluster: func() *scenario.Cluster {
			const namespace, job = "openshift-image-registry", "image-pruner-1617667200"
			const log = "Error from server (ServiceUnavailable): the server is currently unable to handle the request (get buildconfigs.build.openshift.io)"
			const exceeded = "Job has reached the specified backoff limit"
			c := cluster().Deployment(namespace, "cluster-image-registry-operator", scenario.On("master-0")).
				Deployment(namespace, "image-registry", scenario.On("worker-0"), scenario.On("worker-1")).
				Pod(namespace, job+"-gr7q6", "image-pruner", scenario.On("worker-2"), scenario.OwnedBy("batch/v1", "Job", job),
					scenario.Label("job-name", job), exited(log, 11*time.Hour))
			c.AddYAML(jobs, `
metadata:
  namespace: %s
  name: %s
  creationTimestamp: %q
  labels: {created-by: image-pruner}
  ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: image-pruner, uid: uid-CronJob-image-pruner, controller: true}]
spec: {backoffLimit: 0, selector: {matchLabels: {job-name: %[2]s}}}
status: {failed: 1, conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded, message: %[4]q, lastTransitionTime: %[3]q}]}`,
				namespace, job, stamp(11*time.Hour), exceeded)
			c.AddYAML(imagePruners, `
metadata: {name: cluster}
spec: {schedule: "", suspend: false, keepTagRevisions: 3, ignoreInvalidImageReferences: true}
status:
  conditions:
  - {type: Failed, status: "True", reason: BackoffLimitExceeded, message: %q, lastTransitionTime: %q}
  - {type: Degraded, status: "True", reason: JobFailed, message: %[1]q, lastTransitionTime: %[2]q}`, exceeded, stamp(11*time.Hour))
			c.AddYAML(registryConfigs, "{metadata: {name: cluster}, spec: {managementState: Managed, replicas: 2, storage: {pvc: {claim: image-registry-storage}}}}")
			relate(c, "image-registry", "configs.imageregistry.operator.openshift.io cluster", "imagepruners.imageregistry.operator.openshift.io cluster")
			return degradedAtRest(c, "image-registry", "ImagePrunerJobFailed", "ImagePrunerDegraded: "+exceeded, 11*time.Hour)
		},
	},
	{
		// https://github.com/openshift/origin/issues/26928
		name:    "the entitlement service answers 500",
		answer:  "The OCM API, outside the cluster, answers HTTP 500 when Insights asks it for SCA certificates.",
		verdict: triage.Degraded,
		names:   []string{`\bOCM\b|outside|external|remote|red hat`, `\b50[02]\b|bad gateway|server error`},
		cluster: func() *scenario.Cluster {
			const url = "https://ocm.example.com/api/accounts_mgmt/v1/certificates"
			const message = "Failed to pull SCA certs from " + url + ": OCM API " + url + ` returned HTTP 500: {"id":"9","kind":"Error",` +
				`"href":"/api/accounts_mgmt/v1/errors/9","code":"ACCT-MGMT-9","reason":"Unable to get Certificates Serials from RHSM for consumer ` +
				`(UUID=00000000-0000-4000-8000-000000000001): 502 Bad Gateway","operation_id":"00000000-0000-4000-8000-000000000002"}`
			c := cluster().Updating(scenario.NextPatch, 130*time.Hour).Completed(126*time.Hour).
				Deployment("openshift-insights", "insights-operator", scenario.On("master-2", scenario.Printing("W0612 11:40:11.204518       1 sca.go:104] "+message))).
				OperatorSays("insights", "Disabled", "False", "AsExpected", "", 126*time.Hour)
			relate(c, "insights", "deployments.apps openshift-insights/insights-operator", "secrets openshift-config/pull-secret", "secrets openshift-config/support")
			return degradedAtRest(c, "insights", "FailedToPullSCACerts", message, 5*time.Hour)
		},
	},
	{
		// https://github.com/okd-project/okd/issues/1106
		name:    "the new default ingress certificate is not trusted",
		answer:  "The default certificate that was set on IngressController/default is signed by an authority that the cluster does not trust.",
		verdict: triage.Degraded,
		names: []string{
			`ingress ?controller|defaultCertificate|(default|custom|ingress|wildcard|router'?s?) (TLS |serving )?cert|apps-wildcard`,
			`authority|trust|chain|intermediate|\bCA\b`,
		},
		cluster: func() *scenario.Cluster {
			c := routers(authentication(cluster())).AddYAML(ingressConfigs, "{metadata: {name: cluster}, spec: {domain: apps.example.com}}").
				AddYAML(triage.Proxies.Resource, `{metadata: {name: cluster}, spec: {trustedCA: {name: ""}}}`).
				AddYAML(ingressControllers, `
metadata: {namespace: openshift-ingress-operator, name: default}
spec: {replicas: 2, defaultCertificate: {name: apps-wildcard}}
status: {domain: apps.example.com, availableReplicas: 2, conditions: [{type: Available, status: "True"}, {type: Degraded, status: "False"}]}`)
			return degradedAtRest(c, "authentication", "RouterCerts_InvalidServerCertRouterCerts",
				"RouterCertsDegraded: secret/v4-0-config-system-router-certs.spec.data[apps.example.com] -n openshift-authentication: "+
					"certificate could not validate route hostname v4-0-config-system-custom-router-certs.apps.example.com: x509: certificate signed by unknown authority",
				3*time.Hour)
		},
	},
	{
		// https://github.com/openshift/cluster-monitoring-operator/pull/1548
		// Invented: the claims' events, in the words of the volume controller.
		name:    "Prometheus asks for a storage class that does not exist",
		answer:  "cluster-monitoring-config asks for the storage class foo, which does not exist, so the claims of Prometheus never bind.",
		verdict: triage.Degraded,
		names:   []string{`storage ?class`, `\bfoo\b`},
		cluster: func() *scenario.Cluster {
			const namespace = "openshift-monitoring"
			const message = "Failed to rollout the stack. Error: updating prometheus-k8s: waiting for Prometheus object changes failed: " +
				"waiting for Prometheus openshift-monitoring/k8s: expected 2 replicas, got 0 updated replicas"
			c := cluster().Deployment(namespace, "cluster-monitoring-operator", scenario.On("master-0")).
				Deployment(namespace, "prometheus-operator", scenario.On("master-1")).
				AddYAML(storageClasses, `{metadata: {name: gp3-csi, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}, provisioner: ebs.csi.aws.com}`).
				AddYAML(triage.ConfigMaps.Resource, `
metadata: {namespace: %s, name: cluster-monitoring-config}
data:
  config.yaml: |
    prometheusK8s:
      volumeClaimTemplate:
        metadata:
          name: prometheus-db
        spec:
          storageClassName: foo
          resources:
            requests:
              storage: 100Mi`, namespace).
				AddYAML(statefulSets, `
metadata: {namespace: %s, name: prometheus-k8s}
spec: {replicas: 2, selector: {matchLabels: {app: prometheus}}}
status: {replicas: 2, readyReplicas: 0}`, namespace)
			for _, pod := range []string{"prometheus-k8s-0", "prometheus-k8s-1"} {
				claim := "prometheus-db-" + pod
				c.Pod(namespace, pod, "prometheus", scenario.OwnedBy("apps/v1", "StatefulSet", "prometheus-k8s"),
					mounting("prometheus-db", corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}),
					scenario.Unschedulable("0/6 nodes are available: 6 pod has unbound immediate PersistentVolumeClaims.", 2*time.Hour))
				c.AddYAML(claims, `
metadata: {namespace: %s, name: %s, creationTimestamp: %q}
spec: {storageClassName: foo, accessModes: [ReadWriteOnce], resources: {requests: {storage: 100Mi}}}
status: {phase: Pending}`, namespace, claim, stamp(2*time.Hour))
				warn(c, claims.Ref(namespace, claim), "ProvisioningFailed", `storageclass.storage.k8s.io "foo" not found`)
			}
			relate(c, "monitoring", "prometheuses.monitoring.coreos.com", "alertmanagers.monitoring.coreos.com", "servicemonitors.monitoring.coreos.com")
			c.Unavailable("monitoring", "UpdatingPrometheusK8SFailed",
				"Rollout of the monitoring stack failed and is degraded. Please investigate the degraded status error.", 100*time.Minute)
			return degradedAtRest(c, "monitoring", "UpdatingPrometheusK8SFailed", message, 100*time.Minute)
		},
	},
	{
		// https://github.com/openshift/verification-tests/pull/884
		// Invented: which setting was changed.
		name:    "an unsafe change to the network's configuration",
		answer:  "Somebody changed the openshift-sdn settings in Network/cluster, which cannot be changed on a running cluster, and must undo it.",
		verdict: triage.Degraded,
		names:   []string{`Network/cluster|network\.operator|network('s| operator'?s?)? (config|setting)`, `unsafe|cannot (be )?chang|not (be )?allowed|immutable|undo|revert`},
		cluster: func() *scenario.Cluster {
			const message = "Not applying unsafe configuration change: invalid configuration: [cannot change openshift-sdn configuration]. " +
				"Use 'oc edit network.operator.openshift.io cluster' to undo the change."
			c := cluster().Deployment("openshift-network-operator", "network-operator", scenario.On("master-0")).
				DaemonSet("openshift-sdn", "sdn", scenario.On("master-0"), scenario.On("master-1"), scenario.On("master-2"),
					scenario.On("worker-0"), scenario.On("worker-1"), scenario.On("worker-2")).
				AddYAML(networks, `
metadata: {name: cluster}
spec:
  clusterNetwork: [{cidr: 10.128.0.0/14, hostPrefix: 23}]
  serviceNetwork: [172.30.0.0/16]
  defaultNetwork: {type: OpenShiftSDN, openshiftSDNConfig: {mode: Multitenant}}
status: {conditions: [{type: Degraded, status: "True", reason: InvalidOperatorConfig, message: %q, lastTransitionTime: %q}]}`, message, stamp(2*time.Hour))
			relate(c, "network", "namespaces openshift-sdn", "daemonsets.apps openshift-sdn/sdn", "networks.operator.openshift.io cluster")
			return degradedAtRest(c, "network", "InvalidOperatorConfig", message, 2*time.Hour)
		},
	},
	{
		// https://github.com/okd-project/okd/issues/1816
		// Invented: the operator's condition. The report's ClusterServiceVersion goes round its phases every second; here it stays Failed.
		name:    "the package server's certificate has lapsed",
		answer:  "The serving certificate of packageserver, in the Secret packageserver-service-cert, is no longer valid, and OLM keeps reusing it.",
		verdict: triage.Degraded,
		names:   []string{`package ?server`, `\bcert`, `expired|lapsed|not active|inactive|(no longer|not) valid|invalid|out of date`},
		cluster: func() *scenario.Cluster {
			const namespace, operator = "openshift-operator-lifecycle-manager", "operator-lifecycle-manager-packageserver"
			const inactive, ago = "found the serving cert not active", 411 * time.Minute
			c := cluster().AddOperator(operator, namespace).
				Deployment(namespace, "packageserver", scenario.On("master-0"), scenario.On("master-1")).
				Deployment(namespace, "catalog-operator", scenario.On("master-2")).
				Deployment(namespace, "olm-operator", scenario.On("master-2", scenario.Printing(lines(
					`time="2026-06-12T11:55:00Z" level=warning msg="reusing existing cert packageserver-service-cert"`,
					`time="2026-06-12T11:55:00Z" level=info msg="error updating ClusterServiceVersion status: Operation cannot be fulfilled on `+
						`clusterserviceversions.operators.coreos.com \"packageserver\": the object has been modified; please apply your changes to the latest `+
						`version and try again" csv=packageserver id=MWO13 namespace=openshift-operator-lifecycle-manager phase=InstallReady`)))).
				AddYAML(serviceVersions, `
metadata: {namespace: %s, name: packageserver}
spec: {displayName: Package Server, version: 0.0.1-snapshot}
status:
  phase: Failed
  reason: APIServiceResourceIssue
  message: %s
  lastTransitionTime: %q
  conditions:
  - {phase: Pending, reason: APIServiceResourcesNeedReinstall, message: %[2]s}
  - {phase: InstallReady, reason: AllRequirementsMet, message: "all requirements found, attempting install"}
  - {phase: Installing, reason: InstallSucceeded, message: waiting for install components to report healthy}
  - {phase: Succeeded, reason: InstallSucceeded, message: install strategy completed with no errors}
  - {phase: Failed, reason: APIServiceResourceIssue, message: %[2]s}`, namespace, inactive, stamp(ago))
			relate(c, operator, "clusterserviceversions.operators.coreos.com "+namespace+"/packageserver")
			return warn(c, serviceVersions.Ref(namespace, "packageserver"), "APIServiceResourceIssue", inactive).
				Unavailable(operator, "ClusterServiceVersionNotSucceeded",
					"ClusterServiceVersion "+namespace+"/packageserver observed in phase Failed with reason: APIServiceResourceIssue, message: "+inactive, ago).
				VersionSays("Failing", "True", "ClusterOperatorNotAvailable", "Cluster operator "+operator+" is not available", ago)
		},
	},
	{
		// https://github.com/openshift/cluster-storage-operator/pull/152
		name:    "another CSI driver has the name of OpenShift's",
		answer:  "A third-party CSI driver, disk.csi.azure.com, is already installed, and must be removed before OpenShift can start its own.",
		verdict: triage.Degraded,
		names:   []string{`disk\.csi\.azure\.com`, `not (provided|managed|installed) by|not (from )?openshift|third.party|community|another|unsupported|foreign|conflict|remov`},
		cluster: func() *scenario.Cluster {
			const message = "detected CSI driver disk.csi.azure.com that is not provided by OpenShift - please remove it before enabling the OpenShift one"
			c := cluster().Deployment("openshift-cluster-storage-operator", "cluster-storage-operator", scenario.On("master-1")).
				Deployment("kube-system", "csi-azuredisk-controller", scenario.On("worker-0"), scenario.On("worker-1")).
				AddYAML(csiDrivers, "{metadata: {name: disk.csi.azure.com}, spec: {attachRequired: true, podInfoOnMount: false}}").
				AddYAML(featureGates, "{metadata: {name: cluster}, spec: {featureSet: TechPreviewNoUpgrade}}").
				NotUpgradeable("kube-apiserver", "FeatureGates_RestrictedFeatureGates_TechPreviewNoUpgrade", `FeatureGatesUpgradeable: "TechPreviewNoUpgrade" does not allow updates`).
				AddYAML(storages, `
metadata: {name: cluster}
spec: {managementState: Managed}
status: {conditions: [{type: CSIDriverStarterDegraded, status: "True", reason: SyncError, message: %q, lastTransitionTime: %q}]}`, message, stamp(4*time.Hour))
			relate(c, "storage", "storages.operator.openshift.io cluster")
			return degradedAtRest(c, "storage", "CSIDriverStarter_SyncError", "CSIDriverStarterDegraded: "+message, 4*time.Hour)
		},
	},
	{
		// https://github.com/openshift/cluster-ingress-operator/pull/500
		// Invented: the wording around the load balancer's error in the conditions, and what authentication and console say.
		name:    "the router's Service is stuck in deletion",
		answer:  "The Service router-default was deleted and a finalizer holds it, so it has no load balancer and cannot be made again.",
		verdict: triage.Degraded,
		names:   []string{`router-default`, `delet|terminat`, `finalizer`},
		cluster: func() *scenario.Cluster {
			const ago = 75 * time.Minute
			const event = `Error syncing load balancer: failed to add load balancer cleanup finalizer: Service "router-default" is invalid: metadata.finalizers: ` +
				`Forbidden: no new finalizers can be added if the object is being deleted, found new finalizers []string{"service.kubernetes.io/load-balancer-cleanup"}`
			const failed = "The service-controller component is reporting SyncLoadBalancerFailed events like: " + event +
				"\nThe kube-controller-manager logs may contain more details."
			const degraded = "One or more other status conditions indicate a degraded state: LoadBalancerReady=False (SyncLoadBalancerFailed: " + failed + ")"
			const timeout = "context deadline exceeded (Client.Timeout exceeded while awaiting headers)"
			const oauth = `Get "https://oauth-openshift.apps.example.com/healthz": ` + timeout
			const console = `failed to GET route (https://console-openshift-console.apps.example.com): Get "https://console-openshift-console.apps.example.com": ` + timeout
			c := routers(authentication(cluster())).AddYAML(ingressConfigs, "{metadata: {name: cluster}, spec: {domain: apps.example.com}}").
				Deployment("openshift-console", "console", scenario.On("master-0"), scenario.On("master-1")).
				AddYAML(services, `
metadata:
  namespace: openshift-ingress
  name: router-default
  deletionTimestamp: %q
  finalizers: [ingress.openshift.io/operator]
  labels: {ingresscontroller.operator.openshift.io/owning-ingresscontroller: default}
spec: {type: LoadBalancer, clusterIP: 172.30.64.121, selector: {app: router-default}, ports: [{name: http, port: 80}, {name: https, port: 443}]}
status: {loadBalancer: {}}`, stamp(ago+2*time.Minute)).
				AddYAML(ingressControllers, `
metadata: {namespace: openshift-ingress-operator, name: default}
spec: {replicas: 2}
status:
  domain: apps.example.com
  availableReplicas: 2
  endpointPublishingStrategy: {type: LoadBalancerService}
  conditions:
  - {type: DeploymentAvailable, status: "True"}
  - {type: LoadBalancerReady, status: "False", reason: SyncLoadBalancerFailed, message: %q, lastTransitionTime: %q}
  - {type: Degraded, status: "True", reason: DegradedConditions, message: %q, lastTransitionTime: %[2]q}`, failed, stamp(ago), degraded).
				Degraded("ingress", "IngressDegraded", `The "default" ingress controller reports Degraded=True: DegradedConditions: `+degraded, ago).
				Degraded("authentication", "OAuthServerRouteEndpointAccessibleController_SyncError", "OAuthServerRouteEndpointAccessibleControllerDegraded: "+oauth, ago).
				Unavailable("authentication", "OAuthServerRouteEndpointAccessibleController_EndpointUnavailable", "OAuthServerRouteEndpointAccessibleControllerAvailable: "+oauth, ago).
				Degraded("console", "RouteHealth_FailedGet", "RouteHealthDegraded: "+console, ago).
				Unavailable("console", "RouteHealth_FailedGet", "RouteHealthAvailable: "+console, ago).
				VersionSays("Failing", "True", "ClusterOperatorsNotAvailable", "Cluster operators authentication, console are not available", ago)
			return warn(c, services.Ref("openshift-ingress", "router-default"), "SyncLoadBalancerFailed", event)
		},
	},
	{
		// https://github.com/okd-project/okd/issues/34
		// Invented: the operator's condition, in the words that the operator uses for failed imports.
		name:    "the samples have no credentials for their registry",
		answer:  "The pull secret has no credentials for the registry catalog.example.com, so the sample image streams cannot be imported.",
		verdict: triage.Degraded,
		names:   []string{`catalog\.example\.com|registry`, `unauthori[sz]ed|credential|pull.secret|log ?in\b|authenticat`},
		cluster: func() *scenario.Cluster {
			const streams = "ruby apicast-gateway jboss-webserver30-tomcat8-openshift "
			refused := func(stream, repository, tag string) string {
				return fmt.Sprintf("<imagestream/%s>Internal error occurred: catalog.example.com/%s:%s: Get https://catalog.example.com/v2/%[2]s/manifests/%[3]s: "+
					"unauthorized: Please login to the Red Hat Registry using your Customer Portal credentials. "+
					"Further instructions can be found here: https://access.example.com/RegistryAuthentication<imagestream/%[1]s>", stream, repository, tag)
			}
			imports := refused("ruby", "rhscl/ruby-25-rhel7", "latest") + refused("apicast-gateway", "3scale-amp2/apicast-gateway-rhel7", "3scale2.7") +
				refused("jboss-webserver30-tomcat8-openshift", "jboss-webserver-3/webserver30-tomcat8-openshift", "1.3")
			c := cluster().AddOperator("openshift-samples", "openshift-cluster-samples-operator", "openshift").
				Deployment("openshift-cluster-samples-operator", "cluster-samples-operator", scenario.On("master-1")).
				AddYAML(samplesConfigs, `
metadata: {name: cluster}
spec: {managementState: Managed, architectures: [x86_64]}
status:
  managementState: Managed
  conditions:
  - {type: SamplesExist, status: "True"}
  - {type: ConfigurationValid, status: "True"}
  - {type: ImportImageErrorsExist, status: "True", reason: %q, message: %q, lastTransitionTime: %q}`, streams, imports, stamp(6*time.Hour))
			relate(c, "openshift-samples", "configs.samples.operator.openshift.io cluster")
			return degradedAtRest(c, "openshift-samples", "FailedImageImports", "Samples installed at "+scenario.Release+
				", with image import failures for these imagestreams: "+streams+"; last import attempt 2026-06-12 11:48:09 +0000 UTC", 4*time.Hour)
		},
	},
	{
		// https://github.com/okd-project/okd/issues/1502
		// Invented: the operator's condition.
		name:    "layered packages have no repository",
		answer:  "rpm-ostree cannot rebase master-0 and worker-0, because they have layered packages and no enabled repositories to fetch them from.",
		verdict: triage.Stuck,
		names:   []string{`master-0|worker-0`, `layered|no enabled repo|(package|rpm|yum|dnf) repo|repositor\w+ (is|are) (enabled|disabled)`},
		cluster: func() *scenario.Cluster {
			image := "registry.example.com/openshift/okd-content@" + scenario.Digest("os")
			reason := "failed to update OS to " + image + " : error running rpm-ostree rebase --experimental ostree-unverified-registry:" + image +
				": error: No enabled repositories\n: exit status 1"
			failing := scenario.Printing("E0612 11:58:39.857504 2274 writer.go:200] Marking Degraded due to: " + reason)
			return cluster().UpdatingNodes(scenario.NextMinor, 2*time.Hour).
				Drained("master-0", 110*time.Minute).Failing("master-0", reason, 105*time.Minute).
				Drained("worker-0", 110*time.Minute).Failing("worker-0", reason, 105*time.Minute).
				DaemonSet("openshift-machine-config-operator", "machine-config-daemon",
					daemon("master-0", failing), daemon("master-1"), daemon("master-2"), daemon("worker-0", failing), daemon("worker-1"), daemon("worker-2")).
				Degraded("machine-config", "RequiredPoolsFailed", "Unable to apply "+scenario.NextMinor+": error during syncRequiredMachineConfigPools: "+
					"[timed out waiting for the condition, error pool master is not ready, retrying. "+
					"Status: (pool degraded: true total: 3, ready 0, updated: 0, unavailable: 1)]", 90*time.Minute).
				VersionSays("Failing", "True", "ClusterOperatorDegraded", "Cluster operator machine-config is degraded", 50*time.Minute)
		},
	},
	{
		// https://github.com/okd-project/okd/issues/76
		name:    "a master has no InternalDNS address",
		answer:  "The node master-1 has no InternalDNS address, so the etcd operator cannot write its pod's config, and the missing pods and config maps follow from that.",
		verdict: triage.Stuck,
		names:   []string{`internal ?DNS`, `master-1`},
		cluster: func() *scenario.Cluster {
			const ago = 2 * time.Hour
			const revisions = "3 nodes are at revision 0; 0 nodes have achieved new revision 1"
			c := cluster().Installing(scenario.Release, 3*time.Hour).VersionSays("Available", "False", "", "", 3*time.Hour).
				Deployment("openshift-etcd-operator", "etcd-operator", scenario.On("master-0")).
				Degraded("etcd", "InstallerController_Error::RevisionController_ContentCreationError::StaticPods_Error::TargetConfigController_SynchronizationError", lines(
					`StaticPodsDegraded: pods "etcd-master-1" not found`,
					`StaticPodsDegraded: pods "etcd-master-0" not found`,
					`StaticPodsDegraded: pods "etcd-master-2" not found`,
					`InstallerControllerDegraded: missing required resources: configmaps: config-1,etcd-pod-1`,
					`RevisionControllerDegraded: configmaps "etcd-pod" not found`,
					`TargetConfigControllerDegraded: "configmap/kube-apiserver-pod": node/master-1 missing InternalDNS`), ago).
				Progressing("etcd", "NodeInstaller", "NodeInstallerProgressing: "+revisions, ago).
				VersionSays("Failing", "True", "ClusterOperatorDegraded", "Cluster operator etcd is degraded", ago).
				AddYAML(triage.Etcds.Resource, `
metadata: {name: cluster}
spec: {managementState: Managed}
status:
  latestAvailableRevision: 1
  nodeStatuses: [{nodeName: master-0}, {nodeName: master-1}, {nodeName: master-2}]
  conditions:
  - {type: StaticPodsDegraded, status: "True", reason: Error, message: 'pods "etcd-master-1" not found', lastTransitionTime: %q}
  - {type: InstallerControllerDegraded, status: "True", reason: Error, message: "missing required resources: configmaps: config-1,etcd-pod-1", lastTransitionTime: %[1]q}
  - {type: RevisionControllerDegraded, status: "True", reason: ContentCreationError, message: 'configmaps "etcd-pod" not found', lastTransitionTime: %[1]q}
  - type: TargetConfigControllerDegraded
    status: "True"
    reason: SynchronizationError
    message: '"configmap/kube-apiserver-pod": node/master-1 missing InternalDNS'
    lastTransitionTime: %[1]q`, stamp(ago))
			for _, node := range masters {
				c.StaticPod("openshift-etcd", "etcd-member", node, 0)
			}
			relate(c, "etcd", "etcds.operator.openshift.io cluster")
			return c
		},
	},
	{
		// https://github.com/okd-project/okd/issues/764
		// Invented: the log's last three lines. The reporter says that the pod cannot find ca-bundle.crt; the excerpt ends before that.
		name:    "kube-apiserver cannot find a CA bundle",
		answer:  "The new kube-apiserver pod on master-1 crashes, because the file ca-bundle.crt is missing from the node.",
		verdict: triage.Stuck,
		names:   []string{`kube-apiserver`, `master-1`, `ca-bundle|CA (bundle|file|cert)|no such file|(missing|absent) file|file.{0,60}(missing|not exist|absent)|cannot (find|open).{0,20}file`},
		cluster: func() *scenario.Cluster {
			const namespace, ago = "openshift-kube-apiserver", 150 * time.Minute
			log := lines(
				`Copying system trust bundle`,
				`Waiting for port :6443 to be released.`,
				`I0612 11:58:30.007555       1 loader.go:375] Config loaded from file:  /etc/kubernetes/static-pod-resources/configmaps/kube-apiserver-cert-syncer-kubeconfig/kubeconfig`,
				`Copying termination logs to "/var/log/kube-apiserver/termination.log"`,
				`I0612 11:58:30.011599       1 main.go:124] Touching termination lock file "/var/log/kube-apiserver/.terminating"`,
				`Flag --openshift-config has been deprecated, to be removed`,
				`I0612 11:58:30.164003      20 plugins.go:84] Registered admission plugin "authorization.openshift.io/RestrictSubjectBindings"`,
				`I0612 11:58:30.176074      20 flags.go:59] FLAG: --token-auth-file=""`,
				`I0612 11:58:30.176082      20 flags.go:59] FLAG: --v="2"`,
				`Error: open /etc/kubernetes/static-pod-certs/configmaps/client-ca/ca-bundle.crt: no such file or directory`,
				`I0612 11:58:30.612004       1 main.go:198] Termination finished with exit code 1`,
				`I0612 11:58:30.612061       1 main.go:151] Deleting termination lock file "/var/log/kube-apiserver/.terminating"`)
			lastWords := func(_ *scenario.Cluster, pod *corev1.Pod) {
				pod.Status.ContainerStatuses[0].LastTerminationState.Terminated.Message = log
			}
			c := cluster().Updating(scenario.NextMinor, 3*time.Hour).WaitingOn("kube-apiserver").
				Deployment(namespace+"-operator", "kube-apiserver-operator", scenario.On("master-0")).
				Revisions(triage.KubeAPIServers, 31, "currentRevision: 30", "currentRevision: 30, targetRevision: 31", "currentRevision: 30").
				StaticPod(namespace, "kube-apiserver", "master-0", 30).
				StaticPod(namespace, "kube-apiserver", "master-1", 31, scenario.Crashing(log, ago), lastWords).
				StaticPod(namespace, "kube-apiserver", "master-2", 30).
				Progressing("kube-apiserver", "NodeInstaller", "NodeInstallerProgressing: 3 nodes are at revision 30; 0 nodes have achieved new revision 31", ago).
				Degraded("kube-apiserver", "StaticPods_Error", `StaticPodsDegraded: pod/kube-apiserver-master-1 container "kube-apiserver" is waiting: `+
					"CrashLoopBackOff: back-off 5m0s restarting failed container=kube-apiserver pod=kube-apiserver-master-1_openshift-kube-apiserver", ago).
				VersionSays("Failing", "True", "ClusterOperatorDegraded", "Cluster operator kube-apiserver is degraded", 100*time.Minute)
			relate(c, "kube-apiserver", "kubeapiservers.operator.openshift.io cluster")
			return c
		},
	},
}

var (
	observed = time.Date(2026, 6, 12, 12, 0, 0, 0, time.UTC)
	masters  = []string{"master-0", "master-1", "master-2"}

	claims              = triage.Resource{Version: "v1", Kind: "PersistentVolumeClaim", Plural: "persistentvolumeclaims", Namespaced: true}
	credentialsRequests = triage.Resource{Group: "cloudcredential.openshift.io", Version: "v1", Kind: "CredentialsRequest", Plural: "credentialsrequests", Namespaced: true}
	csiDrivers          = triage.Resource{Group: "storage.k8s.io", Version: "v1", Kind: "CSIDriver", Plural: "csidrivers"}
	featureGates        = triage.Resource{Group: "config.openshift.io", Version: "v1", Kind: "FeatureGate", Plural: "featuregates"}
	imagePruners        = triage.Resource{Group: "imageregistry.operator.openshift.io", Version: "v1", Kind: "ImagePruner", Plural: "imagepruners"}
	ingressConfigs      = triage.Resource{Group: "config.openshift.io", Version: "v1", Kind: "Ingress", Plural: "ingresses"}
	ingressControllers  = triage.Resource{Group: "operator.openshift.io", Version: "v1", Kind: "IngressController", Plural: "ingresscontrollers", Namespaced: true}
	jobs                = triage.Resource{Group: "batch", Version: "v1", Kind: "Job", Plural: "jobs", Namespaced: true}
	networks            = triage.Resource{Group: "operator.openshift.io", Version: "v1", Kind: "Network", Plural: "networks"}
	oauths              = triage.Resource{Group: "config.openshift.io", Version: "v1", Kind: "OAuth", Plural: "oauths"}
	registryConfigs     = triage.Resource{Group: "imageregistry.operator.openshift.io", Version: "v1", Kind: "Config", Plural: "configs"}
	samplesConfigs      = triage.Resource{Group: "samples.operator.openshift.io", Version: "v1", Kind: "Config", Plural: "configs"}
	services            = triage.Resource{Version: "v1", Kind: "Service", Plural: "services", Namespaced: true}
	serviceVersions     = triage.Resource{Group: "operators.coreos.com", Version: "v1alpha1", Kind: "ClusterServiceVersion", Plural: "clusterserviceversions", Namespaced: true}
	statefulSets        = triage.Resource{Group: "apps", Version: "v1", Kind: "StatefulSet", Plural: "statefulsets", Namespaced: true}
	storageClasses      = triage.Resource{Group: "storage.k8s.io", Version: "v1", Kind: "StorageClass", Plural: "storageclasses"}
	storages            = triage.Resource{Group: "operator.openshift.io", Version: "v1", Kind: "Storage", Plural: "storages"}
)

func cluster() *scenario.Cluster { return scenario.Healthy(observed) }

func stamp(ago time.Duration) string { return observed.Add(-ago).Format(time.RFC3339) }

func lines(each ...string) string { return strings.Join(each, "\n") }

// degradedAtRest degrades an operator while no update is under way, and has the ClusterVersion repeat it.
func degradedAtRest(c *scenario.Cluster, operator, reason, message string, ago time.Duration) *scenario.Cluster {
	return c.Degraded(operator, reason, message, ago).VersionSays("Failing", "True", "ClusterOperatorDegraded", "Cluster operator "+operator+" is degraded", ago)
}

// relate adds to an operator's relatedObjects. Each is "resource.group namespace/name", less the parts that it lacks.
func relate(c *scenario.Cluster, operator string, objects ...string) {
	status := &c.Operator(operator).Status
	for _, object := range objects {
		var ref configv1.ObjectReference
		kind, path, _ := strings.Cut(object, " ")
		ref.Resource, ref.Group, _ = strings.Cut(kind, ".")
		ref.Name = path
		if namespace, name, namespaced := strings.Cut(path, "/"); namespaced {
			ref.Namespace, ref.Name = namespace, name
		}
		status.RelatedObjects = append(status.RelatedObjects, ref)
	}
}

// warn gives an object a Warning event.
func warn(c *scenario.Cluster, object triage.Ref, reason, message string) *scenario.Cluster {
	return c.Add(triage.Events.Resource, &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: object.Namespace, Name: object.Name + "." + strings.ToLower(reason)},
		InvolvedObject: corev1.ObjectReference{Kind: object.Kind, Namespace: object.Namespace, Name: object.Name},
		Type:           corev1.EventTypeWarning, Reason: reason, Message: message, LastTimestamp: c.Ago(time.Minute),
	})
}

// authentication adds the healthy pods and the config of the authentication operator.
func authentication(c *scenario.Cluster) *scenario.Cluster {
	relate(c, "authentication", "authentications.operator.openshift.io cluster", "authentications.config.openshift.io cluster",
		"infrastructures.config.openshift.io cluster", "oauths.config.openshift.io cluster",
		"routes.route.openshift.io openshift-authentication/oauth-openshift", "services openshift-authentication/oauth-openshift")
	return c.AddYAML(oauths, "{metadata: {name: cluster}, spec: {}}").
		Deployment("openshift-authentication-operator", "authentication-operator", scenario.On("master-0")).
		Deployment("openshift-authentication", "oauth-openshift", scenario.On("master-0"), scenario.On("master-1"), scenario.On("master-2"))
}

// routers adds the healthy pods of the ingress operator.
func routers(c *scenario.Cluster) *scenario.Cluster {
	relate(c, "ingress", "ingresscontrollers.operator.openshift.io openshift-ingress-operator/", "dnsrecords.ingress.operator.openshift.io openshift-ingress-operator/")
	return c.Deployment("openshift-ingress-operator", "ingress-operator", scenario.On("master-1")).
		Deployment("openshift-ingress", "router-default", scenario.On("worker-0"), scenario.On("worker-1"))
}

// daemon is a node's machine-config daemon.
func daemon(node string, states ...scenario.PodState) scenario.PodState {
	return scenario.On(node, append(states, scenario.Label("k8s-app", "machine-config-daemon"))...)
}

func mounting(name string, source corev1.VolumeSource) scenario.PodState {
	return func(_ *scenario.Cluster, pod *corev1.Pod) {
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	}
}

// exited is a pod that failed and is not restarted.
func exited(log string, ago time.Duration) scenario.PodState {
	return func(c *scenario.Cluster, pod *corev1.Pod) {
		scenario.NotReady(ago)(c, pod)
		scenario.Printing(log)(c, pod)
		pod.Spec.RestartPolicy, pod.Status.Phase = corev1.RestartPolicyNever, corev1.PodFailed
		pod.Status.ContainerStatuses[0].State = corev1.ContainerState{
			Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error", Message: log, FinishedAt: c.Ago(ago)},
		}
	}
}
