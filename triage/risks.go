package triage

import (
	"cmp"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/internal/versions"
)

// An UpdateRisk is a known fault of some updates.
type UpdateRisk struct {
	Name    string `json:"name"`
	Message string `json:"message"`
	URL     string `json:"url"`
	// Exposure is "exposed", "not exposed" or "unknown": whether this cluster matches the risk.
	Exposure string `json:"exposure"`
	// Accepted is set if the ClusterVersion or [Checklist.Accept] tolerates it.
	Accepted bool `json:"accepted,omitempty"`
	// Versions holds the releases that carry it.
	Versions []string `json:"versions"`
}

// An OfferedRelease is one that the cluster's channel leads to.
type OfferedRelease struct {
	Version string `json:"version"`
	// Recommended is set if oc takes it without --allow-not-recommended.
	Recommended bool `json:"recommended"`
	// Risks names the known risks that apply to this cluster, or may, whether accepted or not.
	Risks []string `json:"risks"`
}

// The values of [UpdateRisk.Exposure].
const (
	Exposed         = "exposed"
	ExposureUnknown = "unknown"
	NotExposed      = "not exposed"
)

var exposures = []string{Exposed, ExposureUnknown, NotExposed}

func (c *Cluster) updateRisks(accept []string) []UpdateRisk {
	risks := []UpdateRisk{}
	for _, update := range c.version.Status.ConditionalUpdates {
		if c.target != "" && update.Release.Version != c.target {
			continue
		}
		for _, risk := range update.Risks {
			i := slices.IndexFunc(risks, func(r UpdateRisk) bool { return r.Name == risk.Name })
			if i < 0 {
				i = len(risks)
				risks = append(risks, UpdateRisk{Name: risk.Name, Message: risk.Message, URL: risk.URL, Exposure: ExposureUnknown})
			}
			r := &risks[i]
			r.Versions = append(r.Versions, update.Release.Version)
			if found := c.exposure(update, risk); found != ExposureUnknown && r.Exposure != Exposed {
				r.Exposure = found
			}
			r.Accepted = r.Accepted || slices.Contains(accept, risk.Name) || c.accepts(risk.Name) ||
				r.Exposure != NotExposed && meta.IsStatusConditionTrue(update.Conditions, "Recommended")
		}
	}
	slices.SortFunc(risks, func(a, b UpdateRisk) int {
		return cmp.Or(slices.Index(exposures, a.Exposure)-slices.Index(exposures, b.Exposure), len(b.Versions)-len(a.Versions), cmp.Compare(a.Name, b.Name))
	})
	return risks
}

func (c *Cluster) accepts(risk string) bool {
	wanted := c.version.Spec.DesiredUpdate
	return wanted != nil && slices.Contains(wanted.AcceptRisks, configv1.AcceptRisk{Name: risk})
}

// exposure prefers a risk's own condition. Older clusters have only the update's, with a paragraph for each risk
// that matched or could not be evaluated.
func (c *Cluster) exposure(update configv1.ConditionalUpdate, risk configv1.ConditionalUpdateRisk) string {
	for _, same := range append([]configv1.ConditionalUpdateRisk{risk}, c.version.Status.ConditionalUpdateRisks...) {
		if applies := meta.FindStatusCondition(same.Conditions, "Applies"); applies != nil && same.Name == risk.Name {
			return cmp.Or(map[metav1.ConditionStatus]string{metav1.ConditionTrue: Exposed, metav1.ConditionFalse: NotExposed}[applies.Status], ExposureUnknown)
		}
	}
	recommended := meta.FindStatusCondition(update.Conditions, "Recommended")
	if recommended == nil {
		return ExposureUnknown
	}
	stated := func(r configv1.ConditionalUpdateRisk) string {
		switch says := recommended.Message; {
		case strings.Contains(says, "Exposure to "+r.Name+" is unknown") || strings.Contains(says, "Could not evaluate exposure to update risk "+r.Name):
			return ExposureUnknown
		case recommended.Status == metav1.ConditionFalse && (recommended.Reason == r.Name || r.Message != "" && strings.Contains(says, r.Message)):
			return Exposed
		}
		return ""
	}
	switch {
	case stated(risk) != "":
		return stated(risk)
	case recommended.Reason == "AllExposedRisksAccepted" && len(update.Risks) == 1:
		return Exposed
	case recommended.Reason == "AllExposedRisksAccepted", c.accepts(risk.Name) && recommended.Status != metav1.ConditionTrue:
		return ExposureUnknown // an accepted risk gets no paragraph
	case recommended.Status == metav1.ConditionTrue, slices.ContainsFunc(update.Risks, func(r configv1.ConditionalUpdateRisk) bool { return stated(r) != "" }):
		return NotExposed
	}
	return ExposureUnknown
}

// offeredReleases returns the newest first.
func (c *Cluster) offeredReleases() (releases []OfferedRelease) {
	status := c.version.Status
	for _, release := range status.AvailableUpdates {
		releases = append(releases, OfferedRelease{Version: release.Version, Recommended: true, Risks: []string{}})
	}
	for _, update := range status.ConditionalUpdates {
		i := slices.IndexFunc(releases, func(r OfferedRelease) bool { return r.Version == update.Release.Version })
		if i < 0 {
			i, releases = len(releases), append(releases, OfferedRelease{Version: update.Release.Version, Risks: []string{}})
		}
		for _, risk := range update.Risks {
			if c.exposure(update, risk) != NotExposed {
				releases[i].Risks = append(releases[i].Risks, risk.Name)
			}
		}
	}
	slices.SortStableFunc(releases, func(a, b OfferedRelease) int {
		return trueFirst(versions.Older(b.Version, a.Version), versions.Older(a.Version, b.Version))
	})
	return releases
}
