package wording

import (
	"strings"

	"github.com/upgradebot/upgradebot/triage"
)

// What the cluster-version operator says when it refuses a release.
var (
	PreconditionFailed = phrase(`Precondition`, `should not be upgraded`)
	RefusedVersion     = phrase(`\bversion="([^"]+)"`)
	RefusedImage       = phrase(`\bimage="([^"]+)"`)
	NotRetrieved       = phrase(`RetrievePayload`, `LoadPayload`, `VerifyPayloadVersion`, `ImageVerificationFailed`, `UpdatePayloadRetrievalFailed`)
	Unverified         = phrase(`cannot be verified`, `ImageVerificationFailed`)
	ByTag              = phrase(`not accessed via digest`)
	WrongVersion       = phrase(`VerifyPayloadVersion`, `does not match the expected upstream version`)
	Keyring            = phrase(`against keyrings: ([\w.-]*\w)`)
	Digest             = phrase(`(sha256:[0-9a-f]+)`)
	Rollback           = phrase(`LowDesiredVersion`, `is less than the current target`)
	TooFar             = phrase(`MultipleMinorVersionsUpdate`, `MajorVersionUpdate`)
	NotOffered         = phrase(`must be (?:a previous version or )?an available update`, `no previous version`)
	// InvalidSpec picks out the field and what is wrong with it.
	InvalidSpec = phrase(`\b(spec\.[\w.]*\w: .*)`)
	// OnlyWarns is a precondition that is listed beside those that block, and holds nothing itself.
	OnlyWarns = phrase(`^ClusterVersionRecommendedUpdate `, `VersionClusterUpdateInProgress`, `is not blocked by`)
	Failed    = phrase(`fail`, `error`, `unhealthy`, `invalid`)
)

// A Precondition is a check that failed before an update.
type Precondition struct{ Name, Reason, Message string }

// Text returns the precondition's reason and message.
func (p Precondition) Text() string { return p.Reason + ": " + p.Message }

var precondition = phrase(`Precondition "([^"]*)" failed because of "([^"]*)":? ?`)

// mostParts bounds the work on a flood.
const mostParts = 16

// Preconditions returns the failed checks in a refusal.
func Preconditions(text string) (failed []Precondition) {
	starts := precondition.pattern().FindAllStringSubmatchIndex(text, mostParts)
	for i, at := range starts {
		end := len(text)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		failed = append(failed, Precondition{text[at[2]:at[3]], text[at[4]:at[5]], strings.TrimRight(text[at[1]:end], "\n* ")})
	}
	return failed
}

// Why a cluster says Upgradeable=False.
var (
	NotUpgradeable = phrase(`(?:should not|cannot) be upgraded`)
	// SeveralGates is the heading of a list of reasons.
	SeveralGates      = phrase(`^[^\n]*for multiple reasons`, `^Multiple cluster operators`)
	AdminAck          = phrase(`AdminAck(?:Required|Unknown)`, `requires? admin consideration`)
	Overrides         = phrase(`ClusterVersionOverrides`, `cluster version overrides`)
	PatchesAllowed    = phrase(`prevents up(?:grade|date)s between minor`)
	Deletions         = phrase(`ResourceDelet(?:es|ion)InProgress`, `resource deletions are in progress`)
	BeingDeleted      = phrase(`resources=(.*)`)
	UpdateRunning     = phrase(`Up(?:date|grade)InProgress`, `update is already in progress`, `Retarget to`)
	PoolsUpdating     = phrase(`^PoolUpdating`, `machine config pools are updating`)
	CloudAck          = phrase(`MissingUpgradeableAnnotation`, `cloudcredential\.openshift\.io/upgradeable-to`)
	ChangedConstraint = phrase(`have mutated \[([a-z0-9-]+)`)
	// Request picks out the sentence in which a message says what to do.
	Request = phrase(`(?:^|[.;] )((?:please|to (?:allow|continue|proceed|upgrade|update)|remove|update|upgrade|migrate|delete|replace|set) .*?)(?:\. |\n|$)`)
)

var operatorGate = phrase(`(?s)Cluster operator ([\w-]+) (?:should not|cannot) be upgraded[^:\n]*:\s*(.*)`)

// GateOperator returns the operator whose gate the ClusterVersion repeats, with its message, or "".
func GateOperator(text string) (operator, message string) {
	if g := operatorGate.pattern().FindStringSubmatch(text); g != nil {
		return g[1], g[2]
	}
	return "", ""
}

// controller starts each line of library-go's union. The ClusterVersion's copy may have the reason before it.
var controller = phrase(`^(?:[\w:]+: )?(?:\w*Upgradeable: )+`)

// GateParts splits an Upgradeable message into the parts that single controllers wrote. There is at least one.
func GateParts(message string) (parts []string) {
	var last string
	for _, line := range strings.SplitN(message, "\n", mostParts) {
		if prefix := controller.pattern().FindString(line); parts == nil || prefix != "" && prefix != last {
			parts, last = append(parts, line), prefix
		} else {
			parts[len(parts)-1] += "\n" + line[len(prefix):]
		}
	}
	return parts
}

// WithoutController returns a part of an Upgradeable message without its controller's name.
func WithoutController(part string) string { return controller.pattern().ReplaceAllString(part, "") }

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
	// ViaMirror picks out the mirror's own part of a failure. The rest is about the upstream registry.
	ViaMirror = phrase(`Mirrors also failed: \[(.*?)\]\)`)
	Image     = phrase(`([\w.-]+(?::\d+)?/[\w./-]+@sha256:[0-9a-f]+)`)
)
