package nodehealth

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/triage"
)

// Windows reports a node that no pool manages, and that runs none of the platform's pods.
func Windows(n *triage.Node) bool { return n.Labels[corev1.LabelOSStable] == string(corev1.Windows) }
