package podhealth

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

var (
	claims      = triage.Kind[corev1.PersistentVolumeClaim]{Resource: kinds.Claim}
	attachments = triage.Kind[attachment]{Resource: triage.Resource{Group: storagev1.GroupName, Version: "v1", Kind: "VolumeAttachment", Plural: "volumeattachments"}}
)

// An attachment is a VolumeAttachment, less the fields that are up to its driver.
type attachment struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		NodeName string `json:"nodeName"`
		Source   struct {
			Volume string `json:"persistentVolumeName"`
		} `json:"source"`
	} `json:"spec"`
	Status struct {
		Attached    bool                   `json:"attached"`
		AttachError *storagev1.VolumeError `json:"attachError"`
		DetachError *storagev1.VolumeError `json:"detachError"`
	} `json:"status"`
}

func (v *attachment) ref() triage.Ref { return attachments.Ref("", v.Name) }

func claimsOf(pod *corev1.Pod) (names []string) {
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
		}
	}
	return names
}

// describeAttachments follows a pod's claims to a volume that is not attached to its node, and reports whether they say why.
func (a *Explanation) describeAttachments(c *triage.Cluster, pod *corev1.Pod) bool {
	for _, name := range claimsOf(pod) {
		claim, _ := claims.Get(c, pod.Namespace, name)
		if claim == nil || claim.Spec.VolumeName == "" {
			continue
		}
		all, _ := attachments.List(c, triage.Filter{})
		own, elsewhere := &attachment{}, (*attachment)(nil)
		for _, v := range lists.Filter(all, func(v *attachment) bool { return v.Spec.Source.Volume == claim.Spec.VolumeName }) {
			if v.Spec.NodeName == pod.Spec.NodeName {
				own = v
			} else if v.Status.Attached {
				elsewhere = v
			}
		}
		shared := slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteMany) || slices.Contains(claim.Spec.AccessModes, corev1.ReadOnlyMany)
		switch {
		case own.Status.Attached:
		case elsewhere != nil && !shared:
			a.describeHolder(c, pod, name, elsewhere)
			return true
		case own.Status.AttachError != nil:
			a.Log, a.Error = own.Status.AttachError.Message, errtext.Read(own.Status.AttachError.Message)
			a.Why = a.Error.After("cannot get the volume of its claim " + name + " attached to " + pod.Spec.NodeName)
			a.Evidence = append(a.Evidence, triage.Evidence{Object: own.ref(), Field: "status.attachError", Value: a.Log})
			a.advise(own.ref().OC("describe"), "Check the volume at the storage side, and the log of its driver's controller.")
			return true
		}
	}
	return false
}

// describeHolder says why another node still has a volume that only one node may have.
func (a *Explanation) describeHolder(c *triage.Cluster, pod *corev1.Pod, claim string, held *attachment) {
	name := held.Spec.NodeName
	a.Why = "cannot mount the volume of its claim " + claim + ": it is still attached to " + name
	a.Evidence = append(a.Evidence, triage.Evidence{Object: held.ref(), Field: "spec.nodeName", Value: name})
	users := lists.Filter(In(c, pod.Namespace), func(p *corev1.Pod) bool {
		return p.Spec.NodeName == name && !Finished(p) && slices.Contains(claimsOf(p), claim)
	})
	detail, step := "", triage.NextStep{Command: held.ref().OC("describe")}
	switch node := c.Node(name); {
	case held.Status.DetachError != nil:
		detail = "Detaching it fails: " + sentence.Quote(held.Status.DetachError.Message)
		a.Evidence = append(a.Evidence, triage.Evidence{Object: held.ref(), Field: "status.detachError", Value: held.Status.DetachError.Message})
		step.Text = "Check the volume at the storage side, and the log of its driver's controller."
	case node != nil && node.NotReady:
		detail, a.CausedBy = "That node is NotReady, so it cannot release the volume.", append(a.CausedBy, node.Ref())
		step.Text = "Bring " + name + " back. Force the volume off it only once the machine is powered off: two writers can corrupt the data."
	case len(users) > 0 && users[0].DeletionTimestamp != nil:
		why := WhyTerminating(c, users[0])
		detail, step = "Pod "+users[0].Name+" uses it there, and "+why.Why+".", why.Advice[0]
	case len(users) > 0:
		detail = "Pod " + users[0].Name + " uses it there, and only one node may have it at a time."
		step = triage.NextStep{Text: "Stop that pod. A workload with such a volume needs one replica and the Recreate strategy.", Command: refs.Pod(users[0]).OC("describe")}
	case node == nil:
		detail = "That node is not among the cluster's Nodes."
		step.Text = "Make sure that the machine is gone or powered off, then detach the volume at the storage side."
	default:
		step = triage.NextStep{
			Text:    "Look for a pod that still uses the volume on " + name + ", and for unmount errors in that node's journal.",
			Command: triage.Command("oc", "adm", "node-logs", name, "-u", "kubelet", "--tail", "200"),
		}
	}
	a.Details, a.Advice = []string{cmp.Or(detail, "Only one node may have it at a time.")}, []triage.NextStep{step}
}
