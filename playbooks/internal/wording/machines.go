package wording

import (
	"strconv"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/triage"
)

// What a node's machine-config daemon gives as its reason.
var (
	DrainFailed   = phrase(`failed to drain`, `error when evicting`, `drain (?:has )?failed`)
	MissingConfig = phrase(`machineconfig\.machineconfiguration\.openshift\.io "([^"]+)" not found`, `missing MachineConfig ([\w.-]+)`)
	Drift         = phrase(`unexpected on-disk state`, `(?:content|mode) mismatch for file`)
	DriftedFile   = phrase(`mismatch for file:? "?([^"\s;]+)`, `could not stat file:? "?([^"\s]+?)"?:?(?:\s|$)`)
	DriftedMode   = phrase(`mode mismatch`)
	DriftedAway   = phrase(`could not stat`)
	ValidatedAs   = phrase(`validating against ([\w.-]*\w)`)
	OldOS         = phrase(`expected target osImageURL`, `rolled back`, `possible root cause: .*ostree-finalize-staged`)
	OSUpdate      = phrase(`failed to update OS`, `rpm-ostree`, `failed to run pivot`, `(?:error|failed) (?:extracting|pulling|to extract|to pull).* image`, `image extract`)
	LayeredRPM    = phrase(`depsolv`, `packages? not found`, `conflicting requests`, `no enabled repositories`, `updating rpm-md repo`, `base packages would be replaced`)
	DiskFull      = phrase(`no space left on device`, `min-free-space`)
	Unreconciled  = phrase(`unreconcilable`, `can't reconcile config`)
	ChangedPart   = phrase(`can't reconcile config \S+ with \S+: (.+?)(?:: unreconcilable)?$`)
)

// What pools and the machine-config operator say.
var (
	WaitsOnPool = phrase(`RequiredPools`, `RequiredMachineConfigPool`, `pool '?[\w.-]+'? (?:is not ready|is paused|has not progressed)`,
		`^[\w]*: Cluster not available for (?:\[\{operator [^}]*\}\]|[\w.-]+)$`)
	RenderFailure    = phrase(`Failed to render configuration for pool [\w.-]+: (.*)`)
	IgnitionVersions = phrase(`Supported spec versions: ((?:[\d.]+,? ?)+)`)
	// MarkedDegraded picks the reason out of a daemon's log.
	MarkedDegraded = phrase(`Marking (?:Degraded|Unreconcilable) due to: "?(.*)`)
)

var nodeReporting = phrase(`Node (\S+) is reporting: "((?:[^"\\]|\\.)*)"`)

// NodeReasons returns what each node reports, from a pool's NodeDegraded message.
func NodeReasons(message string) map[string]string {
	reasons := map[string]string{}
	for _, match := range nodeReporting.pattern().FindAllStringSubmatch(message, -1) {
		reason, err := strconv.Unquote(`"` + match[2] + `"`)
		if err != nil {
			reason = match[2]
		}
		reasons[match[1]] = reason
	}
	return reasons
}

var evicting = phrase(`(?:error when evicting|error when waiting for) pods?[/ ]"([^"]+)"(?: (?:-n|in namespace) "([^"]+)")?`)

// UnevictedPods returns the pods that a drain could not remove. Old builds leave out the namespace.
func UnevictedPods(text string) []triage.Ref {
	var pods []triage.Ref
	for _, g := range evicting.groups(text) {
		pods = append(pods, triage.Pods.Ref(g[1], g[0]))
	}
	return pods
}

// A DownNode is a master that a static-pod operator reports as not ready.
type DownNode struct {
	Name, Why string
	Since     time.Time
}

var masterNotReady = phrase(`node "([^"]+)" not ready(?: since (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d [+-]\d{4}) \w+ because (\w+(?: \(.*?\)(?:$|,|\n))?))?`)

// DownNodes returns the masters that a message reports as not ready.
func DownNodes(text string) []DownNode {
	var nodes []DownNode
	for _, g := range masterNotReady.groups(text) {
		since, _ := time.Parse("2006-01-02 15:04:05 -0700", g[1])
		nodes = append(nodes, DownNode{Name: g[0], Since: since, Why: strings.TrimRight(g[2], ",\n")})
	}
	return nodes
}

// What a kubelet gives as its reason for not being ready.
var (
	NoNetworkPlugin = phrase(`NetworkPluginNotReady`, `no CNI configuration`)
	KubeletSilent   = phrase(`NodeStatusUnknown`, `stopped posting`, `never posted`)
	RuntimeDown     = phrase(`PLEG`, `container runtime (?:is down|status check)`)
)
