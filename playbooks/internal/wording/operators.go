package wording

import (
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/triage"
)

// What operators say of their pods.
var (
	// ShortOfPods is any complaint that replicas are missing.
	ShortOfPods = phrase(`daemon ?set`, `deployment`, `statefulset`, `replica`, `instances are unavailable`, `\bpods?\b`, `awaiting \d+ nodes`, `DNS \S+ is degraded`)
	// ShortOnANode is a complaint about pods that every node has one of.
	ShortOnANode = phrase(`daemon ?set`, `available (?:DNS|node-resolver) pods`)
	// ShortOnAMaster is a complaint about pods that only masters have.
	ShortOnAMaster = phrase(`\b1 of \d+ requested instances are unavailable`, `missing \d+ available replica`, `members are available`, `not fault tolerant`)
	Unreachable    = phrase(`connection refused`, `i/o timeout`, `no route to host`, `connection reset`, `http2: client connection lost`, `apiserver is shutting down`)
	OnlyCordons    = phrase(`were unschedulable`, `node\.kubernetes\.io/(?:unreachable|not-ready|unschedulable)`)
	BySCC          = phrase(`security context constraint`, `runAsNonRoot`, `permission denied`, `operation not permitted`, `read-only file system`)
	JobFailed      = phrase(`JobFailed`, `Job has reached`)
	OnVolume       = phrase(`FailedMount`, `FailedAttachVolume`, `volume`)
	OnSandbox      = phrase(`FailedCreatePodSandBox`)
)

// What the static-pod operators say.
var (
	UnhealthyMember = phrase(`([\w.-]+) (?:is unhealthy|has not started)`, `name:"([^"]+)"[^{}]*Healthy:false`)
	MembersUp       = phrase(`(\d+ of \d+) members are available`)
	SlowFsync       = phrase(`fsync duration value: ([\d.]+)`)
	MissingOperand  = phrase(`Missing operand on node ([\w.-]*\w)`)
	FailingRevision = phrase(`nodes? (?:are|is) failing on revision (\d+)`, `NodeInstaller_InstallerPodFailed`)
	CrashingOperand = phrase(`pods?/([\w.-]+) container "[^"]+" is (?:waiting: CrashLoopBackOff|terminated: Error)`)
	ZeroRejected    = phrase(`cannot be unset once set`)
	MissingRevision = phrase(`static-pod-resources/\S*: no such file`)
	EtcdPeers       = phrase(`([\w.-]+:23(?:79|80))\b`, `(\[[0-9a-f:]+\]:23(?:79|80))\b`)
)

// What the API server answers an operator.
var (
	WebhookDown   = phrase(`failed calling (?:admission )?webhook "([^"]+)"`)
	WebhookDenied = phrase(`admission webhook "([^"]+)" denied`)
	APIMissing    = phrase(`unable to retrieve the complete list of server APIs`, `currently unable to handle the request`, `stale GroupVersion`, `apiservice`)
	Expired       = phrase(`certificate has expired`, `serving cert not active`)
	NotYetValid   = phrase(`current time \S+ is before`)
	// LapsedOperator picks out the ClusterServiceVersion whose own serving certificate has lapsed.
	LapsedOperator = phrase(`ClusterServiceVersion ([\w-]+/[\w.-]+) .*serving cert not active`)
	ExpiredAt      = phrase(`current time \S+ is after (\S+Z)`)
	CalledHost     = phrase(`https://([\w.-]+)`)
	Invalidity     = phrase(`(Required value|Invalid value|Unsupported value|Forbidden|Too long|Too many|Duplicate value|Not found)`)
	ServerRefused  = phrase(`UpdatePayloadResource(?:Invalid|Forbidden)`)
)

// A Rejection is a write that the API server found invalid.
type Rejection struct {
	Kind, Name string
	// Why holds the field errors.
	Why string
}

var isInvalid = phrase(`\b(\w+)(?:\.[\w.-]+)? "([^"]+)" is invalid: \[?(.*)`)

