package errtext

// What the API server refuses.
var (
	WebhookDown = &Kind{
		ID: "webhook-down", Class: Rejected, Problem: "cannot call the webhook NAME",
		wordings: wordings(`failed calling (?:admission )?webhook "([^"]+)"`),
		Advice:   "Bring back the pods behind the webhook NAME. If its owner was uninstalled, remove its configuration.",
		Sample:   `Internal error occurred: failed calling webhook "check.example.com": connection refused`,
	}
	ConversionFailed = &Kind{
		ID: "conversion", Class: Rejected, Problem: "cannot read NAME, whose conversion webhook fails",
		wordings: wordings(`conversion webhook for (\S+, kind=\w+) failed`),
		Advice:   "Bring back the pods behind that webhook. If its owner was uninstalled, remove the CustomResourceDefinition of NAME.",
		Sample:   `conversion webhook for example.com/v1, Kind=Widget failed: Post "https://convert.widgets.svc:443/convert": no endpoints available for service "convert"`,
	}
	WebhookDenied = &Kind{
		ID: "webhook-denied", Class: Rejected, Problem: "is denied by the webhook NAME",
		wordings: wordings(`admission webhook "([^"]+)" denied`),
		Advice:   "Exempt the platform's objects and the openshift-* namespaces from the policy behind NAME.",
		Sample:   `admission webhook "check.example.com" denied the request: no latest tags`,
	}
	PolicyDenied = &Kind{
		ID: "policy", Class: Rejected, Problem: "is denied by the admission policy NAME",
		wordings: wordings(`validatingadmissionpolicy '([^']+)'.* denied request`),
		Advice:   "Exempt the openshift-* namespaces in the binding of the policy NAME, or set its validationActions to Warn.",
		Sample:   `deployments.apps "console" is forbidden: ValidatingAdmissionPolicy 'need-owner' with binding 'need-owner' denied request: no owner label`,
	}
	NoSCC = &Kind{
		ID: "scc", Class: Rejected, Problem: "fits no SecurityContextConstraints",
		wordings: wordings(`unable to validate against any security context constraint`),
		Advice:   "Compare the shipped SecurityContextConstraints with a fresh cluster's: one has been changed or is no longer granted.",
		Sample:   `pods "console-" is forbidden: unable to validate against any security context constraint: [provider restricted: .spec.securityContext.hostNetwork: Invalid value: true]`,
	}
	PodSecurity = &Kind{
		ID: "pod-security", Class: Rejected, Problem: "is refused by the pod security level NAME",
		wordings: wordings(`violates podsecurity "([^"]+)"`),
		Advice:   "Put back the pod-security.kubernetes.io labels that the namespace is shipped with.",
		Sample:   `pods "console-1" is forbidden: violates PodSecurity "restricted:latest": host namespaces (hostNetwork=true)`,
	}
	OverQuota = &Kind{
		ID: "quota", Class: Rejected, Problem: "is refused by the quota NAME",
		wordings: wordings(`exceeded quota: ([\w.-]+)`, `failed quota: ([\w.-]+)`),
		Advice:   "Raise the quota NAME, or take the platform's namespaces out of it.",
		Sample:   `pods "console-1" is forbidden: exceeded quota: small, requested: pods=1, used: pods=2, limited: pods=2`,
	}
	OverLimitRange = &Kind{
		ID: "limit-range", Class: Rejected, Problem: "is refused by a LimitRange",
		wordings: wordings(`imum \w+ usage per (?:container|pod) is`),
		Advice:   "Remove the LimitRange from the platform's namespace.",
		Sample:   `pods "console-1" is forbidden: maximum memory usage per Container is 64Mi, but limit is 1Gi`,
	}
	NamespaceEnding = &Kind{
		ID: "namespace-ending", Class: Rejected, Problem: "cannot write in the namespace NAME, which is being deleted",
		wordings: wordings(`in namespace ([\w-]+) because it is being terminated`),
		Advice:   "Clear what holds the deletion of NAME: its conditions name the finalizers and APIs. The operator then makes it anew.",
		Sample:   `configmaps "a" is forbidden: unable to create new content in namespace openshift-console because it is being terminated`,
	}
	Invalid = &Kind{
		ID: "invalid", Class: Rejected, Problem: "has a write rejected over NAME",
		wordings: wordings(`" is invalid: \[?([^ :]+): (?:required value|invalid value|unsupported value|forbidden|too long|too many|duplicate value|not found)`),
		Advice:   "Compare NAME with its schema. Undo any local change to the object or to its CRD.",
		Sample:   `DaemonSet.apps "console" is invalid: spec.selector: Invalid value: "x": field is immutable`,
	}
	Forbidden = &Kind{
		ID: "forbidden", Class: Rejected, Problem: "lacks a right, as NAME",
		wordings: wordings(`user "([^"]+)" cannot \w+ (?:resource|path)`, `user "([^"]+)" \(groups.*attempting to grant rbac permissions`),
		Advice:   "Restore the roles and role bindings of NAME. Look for a policy or a person that changed them.",
		Sample:   `secrets is forbidden: User "system:serviceaccount:openshift-console:console" cannot list resource "secrets" in API group ""`,
	}
	Disallowed = &Kind{
		ID: "disallowed", Class: Rejected, Problem: "is refused a request by the API server",
		wordings: wordings(`" is forbidden: `),
		Advice:   "Undo any local change to that object, and look for what made it differ from the one that the release ships.",
		Sample:   `clusterroles.rbac.authorization.k8s.io "console" is forbidden: must have cluster-admin privileges to use the aggregationRule`,
	}
)

