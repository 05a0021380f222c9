// Public reports of stuck or degraded clusters, each rebuilt as a small cluster with its right answer.
//
// The reports were found by searching issue threads, pull requests and blogs for operators' error messages. Only
// threads with an odd number, and blogs whose host starts with n to z, were taken, and most were read in excerpts.
// A report's messages are kept word for word, but for hosts, node names, versions and dates. Whatever a report does not
// show is invented, after what a real cluster would have: the comment on each case says what is the report's own.
// The answers are model-labelled. This is a development set, so a score on it says little about unseen clusters.

package playbooks_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
)

// A reportedCase is one report and its right answer.
type reportedCase struct {
	name    string
	cluster *scenario.Cluster
	answer  string
	verdict triage.Verdict
	roots   int
	// names must all match the first finding's subject, summary and details, in any case.
	names []string
}

func TestReportedCauses(t *testing.T) {
	for _, k := range reportedCases() {
		t.Run(k.name, func(t *testing.T) {
			if len(k.unmatched(reportedSymptoms(k.cluster))) == 0 {
				t.Fatal("the case is too easy: quoting the cluster's conditions would pass it")
			}
			d := triage.Diagnose(t.Context(), k.cluster.Source(), playbooks.All(), triage.Options{Now: reportedNow, Deep: true})
			for _, spot := range d.BlindSpots {
				if strings.HasPrefix(spot.What, "playbook ") {
					t.Errorf("%s: %s", spot.What, spot.Why)
				}
			}
			roots := slices.Concat(d.Findings, d.Unexplained)
			t.Log("right answer:", k.answer)
			reportedLog(t, roots)
			if d.Verdict != k.verdict {
				t.Errorf("the verdict is %s, want %s", d.Verdict, k.verdict)
			}
			if len(roots) != k.roots {
				t.Errorf("there are %d roots, want %d", len(roots), k.roots)
			}
			if len(d.Findings) == 0 {
				t.Fatal("no cause is named")
			}
			first := d.Findings[0]
			for _, name := range k.unmatched(first.Subject.String() + " " + first.Summary + " " + strings.Join(first.Details, " ")) {
				t.Errorf("the first finding does not match %s", name)
			}
		})
	}
}

func (k reportedCase) unmatched(text string) []string {
	return slices.DeleteFunc(slices.Clone(k.names), func(name string) bool { return regexp.MustCompile("(?is)" + name).MatchString(text) })
}

func reportedLog(t *testing.T, roots []triage.Finding) {
	t.Helper()
	for i, root := range roots {
		t.Logf("root %d: %s %s: %s", i+1, root.Playbook, root.Subject, root.Summary)
		if i > 0 {
			continue
		}
		for _, detail := range root.Details {
			t.Log("  detail:", detail)
		}
		for _, step := range root.NextSteps {
			t.Log("  next:", step.Text, step.Command)
		}
	}
}

// reportedSymptoms returns every message that the ClusterVersion, the operators and the pools show.
func reportedSymptoms(c *scenario.Cluster) string {
	var text strings.Builder
	for _, condition := range c.Version().Status.Conditions {
		fmt.Fprintln(&text, condition.Message)
	}
	for _, object := range c.Objects() {
		switch object.Resource {
		case triage.Operators.Resource:
			for _, condition := range c.Operator(object.Value.GetName()).Status.Conditions {
				if condition.Message != "" {
					fmt.Fprintln(&text, object.Value.GetName(), condition.Message)
				}
			}
		case triage.Pools.Resource:
			for _, condition := range c.Pool(object.Value.GetName()).Status.Conditions {
				fmt.Fprintln(&text, condition.Message)
			}
		}
	}
	return text.String()
}

var reportedNow = time.Date(2026, 6, 12, 12, 0, 0, 0, time.UTC)

const (
	reportedAge = 2 * time.Hour

	reportedConfigGroup   = "config.openshift.io"
	reportedOperatorGroup = "operator.openshift.io"
	reportedRegistryGroup = "imageregistry.operator.openshift.io"

	// Ways to say one thing.
	reportedUnreachable = `(cannot|can't|could not|unable to|fails? to) (reach|connect)|unreachable|not reachable|(does|did) not (answer|respond|reply)|no (answer|response|reply)|timed out|times out|firewall`
	reportedRejected    = `reject|refus|not accept|turn(s|ed) .{0,40}down|validation`

	reportedIngressDegraded = `The "default" ingress controller reports Degraded=True: DegradedConditions: One or more other status conditions indicate a degraded state: `
)

func reportedKind(group, kind, plural string, namespaced bool) triage.Resource {
	return triage.Resource{Group: group, Version: "v1", Kind: kind, Plural: plural, Namespaced: namespaced}
}

var (
	reportedOAuths             = reportedKind(reportedConfigGroup, "OAuth", "oauths", false)
	reportedIngressConfigs     = reportedKind(reportedConfigGroup, "Ingress", "ingresses", false)
	reportedDNSConfigs         = reportedKind(reportedConfigGroup, "DNS", "dnses", false)
	reportedNetworkConfigs     = reportedKind(reportedConfigGroup, "Network", "networks", false)
	reportedAuthentications    = reportedKind(reportedOperatorGroup, "Authentication", "authentications", false)
	reportedConsoles           = reportedKind(reportedOperatorGroup, "Console", "consoles", false)
	reportedDNSes              = reportedKind(reportedOperatorGroup, "DNS", "dnses", false)
	reportedNetworks           = reportedKind(reportedOperatorGroup, "Network", "networks", false)
	reportedStorages           = reportedKind(reportedOperatorGroup, "Storage", "storages", false)
	reportedIngressControllers = reportedKind(reportedOperatorGroup, "IngressController", "ingresscontrollers", true)
	reportedRegistries         = reportedKind(reportedRegistryGroup, "Config", "configs", false)
	reportedPruners            = reportedKind(reportedRegistryGroup, "ImagePruner", "imagepruners", false)
	reportedSamples            = reportedKind("samples.operator.openshift.io", "Config", "configs", false)
	reportedDNSRecords         = reportedKind("ingress.operator.openshift.io", "DNSRecord", "dnsrecords", true)
	reportedCredentials        = reportedKind("cloudcredential.openshift.io", "CredentialsRequest", "credentialsrequests", true)
	reportedDefinitions        = reportedKind("apiextensions.k8s.io", "CustomResourceDefinition", "customresourcedefinitions", false)
	reportedClaims             = reportedKind("", "PersistentVolumeClaim", "persistentvolumeclaims", true)
	reportedClasses            = reportedKind("storage.k8s.io", "StorageClass", "storageclasses", false)
	reportedJobs               = reportedKind("batch", "Job", "jobs", true)
)

// reportedHealthy is a healthy cluster with the routers, the pods and the config objects that every cluster has.
func reportedHealthy() *scenario.Cluster {
	c := scenario.Healthy(reportedNow).
		Deployment("openshift-ingress", "router-default", scenario.On("worker-0"), scenario.On("worker-1")).
		Deployment("openshift-authentication", "oauth-openshift", scenario.On("master-0"), scenario.On("master-1"), scenario.On("master-2")).
		Deployment("openshift-console", "console", scenario.On("master-0"), scenario.On("master-1")).
		AddYAML(reportedIngressConfigs, "{metadata: {name: cluster}, spec: {domain: apps.ocp.example.com}}").
		AddYAML(triage.Proxies.Resource, `{metadata: {name: cluster}, spec: {trustedCA: {name: ""}}}`).
		With(reportedRouter("{replicas: 2}", ""))
	for _, related := range []struct {
		operator string
		resource triage.Resource
		name     string
	}{
		{"authentication", reportedAuthentications, "cluster"}, {"authentication", reportedOAuths, "cluster"},
		{"console", reportedConsoles, "cluster"}, {"storage", reportedStorages, "cluster"}, {"network", reportedNetworks, "cluster"},
		{"dns", reportedDNSes, "default"}, {"image-registry", reportedRegistries, "cluster"}, {"image-registry", reportedPruners, "cluster"},
	} {
		c.AddYAML(related.resource, "{metadata: {name: %s}, spec: {}}", related.name).With(reportedRelated(related.operator, related.resource, "", related.name))
	}
	return c.With(reportedRelated("ingress", reportedIngressControllers, "openshift-ingress-operator", "")).
		With(reportedRelated("ingress", reportedDNSRecords, "openshift-ingress-operator", ""))
}

