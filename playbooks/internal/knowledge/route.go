package knowledge

import "github.com/upgradebot/upgradebot/playbooks/internal/kinds"

// routeRows are about the operators behind logins, the console and routes.
var routeRows = []Row{
	{
		Operators: of("authentication"), When: when(`failed to apply IDP`),
		Settings: at(cluster(kinds.OAuth, "spec.identityProviders")),
		Means:    "An identity provider does not work",
		Advice:   "Mend that provider, or correct or remove its entry. For a private CA, name a ConfigMap in the entry's ca field.",
		Sample:   `OAuthServerConfigObservation_Error: OAuthServerConfigObservationDegraded: failed to apply IDP sso config: dial tcp 192.0.2.7:443: connect: connection refused`,
	},
	{
		Operators: of("authentication"), When: when(`OAuthServerConfigObservation.*error validating (?:secret|configMap)`, `OAuthConfigSync`),
		Settings: at(cluster(kinds.OAuth, "spec.identityProviders")),
		Means:    "An identity provider's Secret or ConfigMap is not usable",
		Advice:   "Correct that object in openshift-config, or remove the provider that names it.",
		Sample:   `OAuthServerConfigObservation_Error: OAuthServerConfigObservationDegraded: error validating secret openshift-config/htpass: missing required key: "htpasswd"`,
	},
	{
		Operators: of("authentication"), When: when(`RouterCerts.*(?:Invalid|Malformed|could not validate|x509)`),
		Settings: at(defaultIngress("spec.defaultCertificate")),
		Means:    "The ingress certificate is not usable",
		Advice:   "Put a certificate for the wildcard domain, with its whole chain, in the Secret that this field names in openshift-ingress. The Secret in the message is only a copy.",
		Sample:   `RouterCerts_InvalidServerCertRouterCerts: RouterCertsDegraded: secret/v4-0-config-system-router-certs.spec.data[apps.example.com] -n openshift-authentication: certificate could not validate route hostname oauth-openshift.apps.example.com: x509: certificate signed by unknown authority`,
	},
	{
		Operators: of("authentication"), When: when(`RouterCerts`, `RouteStatus_`, `IngressConfig`), Passes: true, Needs: of("ingress"),
		Sample: `RouterCerts_NoRouterCertSecret: RouterCertsDegraded: secret/v4-0-config-system-router-certs -n openshift-authentication: could not be retrieved`,
	},
	{
		Operators: of("authentication"), When: when(`CustomRouteController`),
		Settings: at(cluster(kinds.Ingress, "spec.componentRoutes")),
		Means:    "The custom host or certificate of the OAuth route is not usable",
		Advice:   "Correct hostname and servingCertKeyPairSecret in the entry oauth-openshift, or remove the entry.",
		Sample:   `CustomRouteController_SyncError: CustomRouteControllerDegraded: error validating custom route configuration: hostname is not valid`,
	},
	{
		Operators: of("authentication"), When: when(`ProxyConfigController.*(?:found|but succeeded|not found) .*(?:NO_PROXY|proxy)`),
		Settings: at(cluster(kinds.Proxy, "spec.noProxy")),
		Means:    "The proxy settings send the OAuth route the wrong way",
		Advice:   "List the apps domain here if the cluster reaches it directly, and take it out if only the proxy does.",
		Sample:   `ProxyConfigController_SyncError: ProxyConfigControllerDegraded: failed to reach endpoint("https://oauth-openshift.apps.example.com/healthz") found in NO_PROXY(".example.com") with error: EOF`,
	},
	{
		Operators: of("authentication"), When: when(`ExternalOIDC`),
		Settings: at(cluster(kinds.Authentication, "spec.oidcProviders")),
		Means:    "The external OIDC provider is not usable",
		Advice:   "Correct its issuer, CA or claim mappings.",
		Sample:   `ExternalOIDCController_SyncError: ExternalOIDCControllerDegraded: auth config validation failed: could not validate IDP URL using CA cert`,
	},
	{
		Operators: of("authentication"), When: when(`ReadyIngressNodes`), Passes: true, Needs: of("ingress"),
		Means:  "No node can run the routers, which logins need",
		Advice: "Bring up a worker, and approve its certificate requests. On a cluster without workers, make the masters schedulable.",
		Sample: `ReadyIngressNodes_NoReadyIngressNodes: ReadyIngressNodesAvailable: Authentication requires functional ingress which requires at least one schedulable and ready node. Got 0 worker nodes, 3 master nodes, 0 custom target nodes (none are schedulable or ready for ingress pods).`,
	},
	{
		Operators: of("authentication"), When: when(`OAuthServerRoute`, `ProxyConfigController`, `RouteHealth`, `OAuthRouteCheck`), Passes: true, Needs: of("ingress"),
		Means:  "The cluster's routes do not work from inside it",
		Advice: "Check the wildcard DNS record of the apps domain, the load balancer in front of the routers, and that the cluster's own nodes can reach it.",
		Sample: `OAuthServerRouteEndpointAccessibleController_SyncError: OAuthServerRouteEndpointAccessibleControllerDegraded: Get "https://oauth-openshift.apps.example.com/healthz": EOF`,
	},
	{
		Operators: of("authentication"), When: when(`WellKnown`), Passes: true, Needs: of("kube-apiserver"),
		Sample: `WellKnown_NotReady: WellKnownAvailable: The well-known endpoint is not yet available: need at least 3 kube-apiservers, got 2`,
	},
	{
		Operators: of("authentication"), When: when(`OAuthServerService`, `OAuthServiceEndpoints`, `OAuthServiceCheck`, `IngressState`, `OAuthServerDeployment`, `OAuthClientsController`, `OAuthVersion`), Passes: true, Needs: of("ingress"),
		Follow: at(in(kinds.Deployment, "openshift-authentication", "oauth-openshift")),
		Sample: `IngressStateEndpoints_MissingSubsets: IngressStateEndpointsDegraded: No subsets found for the endpoints of oauth-server`,
	},
	{
		Operators: of("console"), When: when(`RouteSync\w*_(?:InvalidCustom|FailedCustomTLS)`, `custom route`),
		Settings: at(cluster(kinds.Ingress, "spec.componentRoutes"), cluster(kinds.ConsoleOperator, "spec.route")),
		Means:    "The console's custom route is not usable",
		Advice:   "Give its entry a servingCertKeyPairSecret with a valid tls.crt and tls.key in openshift-config, or remove the entry. A host outside the apps domain needs its own certificate.",
		Sample:   `ConsoleCustomRouteSync_InvalidCustomRouteConfig: ConsoleCustomRouteSyncDegraded: secret reference for custom route TLS secret is not defined`,
	},
	{
		Operators: of("console"), When: when(`CustomLogo`),
		Settings: at(cluster(kinds.ConsoleOperator, "spec.customization")),
		Means:    "The console's custom logo is not usable",
		Advice:   "Create the ConfigMap and key that it names in openshift-config, or remove the logo.",
		Sample:   `CustomLogoSync_FailedGet: CustomLogoSyncDegraded: custom logo file exists but no image provided`,
	},
	{
		Operators: of("console"), When: when(`OIDCProviderTrustedAuthority`, `OAuthClientSecretSync.*oidc`),
		Settings: at(cluster(kinds.Authentication, "spec.oidcProviders")),
		Means:    "The console's OIDC client is not usable",
		Advice:   "Create the client's Secret or CA ConfigMap in openshift-config.",
		Sample:   `OIDCProviderTrustedAuthorityConfigGet_FailedGet: OIDCProviderTrustedAuthorityConfigGetDegraded: configmap "oidc-ca" not found`,
	},
	{
		Operators: of("console"), When: when(`FailedAdmit`, `RouteNotAdmitted`, `not admitted`, `not available at canonical host`, `no ingress for host`), Passes: true, Needs: of("ingress"),
		Means:  "No router admits the console's route",
		Advice: "Make sure that the routeSelector and namespaceSelector of the default IngressController take in the platform's routes.",
		Sample: `ConsoleDefaultRouteSync_FailedAdmitDefaultRoute: ConsoleDefaultRouteSyncDegraded: no ingress for host console-openshift-console.apps.example.com in route console in namespace openshift-console`,
	},
	{
		Operators: of("console"), When: when(`RouteHealth`), Passes: true, Needs: of("ingress"),
		Means:  "The cluster's routes do not work from inside it",
		Advice: "Check the wildcard DNS record of the apps domain, the load balancer in front of the routers, and that the cluster's own nodes can reach it.",
		Sample: `RouteHealth_FailedGet: RouteHealthDegraded: failed to GET route (https://console-openshift-console.apps.example.com): Get "https://console-openshift-console.apps.example.com": EOF`,
	},
	{
		Operators: of("console"), When: when(`OAuthClient`, `OAuth issuer`, `oauth-openshift`), Passes: true, Needs: of("authentication"),
		Sample: `OAuthClientSync_FailedRegister: OAuthClientSyncDegraded: the server is currently unable to handle the request (get oauthclients.oauth.openshift.io console)`,
	},
	{
		Operators: of("console"), When: when(`InsufficientReplicas`, `SyncLoopRefresh`), Passes: true,
		Follow: at(in(kinds.Deployment, "openshift-console", "console")),
		Sample: `Deployment_InsufficientReplicas: DeploymentAvailable: 0 replicas available for console deployment`,
	},
	{
		Operators: of("ingress"), When: when(`LoadBalancerReady=False`), Needs: of("cloud-controller-manager"),
		Follow: at(in(kinds.Service, "openshift-ingress", "router-default")),
		Means:  "The routers get no load balancer",
		Advice: "Check the cloud account's quota, subnet tags and permissions. On a platform without load balancers, use another endpointPublishingStrategy.",
		Sample: `IngressDegraded: LoadBalancerReady=False (LoadBalancerPending: The LoadBalancer service is pending)`,
	},
	{
		Operators: of("ingress"), When: when(`DNSReady=False`), Needs: of("cloud-credential"),
		Follow:   at(in(kinds.DNSRecord, "openshift-ingress-operator", "default-wildcard")),
		Settings: at(cluster(kinds.DNS, "spec")),
		Means:    "The wildcard DNS record is not published",
		Advice:   "Check that these zones exist, and that the ingress operator's cloud credentials may write to them.",
		Sample:   `IngressDegraded: DNSReady=False (FailedZones: The record failed to provision in some zones: [{Z1 map[]}])`,
	},
	{
		Operators: of("ingress"), When: when(`CanaryRouteNotAdmitted`), Passes: true,
		Means:  "The default router does not admit the canary route",
		Advice: "Make sure that the routeSelector and namespaceSelector of the default IngressController take in openshift-ingress-canary.",
		Sample: `IngressDegraded: CanaryChecksSucceeding=Unknown (CanaryRouteNotAdmitted: Canary route is not admitted by the default ingress controller)`,
	},
	{
		Operators: of("ingress"), When: when(`CanaryChecks`), Passes: true,
		Means:  "The cluster's routes do not work from inside it",
		Advice: "Check the wildcard DNS record of the apps domain, the load balancer in front of the routers, and that the cluster's own nodes can reach it.",
		Sample: `IngressDegraded: CanaryChecksSucceeding=False (CanaryChecksRepetitiveFailures: Canary route checks for the default ingress controller are failing)`,
	},
	{
		Operators: of("ingress"), When: when(`Admitted=False`),
		Settings: at(defaultIngress("spec")),
		Means:    "The IngressController's spec is not accepted",
		Advice:   "Correct the field that the message names.",
		Sample:   `IngressDegraded: Admitted=False (Invalid: conflicts with: other)`,
	},
	{
		Operators: of("ingress"), When: when(`GatewayAPI`),
		Means:  "Gateway API definitions that OpenShift does not manage are installed",
		Advice: "Remove the CustomResourceDefinitions or the service mesh Subscription that the message names.",
		Sample: `GatewayAPICRDsDegraded: Unmanaged Gateway API CRDs found: tcproutes.gateway.networking.k8s.io`,
	},
	{
		Operators: of("ingress"), When: when(`Deployment\w*Available=False`, `PodsScheduled=False`), Passes: true,
		Follow: at(in(kinds.Deployment, "openshift-ingress", "router-default")),
		Sample: `IngressUnavailable: DeploymentAvailable=False (DeploymentUnavailable: The deployment has Available status condition set to False)`,
	},
	{
		Operators: of("ingress"), When: when(`^router-default .*(?:no node has the label|does not tolerate the taint)`), OfPod: true,
		Settings: at(defaultIngress("spec.nodePlacement")),
		Means:    "The routers' placement fits no node",
		Advice:   "Label or untaint the nodes that should run them, or correct the placement.",
		Sample:   `router-default cannot be scheduled: no node has the label node-role.kubernetes.io/infra`,
	},
}

func defaultIngress(field string) Target {
	return Target{Kind: kinds.IngressController, Namespace: "openshift-ingress-operator", Name: "default", Field: field}
}