// Why an image cannot be pulled.
var (
	ImageMissing = &Kind{
		ID: "image-missing", Class: Answered, Problem: "asks HOST for an image that it does not have",
		wordings: wordings(`manifest unknown`, `name unknown`, `manifest\S* .{0,200}not found`, `was deleted or has expired`),
		Advice:   "Push or mirror that image to HOST, with the same digest.",
		Sample:   `Get "https://registry.example.com/v2/os/manifests/sha256:1": manifest unknown`,
	}
	SignatureRejected = &Kind{
		ID: "signature", Class: Answered, Problem: "may not use an image from HOST, under the signature policy",
		wordings: wordings(`source image rejected`, `signature was required`, `signaturevalidationfailed`),
		Advice:   "Publish the image's signature beside it, or review the cluster's image policy.",
		Sample:   `Get "https://registry.example.com/v2/": Source image rejected: A signature was required, but no signature exists`,
	}
)

// Certificates.
var (
	NotYetValid = &Kind{
		ID: "not-yet-valid", Class: Certificate, Problem: "finds the certificate of HOST not valid yet",
		wordings: wordings(`x509: certificate has expired or is not yet valid: current time \S+ is before \S+\w`, `certificate (?:is )?not (?:yet valid|valid yet)`),
		Advice:   "Compare the clocks of the nodes with the time in the error, and check chrony on each.",
		Sample:   `Get "https://sso.example.com": x509: certificate has expired or is not yet valid: current time 2026-06-12T07:00:00Z is before 2026-06-12T09:30:00Z`,
	}
	Expired = &Kind{
		ID: "expired", Class: Certificate, Problem: "finds the certificate of HOST expired",
		wordings: wordings(`x509: certificate has expired or is not yet valid: current time \S+ is after (\S+z)`, `certificate (?:has |is )?expired`,
			`expired certificate`, `serving cert not active`),
		Advice: "Replace that certificate. If the service CA issued it, delete its Secret and restart its pods.",
		Sample: `Get "https://sso.example.com": x509: certificate has expired or is not yet valid: current time 2026-06-12T11:00:00Z is after 2026-06-11T00:00:00Z`,
	}
	OwnRouter = &Kind{
		ID: "own-router", Class: Certificate, Problem: "is sent to the cluster's own router when it calls HOST, which points at DNS",
		wordings: wordings(`x509: certificate is valid for \*\.apps\.`),
		only:     func(e Error) bool { return e.Outside() && !e.OnRoute() },
		Advice:   "Look for a wildcard DNS record under one of the nodes' search domains. Pods try those first, so it catches outside names too.",
		Sample:   `Get "https://sso.example.com": x509: certificate is valid for *.apps.ocp.example.com, not sso.example.com`,
	}
	WrongName = &Kind{
		ID: "wrong-name", Class: Certificate, Problem: "gets a certificate from HOST that is not for that name or address",
		wordings: wordings(`x509: certificate is (?:not )?valid for`, `x509: cannot validate certificate for`, `x509: certificate relies on legacy common name`),
		Advice:   "Issue the certificate anew with HOST among its subject alternative names, or correct the DNS record that leads to the wrong server.",
		Sample:   `Get "https://sso.example.com": x509: certificate is valid for *.example.org, not sso.example.com`,
	}
	Untrusted = &Kind{
		ID: "untrusted", Class: Certificate, Problem: "does not trust the certificate of HOST",
		wordings: wordings(`x509: certificate signed by unknown authority`, `x509: `, `self.signed certificate`, `unable to get local issuer certificate`),
		Advice:   "Have HOST serve its whole chain, and add its CA to the bundle that spec.trustedCA of proxy/cluster names.",
		Sample:   `Get "https://s3.example.com": x509: certificate signed by unknown authority`,
	}
	BadKeyPair = &Kind{
		ID: "key-pair", Class: Local, Problem: "cannot use a certificate or its key",
		wordings: wordings(`private key does not match public key`, `failed to find (?:any|certificate) pem data`,
			`does not contain (?:any|a) valid (?:rsa or ecdsa|certificate)`, `failed (?:to parse|to decode|parsing) (?:certificate|private key|pem)`, `have a valid pem`,
			`unable to load ssl (?:certificate|private key)`, `md too weak`, `key too small`),
		Advice: "Put a matching certificate and unencrypted key, in PEM form and signed with SHA-256 or better, into the Secret or ConfigMap that holds them.",
		Sample: `secret openshift-config/my-cert: tls: private key does not match public key`,
	}
	NeedsClientCertificate = &Kind{
		ID: "client-certificate", Class: Answered, Problem: "is asked by HOST for a client certificate, and has none",
		wordings: wordings(`tls: certificate required`),
		Advice:   "Make client certificates optional on that server. On a router, that is spec.clientTLS of its IngressController.",
		Sample:   `Get "https://sso.example.com": remote error: tls: certificate required`,
	}
	TLSMismatch = &Kind{
		ID: "tls", Class: Answered, Problem: "cannot agree on TLS with HOST",
		wordings: wordings(`first record does not look like a tls handshake`, `server gave http response to https client`,
			`tls: (?:handshake failure|protocol version|bad certificate|unrecognized name|no cipher suite)`),
		Advice: "Check that HOST serves TLS on that port, with versions and ciphers that the cluster allows, and that no proxy answers in its place.",
		Sample: `Get "https://sso.example.com": remote error: tls: handshake failure`,
	}
)