// reportedUpdating is a cluster three hours into an update, at one operator's turn.
func reportedUpdating(version, operator string) *scenario.Cluster {
	return reportedHealthy().Updating(version, 3*time.Hour).WaitingOn(operator)
}

func reportedInstalling() *scenario.Cluster {
	return reportedHealthy().Installing(scenario.Release, 3*time.Hour)
}

type reportedChange = func(*scenario.Cluster)

func reportedRelated(operator string, resource triage.Resource, namespace, name string) reportedChange {
	return func(c *scenario.Cluster) {
		status := &c.Operator(operator).Status
		status.RelatedObjects = append(status.RelatedObjects, configv1.ObjectReference{Group: resource.Group, Resource: resource.Plural, Namespace: namespace, Name: name})
	}
}

// reportedDegraded makes an operator Degraded, and has the ClusterVersion repeat it.
func reportedDegraded(operator, reason, message string) reportedChange {
	return func(c *scenario.Cluster) {
		c.Degraded(operator, reason, message, reportedAge).
			VersionSays("Failing", "True", "ClusterOperatorDegraded", "Cluster operator "+operator+" is degraded", reportedAge)
	}
}

// reportedUnavailable makes an operator unavailable, and has the ClusterVersion repeat it.
func reportedUnavailable(operator, reason, message string) reportedChange {
	return func(c *scenario.Cluster) {
		c.Unavailable(operator, reason, message, reportedAge).
			VersionSays("Failing", "True", "ClusterOperatorNotAvailable", "Cluster operator "+operator+" is not available", reportedAge)
	}
}

// reportedRouter sets the default IngressController's spec and conditions, both as YAML.
func reportedRouter(spec, conditions string) reportedChange {
	return func(c *scenario.Cluster) {
		c.AddYAML(reportedIngressControllers, `
metadata: {namespace: openshift-ingress-operator, name: default}
spec: %s
status: {domain: apps.ocp.example.com, availableReplicas: 2, conditions: [%s]}`, spec, conditions)
	}
}

func reportedCondition(kind, status, reason, message string) string {
	return fmt.Sprintf("{type: %s, status: %q, reason: %q, message: %q, lastTransitionTime: %q}",
		kind, status, reason, message, reportedNow.Add(-reportedAge).Format(time.RFC3339))
}

// reportedRunning adds a Deployment with one healthy pod that has a log.
func reportedRunning(namespace, name string, log ...string) reportedChange {
	return func(c *scenario.Cluster) {
		c.Deployment(namespace, name, scenario.On("master-0", scenario.Printing(strings.Join(log, "\n"))))
	}
}

func reportedPlatform(platform configv1.PlatformType) reportedChange {
	return func(c *scenario.Cluster) {
		scenario.Get[configv1.Infrastructure](c, triage.Infrastructures.Resource, "", "cluster").Status.PlatformStatus = &configv1.PlatformStatus{Type: platform}
	}
}

func reportedConfigMap(namespace, name, key, value string) reportedChange {
	return func(c *scenario.Cluster) {
		c.Add(triage.ConfigMaps.Resource, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Data: map[string]string{key: value}})
	}
}

// reportedMachineConfig adds a MachineConfig that is a source of its pool's config.
func reportedMachineConfig(name, pool, spec string) reportedChange {
	return func(c *scenario.Cluster) {
		c.AddYAML(triage.MachineConfigs.Resource, "{metadata: {name: %s, creationTimestamp: %q, labels: {machineconfiguration.openshift.io/role: %s}}, spec: %s}",
			name, reportedNow.Add(-reportedAge).Format(time.RFC3339), pool, spec)
		configuration := &c.Pool(pool).Spec.Configuration
		configuration.Source = append(configuration.Source, corev1.ObjectReference{Kind: "MachineConfig", Name: name})
	}
}

// reportedInitWaiting is a pod whose init container has not started.
func reportedInitWaiting(container, image, reason, message string) scenario.PodState {
	return func(c *scenario.Cluster, pod *corev1.Pod) {
		scenario.Waiting("PodInitializing", "", reportedAge)(c, pod)
		pod.Spec.InitContainers = []corev1.Container{{Name: container, Image: image}}
		pod.Status.InitContainerStatuses = []corev1.ContainerStatus{{
			Name: container, Image: image, State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}},
		}}
	}
}

// reportedFailed is a pod that ran once and failed.
func reportedFailed(log string) scenario.PodState {
	return func(c *scenario.Cluster, pod *corev1.Pod) {
		scenario.NotReady(reportedAge)(c, pod)
		scenario.Printing(log)(c, pod)
		pod.Status.Phase = corev1.PodFailed
		pod.Status.ContainerStatuses[0].State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error", FinishedAt: c.Ago(reportedAge)}}
	}
}

func reportedMounting(claim string, state scenario.PodState) scenario.PodState {
	return func(c *scenario.Cluster, pod *corev1.Pod) {
		state(c, pod)
		pod.Spec.Volumes = []corev1.Volume{{Name: "storage", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}}}
	}
}

// reportedRegistryError is the image registry's operator failing to set up its storage.
func reportedRegistryError(storage, failure string) reportedChange {
	return func(c *scenario.Cluster) {
		message := "Unable to apply resources: unable to sync storage configuration: " + failure
		c.Progressing("image-registry", "Error", message, reportedAge).
			AddYAML(reportedRegistries, "{metadata: {name: cluster}, spec: {managementState: Managed, storage: %s}, status: {conditions: [%s]}}",
				storage, reportedCondition("Progressing", "True", "Error", message)).
			With(reportedPlatform(configv1.AWSPlatformType)).
			With(reportedRunning("openshift-image-registry", "cluster-image-registry-operator",
				"E0612 11:58:15.610609      14 controller.go:330] unable to sync: unable to sync storage configuration: "+failure+", requeuing"))
	}
}

// reportedVersionLog gives the cluster-version operator a log.
func reportedVersionLog(lines ...string) reportedChange {
	return func(c *scenario.Cluster) {
		const name = "cluster-version-operator"
		c.Logged("openshift-cluster-version", scenario.DeploymentPod(name, 0), name, strings.Join(lines, "\n"))
	}
}

