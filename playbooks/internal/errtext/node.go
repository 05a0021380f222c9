package errtext

import "strings"

// What only a kubelet or a machine-config daemon says of its own node.
var (
	NoNetworkPlugin = &Kind{
		ID: "network-plugin", Class: Local, Problem: "reports that the network plugin is not ready",
		wordings: wordings(`no cni configuration`, `networkpluginnotready`),
		Advice:   "The kubelet is up, so look at the network pods on the node.",
		Sample:   `container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady message:Network plugin returns error: No CNI configuration file in /etc/kubernetes/cni/net.d/`,
	}
	RuntimeDown = &Kind{
		ID: "runtime", Class: Local, Problem: "reports that the container runtime is not answering",
		wordings: wordings(`pleg is not healthy`, `container runtime (?:is down|status check)`),
		Advice:   "The kubelet is up, so check that crio runs on the node, and that the node is not short of memory or disk speed.",
		Sample:   `PLEG is not healthy: pleg was last seen active 9m2s ago; threshold is 3m0s`,
	}
	KubeletSilent = &Kind{
		ID: "silent", Class: Unreachable, Problem: "stopped reporting",
		wordings: wordings(`stopped posting`, `never posted`, `nodestatusunknown`),
		Advice:   "Check that the machine is running, and read its console.",
		Sample:   `NodeStatusUnknown: Kubelet stopped posting node status.`,
	}
	PackageConflict = &Kind{
		ID: "package", Class: Local, Problem: "cannot resolve a layered package",
		wordings: wordings(`problem(?: \d+)?: (?:package|cannot install|nothing provides).*`, `depsolv.*`, `packages? not found`, `conflicting requests`,
			`no enabled repositories`, `updating rpm-md repo.*`, `base packages would be replaced`),
		Advice: "Remove the layered package, or its repository, from every node that has it.",
		Sample: `error: Could not depsolve transaction; 1 problem detected: package ceph-common requires libboost`,
	}
)

// NodeKinds lists those kinds. Operators quote them too, but there they are the node's error and not the operator's.
var NodeKinds = []*Kind{NoNetworkPlugin, RuntimeDown, KubeletSilent, PackageConflict}

// ReadNode is Read for what a kubelet or a machine-config daemon says.
func ReadNode(message string) Error {
	e := Read(message)
	// A bad disk can be behind any of them.
	if e.Is(DiskFull, Corrupt) {
		return e
	}
	lines := strings.Split(tidy(message), "\n")
	for _, kind := range NodeKinds {
		for _, line := range lines {
			if at := kind.find(lowerASCII(line)); at != nil {
				return Error{Kind: kind, Clause: clause(line, at[0], at[1], false), Context: around(line, at[0], at[1])}
			}
		}
	}
	return e
}