// Rejected returns the first rejected write in the text.
func Rejected(text string) (Rejection, bool) {
	for _, g := range isInvalid.groups(text) {
		if Invalidity.In(g[2]) {
			return Rejection{Kind: g[0], Name: g[1], Why: g[2]}, true
		}
	}
	return Rejection{}, false
}

// kinds restores the letter case that messages drop.
var kinds = []string{
	"ClusterRole", "ClusterRoleBinding", "ConfigMap", "CustomResourceDefinition", "CredentialsRequest", "DaemonSet", "FlowSchema", "ImageStream",
	"NetworkPolicy", "PrometheusRule", "RoleBinding", "ServiceAccount", "ServiceMonitor", "StatefulSet",
}

func kindOf(word string) string {
	if i := slices.IndexFunc(kinds, func(kind string) bool { return strings.EqualFold(kind, word) }); i >= 0 {
		return kinds[i]
	}
	return strings.ToUpper(word[:1]) + strings.ToLower(word[1:])
}

var notUpdated = phrase(`Could not update (\w+) "(?:([^"/]+)/)?([^"]+)"`)

// Unapplied returns the object of a release that the cluster-version operator cannot apply.
func Unapplied(text string) (triage.Ref, bool) {
	for _, g := range notUpdated.groups(text) {
		return triage.Ref{Kind: kindOf(g[0]), Namespace: g[1], Name: g[2]}, true
	}
	return triage.Ref{}, false
}

var workload = phrase(`(daemonset|deployment|statefulset) "?/?([a-z0-9-]+)/([\w.-]+)`)

// Workloads returns the workloads that the text names with their namespace.
func Workloads(text string) []triage.Ref {
	var refs []triage.Ref
	for _, g := range workload.groups(text) {
		refs = append(refs, triage.Ref{Kind: kindOf(g[0]), Namespace: g[1], Name: g[2]})
	}
	return refs
}

// Needs lists the operators that others rely on, each with the words of an operator that cannot reach it.
// Those that the rest rely on come first.
var Needs = []struct {
	Operator string
	Phrase
}{
	{"etcd", phrase(`etcdserver:`)},
	{"network", phrase(`FailedCreatePodSandBox`, `failed to create pod network`)},
	{"dns", phrase(`lookup \S+ on (?:172\.30\.0\.10|\[fd02::a\]):53`)},
	{"openshift-apiserver", phrase(`unable to handle the request \(\w+ \w+\.(?:route|image|project|apps|build|security|template)\.openshift\.io`)},
	{"ingress", phrase(`Route\w*(?:Health|Endpoint|Status|Sync|NotAdmitted|Degraded)`, `\broute\b.*(?:not admitted|not yet available|no status|not ready|to become ready)`,
		`IngressStateEndpoints`, `https://[\w-]+\.apps\.`)},
	{"authentication", phrase(`oauth-openshift`, `OAuthClient`, `OAuth issuer`)},
	{"monitoring", phrase(`thanos-querier\.openshift-monitoring`)},
	{"storage", phrase(`unbound (?:immediate )?PersistentVolumeClaims`, `FailedAttachVolume`)},
}

// Fatal is a log line that is marked as the last that its program will print.
var Fatal = phrase(`^(?:\S+Z )?F\d{4} `, `^(?:\S+Z )?panic:`, `level"?[=:]"?(?:fatal|panic)`)
var failure = phrase(`^(?:\S+Z )?E\d{4} `, `\b(?:error|failed|fatal|cannot|unable|denied)\b`)
var stackFrame = phrase(`^(?:\S+Z )?(?:\t|goroutine \d|created by |[\w./*()-]+\(.*\)$)`)

// FatalLine returns the line of a log that most likely says why the container stopped.
func FatalLine(lines []string) string {
	for _, wanted := range []Phrase{Fatal, failure, anything} {
		for i := len(lines) - 1; i >= 0; i-- {
			if wanted.In(lines[i]) && !stackFrame.In(lines[i]) {
				return strings.TrimSpace(lines[i])
			}
		}
	}
	return ""
}

var anything = phrase(`\S`)