func reportedLoginAndRouteCases() []reportedCase {
	const (
		expired   = `failed to GET route (https://console-openshift-console.apps.ocp.example.com/): Get "https://console-openshift-console.apps.ocp.example.com/": tls: failed to verify certificate: x509: certificate has expired or is not yet valid: current time 2026-06-12T11:58:07Z is after 2026-06-12T09:55:02Z`
		wrongHost = `tls: failed to verify certificate: x509: certificate is valid for *.apps.ocp.example.com, *.ocp.example.com, ocp.example.com, not `
		upload    = `Unable to report: unable to build request to connect to Insights server: Post "https://console.redhat.example.com/api/ingress/v1/upload": ` + wrongHost + "console.redhat.example.com"
		wellKnown = `failed to GET well-known https://10.18.46.51:6443/.well-known/oauth-authorization-server: Tunnel or SSL Forbidden`
		noState   = `error writing updated observed config: Authentication.operator.openshift.io "cluster" is invalid: spec.managementState: Invalid value: "": spec.managementState in body should match '^(Managed|Unmanaged|Force|Removed)$'`
		noLogo    = "custom logo file name and key must both be set"
		zones     = "The record failed to provision in some zones: [{ map[Name:lmz-ocp-kth95-int kubernetes.io/cluster/ocp-kth95:owned]}]"
	)
	canary := "Canary route checks for the default ingress controller are failing. Last 5 errors:" + strings.Repeat("\n"+
		`error sending canary HTTP request to "canary-openshift-ingress-canary.apps.ocp.example.com": Get "https://canary-openshift-ingress-canary.apps.ocp.example.com": remote error: tls: certificate required`, 5)
	return []reportedCase{
		{
			// https://pensandolinux.com.br/2025/04/25/solucionando-o-erro-routercertsdegraded-no-openshift-guia-pratico
			// Its own: the message and the cause.
			name: "replaced ingress certificate lacks its chain",
			cluster: reportedHealthy().
				With(reportedRouter("{defaultCertificate: {name: custom-wildcard}}", "")).
				AddYAML(triage.Proxies.Resource, "{metadata: {name: cluster}, spec: {trustedCA: {name: custom-ca}}}").
				With(reportedConfigMap("openshift-config", "custom-ca", "ca-bundle.crt", "")).
				With(reportedDegraded("authentication", "RouterCerts_InvalidServerCertRouterCerts",
					"RouterCertsDegraded: secret/v4-0-config-system-router-certs.spec.data[apps.ocp.example.com] -n openshift-authentication: certificate could not validate route hostname oauth-openshift.apps.ocp.example.com: x509: certificate signed by unknown authority")),
			answer:  "The custom ingress certificate does not chain to an authority that the cluster trusts.",
			verdict: triage.Degraded, roots: 1,
			names: []string{`ingress|custom-wildcard|router's|\*\.apps`, `cert`, `trust|chain|intermediate`},
		},
		{
			// https://github.com/openshift/release/pull/52211
			// Its own: the console's conditions, and that the certificate was not renewed.
			name: "ingress certificate expired",
			cluster: reportedHealthy().
				With(reportedRouter("{defaultCertificate: {name: apps-tls}}", "")).
				With(reportedDegraded("console", "RouteHealth_FailedGet", "RouteHealthDegraded: "+expired)).
				With(reportedUnavailable("console", "RouteHealth_FailedGet", "RouteHealthAvailable: "+expired)),
			answer:  "The ingress certificate, in secret apps-tls, has expired.",
			verdict: triage.Degraded, roots: 1,
			names: []string{`ingress|apps-tls|router|\*\.apps`, `cert`, `expire|ran out`},
		},
		{
			// https://github.com/okd-project/okd/issues/1917
			// Its own: both operators' messages. https://github.com/redhat-cop/ocp4-helpernode/issues/123 traces the same error to a wildcard record.
			name: "outside names resolve to the cluster's own router",
			cluster: reportedHealthy().
				AddYAML(reportedOAuths, `{metadata: {name: cluster}, spec: {identityProviders: [{name: Login, type: OpenID, openID: {clientID: ocp, issuer: "https://login.example.com"}}]}}`).
				With(reportedDegraded("authentication", "OAuthServerConfigObservation_Error", "OAuthServerConfigObservationDegraded: failed to apply IDP Login config: "+wrongHost+"login.example.com")).
				With(reportedDegraded("insights", "UploadFailed", upload)).
				With(reportedUnavailable("insights", "UploadFailed", upload)),
			answer:  "A wildcard DNS record under a search domain sends outside names to the cluster's own router, which answers with its certificate.",
			verdict: triage.Degraded, roots: 1,
			names: []string{`\bDNS\b|resolv|search domain`, `router|ingress\b[^/]|wildcard|cluster's own|this cluster|wrong (server|host|address)|another (server|host)`},
		},
		{
			// https://github.com/openshift/cluster-authentication-operator/pull/179
			// Its own: the condition, in which the two domains differ.
			name: "ingress domain changed under the oauth route",
			cluster: reportedHealthy().
				AddYAML(reportedIngressConfigs, "{metadata: {name: cluster}, spec: {domain: apps.ocp-1.example.com}}").
				With(reportedDegraded("authentication", "RouteStatusDegradedFailedHost",
					"RouteStatusDegraded: route is not available at canonical host oauth-openshift.apps.ocp-1.example.com: [{Host:oauth-openshift.apps.ocp.example.com RouterName:default Conditions:[{Type:Admitted Status:True Reason: Message: LastTransitionTime:2026-03-14 18:16:08 +0000 UTC}] WildcardPolicy:None RouterCanonicalHostname:apps.ocp.example.com}]")),
			answer:  "The ingress config's domain is apps.ocp-1.example.com, but the router admitted the oauth route under apps.ocp.example.com.",
			verdict: triage.Degraded, roots: 1,
			names: []string{`apps\.ocp-1\.example\.com`, `domain|differ|not match|mismatch|instead`},
		},
		{
			// https://github.com/openshift/cluster-authentication-operator/issues/203
			// Its own: the log line and the no-proxy list.
			name: "proxy refuses a master's address",
			cluster: reportedInstalling().
				AddYAML(triage.Proxies.Resource, `
metadata: {name: cluster}
spec: {httpProxy: "http://proxy.example.com:8080", httpsProxy: "http://proxy.example.com:8080", noProxy: .example.com}
status:
  httpProxy: http://proxy.example.com:8080
  httpsProxy: http://proxy.example.com:8080
  noProxy: .apps.ocp.example.com,.cluster.local,.example.com,.ocp.example.com,.svc,10.0.0.0/16,10.128.0.0/14,127.0.0.1,172.30.0.0/16,api-int.ocp.example.com,api.ocp.example.com,localhost`).
				With(func(c *scenario.Cluster) {
					for i, node := range []string{"master-0", "master-1", "master-2", "worker-0", "worker-1", "worker-2"} {
						c.Node(node).Status.Addresses[0].Address = fmt.Sprint("10.18.46.", 51+i)
					}
				}).
				With(reportedRunning("openshift-authentication-operator", "authentication-operator",
					"E0612 11:59:39.212961       1 controller.go:129] {AuthenticationOperator2 AuthenticationOperator2} failed with: error checking current version: unable to check the .well-known endpoint: "+wellKnown)).
				With(reportedDegraded("authentication", "WellKnownEndpointDegradedError", "WellKnownEndpointDegraded: "+wellKnown)),
			answer:  "The masters' network is missing from noProxy, so calls to 10.18.46.51 go to the proxy, which refuses them.",
			verdict: triage.Stuck, roots: 1,
			names: []string{`proxy`, `no_?proxy|no-proxy|bypass|exempt|exclu`},
		},
		{
			// https://github.com/okd-project/okd/issues/653
			// Its own: the lines of the Degraded message, whose cut-off words are filled in.
			name: "authentication config has an empty management state",
			cluster: reportedInstalling().
				Remove(triage.Pods.Resource, "openshift-authentication", scenario.DeploymentPod("oauth-openshift", 0)).
				Remove(triage.Pods.Resource, "openshift-authentication", scenario.DeploymentPod("oauth-openshift", 1)).
				Remove(triage.Pods.Resource, "openshift-authentication", scenario.DeploymentPod("oauth-openshift", 2)).
				Remove(triage.Deployments.Resource, "openshift-authentication", "oauth-openshift").
				AddYAML(reportedAuthentications, `{metadata: {name: cluster}, spec: {managementState: ""}}`).
				With(reportedDegraded("authentication", "IngressStateEndpoints_MissingSubsets::ManagementState_Unknown::OAuthAPIServerConfigObservation_Error::OAuthServerConfigObservation_Error::OAuthServerDeployment_GetFailed::OAuthServiceEndpointsCheckEndpointAccessibleController_SyncError",
					"OAuthServiceEndpointsCheckEndpointAccessibleControllerDegraded: oauth service endpoints are not ready\n"+
						"OAuthServerConfigObservationDegraded: "+noState+"\nOAuthAPIServerConfigObservationDegraded: "+noState+
						"\nIngressStateEndpointsDegraded: No subsets found for the endpoints of oauth-server")).
				With(reportedUnavailable("authentication", "OAuthServiceEndpointsCheckEndpointAccessibleController_EndpointUnavailable",
					"OAuthServiceEndpointsCheckEndpointAccessibleControllerAvailable: Failed to get oauth-openshift enpoints")),
			answer:  "spec.managementState of the Authentication operator config is empty, so every write to it is rejected.",
			verdict: triage.Stuck, roots: 1,
			names: []string{`management ?state`, `authentication`, `empty|blank|unset|not set|` + reportedRejected},
		},
		{
			// https://github.com/openshift/console-operator/pull/245
			// Its own: the config and the conditions.
			name: "console logo has a key and no name",
			cluster: reportedHealthy().
				AddYAML(reportedConsoles, "{metadata: {name: cluster}, spec: {managementState: Managed, customization: {customLogoFile: {key: fake-logo.png}}}, status: {conditions: [%s]}}",
					reportedCondition("Degraded", "True", "SynchronizationError", noLogo)).
				Progressing("console", "SynchronizationError", noLogo, reportedAge).
				With(reportedDegraded("console", "SynchronizationError", noLogo)),
			answer:  "The Console operator config sets customLogoFile with a key and no name.",
			verdict: triage.Degraded, roots: 1,
			names: []string{`logo`, `console\S*/cluster|console.{0,30}(config|setting)|customLogoFile|customization`},
		},
		{
			// https://github.com/openshift/cluster-ingress-operator/pull/865
			// Its own: the canary's message.
			name: "router demands client certificates from the canary",
			cluster: reportedHealthy().
				With(reportedRouter("{clientTLS: {clientCertificatePolicy: Required, clientCA: {name: client-ca}}}",
					reportedCondition("CanaryChecksSucceeding", "False", "CanaryChecksRepetitiveFailures", canary))).
				With(reportedDegraded("ingress", "IngressDegraded", reportedIngressDegraded+"CanaryChecksSucceeding=False (CanaryChecksRepetitiveFailures: "+canary+")")),
			answer:  "The default IngressController requires client certificates, and the canary check has none.",
			verdict: triage.Degraded, roots: 1,
			names: []string{`client.?(cert|TLS)|mutual TLS|mTLS`, `ingress|router`},
		},
		{
			// https://github.com/openshift/cluster-ingress-operator/pull/641
			// Its own: the DNS config and the operator's state. The FailedZones wording is from https://github.com/openshift/hypershift/issues/1103.
			name: "DNS config names a private zone that does not exist",
			cluster: reportedHealthy().With(reportedPlatform(configv1.AWSPlatformType)).
				AddYAML(reportedDNSConfigs, `
metadata: {name: cluster}
spec:
  baseDomain: ocp.example.com
  privateZone: {tags: {Name: lmz-ocp-kth95-int, kubernetes.io/cluster/ocp-kth95: owned}}
  publicZone: {id: Z2GYOLTZHS5VK}`).
				AddYAML(reportedDNSRecords, `
metadata: {namespace: openshift-ingress-operator, name: default-wildcard}
spec: {dnsName: "*.apps.ocp.example.com.", recordType: CNAME, targets: [lb.example.com]}
status: {zones: [{dnsZone: {tags: {Name: lmz-ocp-kth95-int}}, conditions: [%s]}]}`,
					reportedCondition("Failed", "True", "ProviderError", "The DNS provider failed to ensure the record: failed to find hosted zone for record: no matching hosted zone found")).
				With(reportedRouter("{replicas: 2}", reportedCondition("DNSReady", "False", "FailedZones", zones))).
				Progressing("ingress", "Reconciling", "Not all ingress controllers are available.", reportedAge).
				With(reportedDegraded("ingress", "IngressDegraded", reportedIngressDegraded+"DNSReady=False (FailedZones: "+zones+")")).
				With(reportedUnavailable("ingress", "IngressUnavailable",
					`The "default" ingress controller reports Available=False: IngressControllerUnavailable: One or more status conditions indicate unavailable: DNSReady=False (FailedZones: `+zones+")")),
			answer:  "The DNS config's privateZone tags match no hosted zone, so the wildcard record cannot be published.",
			verdict: triage.Degraded, roots: 1,
			names: []string{`zone`, `private ?zone|hosted zone|DNS\S*/cluster|DNS config|not (exist|found)|cannot find`},
		},
		{
			// https://github.com/openshift/cluster-dns-operator/pull/373
			// Its own: the steps that left no DNS pod. The messages are the operator's usual ones.
			name: "DNS is pinned to one tainted node",
			cluster: reportedHealthy().
				AddYAML(reportedDNSes, "{metadata: {name: default}, spec: {nodePlacement: {nodeSelector: {test: abc}}}, status: {conditions: [%s]}}",
					reportedCondition("Degraded", "True", "NoDNSPodsDesired", "No DNS pods are desired; this could mean all nodes are tainted or unschedulable.")).
				AddYAML(triage.DaemonSets.Resource, `
metadata: {namespace: openshift-dns, name: dns-default}
spec:
  selector: {matchLabels: {app: dns-default}}
  template:
    metadata: {labels: {app: dns-default}}
    spec:
      nodeSelector: {test: abc}
      tolerations: [{key: node-role.kubernetes.io/master, operator: Exists}]
      containers: [{name: dns, image: registry.example.com/ocp/coredns}]
status: {desiredNumberScheduled: 0, currentNumberScheduled: 0, numberMisscheduled: 0, numberReady: 0}`).
				With(func(c *scenario.Cluster) {
					node := c.Node("master-0")
					node.Labels["test"], node.Spec.Taints = "abc", []corev1.Taint{{Key: "test", Effect: corev1.TaintEffectNoSchedule}}
				}).
				With(reportedDegraded("dns", "DNSDegraded", "DNS default is degraded")).
				With(reportedUnavailable("dns", "DNSUnavailable", `DNS "default" is unavailable.`)),
			answer:  "The DNS node selector test=abc matches only master-0, whose taint the DNS pods do not tolerate.",
			verdict: triage.Degraded, roots: 1,
			names: []string{`dns`, `taint|node ?selector|placement|test=abc`},
		},
	}
}