// What a service outside the cluster answers.
var (
	CloudQuota = &Kind{
		ID: "cloud-quota", Class: Answered, Problem: "has run into a limit of its account at HOST",
		wordings: wordings(`limitexceeded`, `quota_?exceeded`, `quota .{0,60}exceeded`, `exceeding approved .{0,60}quota`,
			`toomany(?:loadbalancers|buckets)`, `insufficient\w*capacity`, `insufficientfreeaddresses`, `overlimit`),
		Advice: "Raise the quota that the error names, or free what uses it up.",
		Sample: `Post "https://ec2.example.com": TooManyLoadBalancers: Exceeded quota of account`,
	}
	RateLimited = &Kind{
		ID: "rate-limit", Class: Answered, Problem: "is rate-limited by HOST",
		wordings: wordings(`toomanyrequests`, `too many requests`, `throttling: rate exceeded`),
		Advice:   "Wait for the limit to lift, or find what else spends this account's requests at HOST.",
		Sample:   `Get "https://registry.example.com/v2/": toomanyrequests: too many requests`,
	}
	AccessDenied = &Kind{
		ID: "access-denied", Class: Answered, Problem: "is denied access by HOST",
		wordings: wordings(`accessdenied`, `authorization(?:failed|failure|permissionmismatch)`, `unauthorizedoperation`, `not authorized to perform`,
			`permission to perform this operation was denied`, `nopermission`, `(?:status|code|error|http)[ :=]*403\b`, `403 forbidden`),
		Advice: "Give the cluster's account the permission that the error names. Check for a policy or a proxy that forbids the call.",
		Sample: `Put "https://s3.example.com/bucket": AccessDenied: Access Denied`,
	}
	LoginFailed = &Kind{
		ID: "login", Class: Answered, Problem: "has its credentials refused by HOST",
		wordings: wordings(`incorrect user ?name or password`, `invalid username`, `invalid(?:clienttokenid|accesskeyid|_client|_grant)`, `signaturedoesnotmatch`, `authfailure`, `aadsts\d+`, `expiredtoken`,
			`authentication (?:failed|required)`, `requires authentication`, `access to the (?:requested )?resource is (?:denied|not authorized)`, `(?:status|code|error|http)[ :=]*401\b`, `401 unauthorized`, `unauthorized: `),
		Advice: "Check that the account still works there, and put its current credentials in the cluster's Secret.",
		Sample: `Post "https://vcenter.example.com/sdk": ServerFaultCode: Cannot complete login due to an incorrect user name or password`,
	}
	OutsideMissing = &Kind{
		ID: "gone", Class: Answered, Problem: "asks HOST for something that is not there",
		wordings: wordings(`nosuch(?:bucket|hostedzone|entity)`, `(?:resource|resourcegroup|container|storageaccount)notfound`, `(?:vm|datastore|datacenter|folder|network|resource pool) '[^']+' not found`,
			`(?:status|code|error|http)[ :=]*404\b`, `404 not found`),
		Advice: "Restore what the error names, or correct its name in the cluster's settings.",
		Sample: `Get "https://s3.example.com/images": NoSuchBucket: The specified bucket does not exist`,
	}
)

