package playbooks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/fixes"
	"github.com/upgradebot/upgradebot/playbooks/internal/imagepull"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/updategate"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var releaseNotAccepted = &triage.Playbook{
	ID:    "release-not-accepted",
	Title: "The release cannot be retrieved or verified",
	Doc: `Fires when the cluster refuses a release because its signature is not verified or its image cannot be fetched. Both read "Retrieving payload failed", so it tells them apart, and names the digest and keyring. Behind a mirror or a proxy it names that.

A failure to fetch the list of recommended updates holds nothing, and is no finding.

Check the digest against the publisher's notice, and supply the signature or mend the path to the registry. Forcing is never offered.`,
	Reads: slices.Concat(imagepull.Reads, []triage.Readable{triage.Pods, triage.Logs, triage.Events}),
	Fixes: []*triage.FixKind{fixes.CancelUpdate},
	Run: func(c *triage.Cluster) []triage.Finding {
		s, refused := updategate.Refusal(c)
		if !refused || !wording.NotRetrieved.In(s.Reason) {
			return nil
		}
		f := finding.About(triage.Blocker, triage.VersionRef)
		f.Since, f.Evidence, f.Fixes = s.Since, []triage.Evidence{s.Evidence()}, fixes.OfferCancelUpdate(c)
		image := wording.RefusedImage.First(s.Message)
		if wanted := c.Version().Spec.DesiredUpdate; wanted != nil {
			image = cmp.Or(image, wanted.Image)
		}
		var why string
		switch {
		case wording.ByTag.In(s.Message):
			why = "the release was named by a tag, and only one named by its digest can be verified"
			f.NextSteps = []triage.NextStep{{Text: "Find the digest, and ask for the update by it.", Command: triage.Command("oc", "adm", "release", "info", image)}}
		case wording.Unverified.In(symptom.Text(s)):
			why = unverified(&f, c, image, s.Message)
		case wording.WrongVersion.In(symptom.Text(s)):
			why = "the image holds another version than the one asked for"
			f.NextSteps = []triage.NextStep{{Text: "See which version it holds.", Command: triage.Command("oc", "adm", "release", "info", image)}}
		default:
			why = unfetched(&f, c, image, s.Message)
		}
		f.Summary = fmt.Sprintf("The update to %s has not started: %s.", updategate.WantedRelease(c), why)
		return []triage.Finding{f}
	},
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
