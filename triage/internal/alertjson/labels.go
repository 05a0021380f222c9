package alertjson

import (
	"cmp"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/triage"
)

type labels struct {
	AlertName, Severity, Job, Instance                                             string
	Namespace, Name, Node, Pool, Pod                                               string
	Deployment, StatefulSet, DaemonSet, PodDisruptionBudget, PersistentVolumeClaim string

	JobName      string `json:"job_name"`
	ExportedNode string `json:"exported_node"`
	Precheck     string `json:"openShiftUpdatePrecheck"`
}

// precheckAlerts are the warnings that "oc adm upgrade recommend" shows too.
var precheckAlerts = []string{
	"PodDisruptionBudgetAtLimit", "KubeContainerWaiting", "KubeletHealthState", "KubeNodeNotReady", "KubeNodeReadinessFlapping",
	"KubeNodeUnreachable", "VirtHandlerDaemonSetRolloutFailing", "VMCannotBeEvicted",
}

func (l labels) precheck() bool {
	return l.Severity == "critical" || l.Precheck == "true" || slices.Contains(precheckAlerts, l.AlertName)
}

// object returns what an alert is about, or the zero Ref. The labels pod and namespace are often only those of the
// exporter that was scraped, so every other label comes first.
func (l labels) object() triage.Ref {
	in := func(kind, name string) triage.Ref { return triage.Ref{Kind: kind, Namespace: l.Namespace, Name: name} }
	for _, ref := range []triage.Ref{
		in("PodDisruptionBudget", l.PodDisruptionBudget), in("PersistentVolumeClaim", l.PersistentVolumeClaim),
		in("Deployment", l.Deployment), in("StatefulSet", l.StatefulSet), in("DaemonSet", l.DaemonSet), in("Job", l.JobName),
	} {
		if ref.Name != "" && ref.Namespace != "" {
			return ref
		}
	}
	// A tenant's rule can set any label but the namespace, and must not speak for the platform.
	tenant := l.Namespace != "" && l.Namespace != "kube-system" && !strings.HasPrefix(l.Namespace, "openshift-")
	switch {
	case tenant || strings.HasPrefix(l.AlertName, "KubePod") || strings.HasPrefix(l.AlertName, "KubeContainer"):
		return in("Pod", l.Pod)
	case strings.HasPrefix(l.AlertName, "ClusterOperator") && l.Name == triage.VersionRef.Name:
		return triage.VersionRef
	case strings.HasPrefix(l.AlertName, "ClusterOperator"):
		return triage.Operators.Ref("", l.Name)
	case l.ExportedNode != "" || l.Node != "":
		return triage.Nodes.Ref("", cmp.Or(l.ExportedNode, l.Node))
	case l.Job == "node-exporter":
		return triage.Nodes.Ref("", l.Instance)
	case l.Pool != "" && l.Namespace == "openshift-machine-config-operator":
		return triage.Pools.Ref("", l.Pool)
	case l.Job == "kube-state-metrics" || l.Namespace == "":
	case l.Pod != "":
		return in("Pod", l.Pod)
	case l.Severity == "critical":
		return triage.Ref{Kind: "Namespace", Name: l.Namespace}
	}
	return triage.Ref{}
}
