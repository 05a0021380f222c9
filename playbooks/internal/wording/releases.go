package wording

import "github.com/upgradebot/upgradebot/triage"

// What the cluster-version operator says when it refuses a release.
var (
	Precondition   = phrase(`Precondition`, `should not be upgraded`)
	RefusedVersion = phrase(`\bversion="([^"]+)"`)
	RefusedImage   = phrase(`\bimage="([^"]+)"`)
	NotRetrieved   = phrase(`RetrievePayload`, `LoadPayload`, `VerifyPayloadVersion`, `ImageVerificationFailed`, `UpdatePayloadRetrievalFailed`)
	Unverified     = phrase(`cannot be verified`, `ImageVerificationFailed`)
	ByTag          = phrase(`not accessed via digest`)
	WrongVersion   = phrase(`VerifyPayloadVersion`, `does not match the expected upstream version`)
	Keyring        = phrase(`against keyrings: ([\w.-]*\w)`)
	Digest         = phrase(`(sha256:[0-9a-f]+)`)
	Rollback       = phrase(`LowDesiredVersion`, `is less than the current target`)
	TooFar         = phrase(`MultipleMinorVersionsUpdate`, `MajorVersionUpdate`)
	NoPath         = phrase(`must be a previous version or an available update`, `no previous version|multiple possible payloads`)
	Retargeted     = phrase(`VersionClusterUpdateInProgress`, `Retarget to`)
	AdminAck       = phrase(`AdminAckRequired`)
	Overrides      = phrase(`ClusterVersionOverridesSet`)
	PatchesAllowed = phrase(`prevents upgrades between minor`)
	Deletes        = phrase(`ResourceDeletesInProgress`)
	CloudAck       = phrase(`MissingUpgradeableAnnotation`, `cloudcredential\.openshift\.io/upgradeable-to`)
	// TemporaryGate is one that opens by itself.
	TemporaryGate = phrase(`^PoolUpdating`, `machine config pools are updating`, `^UpgradeInProgress`, `^UpdateInProgress`)
)

// A Gate is an operator's refusal of minor updates, as the ClusterVersion repeats it.
type Gate struct{ Operator, Message string }

var gate = phrase(`Cluster operator ([\w-]+) (?:should not|cannot) be upgraded[^:\n]*: (.*)`)

// Gates returns the operators' refusals in a ClusterVersion's message.
func Gates(text string) []Gate {
	var gates []Gate
	for _, g := range gate.groups(text) {
		gates = append(gates, Gate{Operator: g[0], Message: g[1]})
	}
	return gates
}

// A Cap is the newest minor release that an installed operator allows.
type Cap struct {
	Operator triage.Ref
	Max      string
}

var capped = phrase(`([a-z0-9-]+)/([\w.+-]+) is incompatible with OpenShift (?:minor )?versions greater than (\d+\.\d+)`,
	`maximum supported OCP version for ([a-z0-9-]+)/([\w.+-]+) is (\d+\.\d+)`)

// Caps returns the installed operators that a message says cap the cluster's version.
func Caps(text string) []Cap {
	var caps []Cap
	for _, g := range capped.groups(text) {
		if g[0] == "" {
			g = g[3:]
		}
		caps = append(caps, Cap{Operator: triage.Ref{Kind: "ClusterServiceVersion", Namespace: g[0], Name: g[1]}, Max: g[2]})
	}
	return caps
}

// Why an image could not be pulled.
var (
	PullFailed = phrase(`manifest unknown`, `pinging (?:container|docker) registry`, `reading manifest`, `initializing source`, `ErrImagePull`, `ImagePullBackOff`, `pulling image`, `importing`)
	// RegistryAnswer tells an error from a bare notice that the kubelet is backing off.
	RegistryAnswer = phrase(`manifest`, `registry `, `rpc error`, `unauthorized`, `x509`, `dial tcp`, `rejected`, `toomanyrequests`)
	ImageMissing   = phrase(`manifest unknown`, `name unknown`, `manifest.* not found`, `was deleted or has expired`)
	PullDenied     = phrase(`unauthorized`, `authentication required`, `access to the (?:requested )?resource is (?:denied|not authorized)`, `invalid username`)
	PullLimited    = phrase(`toomanyrequests`, `too many requests`)
	PullUntrusted  = phrase(`x509:`)
	PullRejected   = phrase(`Source image rejected`, `signature was required`, `SignatureValidationFailed`)
	PullNoRoute    = phrase(`no such host`, `i/o timeout`, `handshake timeout`, `Client\.Timeout`, `connection (?:refused|timed out)`, `network is unreachable`, `no route to host`, `proxyconnect`, `Bad Gateway`, `Service Unavailable`)
	DirectDial     = phrase(`dial tcp`)
	ViaProxy       = phrase(`proxyconnect`)
	// ViaMirror picks out the mirror's own part of a failure. The rest is about the upstream registry.
	ViaMirror = phrase(`Mirrors also failed: \[(.*?)\]\)`)
	Image     = phrase(`([\w.-]+(?::\d+)?/[\w./-]+@sha256:[0-9a-f]+)`)
)
