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
	OnClaim        = phrase(`PersistentVolumeClaim`, `persistent volumes`, `VolumeBinding`)
	OnlyCordons    = phrase(`were unschedulable`, `node\.kubernetes\.io/(?:unreachable|not-ready|unschedulable)`)
)

// What the static-pod operators say.
var (
	// OfOperand is the name of a controller that only quotes the pods.
	OfOperand       = phrase(`^(?:StaticPods|NodeInstaller|InstallerPod)`)
	UnhealthyMember = phrase(`([\w.-]+) (?:is unhealthy|has not started)`, `name:"([^"]+)"[^{}]*Healthy:false`)
	MembersUp       = phrase(`(\d+ of \d+) members are available`)
	SlowFsync       = phrase(`fsync duration value: ([\d.]+)`)
	MissingOperand  = phrase(`Missing operand on node ([\w.-]*\w)`, `on node: "([^"]+)" didn't show up`)
	AwaitedRevision = phrase(`for revision: (\d+) on node`)
	FailingRevision = phrase(`nodes? (?:are|is) failing on revision (\d+)`, `NodeInstaller_InstallerPodFailed`)
	CrashingOperand = phrase(`pods?/([\w.-]+) container "[^"]+" is (?:waiting: CrashLoopBackOff|terminated: Error)`)
	ZeroRejected    = phrase(`cannot be unset once set`)
	MissingRevision = phrase(`static-pod-resources/\S*: no such file`)
	EtcdPeers       = phrase(`([\w.-]+:23(?:79|80))\b`, `(\[[0-9a-f:]+\]:23(?:79|80))\b`)
)

// What the API server answers an operator.
var (
	APIMissing = phrase(`unable to retrieve the complete list of server APIs`, `currently unable to handle the request`, `stale GroupVersion`, `apiservice`)
	// LapsedOperator picks out the ClusterServiceVersion whose own serving certificate has lapsed.
	LapsedOperator = phrase(`ClusterServiceVersion ([\w-]+/[\w.-]+) .*serving cert not active`)
	ServerRefused  = phrase(`UpdatePayloadResource(?:Invalid|Forbidden)`)
)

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
