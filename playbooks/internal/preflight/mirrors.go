package preflight

import (
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/imagepull"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/triage"
)

// Mirrors checks that a cluster with no update graph has somewhere to pull the release from.
var Mirrors = triage.Precheck{
	ID: "mirrors", Title: "Mirrors", Reads: append([]triage.Readable{triage.Deployments}, imagepull.Reads...),
	Doc: "Only without an update graph. Warns if no mirror set covers the repository of the release, or of its operators. It asks no registry.",
	Run: func(c *triage.Cluster, _ *triage.Diagnosis) triage.ReadinessCheck {
		if !disconnected(c) {
			return triage.ReadinessCheck{}
		}
		// Every release comes from the same two repositories as the running one.
		images := []string{c.Version().Status.Desired.Image}
		operator, _ := triage.Deployments.Get(c, refs.MachineConfigNamespace, "machine-config-operator")
		if operator != nil && len(operator.Spec.Template.Spec.Containers) > 0 {
			images = append(images, operator.Spec.Template.Spec.Containers[0].Image)
		}
		var mirrors []string
		var problems []triage.Problem
		for _, image := range images {
			repository, _, _ := strings.Cut(image, "@")
			if mirror := imagepull.PathOf(c, image).Mirror; mirror != "" {
				mirrors = append(mirrors, mirror)
			} else if isMirror(c, repository) {
				mirrors = append(mirrors, repository)
			} else {
				problems = append(problems, triage.Problem{
					Result: triage.Warn, Cause: "No mirror set covers the release", Object: triage.VersionRef,
					Summary:   "No mirror set covers " + repository + ", so the nodes must reach it themselves.",
					NextSteps: []triage.NextStep{{Text: "Mirror the release, and apply the ImageDigestMirrorSet that the mirroring writes.", Command: "oc get imagedigestmirrorsets"}},
				})
			}
		}
		if _, state := triage.DigestMirrorSets.List(c, triage.Filter{}); state == triage.Unread {
			return unchecked("The mirror sets could not be read.")
		}
		check := answer("Mirror sets send the release's images to "+sentence.List(lists.Distinct(mirrors))+".", problems...)
		check.Details = []string{"Whether the mirror holds the new release was not checked."}
		return check
	},
}

// disconnected goes by the cluster's own word: one that has never asked for the graph may have a network.
func disconnected(c *triage.Cluster) bool {
	return !hasGraph(c) && c.VersionCondition("RetrievedUpdates").Status != ""
}

// isMirror reports a repository that is itself a mirror, as after an update by the mirror's own address.
func isMirror(c *triage.Cluster, repository string) bool {
	digestSets, _ := triage.DigestMirrorSets.List(c, triage.Filter{})
	contentSets, _ := triage.ContentSourceSets.List(c, triage.Filter{})
	for _, set := range slices.Concat(digestSets, contentSets) {
		for _, rule := range slices.Concat(set.Spec.ImageDigestMirrors, set.Spec.RepositoryDigestMirrors) {
			if slices.ContainsFunc(rule.Mirrors, func(mirror string) bool { return strings.HasPrefix(repository+"/", mirror+"/") }) {
				return true
			}
		}
	}
	return false
}