// What is wrong where the program runs.
var (
	DiskFull = &Kind{
		ID: "disk-full", Class: Local, Problem: "has run out of disk space",
		wordings: wordings(`no space left on device`, `disk quota exceeded`, `min-free-space`, `database space exceeded`),
		Advice:   "Free space on the volume or node that holds it, or make that larger.",
		Sample:   `write /data/wal: no space left on device`,
	}
	Corrupt = &Kind{
		ID: "corrupt", Class: Local, Problem: "meets damaged data or storage",
		wordings: wordings(`input/output error`, `structure needs cleaning`, `layer not known`, `(?:data|database|file|wal|segment|snapshot|image|is) corrupt`,
			`corruption`, `crc mismatch`, `stale (?:nfs )?file handle`),
		Advice: "Check the disk or the storage server beneath it, then restore or remove the damaged data.",
		Sample: `open /data/db: input/output error`,
	}
	BadSetting = &Kind{
		ID: "bad-setting", Class: Local, Problem: "cannot parse a setting",
		wordings: wordings(`unknown field "?[\w.-]+"?`, `field \S+ not found in type`, `cannot unmarshal`, `yaml: (?:line \d+|unmarshal errors)`, `invalid character '`, `unexpected end of json input`, `illegal base64 data`,
			`unknown flag`, `flag provided but not defined`, `"--[\w-]+" flag: `, `duplicate field`, `quantities must match`, `invalid cidr address`),
		Advice: "Correct or remove the field or line that the error names.",
		Sample: `configmap openshift-console/settings: error unmarshaling JSON: json: unknown field "colour"`,
	}
	PortInUse = &Kind{
		ID: "port-in-use", Class: Local, Problem: "finds its port taken",
		wordings: wordings(`listen \w+ \S+ bind: address already in use`, `address already in use`),
		Advice:   "Find the process or host-network pod that holds the port on that node, and move it.",
		Sample:   `listen tcp 0.0.0.0:9100: bind: address already in use`,
	}
	WrongCPU = &Kind{
		ID: "wrong-cpu", Class: Local, Problem: "cannot run on that node's processor",
		wordings: wordings(`exec format error`, `cpu does not support x86-64-v\d`),
		Advice:   "Use an image for the node's architecture. On a virtual machine, choose a newer CPU model.",
		Sample:   `Fatal glibc error: CPU does not support x86-64-v2`,
	}
	OutOfHandles = &Kind{
		ID: "exhausted", Class: Local, Problem: "has run out of one of the node's resources",
		wordings: wordings(`too many open files`, `cannot allocate memory`, `no ip addresses available`, `range is full`),
		Advice:   "Find what uses up the files, memory or pod addresses of that node, and raise the limit or free them.",
		Sample:   `failed to create watcher: too many open files`,
	}
	MultiAttach = &Kind{
		ID: "multi-attach", Class: Local, Problem: "waits for a volume that another node still holds",
		wordings: wordings(`multi-attach error`),
		Advice:   "Stop the pod that uses the volume on the other node. If that node is gone, detach the volume at the storage side.",
		Sample:   `Multi-Attach error for volume "pvc-1" Volume is already exclusively attached to one node`,
	}
	MountFailed = &Kind{
		ID: "mount", Class: Local, Problem: "cannot attach or mount a volume",
		wordings: wordings(`mount\.nfs\d?: `, `mount failed: `, `attachvolume\.attach failed`, `driver name \S+ not found in the list of registered csi drivers`),
		Advice:   "Check the storage server and its export, and that the storage driver's pod runs on that node.",
		Sample:   `MountVolume.SetUp failed for volume "pvc-1" : mount failed: exit status 32: mount.nfs: Connection timed out`,
	}
	NotPermitted = &Kind{
		ID: "not-permitted", Class: Local, Problem: "is not allowed to use a file or a privilege",
		wordings: wordings(`runasnonroot`, `permission denied`, `operation not permitted`, `read-only file system`),
		Advice:   "Check the owner, mode and SELinux label of that path, and which SecurityContextConstraints the pod was admitted under.",
		Sample:   `mkdir /registry/docker: permission denied`,
	}
	TokenRefused = &Kind{
		ID: "token", Class: Local, Problem: "is not recognised by the API server",
		wordings: wordings(`unauthorized(?:$|\n|\])`),
		Advice:   "Restart its pod, which then gets a new token. If that does not help, compare the nodes' clocks, and check whether the service account issuer or signing key was changed.",
		Sample:   `error waiting for pod: Unauthorized`,
	}
	Panic = &Kind{
		ID: "panic", Class: Local, Problem: "has hit a bug of its own",
		wordings: wordings(`runtime error: `),
		Advice:   "Look up the top of the stack trace among the release's known issues. An unusual setting or object often sets such a bug off.",
		Sample:   `panic: runtime error: invalid memory address or nil pointer dereference`,
	}
	Unsupported = &Kind{
		ID: "unsupported", Class: Local, Problem: "does not accept its configuration",
		wordings: wordings(`unsupported configuration`, `invalid configuration`, `configuration is (?:invalid|not valid|not supported)`, `must (?:both )?be (?:set|specified)`),
		Advice:   "Correct or undo the setting that the error names.",
		Sample:   `configmap openshift-console/settings: invalid configuration: a logo needs a name`,
	}
)

