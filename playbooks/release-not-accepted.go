package playbooks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/change"
	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/imagepull"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/updategate"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var releaseNotAccepted = &triage.Playbook{
	ID:    "release-not-accepted",
	Title: "The cluster does not accept the release",
	Doc: `Fires when the cluster refuses a release because its signature is not verified or its image cannot be fetched. Both read "Retrieving payload failed", so it tells them apart, and names the digest and keyring. Behind a mirror or a proxy it names that. It also fires for an invalid ClusterVersion, and for any failed precondition that no other playbook covers, such as the etcd backup.

A failure to fetch the list of recommended updates holds nothing, and is no finding. Nor is a precondition that has only just begun to wait.

Check the digest against the publisher's notice, and supply the signature or mend the path to the registry. Forcing is never offered.`,
	Reads: slices.Concat(podhealth.Reads, updategate.Reads),
	Fixes: []*triage.FixKind{fixes.CancelUpdate},
	Run: func(c *triage.Cluster) []triage.Finding {
		findings := invalidSpec(c)
		s, refused := updategate.Refusal(c)
		if refused && wording.NotRetrieved.In(s.Reason) {
			return append(findings, notRetrieved(c, s))
		}
		for _, p := range updategate.FailedPreconditions(c) {
			switch {
			case updategate.WhyNoPath(c, p) != "":
			case updategate.IsGate(p):
				findings = append(findings, notRetried(c, p)...)
			case s.Overdue || wording.Failed.In(p.Reason):
				findings = append(findings, failedPrecondition(c, p))
			}
		}
		return findings
	},
}

// invalidSpec reports a wrong field of the ClusterVersion other than the request for an update.
func invalidSpec(c *triage.Cluster) (findings []triage.Finding) {
	refusal, _ := updategate.Refusal(c)
	for _, s := range c.OperatorParts() {
		if s.Field != updategate.InvalidField || refusal.Field == s.Field {
			continue
		}
		f := finding.About(triage.Warning, triage.VersionRef)
		if _, requested := c.Requested(); requested {
			f.Severity = triage.Blocker
		}
		clause := cmp.Or(wording.InvalidSpec.First(s.Message), s.Message)
		f.Key, f.Blocks, f.Since, f.Evidence, f.ExplainsParts = "invalid", triage.AllUpdates, s.Since, []triage.Evidence{s.Evidence()}, []triage.Symptom{s}
		f.Summary = "The ClusterVersion is invalid: " + sentence.Quote(clause) + "."
		f.NextSteps = []triage.NextStep{{Text: "Correct that field.", Command: f.Subject.OC("edit")}}
		field, _, _ := strings.Cut(clause, ":")
		change.Attribute(&f, c.Version(), strings.Split(field, ".")...)
		findings = append(findings, f)
	}
	return findings
}

// backupPod takes the backup that some releases ask of the etcd operator before a minor update.
var backupPod = triage.Pods.Ref("openshift-etcd", "cluster-backup")

func failedPrecondition(c *triage.Cluster, p wording.Precondition) triage.Finding {
	e := errtext.Read(p.Message)
	clause := strings.TrimRight(sentence.Quote(cmp.Or(wording.InvalidSpec.First(p.Message), e.Context, p.Reason, "the cluster gives no reason")), ".")
	why, step := clause, triage.NextStep{Text: "The cluster-version operator's log has the whole error.", Command: refs.VersionDeployment.OC("logs", "--tail", "200")}
	switch {
	case p.Name == "EtcdRecentBackup":
		why = "it waits for a backup of etcd, and the etcd operator says: " + clause
		step = triage.NextStep{Text: "Mend what stops the backup's pod, such as a full disk on its master or an unhealthy etcd member.", Command: backupPod.OC("logs", "--all-containers")}
	case p.Name != "":
		why = "its check " + p.Name + " fails: " + clause
	case wording.InvalidSpec.In(p.Message):
		why, step = "the request is invalid: "+clause, triage.NextStep{Text: "Cancel the request, and ask again with a version or image that the cluster lists.", Command: "oc adm upgrade"}
	}
	f := updategate.Refused(c, why)
	f.Key, f.NextSteps = "precondition/"+cmp.Or(p.Name, "other"), []triage.NextStep{step}
	if e.Kind != nil {
		f.NextSteps = slices.Insert(f.NextSteps, 0, triage.NextStep{Text: e.Advice()})
	}
	if p.Name == "EtcdRecentBackup" {
		f.CausedBy = []triage.Ref{refs.Operator("etcd")}
	}
	return f
}

