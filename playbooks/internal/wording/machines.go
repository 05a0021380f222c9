package wording

import (
	"strconv"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/triage"
)

// The step at which a node's machine-config daemon stopped, and on what. Package errtext reads the error itself.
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
	Unreconciled  = phrase(`unreconcilable`, `can't reconcile config`)
	ChangedPart   = phrase(`can't reconcile config \S+ with \S+: ((?s).+?)(?:: unreconcilable)?$`)
	// DriftedOther picks out what differs, where that is no file.
	DriftedOther    = phrase(`validating against \S+: (.+)`)
	KernelArguments = phrase(`kernel arg`, `kargs`)
	// NoCause is how a reason ends when only the daemon's log has the cause.
	NoCause = phrase(`^$`, `(?:timed out(?: waiting for the condition)?|exit status \d+|deadline exceeded|signal: \w+|after \w* ?retries)\W*$`)
)

// What pools and the machine-config operator say.
var (
	WaitsOnPool = phrase(`RequiredPools`, `RequiredMachineConfigPool`, `pool '?[\w.-]+'? (?:is not ready|is paused|has not progressed)`,
		`^[\w]*: Cluster not available for (?:\[\{operator [^}]*\}\]|[\w.-]+)$`)
	RenderFailure    = phrase(`Failed to render configuration for pool [\w.-]+: ((?s).*)`)
	IgnitionVersions = phrase(`Supported spec versions: ((?:[\d.]+,? ?)+)`)
	// GeneratedConfig matches the names of the MachineConfigs that OpenShift itself generates.
	GeneratedConfig = phrase(`^0[01]-(?:master|worker|arbiter)\b`, `-generated-`)
)

// What a daemon's log says.
var (
	// MarkedDegraded picks out the reason.
	MarkedDegraded = phrase(`Marking (?:Degraded|Unreconcilable) due to: "?(.*)`)
	ConfigApplied  = phrase(`In desired (?:config|state)`)
	// DaemonChatter is a line that has no part in an update's error: information, or the API client's retries.
	DaemonChatter = phrase(`^(?:\S+Z )?I\d{4} `, ` (?:reflector|streamwatcher|event|upgrade_monitor)\.go:\d+\]`)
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
