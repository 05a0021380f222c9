package dump_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump"
)

func deployment(t *testing.T, metadata, spec string) (d appsv1.Deployment, err error) {
	c := piped(t, `{"kind":"Deployment","metadata":{"name":"a","namespace":"shop"`+metadata+`},"spec":`+spec+`}`)
	raws, _ := c.Read(t.Context(), triage.Query{Resource: triage.Deployments.Resource})
	err = dump.NewRecorder(c).Unmarshal(raws[0], &d)
	return d, err
}

func operatorChangedAt(at string) string {
	return object(operators, "dns", "status:\n  conditions:\n  - lastTransitionTime: "+at+"\n")
}

func TestTimesAsOtherToolsSpellThem(t *testing.T) {
	want := time.Date(2024, 2, 7, 16, 3, 0, 0, time.UTC)
	for _, at := range []string{
		"2024-02-07T16:03:00Z", "2024-02-07 16:03:00Z", "2024-02-07 16:03:00 Z", "2024-02-07T16:03:00 Z", "2024-02-07t16:03:00z", "2024-02-07T16:03Z",
		"2024-02-07 16:03:00+00:00", "2024-02-07T17:03:00+0100", "2024-02-07 11:03:00.000000000 -05:00", "2024-02-07 16:03:00+00",
		"2024-02-07 16:03:00 UTC", "2024-02-07 17:03:00 +0100 CET", "2024-02-07 19:03:00 +0300 +03", "20240207T160300Z", "Wed, 07 Feb 2024 16:03:00 GMT",
	} {
		d, err := deployment(t, fmt.Sprintf(`,"creationTimestamp": %q,"annotations":{"example.com/time":%[1]q}`, at), "{}")
		if err != nil || !d.CreationTimestamp.Time.Equal(want) || d.Annotations["example.com/time"] != at {
			t.Errorf("%s: got %+v, %v", at, d.ObjectMeta, err)
		}
		for _, saved := range []files{
			{"co.yaml": operatorChangedAt(at)},
			{"co.yaml": operatorChangedAt("2020-01-01T00:00:00Z"), "timestamp": at + "\r\n"},
			{"a.json": `{"apiVersion":"upgradebot/v1","kind":"UpgradebotCapture","observedAt":"` + at + `"}`},
		} {
			if c := open(t, saved.folder(t)); !c.Options().Now.Equal(want) || len(c.BlindSpots()) > 0 {
				t.Errorf("%v was taken at %v, with %v", saved, c.Options().Now, c.BlindSpots())
			}
		}
	}
}

func TestATimeThatCannotBeReadIsNamed(t *testing.T) {
	for _, at := range []string{"2024-02-07 16:03:00", "02/07/2024 16:03", "2024-02-07 16:03:00 CST"} {
		for _, saved := range []files{{"co.yaml": operatorChangedAt(at)}, {"co.yaml": object(operators, "dns", ""), "timestamp": at}} {
			if spots := open(t, saved.folder(t)).BlindSpots(); len(spots) != 1 || !strings.Contains(spots[0].Why, at+`" is not a time`) {
				t.Errorf("%v: got %v", saved, spots)
			}
		}
	}
}

func TestNumbersAsOtherToolsSpellThem(t *testing.T) {
	d, err := deployment(t, `,"generation":7.0,"labels":{"replicas":"3"}`, `{"replicas": "2","paused":"true"}`)
	if err != nil || d.Generation != 7 || *d.Spec.Replicas != 2 || !d.Spec.Paused || d.Labels["replicas"] != "3" {
		t.Errorf("got %+v, %v", d, err)
	}
	for _, spec := range []string{`{"replicas":"two"}`, `{"replicas":1.5}`, `"1"`} {
		if d, err := deployment(t, "", spec); err == nil {
			t.Errorf("%s reads as %+v", spec, d)
		}
	}
}

func TestADiagnosisDecodesAsTheCaptureDoes(t *testing.T) {
	c := piped(t, list("List", object(pools, "worker", "spec:\n  paused: \"true\"\n")))
	if got := triage.Diagnose(t.Context(), c, nil, c.Options()).Progress.Pools; len(got) != 1 || !got[0].Paused {
		t.Errorf("got %+v", got)
	}
}