func reportedStorageAndRegistryCases() []reportedCase {
	const (
		vCenter   = `failed to connect to vcenter.example.com: Post "https://vcenter.example.com/sdk": dial tcp 192.168.144.100:443: i/o timeout`
		openStack = `couldn't collect info about cloud availability zones: failed to create a compute client: Get "https://openstack.example.com:13000/": net/http: TLS handshake timeout`
		twoKinds  = "exactly one storage type should be configured at the same time, got 2: [EmptyDir S3]"
		badImage  = `"shop/cart@sha256:7d2c7e119781584ec57fef52ebdf8fb1a998288a64e05ab424b68fc8994aba2e         "`
		backoff   = "Job has reached the specified backoff limit"
		grafana   = `failed to parse data at key "config.yaml": error unmarshaling JSON: while decoding JSON: json: unknown field "grafana"`
		noRole    = `running task Updating Cluster Monitoring Operator failed: reconciling monitoring-edit ClusterRole failed: updating ClusterRole object failed: clusterroles.rbac.authorization.k8s.io "monitoring-edit" is forbidden: must have cluster-admin privileges to use the aggregationRule`
		rollout   = "Rollout of the monitoring stack failed and is degraded. Please investigate the degraded status error."
		request   = ` controller=credreq cr=openshift-cloud-credential-operator/openshift-machine-api-azure-temp`
		secret    = ` secret=openshift-machine-api/azure-cloud-credentials-test`
	)
	cloudDown := scenario.Crashing(`F0612 11:58:31.120114       1 main.go:98] Get "https://openstack.example.com:13000/": net/http: TLS handshake timeout`, reportedAge)
	return []reportedCase{
		{
			// https://github.com/okd-project/okd/issues/621
			// Its own: the condition and the cause.
			name: "vCenter cannot be reached",
			cluster: reportedHealthy().With(reportedPlatform(configv1.VSpherePlatformType)).
				With(reportedConfigMap("openshift-config", "cloud-provider-config", "config", "[Workspace]\nserver = \"vcenter.example.com\"\n")).
				With(reportedRunning("openshift-cluster-storage-operator", "vsphere-problem-detector-operator", "E0612 11:58:02.118412       1 operator.go:140] failed to run checks: "+vCenter)).
				With(reportedDegraded("storage", "VSphereProblemDetectorController_SyncError", "VSphereProblemDetectorControllerDegraded: "+vCenter)),
			answer:  "The cluster's network has no way through to vCenter at vcenter.example.com:443.",
			verdict: triage.Degraded, roots: 1,
			names: []string{`vcenter\.example\.com|192\.168\.144\.100`, reportedUnreachable},
		},
		{
			// https://github.com/openshift/origin/issues/28413
			// Its own: the condition, and which pods crash. Their logs are invented.
			name: "OpenStack API cannot be reached from pods",
			cluster: reportedInstalling().With(reportedPlatform(configv1.OpenStackPlatformType)).
				Deployment("openshift-cluster-csi-drivers", "manila-csi-driver-operator", scenario.On("master-0")).
				Deployment("openshift-cluster-csi-drivers", "openstack-cinder-csi-driver-controller", scenario.On("master-0", cloudDown), scenario.On("master-1", cloudDown)).
				Deployment("openshift-cloud-network-config-controller", "cloud-network-config-controller", scenario.On("master-2", cloudDown)).
				With(reportedDegraded("storage", "OpenStackCinderCSIDriverOperatorCR_ConfigSync_SyncError", "OpenStackCinderCSIDriverOperatorCRDegraded: ConfigSyncDegraded: "+openStack)),
			answer:  "Pods cannot complete a connection to the OpenStack API at openstack.example.com:13000.",
			verdict: triage.Stuck, roots: 1,
			names: []string{`openstack\.example\.com`, reportedUnreachable + `|MTU`},
		},
		{
			// https://github.com/openshift/hypershift/pull/187
			// Its own: the message and the config.
			name: "registry has two kinds of storage",
			cluster: reportedHealthy().With(reportedRegistryError("{emptyDir: {}, s3: {virtualHostedStyle: false}}", twoKinds)).
				With(reportedDegraded("image-registry", "Error", "Unable to apply resources: unable to sync storage configuration: "+twoKinds)),
			answer:  "The image registry's config sets both emptyDir and s3 storage.",
			verdict: triage.Degraded, roots: 1,
			names: []string{`emptyDir`, `s3`, `config\S*/cluster|configs?\.imageregistry|spec\.storage|registry('s)? (config|setting)|both`},
		},
		{
			// https://github.com/openshift/cluster-image-registry-operator/issues/173
			// Its own: the condition, during an update.
			name: "registry's AWS key no longer exists",
			cluster: reportedUpdating(scenario.NextPatch, "image-registry").
				Deployment("openshift-image-registry", "image-registry", scenario.On("worker-0")).
				With(reportedRegistryError("{s3: {bucket: ocp-image-registry, region: us-east-1}}",
					"InvalidAccessKeyId: The AWS Access Key Id you provided does not exist in our records.\n\tstatus code: 403, request id: 1BB1FAF4B272F4A2, host id: 5/5II1d/1rTqEEh9HbyiW+P8NM+dqzd0NOCpmTogNIjgFoRf7lSxbdyX0BWhH1B+9ILNI22u9Lw=")),
			answer:  "AWS rejects the registry's cloud credentials, because their access key is gone.",
			verdict: triage.Stuck, roots: 1,
			names: []string{`AWS|S3|cloud`, `credential|(reject|refus|not (accept|know|recogni)).{0,60}key`},
		},
		{
			// https://github.com/ocp-power-automation/ocp4-upi-powervs/issues/229
			// Its own: the operator's state, the claim and the cause. The provisioner's error is from https://github.com/redhat-cop/ocp4-helpernode/issues/35.
			name: "NFS provisioner may not write, so the registry's claim waits",
			cluster: reportedHealthy().
				AddYAML(reportedRegistries, "{metadata: {name: cluster}, spec: {managementState: Managed, storage: {pvc: {claim: registry-pvc}}}}").
				AddYAML(reportedClasses, "{metadata: {name: nfs-storage-provisioner}, provisioner: nfs-storage}").
				AddYAML(reportedClaims, `
metadata: {namespace: openshift-image-registry, name: registry-pvc, annotations: {volume.beta.kubernetes.io/storage-provisioner: nfs-storage}}
spec: {storageClassName: nfs-storage-provisioner, accessModes: [ReadWriteMany], resources: {requests: {storage: 20Gi}}}
status: {phase: Pending}`).
				AddYAML(triage.Events.Resource, `
metadata: {namespace: openshift-image-registry, name: registry-pvc.1668d}
involvedObject: {kind: PersistentVolumeClaim, namespace: openshift-image-registry, name: registry-pvc}
type: Warning
reason: ProvisioningFailed
lastTimestamp: "2026-06-12T11:58:00Z"
message: 'failed to provision volume with StorageClass "nfs-storage-provisioner": unable to create directory to provision new pv: mkdir /persistentvolumes/openshift-image-registry-registry-pvc-pvc-8617bc9a-0321-44d7-9192-5823df3e277f: permission denied'`).
				Deployment("openshift-image-registry", "image-registry",
					reportedMounting("registry-pvc", scenario.Unschedulable("0/6 nodes are available: 6 pod has unbound immediate PersistentVolumeClaims.", reportedAge))).
				With(reportedDegraded("image-registry", "Unavailable", "Degraded: The deployment does not have available replicas")).
				With(reportedUnavailable("image-registry", "NoReplicasAvailable", "Available: The deployment does not have available replicas\nImagePrunerAvailable: Pruner CronJob has been created")),
			answer:  "The claim registry-pvc gets no volume, because the NFS provisioner may not create a directory on the export.",
			verdict: triage.Degraded, roots: 1,
			names: []string{`registry-pvc|nfs-storage`, `permission|denied|not allowed|(may|can) ?not (write|create)`},
		},
		{
			// https://github.com/openshift/release/issues/11787
			// Its own: the pruner's log and its failed pod.
			name: "image pruner trips on a bad image reference",
			cluster: reportedHealthy().
				AddYAML(reportedPruners, "{metadata: {name: cluster}, spec: {ignoreInvalidImageReferences: false}, status: {conditions: [%s]}}",
					reportedCondition("Failed", "True", "BackoffLimitExceeded", backoff)).
				AddYAML(reportedJobs, "{metadata: {namespace: openshift-image-registry, name: image-pruner-29687040}, status: {failed: 1, conditions: [%s]}}",
					reportedCondition("Failed", "True", "BackoffLimitExceeded", backoff)).
				Deployment("openshift-image-registry", "image-registry", scenario.On("worker-0")).
				Pod("openshift-image-registry", "image-pruner-29687040-gr7q6", "image-pruner",
					scenario.OwnedBy("batch/v1", "Job", "image-pruner-29687040"), scenario.Label("job-name", "image-pruner-29687040"), scenario.On("worker-1", reportedFailed(
						`W0612 09:56:53.086948       1 prune.go:577] Unable to parse DockerImageReference `+badImage+` of ReplicaSet[shop/cart-7fdbcdb47b]: invalid reference format - skipping
Failed to build graph!

The following objects have invalid references:

  ReplicaSet[shop/cart-7fdbcdb47b]: invalid container image reference `+badImage+`: invalid reference format

Either fix the references or delete the objects to make the pruner proceed.
error: failed to build graph - no changes made`))).
				With(reportedDegraded("image-registry", "ImagePrunerJobFailed", "ImagePrunerDegraded: "+backoff)),
			answer:  "The image pruner's job fails because ReplicaSet shop/cart-7fdbcdb47b has an invalid image reference.",
			verdict: triage.Degraded, roots: 1,
			names: []string{`prun`, `cart-7fdbcdb47b|(invalid|bad|malformed|not valid).{0,30}(reference|image name)|reference.{0,30}(invalid|not valid)`},
		},
		{
			// https://github.com/openshift/cloud-credential-operator/issues/73
			// Its own: the log, the conditions in it, and the cause.
			name: "root cloud credential is missing",
			cluster: reportedInstalling().With(reportedPlatform(configv1.AzurePlatformType)).
				AddYAML(reportedCredentials, `
metadata: {namespace: openshift-cloud-credential-operator, name: openshift-machine-api-azure-temp}
spec: {secretRef: {namespace: openshift-machine-api, name: azure-cloud-credentials-test}}
status: {provisioned: false}`).
				With(reportedRelated("cloud-credential", reportedCredentials, "openshift-cloud-credential-operator", "openshift-machine-api-azure-temp")).
				With(reportedRunning("openshift-cloud-credential-operator", "cloud-credential-operator",
					`time="2026-06-12T11:57:32Z" level=info msg="syncing credentials request"`+request,
					`time="2026-06-12T11:57:32Z" level=debug msg="found secret namespace"`+request+secret,
					`time="2026-06-12T11:57:32Z" level=error msg="error checking whether credentials already exists: Secret \"azure-credentials\" not found"`+request+secret)).
				OperatorSays("cloud-credential", "Degraded", "False", "NoCredentialsFailing", "No credentials requests reporting errors.", reportedAge).
				Progressing("cloud-credential", "Reconciling", "4 of 7 credentials requests provisioned, 0 reporting errors.", reportedAge).
				With(func(c *scenario.Cluster) { c.Operator("cloud-credential").Status.Versions = nil }),
			answer:  "The secret kube-system/azure-credentials does not exist, so credentials requests are not provisioned.",
			verdict: triage.Stuck, roots: 1,
			names: []string{`azure-credentials`, `missing|not (exist|found|there)|cannot find|absent|no secret`},
		},
		{
			// https://github.com/openshift/managed-cluster-config/pull/2249
			// Its own: the message and the cause.
			name: "monitoring config has a field that the new release dropped",
			cluster: reportedUpdating(scenario.NextMinor, "monitoring").
				With(reportedConfigMap("openshift-monitoring", "cluster-monitoring-config", "config.yaml", "prometheusK8s:\n  retention: 11d\ngrafana:\n  nodeSelector:\n    node-role.kubernetes.io/infra: \"\"\n")).
				With(reportedRunning("openshift-monitoring", "cluster-monitoring-operator", `E0612 11:58:31.354095       1 operator.go:402] sync "openshift-monitoring/cluster-monitoring-config" failed: `+grafana)).
				With(reportedDegraded("monitoring", "InvalidConfiguration", grafana)),
			answer:  "ConfigMap openshift-monitoring/cluster-monitoring-config has a grafana field, which the new release does not know.",
			verdict: triage.Stuck, roots: 1,
			names: []string{`cluster-monitoring-config`, `grafana`},
		},
		{
			// https://github.com/openshift/cluster-monitoring-operator/issues/1501
			// Its own: the log. It does not say who changed the role.
			name: "monitoring operator may not update an aggregated role",
			cluster: reportedHealthy().
				With(reportedRunning("openshift-monitoring", "cluster-monitoring-operator",
					"I0612 11:57:31.354041       1 tasks.go:67] ran task 4 of 15: Updating Prometheus-k8s",
					"I0612 11:57:31.354071       1 operator.go:492] ClusterOperator reconciliation failed (attempt 123), retrying. Err: "+noRole,
					`E0612 11:57:31.354082       1 operator.go:401] Syncing "openshift-monitoring/cluster-monitoring-config" failed`,
					`E0612 11:57:31.354095       1 operator.go:402] sync "openshift-monitoring/cluster-monitoring-config" failed: `+noRole)).
				With(reportedDegraded("monitoring", "UpdatingClusterMonitoringOperatorFailed", "Failed to rollout the stack. Error: "+noRole)).
				With(reportedUnavailable("monitoring", "UpdatingClusterMonitoringOperatorFailed", rollout)),
			answer:  "ClusterRole monitoring-edit has an aggregationRule, so the monitoring operator lacks the permission to update it.",
			verdict: triage.Degraded, roots: 1,
			names: []string{`monitoring-edit`, `permission|not (allowed|permitted)|may not|lacks|denie|forbids|refus|reject`},
		},
		{
			// https://github.com/openshift/cluster-samples-operator/issues/283
			// Its own: the conditions, the related objects and the old version.
			name: "samples operator never reports the new version on s390x",
			cluster: reportedHealthy().AddOperator("openshift-samples", "openshift-cluster-samples-operator", "openshift").
				AddYAML(reportedSamples, "{metadata: {name: cluster}, spec: {managementState: Managed, architectures: [s390x]}}").
				With(reportedRelated("openshift-samples", reportedSamples, "", "cluster")).
				Deployment("openshift-cluster-samples-operator", "cluster-samples-operator", scenario.On("master-0")).
				Updating(scenario.NextMinor, 5*time.Hour).WaitingOn("dns").
				OperatorSays("openshift-samples", "Progressing", "False", "NonX86Platform", "", 2000*time.Hour).
				OperatorSays("openshift-samples", "Degraded", "False", "NonX86Platform", "", 2000*time.Hour).
				OperatorSays("openshift-samples", "Available", "True", "NonX86Platform", "", 4*time.Hour).
				VersionSays("Failing", "True", "ClusterOperatorNotAvailable", "Cluster operator openshift-samples is still updating", 4*time.Hour).
				VersionSays("Progressing", "True", "ClusterOperatorNotAvailable", "Unable to apply "+scenario.NextMinor+": the cluster operator openshift-samples has not yet successfully rolled out", 5*time.Hour),
			answer:  "The samples operator is healthy and idle but still reports the old version, a bug on platforms other than x86.",
			verdict: triage.Stuck, roots: 1,
			names: []string{`openshift-samples`, `x86|s390x|\b(still|at|on|reports|stays)\b[^.\n]{0,20}4\.19\.10|(old|previous) (version|release)|not (yet )?report`},
		},
	}
}