// What does not exist.
var (
	ObjectMissing = &Kind{
		ID: "not-found", Class: Missing, Problem: "needs an object that is missing",
		wordings: wordings(`[\w.]+ (?:"[\w./-]+"|[\w.-]+/[\w.-]+) (?:was |is )?(?:not found|not registered|does not exist)`, `couldn't find key \S+ in \w+ [\w./-]+`,
			`references non-existent \w+ key`, `missing required key`),
		Advice: "Restore it, or remove the setting that refers to it.",
		Sample: `secret "openshift-config/my-cert" not found`,
	}
	APIMissing = &Kind{
		ID: "no-api", Class: Missing, Problem: "uses the API NAME, which the cluster does not serve",
		wordings: wordings(`no matches for kind "(\w+)"`, `the server could not find the requested resource \(\w+ ([\w.]+)`),
		Advice:   "Restore the CustomResourceDefinition or APIService of NAME.",
		Sample:   `no matches for kind "ConsoleLink" in version "console.openshift.io/v1"`,
	}
	FileMissing = &Kind{
		ID: "no-file", Class: Local, Problem: "does not find a file where it expects one",
		wordings: wordings(`no such file or directory`, `executable file not found`, `not a directory`, `is a directory`),
		Advice:   "Find what should have made that path: a mounted ConfigMap or Secret, a MachineConfig, or the image.",
		Sample:   `open /etc/config/settings.yaml: no such file or directory`,
	}
)

