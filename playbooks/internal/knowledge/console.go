package knowledge

import "github.com/upgradebot/upgradebot/playbooks/internal/kinds"

// consoleRows are about the web console.
var consoleRows = []Row{
	{
		Operators: of("console"), When: when(
			`RouteSync_(?:InvalidCustom|FailedCustomTLS)`, `(?:custom|default) route TLS secret`, `custom cert secret`, `failed to verify custom`,
			`TLS secret "\S+" for route`, `CustomRouteSync.* is invalid: \[?spec\.(?:host|tls)`,
		),
		Settings: at(cluster(kinds.Ingress, "spec.componentRoutes"), cluster(kinds.ConsoleOperator, "spec.route")),
		Means:    "The console's custom route is not usable",
		Advice:   "Its Secret in openshift-config must be of type kubernetes.io/tls, with a valid tls.crt and tls.key. A host outside the apps domain must name such a Secret. Or remove the custom route.",
		Sample:   `ConsoleCustomRouteSync_InvalidCustomRouteConfig: ConsoleCustomRouteSyncDegraded: secret reference for custom route TLS secret is not defined`,
	},
	{
		Operators: of("console"), When: when(`custom ?logo.*(?:not found|no image provided|not been set|must .*be set|invalid)`),
		Settings: at(cluster(kinds.ConsoleOperator, "spec.customization")),
		Means:    "The console's custom logo is not usable",
		Advice:   "Create the ConfigMap and key that it names in openshift-config, or remove the logo.",
		Sample:   `CustomLogoSync_NoImageProvided: CustomLogoSyncDegraded: custom logo file exists but no image provided`,
	},
	{
		Operators: of("console"), When: when(
			`OIDCProviderTrustedAuthority.*not found`, `configured for the OIDC provider`, `no ID set on console's OIDC client`,
			`missing client secret name reference`, `missing the 'clientSecret' key`,
		),
		Settings: at(cluster(kinds.Authentication, "spec.oidcProviders")),
		Means:    "The console's OIDC client is not usable",
		Advice:   "Give the client a clientID, and a Secret in openshift-config with the key clientSecret. The issuer's CA ConfigMap must be there too.",
		Sample:   `OAuthClientSecretSync_MissingClientSecretConfig: OAuthClientSecretSyncDegraded: missing client secret name reference in config`,
	},
	{
		Operators: of("console"), When: when(`FailedAdmit`, `RouteNotAdmitted`, `not admitted`, `not available at canonical host`, `no ingress for host`), Passes: true, Needs: of("ingress"),
		Means:  "No router admits the console's route",
		Advice: "Make sure that the routeSelector and namespaceSelector of the default IngressController take in the platform's routes, and that no other route has the same host.",
		Sample: `RouteHealth_RouteNotAdmitted: RouteHealthDegraded: console route is not admitted`,
	},
	{
		Operators: of("console"), When: when(`RouteHealth.*x509: certificate (?:has expired|signed by unknown)`),
		Settings: at(defaultIngress("spec.defaultCertificate")),
		Means:    "The certificate of the console's route is not accepted",
		Advice:   routeCertificateAdvice,
		Sample:   `RouteHealth_FailedGet: RouteHealthDegraded: failed to GET route (https://console-openshift-console.apps.example.com): Get "https://console-openshift-console.apps.example.com": tls: failed to verify certificate: x509: certificate signed by unknown authority`,
	},
	{
		// A router answered, so the way to it works.
		Operators: of("console"), When: when(`RouteHealth.*returns '503`), Passes: true, Needs: of("authentication", "ingress"),
		Follow: at(in(kinds.Deployment, "openshift-console", "console")),
		Sample: `RouteHealth_StatusError: RouteHealthDegraded: route not yet available, https://console-openshift-console.apps.example.com returns '503 Service Unavailable'`,
	},
	{
		Operators: of("console"), When: when(`failed to GET route`), Passes: true, Needs: of("ingress"),
		Means:  routesDown,
		Advice: routesDownAdvice,
		Sample: `RouteHealth_FailedGet: RouteHealthDegraded: failed to GET route (https://console-openshift-console.apps.example.com): Get "https://console-openshift-console.apps.example.com": EOF`,
	},
	{
		Operators: of("console"), When: when(`RouteHealth`, `DefaultIngressCertValidation`), Passes: true, Needs: of("ingress"),
		Sample: `DefaultIngressCertValidation_FailedGet: DefaultIngressCertValidationDegraded: default-ingress-cert configmap not found`,
	},
	{
		Operators: of("console"), When: when(`OAuthClient`, `OAuthServingCertValidation`, `OAuth issuer`, `oauth-openshift`), Passes: true, Needs: of("authentication"),
		Sample: `OAuthServingCertValidation_FailedGet: OAuthServingCertValidationDegraded: oauth-serving-cert configmap not found`,
	},
	{
		Operators: of("console"), When: when(`InsufficientReplicas`, `replicas available`, `SyncLoopRefresh`), Passes: true,
		Follow: at(in(kinds.Deployment, "openshift-console", "console")),
		Sample: `Deployment_InsufficientReplicas: DeploymentAvailable: 0 replicas available for console deployment`,
	},
}
