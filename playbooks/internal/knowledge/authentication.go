package knowledge

import "github.com/upgradebot/upgradebot/playbooks/internal/kinds"

// authenticationRows are about logins.
var authenticationRows = []Row{
	{
		Operators: of("authentication"), When: when(`failed to apply IDP`),
		Settings: at(cluster(kinds.OAuth, "spec.identityProviders")),
		Means:    "An identity provider does not work",
		Advice:   "Mend that provider, or correct its entry. For a private CA, name a ConfigMap in the entry's ca field. Removing the entry also frees the update, but its users then cannot log in.",
		Sample:   `OAuthServerConfigObservation_Error: OAuthServerConfigObservationDegraded: failed to apply IDP sso config: dial tcp 192.0.2.7:443: connect: connection refused`,
	},
	{
		Operators: of("authentication"), When: when(`ConfigObservation.*error validating (?:secret|configMap)`),
		Settings: at(cluster(kinds.OAuth, "spec.identityProviders")),
		Means:    "An identity provider's Secret or ConfigMap is not usable",
		Advice:   "Create or correct that object in openshift-config. If nobody uses the provider that names it, remove the provider.",
		Sample:   `OAuthServerConfigObservation_Error: OAuthServerConfigObservationDegraded: error validating secret openshift-config/htpass: missing required key: "htpasswd"`,
	},
	{
		Operators: of("authentication"), When: when(`^oauth-openshift .*v4-0-config-user-template`), OfPod: true,
		Settings: at(cluster(kinds.OAuth, "spec.templates")),
		Means:    "A custom login page is not usable",
		Advice:   "Its Secret in openshift-config needs a valid template under the key login.html, providers.html or errors.html. Or remove the entry.",
		Sample:   `oauth-openshift is crashing: open /var/config/user/template/secret/v4-0-config-user-template-login/login.html: no such file or directory`,
	},
	{
		Operators: of("authentication"), When: when(`^oauth-openshift .*v4-0-config-user-idp`), OfPod: true,
		Settings: at(cluster(kinds.OAuth, "spec.identityProviders")),
		Means:    "An identity provider's Secret or ConfigMap is not usable",
		Advice:   "The number after idp is the provider's place in the list, from 0. Create or correct the object that it names in openshift-config.",
		Sample:   `oauth-openshift is crashing: open /var/config/user/idp/0/secret/v4-0-config-user-idp-0-file-data/htpasswd: no such file or directory`,
	},
	{
		Operators: of("authentication"), When: when(`RouterCerts.*(?:could not validate route hostname|certificates could not be parsed|no server certificates found|x509)`),
		Settings: at(defaultIngress("spec.defaultCertificate")),
		Means:    "The ingress certificate is not usable",
		Advice:   "Put a valid certificate for the wildcard domain, with its whole chain, in the Secret that this field names in openshift-ingress. The Secret in the message is only a copy.",
		Sample:   `RouterCerts_InvalidServerCertRouterCerts: RouterCertsDegraded: secret/v4-0-config-system-router-certs.spec.data[apps.example.com] -n openshift-authentication: certificate could not validate route hostname oauth-openshift.apps.example.com: x509: certificate signed by unknown authority`,
	},
	{
		Operators: of("authentication"), When: when(`RouterCerts`, `IngressConfig`), Passes: true, Needs: of("ingress"),
		Sample: `RouterCerts_MissingRouterCertsPEM: RouterCertsDegraded: secret/v4-0-config-system-router-certs.spec.data[apps.example.com] -n openshift-authentication: not found`,
	},
	{
		Operators: of("authentication"), When: when(`custom route configuration failed verification`),
		Settings: at(cluster(kinds.Ingress, "spec.componentRoutes")),
		Means:    "The custom host or certificate of the OAuth route is not usable",
		Advice:   "Correct hostname in the entry oauth-openshift, or the Secret in openshift-config that its servingCertKeyPairSecret names.",
		Sample:   `CustomRouteController_SyncError: CustomRouteControllerDegraded: custom route configuration failed verification: [error validating secret openshift-config/login-tls: [custom route secret must include key tls.key]]`,
	},
	{
		// The operator says so only when the other way works.
		Operators: of("authentication"), When: when(`failed to reach endpoint\S+ (?:found|missing) in NO_PROXY`),
		Settings: at(cluster(kinds.Proxy, "spec.noProxy")),
		Means:    "The proxy settings send the OAuth route the wrong way",
		Advice:   "If the message says missing in NO_PROXY, add the apps domain here. If it says found, open the direct way to the routers, or take the domain out. A change of the proxy may reboot the nodes.",
		Sample:   `ProxyConfigController_SyncError: ProxyConfigControllerDegraded: failed to reach endpoint("https://oauth-openshift.apps.example.com/healthz") missing in NO_PROXY(".cluster.local,.svc") with error: Get "https://oauth-openshift.apps.example.com/healthz": Forbidden`,
	},
	{
		Operators: of("authentication"), When: when(`ExternalOIDC.*(?:issuer|claim|CEL expression|discovery URL|IDP URL|for provider|validation failed)`),
		Settings: at(cluster(kinds.Authentication, "spec.oidcProviders")),
		Means:    "The external OIDC provider is not usable",
		Advice:   "Check that the provider is up, and correct its issuer, CA or claim mappings.",
		Sample:   `ExternalOIDCController_SyncError: ExternalOIDCControllerDegraded: could not validate IDP URL using the specified CAs: x509: certificate signed by unknown authority`,
	},
	{
		Operators: of("authentication"), When: when(`ReadyIngressNodes`), Passes: true, Needs: of("ingress"),
		Means:  "No node can run the routers, which logins need",
		Advice: "Bring up a worker, and approve its certificate requests. On a cluster that is meant to have no workers, make the masters schedulable.",
		Sample: `ReadyIngressNodes_NoReadyIngressNodes: ReadyIngressNodesAvailable: Authentication requires functional ingress which requires at least one schedulable and ready node. Got 0 worker nodes, 3 master nodes, 0 custom target nodes (none are schedulable or ready for ingress pods).`,
	},
	{
		Operators: of("authentication"), When: when(`not available at canonical host \S+ \[\{Host:.*Status:True`), Needs: of("ingress"),
		Settings: at(cluster(kinds.Ingress, "spec.domain")),
		Means:    "The OAuth route is admitted under another domain than the cluster's",
		Advice:   "Put back the domain that the cluster was installed with. The default IngressController has it in status.domain.",
		Sample:   `RouteStatus_FailedHost: RouteStatusDegraded: route is not available at canonical host oauth-openshift.apps.example.org: [{Host:oauth-openshift.apps.example.com RouterName:default Conditions:[{Type:Admitted Status:True Reason: Message:}]}]`,
	},
	{
		Operators: of("authentication"), When: when(`not available at canonical host`, `was not admitted yet`), Passes: true, Needs: of("ingress"),
		Means:  "No router admits the OAuth route",
		Advice: "Make sure that the default IngressController has the domain in spec.domain of ingress.config/cluster, and that its routeSelector and namespaceSelector take in the platform's routes.",
		Sample: `RouteStatus_FailedHost: RouteStatusDegraded: route is not available at canonical host oauth-openshift.apps.example.com: []`,
	},
	{
		Operators: of("authentication"), When: when(`(?:OAuthServerRoute|OAuthRouteCheck|RouteHealth|ProxyConfigController).*x509: certificate (?:has expired|signed by unknown)`),
		Settings: at(defaultIngress("spec.defaultCertificate")),
		Means:    "The certificate of the OAuth route is not accepted",
		Advice:   routeCertificateAdvice,
		Sample:   `OAuthServerRouteEndpointAccessibleController_SyncError: OAuthServerRouteEndpointAccessibleControllerDegraded: Get "https://oauth-openshift.apps.example.com/healthz": tls: failed to verify certificate: x509: certificate signed by unknown authority`,
	},
	{
		// A router answered, so the way to it works.
		Operators: of("authentication"), When: when(`(?:OAuthServerRoute|OAuthRouteCheck|RouteHealth|ProxyConfigController).*returned "?503`), Passes: true, Needs: of("ingress"),
		Follow: at(in(kinds.Deployment, "openshift-authentication", "oauth-openshift")),
		Sample: `OAuthServerRouteEndpointAccessibleController_SyncError: OAuthServerRouteEndpointAccessibleControllerDegraded: "https://oauth-openshift.apps.example.com/healthz" returned "503 Service Unavailable"`,
	},
	{
		Operators: of("authentication"), When: when(`(?:OAuthServerRoute|OAuthRouteCheck|RouteHealth|ProxyConfigController).*(?:Get "?https://|dial tcp|\bEOF\b)`), Passes: true, Needs: of("ingress"),
		Means:  routesDown,
		Advice: routesDownAdvice,
		Sample: `OAuthServerRouteEndpointAccessibleController_SyncError: OAuthServerRouteEndpointAccessibleControllerDegraded: Get "https://oauth-openshift.apps.example.com/healthz": EOF`,
	},
	{
		Operators: of("authentication"), When: when(
			`(?:OAuthServerRoute|OAuthRouteCheck|RouteHealth|ProxyConfigController)`, `CustomRouteController`, `\bRoute(?:Status)?(?:Degraded|_)`,
			`OAuth(?:Config|Version)Route`,
		), Passes: true, Needs: of("ingress"),
		Sample: `OAuthServerRouteEndpointAccessibleController_SyncError: OAuthServerRouteEndpointAccessibleControllerDegraded: route "openshift-authentication/oauth-openshift": status does not have a valid host address`,
	},
	{
		Operators: of("authentication"), When: when(`WellKnown`), Passes: true, Needs: of("kube-apiserver"),
		Sample: `WellKnown_NotReady: WellKnownAvailable: The well-known endpoint is not yet available: need at least 3 kube-apiservers, got 2`,
	},
	{
		Operators: of("authentication"), When: when(`OAuth(?:Server)?Service.*(?:timeout|deadline exceeded|no route to host)`), Passes: true, Needs: of("network"),
		Follow: at(in(kinds.Deployment, "openshift-authentication", "oauth-openshift")),
		Sample: `OAuthServerServiceEndpointAccessibleController_SyncError: OAuthServerServiceEndpointAccessibleControllerDegraded: Get "https://172.30.8.8:443/healthz": dial tcp 172.30.8.8:443: i/o timeout`,
	},
	{
		Operators: of("authentication"), When: when(`SystemServiceCAConfig`), Passes: true, Needs: of("service-ca"),
		Sample: `SystemServiceCAConfig_MissingCA: SystemServiceCAConfigDegraded: Config "v4-0-config-system-service-ca" has no service CA data`,
	},
	{
		// The OAuth pods are not made until a router has admitted their route.
		Operators: of("authentication"), When: when(`OAuthServerService`, `OAuthService`, `IngressState`, `OAuthServerDeployment`, `OAuthClientsController`, `OAuthVersion`, `OAuthSystemMetadata`), Passes: true, Needs: of("ingress"),
		Follow: at(in(kinds.Deployment, "openshift-authentication", "oauth-openshift")),
		Sample: `IngressStateEndpoints_MissingSubsets: IngressStateEndpointsDegraded: No subsets found for the endpoints of oauth-server`,
	},
}
