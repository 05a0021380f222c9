package watch

import (
	"encoding/json"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
)

type skewed time.Duration

func (s skewed) Skew() time.Duration { return time.Duration(s) }

// A value that quotes an object stays as the cluster wrote it.
var timeField = regexp.MustCompile(`"(?:since|\w+At)":"[^"]+"`)

func TestEveryTimeOfASkewedClusterIsMovedToTheBotsClock(t *testing.T) {
	for _, s := range scenario.All() {
		times := func(skew time.Duration) []string {
			d := triage.Diagnose(t.Context(), s.Build(noon.Add(skew)).Source(), playbooks.All(), triage.Options{Now: noon, Clock: skewed(skew), Deep: true})
			toBotClock(d, noon)
			text, _ := json.Marshal(d)
			return timeField.FindAllString(string(text), -1)
		}
		if got, want := times(-time.Hour), times(0); !slices.Equal(got, want) || len(want) == 0 {
			t.Errorf("%s: got %s, want %s", s.Name, got, want)
		}
	}
}
