package knowledge

import "github.com/upgradebot/upgradebot/playbooks/internal/kinds"

// What authentication, the console and ingress say alike about routes.
const (
	routesDown             = "The cluster's routes do not work from inside it"
	routesDownAdvice       = "Check the wildcard DNS record of the apps domain, the load balancer in front of the routers, and that the cluster's own nodes can reach it."
	routeCertificateAdvice = "Put a valid certificate, with its whole chain, in the Secret that this field names in openshift-ingress, and its CA in the Proxy's trustedCA. If that is so already, a proxy or load balancer answers with its own."
)

// ingressRows are about the routers. All parts of a condition have the same reason, so these go by the message.
var ingressRows = []Row{
	{
		Operators: of("ingress"), When: when(`LoadBalancerReady=False`), Needs: of("cloud-controller-manager"),
		Follow: at(in(kinds.Service, "openshift-ingress", "router-default")),
		Means:  "The routers get no load balancer",
		Advice: "Check the cloud account's quota, subnet tags and permissions. On bare metal, check what gives Services their addresses, such as MetalLB.",
		Sample: `IngressDegraded: The "default" ingress controller reports Degraded=True: DegradedConditions: One or more other status conditions indicate a degraded state: LoadBalancerReady=False (LoadBalancerPending: The LoadBalancer service is pending)`,
	},
	{
		Operators: of("ingress"), When: when(`DNSReady=False`), Needs: of("cloud-credential"),
		Follow:   at(in(kinds.DNSRecord, "openshift-ingress-operator", "default-wildcard")),
		Settings: at(cluster(kinds.DNS, "spec")),
		Means:    "The wildcard DNS record is not published",
		Advice:   "Check that these zones exist, and that the ingress operator's cloud credentials may write to them.",
		Sample:   `IngressDegraded: The "default" ingress controller reports Degraded=True: DegradedConditions: One or more other status conditions indicate a degraded state: DNSReady=False (FailedZones: The record failed to provision in some zones: [{Z1 map[]}])`,
	},
	{
		Operators: of("ingress"), When: when(`CanaryRouteNotAdmitted`), Passes: true,
		Follow: at(in(kinds.Deployment, "openshift-ingress", "router-default")),
		Means:  "The default router does not admit the canary route",
		Advice: "Make sure that the routeSelector and namespaceSelector of the default IngressController take in openshift-ingress-canary.",
		Sample: `IngressDegraded: The "default" ingress controller reports Degraded=True: DegradedConditions: One or more other status conditions indicate a degraded state: CanaryChecksSucceeding=Unknown (CanaryRouteNotAdmitted: Canary route is not admitted by the default ingress controller)`,
	},
	{
		Operators: of("ingress"), When: when(`CanaryRouteDoesNotExist`), Passes: true, Needs: of("openshift-apiserver"),
		Sample: `IngressDegraded: The "default" ingress controller reports Degraded=True: DegradedConditions: One or more other status conditions indicate a degraded state: CanaryChecksSucceeding=Unknown (CanaryRouteDoesNotExist: Canary route does not exist)`,
	},
	{
		// A router answered, so the way to it works.
		Operators: of("ingress"), When: when(`Canary route not available via router`), Passes: true,
		Follow: at(in(kinds.DaemonSet, "openshift-ingress-canary", "ingress-canary")),
		Sample: "IngressDegraded: The \"default\" ingress controller reports Degraded=True: DegradedConditions: One or more other status conditions indicate a degraded state: CanaryChecksSucceeding=False (CanaryChecksRepetitiveFailures: Canary route checks for the default ingress controller are failing. Last 1 error messages:\nstatus code 503: Canary route not available via router)",
	},
	{
		Operators: of("ingress"), When: when(`CanaryChecks`), Passes: true,
		Means:  routesDown,
		Advice: routesDownAdvice,
		Sample: `IngressDegraded: The "default" ingress controller reports Degraded=True: DegradedConditions: One or more other status conditions indicate a degraded state: CanaryChecksSucceeding=False (CanaryChecksRepetitiveFailures: Canary route checks for the default ingress controller are failing)`,
	},
	{
		Operators: of("ingress"), When: when(`\bAdmitted=False`),
		Settings: at(defaultIngress("spec")),
		Means:    "The IngressController's spec is not accepted",
		Advice:   "Correct the field that the message names.",
		Sample:   `IngressDegraded: The "default" ingress controller reports Degraded=True: DegradedConditions: One or more other status conditions indicate a degraded state: Admitted=False (Invalid: security profile has invalid ciphers: RC4)`,
	},
	{
		Operators: of("ingress"), When: when(`Unmanaged Gateway API CRDs found`),
		Means:  "Gateway API definitions that OpenShift does not manage are installed",
		Advice: "Find out who uses the CustomResourceDefinitions in the message, save their objects, then remove them. That deletes every object of those kinds.",
		Sample: `GatewayAPICRDsDegraded: Unmanaged Gateway API CRDs found: tcproutes.gateway.networking.k8s.io.`,
	},
	{
		Operators: of("ingress"), When: when(`does not support operator-managed Gateway API`),
		Means:  "The installed service mesh clashes with Gateway API",
		Advice: "Agree with the mesh's owners to move it to the version in the message. Uninstall it only if nothing uses it.",
		Sample: `GatewayAPIInstallConflict: Installed version servicemeshoperator.v2.6.0 does not support operator-managed Gateway API. Install version servicemeshoperator3.v3.1.0 or uninstall openshift-operators/servicemeshoperator to enable functionality.`,
	},
	{
		Operators: of("ingress"), When: when(`Deployment\w*Available=(?:False|Unknown)`, `PodsScheduled=False`), Passes: true,
		Follow: at(in(kinds.Deployment, "openshift-ingress", "router-default")),
		Sample: `IngressUnavailable: The "default" ingress controller reports Available=False: IngressControllerUnavailable: One or more status conditions indicate unavailable: DeploymentAvailable=False (DeploymentUnavailable: The deployment has Available status condition set to False (reason: MinimumReplicasUnavailable) with message: Deployment does not have minimum availability.)`,
	},
	{
		Operators: of("ingress"), When: when(`ingress controller (?:does not exist|is not reporting)`), Passes: true,
		Sample: `IngressDoesNotHaveAvailableCondition: The "default" ingress controller is not reporting an Available status condition.`,
	},
	{
		Operators: of("ingress"), When: when(`^router-default .*(?:no node has the label|does not tolerate the taint)`), OfPod: true,
		Settings: at(defaultIngress("spec.nodePlacement")),
		Means:    "The routers' placement fits no node",
		Advice:   "Label the nodes that should run them, or correct the node selector and tolerations.",
		Sample:   `router-default cannot be scheduled: no node has the label node-role.kubernetes.io/infra`,
	},
	{
		Operators: of("ingress"), When: when(`^router-default .*volume "default-certificate".* not found`), OfPod: true,
		Settings: at(defaultIngress("spec.defaultCertificate")),
		Means:    "The Secret with the ingress certificate is missing",
		Advice:   "Create that TLS Secret in openshift-ingress, or correct its name here.",
		Sample:   `router-default cannot mount a volume: MountVolume.SetUp failed for volume "default-certificate" : secret "wildcard" not found`,
	},
}

func defaultIngress(field string) Target {
	return Target{Kind: kinds.IngressController, Namespace: "openshift-ingress-operator", Name: "default", Field: field}
}