// notRetried reports a refusal by a gate that has opened since.
func notRetried(c *triage.Cluster, p wording.Precondition) []triage.Finding {
	holds := func(gate updategate.Gate) bool { return updategate.Holds(c, gate.Scope()) }
	if slices.ContainsFunc(updategate.Closed(c), holds) || len(updategate.Unmanaged(c)) > 0 && updategate.Holds(c, triage.MinorUpdates) {
		return nil
	}
	f := updategate.Refused(c, "the cluster refused it for a reason that no longer holds, and has not tried again")
	f.Key, f.Details = "not-retried", []string{"The reason was: " + sentence.Quote(cmp.Or(p.Message, p.Reason))}
	f.NextSteps = []triage.NextStep{{Text: "It tries again every few minutes. If it does not, its log says why.", Command: refs.VersionDeployment.OC("logs", "--tail", "200")}}
	if !c.MayBeOverdue(triage.Latest(f.Since, updategate.LastOpened(c)), c.Patience().Operator) {
		f.Severity, f.Fixes = triage.Note, nil
	}
	return []triage.Finding{f}
}

func notRetrieved(c *triage.Cluster, s triage.Symptom) triage.Finding {
	image := wording.RefusedImage.First(s.Message)
	if wanted := c.Version().Spec.DesiredUpdate; wanted != nil {
		image = cmp.Or(image, wanted.Image)
	}
	f, why := updategate.Refused(c, ""), ""
	switch {
	case wording.ByTag.In(s.Message):
		why = "the release was named by a tag, and only one named by its digest can be verified"
		f.NextSteps = []triage.NextStep{{Text: "Find the digest, and ask for the update by it.", Command: triage.Command("oc", "adm", "release", "info", image)}}
	case wording.Unverified.In(symptom.Text(s)):
		why = unverified(&f, c, image, s.Message)
	case wording.WrongVersion.In(symptom.Text(s)):
		why = "the image holds another version than the one asked for"
		f.NextSteps = []triage.NextStep{{Text: "See which version it holds.", Command: triage.Command("oc", "adm", "release", "info", image)}}
	case s.Reason == "LoadPayload":
		why = errtext.Read(s.Message).After("the release was fetched, and its contents cannot be loaded")
		f.NextSteps = []triage.NextStep{{Text: "Check that the image is a whole release, and that the masters' disks have room for it.", Command: triage.Command("oc", "adm", "release", "info", image)}}
	default:
		why = unfetched(&f, c, image, s.Message)
	}
	f.Summary = updategate.NotStarted(c, why)
	return f
}

// unfetched asks the pod that downloads the release, since the condition mostly says only that time ran out.
func unfetched(f *triage.Finding, c *triage.Cluster, image, message string) (why string) {
	for _, pod := range podhealth.In(c, refs.VersionNamespace) {
		// It is made anew for each try, so it is never old.
		if fault := podhealth.CurrentFault(pod); strings.HasPrefix(pod.Name, "version-") && fault.Kind != 0 && fault.Kind != podhealth.NotStarted {
			account := podhealth.Explain(c, fault)
			f.Details, f.Evidence, f.NextSteps = account.Details, append(account.Evidence, f.Evidence...), account.Advice
			return "the pod that downloads the release " + account.Why
		}
	}
	pull := imagepull.Explain(c, image, message)
	f.Evidence = append(f.Evidence, pull.Evidence...)
	f.NextSteps = []triage.NextStep{{Text: "Watch the pod that downloads it, on the next try.", Command: "oc get pods -w -n " + refs.VersionNamespace}, {Text: pull.Advice}}
	return "the release image cannot be fetched, as " + pull.Why
}

func unverified(f *triage.Finding, c *triage.Cluster, image, message string) (why string) {
	why = "the release's signature is not verified"
	if keyring := wording.Keyring.First(message); keyring != "" {
		why += " against the keyring " + keyring
	}
	if digest := wording.Digest.First(image + " " + message); digest != "" {
		f.Details = []string{"The digest is " + digest + "."}
	}
	f.NextSteps = []triage.NextStep{{Text: "Check the digest against the publisher's notice, and whether its signing key has changed."}}
	path := imagepull.PathOf(c, image)
	f.Evidence = append(f.Evidence, path.Evidence...)
	switch {
	case path.Mirror != "":
		f.Details = append(f.Details, "The cluster pulls from the mirror "+path.Mirror+", and signatures are not mirrored with the images.")
		f.NextSteps = append([]triage.NextStep{{
			Text:    "Apply the release's signature ConfigMap, which the mirroring tool wrote.",
			Command: "oc get configmaps -n openshift-config-managed -l release.openshift.io/verification-signatures",
		}}, f.NextSteps...)
	case path.Proxy != "":
		f.Details = append(f.Details, "Signatures are fetched through the proxy "+path.Proxy+", which must allow the signature store.")
	}
	return why
}