// The scheduler's reasons. It gives each node's first, so the one from its latest check is about the nodes that came closest.
var (
	UnboundClaim = &Kind{
		ID: "unbound-claim", Class: Unschedulable, Problem: "waits for a volume claim that is not bound",
		wordings: wordings(`unbound (?:immediate )?persistentvolumeclaims`, `didn't find available persistent volumes`),
		Advice:   "Give the claim a storage class that works, or create a matching PersistentVolume.",
		Sample:   `0/6 nodes are available: pod has unbound immediate PersistentVolumeClaims.`,
	}
	AntiAffinity = &Kind{
		ID: "anti-affinity", Class: Unschedulable, Problem: "has more replicas than nodes that may run one each",
		wordings: wordings(`anti-affinity`, `topology spread constraints`),
		Advice:   "Add a node that it may use, or lower its replica count.",
		Sample:   `0/4 nodes are available: 1 node(s) didn't match pod anti-affinity rules, 3 node(s) had untolerated taint {node-role.kubernetes.io/master: }.`,
	}
	VolumeElsewhere = &Kind{
		ID: "volume-zone", Class: Unschedulable, Problem: "has its volume where no usable node is",
		wordings: wordings(`volume node affinity conflict`, `didn't match persistentvolume's node affinity`),
		Advice:   "Bring up a node in the volume's zone, or replace the claim, which loses its data.",
		Sample:   `0/6 nodes are available: 3 node(s) had volume node affinity conflict.`,
	}
	NoRoom = &Kind{
		ID: "no-room", Class: Unschedulable, Problem: "finds no node with enough NAME left",
		wordings: wordings(`insufficient (memory|cpu|ephemeral-storage)`, `too many (pods)`),
		Advice:   "Add a node or make one larger, or lower what other pods there request.",
		Sample:   `0/6 nodes are available: 3 Insufficient memory, 3 node(s) had untolerated taint {node-role.kubernetes.io/master: }.`,
	}
	PortsTaken = &Kind{
		ID: "host-ports", Class: Unschedulable, Problem: "finds its host ports taken on every node that it may use",
		wordings: wordings(`didn't have free ports`),
		Advice:   "Add a node that it may use, lower its replica count, or move the other pod that has those ports.",
		Sample:   `0/3 nodes are available: 3 node(s) didn't have free ports for the requested pod ports.`,
	}
	NoNodeMatches = &Kind{
		ID: "no-node-matches", Class: Unschedulable, Problem: "asks for labels that no usable node has",
		wordings: wordings(`didn't match (?:pod's )?node (?:selector|affinity)`),
		Advice:   "Label a node as its node selector asks, or correct the selector.",
		Sample:   `0/6 nodes are available: 6 node(s) didn't match Pod's node affinity/selector.`,
	}
	Tainted = &Kind{
		ID: "tainted", Class: Unschedulable, Problem: "does not tolerate the taints of the nodes that it may use",
		wordings: wordings(`had (?:untolerated )?taints?(?: \{([^:}]+))?`),
		Advice:   "Add a node without the taint NAME, or give the pod a toleration.",
		Sample:   `0/3 nodes are available: 3 node(s) had untolerated taint {node-role.kubernetes.io/master: }.`,
	}
)

