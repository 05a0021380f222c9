package triage

import (
	"cmp"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Readiness says what stands in the way of the next update.
type Readiness struct {
	// Target is the release that was asked about, if one was.
	Target string `json:"target,omitempty"`
	// Blocked is about the Target. Without one it is set if a patch or a minor update would be blocked.
	Blocked bool `json:"blocked"`
	// Patch and Minor hold the keys of the findings that would block each kind of update.
	Patch []string `json:"patch"`
	Minor []string `json:"minor"`
	// Recommended counts the updates that the cluster is offered outright.
	Recommended int `json:"recommended"`
	// Conditional counts those that carry a known risk, and Risks sums them up: only the Target's, if there is one.
	Conditional int          `json:"conditional"`
	Risks       []UpdateRisk `json:"risks"`
	// Checks answers [Options.Checklist]. One that fails sets Blocked.
	Checks []ReadinessCheck `json:"checks,omitempty"`
}

// An UpdateRisk is a known fault of some updates.
type UpdateRisk struct {
	Name    string `json:"name"`
	Message string `json:"message"`
	URL     string `json:"url"`
	// Exposure is "exposed", "not exposed" or "unknown": whether this cluster matches the risk.
	Exposure string `json:"exposure"`
	// Versions holds the releases that carry it.
	Versions []string `json:"versions"`
}

func (c *Cluster) addReadiness(d *Diagnosis, opts Options) {
	r := c.readiness(d)
	d.Readiness = r
	r.Checks = c.runChecklist(opts.Checklist, d)
	for i := range r.Checks {
		r.Checks[i].tidy()
		r.Blocked = r.Blocked || r.Checks[i].Result == Fail
	}
}

func (c *Cluster) readiness(d *Diagnosis) *Readiness {
	status := c.version.Status
	r := &Readiness{
		Target: c.target, Patch: []string{}, Minor: []string{}, Risks: c.updateRisks(),
		Recommended: len(status.AvailableUpdates), Conditional: len(status.ConditionalUpdates),
	}
	for _, f := range slices.Concat(d.Findings, d.Unexplained) {
		if f.Blocks == AllUpdates {
			r.Patch = append(r.Patch, f.Key)
		}
		if f.Blocks != "" {
			r.Minor = append(r.Minor, f.Key)
		}
	}
	r.Blocked = len(r.Minor) > 0
	if c.target != "" && SameMinor(c.target, cmp.Or(status.Desired.Version, d.Version)) {
		r.Blocked = len(r.Patch) > 0
	}
	return r
}

// SameMinor reports whether a move between two releases is a patch update.
func SameMinor(a, b string) bool {
	majorA, minorA, okA := Minor(a)
	majorB, minorB, okB := Minor(b)
	return okA && okB && majorA == majorB && minorA == minorB
}

var exposures = []string{"exposed", "unknown", "not exposed"}

func (c *Cluster) updateRisks() []UpdateRisk {
	risks := []UpdateRisk{}
	for _, update := range c.version.Status.ConditionalUpdates {
		if c.target != "" && update.Release.Version != c.target {
			continue
		}
		for _, risk := range update.Risks {
			i := slices.IndexFunc(risks, func(r UpdateRisk) bool { return r.Name == risk.Name })
			if i < 0 {
				i = len(risks)
				risks = append(risks, UpdateRisk{Name: risk.Name, Message: risk.Message, URL: risk.URL, Exposure: "unknown"})
			}
			risks[i].Versions = append(risks[i].Versions, update.Release.Version)
			if found := exposure(update, risk); found != "unknown" && risks[i].Exposure != "exposed" {
				risks[i].Exposure = found
			}
		}
	}
	slices.SortFunc(risks, func(a, b UpdateRisk) int {
		return cmp.Or(slices.Index(exposures, a.Exposure)-slices.Index(exposures, b.Exposure), len(b.Versions)-len(a.Versions), cmp.Compare(a.Name, b.Name))
	})
	return risks
}

// exposure reads one risk's result out of the update's one condition, which has a paragraph for each risk
// that matched or could not be evaluated.
func exposure(update configv1.ConditionalUpdate, risk configv1.ConditionalUpdateRisk) string {
	recommended := meta.FindStatusCondition(update.Conditions, "Recommended")
	switch {
	case recommended == nil || strings.Contains(recommended.Message, "Exposure to "+risk.Name+" is unknown") ||
		strings.Contains(recommended.Message, "Could not evaluate exposure to update risk "+risk.Name):
		return "unknown"
	case recommended.Status == metav1.ConditionTrue:
		return "not exposed"
	case recommended.Status == metav1.ConditionFalse &&
		(recommended.Reason == risk.Name || risk.Message != "" && strings.Contains(recommended.Message, risk.Message)):
		return "exposed"
	}
	return "unknown"
}
