package hypershift

import (
	"cmp"
	"slices"
	"strings"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/status"
	"github.com/upgradebot/upgradebot/triage"
)

const group = "hypershift.openshift.io"

// What a management cluster holds.
var (
	hostedClusters = triage.Kind[HostedCluster]{Resource: triage.Resource{Group: group, Version: "v1beta1", Kind: "HostedCluster", Plural: "hostedclusters", Namespaced: true}}
	nodePools      = triage.Kind[NodePool]{Resource: triage.Resource{Group: group, Version: "v1beta1", Kind: "NodePool", Plural: "nodepools", Namespaced: true}}
	machines       = triage.Kind[machine]{Resource: triage.Resource{Group: "cluster.x-k8s.io", Version: "v1beta1", Kind: "Machine", Plural: "machines", Namespaced: true}}

	// Reads lists all that is read of a management cluster.
	Reads = slices.Concat([]triage.Readable{hostedClusters, nodePools, machines, triage.APIServices}, podhealth.Reads)
	// Ahead is the one request that any other cluster costs.
	Ahead = []triage.EarlyRead{hostedClusters.EarlyProbe(triage.Filter{})}
)

// A HostedCluster is a control plane that runs as pods.
type HostedCluster struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		Version struct {
			History []configv1.UpdateHistory `json:"history"`
		} `json:"version"`
		Conditions status.Conditions `json:"conditions"`
	} `json:"status"`
}

// A NodePool is a set of one hosted cluster's nodes.
type NodePool struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		ClusterName string `json:"clusterName"`
	} `json:"spec"`
	Status struct {
		Conditions status.Conditions `json:"conditions"`
	} `json:"status"`
}

type machine struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		NodeRef        corev1.ObjectReference `json:"nodeRef"`
		FailureMessage string                 `json:"failureMessage"`
		Conditions     status.Conditions      `json:"conditions"`
	} `json:"status"`
}

// Managed returns the hosted clusters that this cluster runs, and their NodePools.
func Managed(c *triage.Cluster) ([]*HostedCluster, []*NodePool) {
	clusters, state := hostedClusters.Probe(c, triage.Filter{})
	if len(clusters) == 0 && (state != triage.Unread || !served(c)) {
		return nil, nil
	}
	clusters, _ = hostedClusters.List(c, triage.Filter{})
	pools, _ := nodePools.List(c, triage.Filter{})
	return clusters, pools
}

// served asks the APIService that the server registers for each CRD, which any version of the read role may do.
func served(c *triage.Cluster) bool {
	services, _ := triage.APIServices.Probe(c, triage.Filter{Fields: "metadata.name=" + hostedClusters.Version + "." + group})
	return len(services) > 0
}

func controlPlaneNamespace(namespace, cluster string) string {
	return namespace + "-" + strings.ReplaceAll(cluster, ".", "-")
}

// saying starts a finding from one condition. Its key is the object's, so it stays as the cause is followed deeper.
func saying(severity triage.Severity, object triage.Ref, k status.Condition, summary string) triage.Finding {
	return triage.Finding{
		Key: object.String(), Severity: severity, Subject: object, Summary: summary, Since: k.Since(), Evidence: []triage.Evidence{k.Evidence(object)},
		NextSteps: []triage.NextStep{{Text: "Read its conditions in full.", Command: object.OC("describe")}},
	}
}

func paused(object triage.Ref, conditions status.Conditions) (triage.Finding, bool) {
	k := conditions.Get("ReconciliationActive")
	f := saying(triage.Note, object, k, k.After(object.Kind+" "+object.Path()+" is paused, and takes no update"))
	f.NextSteps[0].Text = "Remove spec.pausedUntil when it should go on."
	return f, k.False()
}

func advise(f *triage.Finding, text string) { f.NextSteps[0].Text = cmp.Or(text, f.NextSteps[0].Text) }

func lasted(c *triage.Cluster, k status.Condition, patience time.Duration) bool {
	return c.MayBeOverdue(k.Since(), patience)
}