// No usable answer.
var (
	ProxyFailed = &Kind{
		ID: "proxy", Class: Answered, Problem: "cannot get through the proxy HOST",
		wordings: wordings(`proxyconnect tcp`, `proxy authentication required`),
		Advice:   "Check that the proxy HOST is up and lets the cluster through. If the target is internal, add it to spec.noProxy of proxy/cluster.",
		Sample:   `Get "https://api.example.com": proxyconnect tcp: dial tcp: lookup proxy.example.com: no such host`,
	}
	ProxyRefused = &Kind{
		ID: "proxy-refused", Class: Answered, Problem: "is refused by the proxy when it calls HOST, which noProxy does not cover",
		wordings: wordings(`tunnel or ssl forbidden`, `http\S+"?: forbidden\b`, `http\S+"?: urlblocked`),
		Advice:   "If HOST is internal, add it or its network to spec.noProxy of proxy/cluster. Otherwise allow it on the proxy.",
		Sample:   `Get "https://api.example.com": Forbidden`,
	}
	NoSuchHost = &Kind{
		ID: "no-such-host", Class: Unreachable, Problem: "cannot resolve HOST",
		wordings: wordings(`lookup \S+(?: on \S+)?: no such host`, `no such host`, `could not resolve host`, `name or service not known`),
		Advice:   "Add the DNS record for HOST to the name servers that the nodes use, or correct the name.",
		Sample:   `Get "https://sso.example.com": dial tcp: lookup sso.example.com on 192.0.2.2:53: no such host`,
	}
	LookupFailed = &Kind{
		ID: "lookup", Class: Unreachable, Problem: "gets no DNS answer for HOST",
		wordings: wordings(`lookup \S+ on \S+: (?:server misbehaving|read udp|dial udp)`, `lookup \S+: i/o timeout`, `temporary failure in name resolution`),
		Advice:   "Check the name servers that the nodes use, and the forwarders in dns.operator/default.",
		Sample:   `Get "https://sso.example.com": dial tcp: lookup sso.example.com on 192.0.2.2:53: server misbehaving`,
	}
	Refused = &Kind{
		ID: "refused", Class: Unreachable, Problem: "cannot connect to HOST",
		wordings: wordings(`connection refused`),
		Advice:   "Check that the service or load balancer at HOST is up, and listens on that port.",
		Sample:   `Get "https://sso.example.com": dial tcp 192.0.2.7:443: connect: connection refused`,
	}
	NoRoute = &Kind{
		ID: "no-route", Class: Unreachable, Problem: "has no route to HOST",
		wordings: wordings(`no route to host`, `network is unreachable`),
		Advice:   "Check that HOST is up, and the routes and firewalls between the nodes and it.",
		Sample:   `Get "https://sso.example.com": dial tcp 192.0.2.7:443: connect: no route to host`,
	}
	APIUnavailable = &Kind{
		ID: "api-unavailable", Class: Unreachable, Problem: "calls an API that is down",
		wordings: wordings(`the server is currently unable to handle the request`, `unable to retrieve the complete list of server apis`, `stale groupversion`),
		Advice:   "Find the APIService that is not Available, and bring back the pods behind it.",
		Sample:   `the server is currently unable to handle the request (get routes.route.openshift.io console)`,
	}
	ServerError = &Kind{
		ID: "server-error", Class: Unreachable, Problem: "gets a server error from HOST",
		wordings: wordings(`(?:status|code|error|http|returns)[ :=']*5\d\d\b`, `bad gateway`, `service unavailable`, `gateway time-?out`, `internal server error`),
		Advice:   "Mend the service at HOST, or the proxy or load balancer in front of it.",
		Sample:   `couldn't get https://sso.example.com/.well-known/openid-configuration: unexpected response status 503`,
	}
	Timeout = &Kind{
		ID: "timeout", Class: Unreachable, Problem: "gets no answer from HOST",
		wordings: wordings(`i/o timeout`, `handshake timeout`, `client\.timeout`, `connection timed out`),
		Advice:   "Check that HOST is up, and that no firewall or proxy setting drops the traffic from the nodes.",
		Sample:   `Get "https://sso.example.com": dial tcp 192.0.2.7:443: i/o timeout`,
	}
	Dropped = &Kind{
		ID: "dropped", Class: Unreachable, Problem: "loses its connections to HOST", only: func(e Error) bool { return e.Host != "" },
		wordings: wordings(`connection reset`, `client connection lost`, `eof\b`, `context deadline exceeded`),
		Advice:   "Check the health of what is behind HOST, and any load balancer, proxy or firewall on the way.",
		Sample:   `Get "https://sso.example.com/healthz": EOF`,
	}
)

// Kinds lists every kind, the most specific first.
var Kinds = []*Kind{
	WebhookDown, ConversionFailed, WebhookDenied, PolicyDenied, NoSCC, PodSecurity, OverQuota, OverLimitRange, NamespaceEnding,
	Invalid, Forbidden, Disallowed, ImageMissing, SignatureRejected, NotYetValid, Expired, OwnRouter, WrongName,
	Untrusted, BadKeyPair, NeedsClientCertificate, TLSMismatch, CloudQuota, RateLimited, LoginFailed, AccessDenied, OutsideMissing,
	DiskFull, Corrupt, BadSetting, PortInUse, WrongCPU, OutOfHandles, MultiAttach, MountFailed, NotPermitted,
	ObjectMissing, APIMissing, FileMissing, UnboundClaim, AntiAffinity, VolumeElsewhere, NoRoom, PortsTaken, NoNodeMatches,
	Tainted, ProxyFailed, ProxyRefused, NoSuchHost, LookupFailed, Refused, NoRoute, APIUnavailable, ServerError,
	Timeout, Dropped, Unsupported, TokenRefused, Panic,
}