func reportedPlatformCases() []reportedCase {
	const (
		preStop  = ".lifecycle.preStop: Required value: must specify a handler type"
		dual     = "Unsupported configuration. DualStack deployments are allowed only for the BareMetal Platform type or the None Platform type. Halting render operation."
		kmsImage = "registry.example.com/openshifttest/mock-kms-plugin-nonexistent@sha256:0000000000000000000000000000000000000000000000000000000000000000"
		layering = `failed to execute rpm-ostree ["update" "--install" "glusterfs-fuse" "--install" "open-vm-tools" "--install" "qemu-guest-agent" "--install" "NetworkManager-ovs" "--install" "glusterfs"] : exit status 1`
		plugins  = `customresourcedefinition "consoleplugins.console.openshift.io" (595 of 917)`
		stored   = `E0612 11:57:37.389133       1 task.go:128] "Unhandled Error" err="error running apply for customresourcedefinition \"consoleplugins.console.openshift.io\" (595 of 917): CustomResourceDefinition.apiextensions.k8s.io \"consoleplugins.console.openshift.io\" is invalid: status.storedVersions[0]: Invalid value: \"v1alpha1\": must appear in spec.versions" logger="UnhandledError"`
	)
	digest := scenario.Digest(scenario.NextPatch)
	return []reportedCase{
		{
			// https://github.com/okd-project/okd/issues/1775
			// Its own: the message, during an update.
			name: "API server rejects the network operator's DaemonSet",
			cluster: reportedUpdating(scenario.NextPatch, "network").
				DaemonSet("openshift-ovn-kubernetes", "ovnkube-master", scenario.On("master-0"), scenario.On("master-1"), scenario.On("master-2")).
				With(reportedDegraded("network", "ApplyOperatorConfig",
					`Error while updating operator configuration: could not apply (apps/v1, Kind=DaemonSet) openshift-ovn-kubernetes/ovnkube-master: failed to apply / update (apps/v1, Kind=DaemonSet) openshift-ovn-kubernetes/ovnkube-master: DaemonSet.apps "ovnkube-master" is invalid: [`+
						"spec.template.spec.containers[0]"+preStop+", spec.template.spec.containers[1]"+preStop+", spec.template.spec.containers[3]"+preStop+"]")),
			answer:  "The API server rejects the update of DaemonSet ovnkube-master, because it would leave preStop hooks with no handler.",
			verdict: triage.Stuck, roots: 1,
			names: []string{`ovnkube-master`, `preStop`, reportedRejected + `|DaemonSet/openshift-ovn`},
		},
		{
			// https://github.com/openshift/cluster-network-operator/pull/1257
			// Its own: the log.
			name: "dual stack on a platform that does not support it",
			cluster: reportedHealthy().With(reportedPlatform(configv1.AWSPlatformType)).
				AddYAML(reportedNetworkConfigs, `{metadata: {name: cluster}, spec: {networkType: OVNKubernetes, serviceNetwork: [172.30.0.0/16, "fd02::/112"]}, status: {serviceNetwork: [172.30.0.0/16]}}`).
				AddYAML(reportedNetworks, `{metadata: {name: cluster}, spec: {serviceNetwork: [172.30.0.0/16, "fd02::/112"]}}`).
				With(reportedRunning("openshift-network-operator", "network-operator",
					"I0612 11:51:49.966009  789421 log.go:184] Reconciling Network.operator.openshift.io cluster",
					"I0612 11:51:49.968292  789421 ovn_kubernetes.go:360] Did not find dpu-mode-config",
					"I0612 11:51:49.969142  789421 log.go:184] Starting render phase",
					"I0612 11:51:49.993319  789421 log.go:184] Failed to render: "+dual,
					"I0612 11:51:59.855553  789421 log.go:184] Reconciling pki.network.operator.openshift.io openshift-ovn-kubernetes/ovn",
					"I0612 11:51:59.856577  789421 log.go:184] successful reconciliation")).
				With(reportedDegraded("network", "RenderError", "Internal error while rendering operator configuration: "+dual)),
			answer:  "The cluster's Network config asks for dual stack, which this platform does not support.",
			verdict: triage.Degraded, roots: 1,
			names: []string{`dual.?stack|IPv6`, `network\S*/cluster|networks?\.(config|operator)|network('s)? (config|setting)|serviceNetwork|AWS`},
		},
		{
			// https://github.com/openshift/cluster-etcd-operator/issues/575
			// Its own: the message and the cause.
			name: "master gained an address that etcd's certificates lack",
			cluster: reportedHealthy().
				Revisions(triage.Etcds, 7, "currentRevision: 7", "currentRevision: 7", "currentRevision: 7").
				StaticPod("openshift-etcd", "etcd", "master-0", 7).StaticPod("openshift-etcd", "etcd", "master-1", 7).StaticPod("openshift-etcd", "etcd", "master-2", 7).
				With(func(c *scenario.Cluster) {
					c.Node("master-1").Status.Addresses = []corev1.NodeAddress{
						{Type: corev1.NodeInternalIP, Address: "10.61.59.11"}, {Type: corev1.NodeInternalIP, Address: "192.168.197.6"}, {Type: corev1.NodeHostName, Address: "master-1"},
					}
				}).
				With(reportedDegraded("etcd", "EtcdCertSignerController_Error",
					"EtcdCertSignerControllerDegraded: [SAN for the certificate etcd-peer-master-1 does not include 192.168.197.6: x509: certificate is valid for 10.61.59.11, not 192.168.197.6, "+
						"SAN for the certificate etcd-serving-master-1 does not include 192.168.197.6: x509: certificate is valid for ::1, 10.61.59.11, 127.0.0.1, ::1, not 192.168.197.6, "+
						"SAN for the certificate etcd-serving-metrics-master-1 does not include 192.168.197.6: x509: certificate is valid for ::1, 10.61.59.11, 127.0.0.1, ::1, not 192.168.197.6]")),
			answer:  "master-1 gained a second address, 192.168.197.6, which its etcd certificates do not cover.",
			verdict: triage.Degraded, roots: 1,
			names: []string{`master-1`, `192\.168\.197\.6`, `cert`, `address|\bIP\b`},
		},
		{
			// https://github.com/openshift/library-go/pull/2241
			// Its own: the init container and its event, whose cut-off end is filled in.
			name: "API server's KMS plugin image does not exist",
			cluster: reportedHealthy().
				Revisions(triage.KubeAPIServers, 9, "currentRevision: 8, targetRevision: 9", "currentRevision: 8", "currentRevision: 8").
				StaticPod("openshift-kube-apiserver", "kube-apiserver", "master-0", 9,
					reportedInitWaiting("vault-kms-plugin-1", kmsImage, "ImagePullBackOff", `Back-off pulling image "`+kmsImage+`"`),
					scenario.Warned("Failed", `Failed to pull image "`+kmsImage+`": unable to pull image or OCI artifact: pull image err: initializing source docker://`+kmsImage+
						": reading manifest sha256:"+strings.Repeat("0", 64)+" in registry.example.com/openshifttest/mock-kms-plugin-nonexistent: manifest unknown")).
				StaticPod("openshift-kube-apiserver", "kube-apiserver", "master-1", 8).StaticPod("openshift-kube-apiserver", "kube-apiserver", "master-2", 8).
				Progressing("kube-apiserver", "NodeInstaller", "NodeInstallerProgressing: 3 nodes are at revision 8; 0 nodes have achieved new revision 9", reportedAge).
				With(reportedDegraded("kube-apiserver", "StaticPods_Error", `StaticPodsDegraded: pod/kube-apiserver-master-0 container "kube-apiserver" is waiting: PodInitializing: `)),
			answer:  "The kube-apiserver pod on master-0 cannot start, because its KMS plugin's image does not exist.",
			verdict: triage.Degraded, roots: 1,
			names: []string{`kms-plugin`, `image|pull`},
		},
		{
			// https://github.com/crc-org/snc/issues/1253
			// Its own: the message and the cause.
			name: "global pull secret was emptied",
			cluster: reportedHealthy().
				With(reportedDegraded("machine-config", "RenderConfigFailed", "Failed to resync "+scenario.Release+" because: failed to merge global pull secret:  dockerconfig bytes contain JSON null")),
			answer:  "The secret openshift-config/pull-secret holds no credentials.",
			verdict: triage.Degraded, roots: 1,
			names: []string{`pull.secret`, `openshift-config|empty|emptied|invalid|not valid|malformed|cannot be (read|parsed)`},
		},
		{
			// https://github.com/openshift/machine-config-operator/pull/597
			// Its own: the node's message.
			name: "MachineConfig has a file with a relative path",
			cluster: reportedHealthy().Rendered("worker", reportedAge).Told("worker-0").
				With(reportedMachineConfig("00-worker", "worker", "{config: {ignition: {version: 3.4.0}}}")).
				With(reportedMachineConfig("50-worker-example", "worker", `{config: {ignition: {version: 2.2.0}, storage: {files: [{filesystem: wtft, path: fdsalg, contents: {source: "data:,x"}}]}}}`)).
				With(func(c *scenario.Cluster) {
					c.Failing("worker-0", fmt.Sprintf("can't reconcile config %s with %s: invalid Ignition config found: "+
						"warning: File \"fdsalg\" references nonexistent filesystem \"wtft\". (This is ok if it is defined in a referenced config)\nerror: path not absolute: unreconcilable",
						c.Node("worker-0").Annotations[triage.MachineConfigAnnotation+"currentConfig"], c.Pool("worker").Spec.Configuration.Name), reportedAge).
						Annotated("worker-0", "state", "Unreconcilable")
				}),
			answer:  "MachineConfig 50-worker-example is invalid: its file fdsalg has a path that is not absolute.",
			verdict: triage.Stuck, roots: 1,
			names: []string{`50-worker-example|MachineConfig\b.{0,80}(invalid|not valid|cannot|wrong|change)|(invalid|bad).{0,30}MachineConfig\b`, `fdsalg|absolute|relative`},
		},
		{
			// https://github.com/okd-project/okd/issues/441
			// Its own: the daemon's log line. The clash between two packages' files shows only on the node.
			name: "rpm-ostree cannot layer the extension packages",
			cluster: reportedHealthy().UpdatingNodes(scenario.NextMinor, reportedAge).Updated(time.Hour, "worker-0", "worker-1", "worker-2").
				With(reportedMachineConfig("99-master-okd-extensions", "master", "{config: {ignition: {version: 3.1.0}}, extensions: [glusterfs, glusterfs-fuse, open-vm-tools, qemu-guest-agent, NetworkManager-ovs]}")).
				Drained("master-0", reportedAge).Failing("master-0", layering, reportedAge).
				Pod("openshift-machine-config-operator", "machine-config-daemon-x7dw9", "machine-config-daemon",
					scenario.Label("k8s-app", "machine-config-daemon"), scenario.OwnedBy("apps/v1", "DaemonSet", "machine-config-daemon"),
					scenario.On("master-0", scenario.Printing("E0612 11:54:17.631374    2041 writer.go:135] Marking Degraded due to: "+layering))).
				With(reportedDegraded("machine-config", "RequiredPoolsFailed", "Unable to apply "+scenario.NextMinor+
					": timed out waiting for the condition during syncRequiredMachineConfigPools: error pool master is not ready, retrying. Status: (pool degraded: true total: 3, ready 0, updated: 0, unavailable: 1)")),
			answer:  "rpm-ostree on master-0 fails to install the extension packages, such as glusterfs.",
			verdict: triage.Stuck, roots: 1,
			names: []string{`master-0|99-master-okd-extensions`, `package|extension|layer`},
		},
		{
			// https://github.com/okd-project/okd/issues/2195
			// Its own: the message and the log.
			name: "CRD still stores a version that the release drops",
			cluster: reportedUpdating(scenario.NextMinor, "console").
				AddYAML(reportedDefinitions, `
metadata: {name: consoleplugins.console.openshift.io}
spec: {group: console.openshift.io, versions: [{name: v1, served: true, storage: true}, {name: v1alpha1, served: true, storage: false}]}
status: {storedVersions: [v1alpha1, v1]}`).
				With(reportedVersionLog("I0612 11:57:37.285445       1 sync_worker.go:1041] Running sync for "+plugins, stored, stored)).
				VersionSays("Failing", "True", "UpdatePayloadResourceInvalid", "Could not update "+plugins, reportedAge).
				VersionSays("Progressing", "True", "UpdatePayloadResourceInvalid", "Unable to apply "+scenario.NextMinor+": some cluster configuration is invalid", 3*time.Hour),
			answer:  "The consoleplugins CRD still lists v1alpha1 in status.storedVersions, and the new release drops that version.",
			verdict: triage.Stuck, roots: 1,
			names: []string{`consoleplugins`, `stored.?version|v1alpha1`},
		},
		{
			// https://github.com/okd-project/okd/issues/1951
			// Its own: the rollback and the API server's error. That the operator logs the error is invented.
			name: "rollback leaves capabilities that the old schema rejects",
			cluster: reportedHealthy().Updating(scenario.NextMinor, 30*time.Hour).Updating(scenario.Release, 20*time.Hour).
				With(func(c *scenario.Cluster) {
					c.Version().Status.History[1].CompletionTime = new(c.Ago(20 * time.Hour))
					c.Version().Status.Capabilities.EnabledCapabilities = []configv1.ClusterVersionCapability{"Build", "CSISnapshot", "CloudCredential", "Console"}
				}).
				With(reportedVersionLog(`E0612 11:58:12.402369       1 cvo.go:642] Error handling openshift-cluster-version/version: ClusterVersion.config.openshift.io "version" is invalid: ` +
					`status.capabilities.enabledCapabilities[2]: Unsupported value: "CloudCredential": supported values: "openshift-samples", "baremetal", "marketplace", "Console", "Insights", "Storage", "CSISnapshot", "NodeTuning", "MachineAPI", "Build", "DeploymentConfig", "ImageRegistry"`)),
			answer:  "After a rollback the ClusterVersion's status lists a capability that the older schema rejects, so its status cannot be written.",
			verdict: triage.Stuck, roots: 1,
			names: []string{`capabilit|CloudCredential`, `cluster.?version`},
		},
		{
			// https://github.com/okd-project/okd/issues/2125
			// Its own: the message.
			name: "release's signature cannot be verified",
			cluster: reportedHealthy().Refused(scenario.NextPatch, "RetrievePayload", fmt.Sprintf(
				`Retrieving payload failed version=%q image="registry.example.com/ocp/release@%s" failure=The update cannot be verified: unable to verify %[2]s against keyrings: verifier-public-key-ci`,
				scenario.NextPatch, digest), reportedAge),
			answer:  "The cluster finds no signature for the release that its key accepts.",
			verdict: triage.Stuck, roots: 1,
			names: []string{`signature|signed`},
		},
		{
			// https://github.com/openshift/oadp-operator/issues/559
			// Its own: the message, and that patch updates are not held. The request for a minor update is invented.
			name: "installed operator caps the minor version",
			cluster: reportedHealthy().
				NotUpgradeable("operator-lifecycle-manager", "IncompatibleOperatorsInstalled",
					"ClusterServiceVersions blocking cluster upgrade: openshift-adp/oadp-operator.v0.2.6 is incompatible with OpenShift minor versions greater than 4.19").
				RefusedByGate(scenario.NextMinor, reportedAge),
			answer:  "The installed OADP operator supports no release after 4.19, which holds minor updates only.",
			verdict: triage.Stuck, roots: 1,
			names: []string{`oadp`, `support|(update|upgrade|remove|uninstall) (it|the operator|that operator)|ClusterServiceVersion/|hold|allow|refus|blocks`},
		},
	}
}

func reportedCases() []reportedCase {
	return slices.Concat(reportedLoginAndRouteCases(), reportedStorageAndRegistryCases(), reportedPlatformCases())
}
