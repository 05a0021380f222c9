package triage_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
)

// lacking answers 404 for one kind.
type lacking struct {
	triage.Source
	resource triage.Resource
}

func (l lacking) Read(ctx context.Context, q triage.Query) ([]json.RawMessage, error) {
	if q.Resource == l.resource {
		return nil, triage.ErrAbsent
	}
	return l.Source.Read(ctx, q)
}

func TestA404OnTheCoreIsABlindSpotWhereTheClusterMustHaveIt(t *testing.T) {
	now := time.Now()
	for _, resource := range []triage.Resource{triage.Pools.Resource, triage.Nodes.Resource, triage.ClusterVersions.Resource} {
		d := triage.Diagnose(t.Context(), lacking{scenario.Healthy(now).Source(), resource}, nil, triage.Options{Now: now})
		if spots := d.BlindSpots; d.Verdict != triage.Unknown || len(spots) != 1 || spots[0].Kind != resource.Kind || !spots[0].Core || !strings.Contains(spots[0].Why, "404") {
			t.Errorf("without %s it is %s, with %+v", resource.Plural, d.Verdict, spots)
		}
	}
	d := triage.Diagnose(t.Context(), lacking{scenario.Hosted(now).Source(), triage.Pools.Resource}, playbooks.All(), triage.Options{Now: now})
	if d.Verdict != triage.Healthy || len(d.BlindSpots) > 0 {
		t.Errorf("a hosted cluster is %s, with %+v", d.Verdict, d.BlindSpots)
	}
}

// keeping decodes what a live cache does, and keeps each list beside its JSON.
type keeping struct {
	triage.Source
	kept sync.Map
}

func (k *keeping) ReadInto(ctx context.Context, q triage.Query, objects any) error {
	if q.Resource != triage.Operators.Resource && q.Resource != triage.Pools.Resource && q.Resource != triage.ClusterVersions.Resource {
		return errors.ErrUnsupported
	}
	raws, err := k.Read(ctx, q)
	list, _ := json.Marshal(raws)
	err = errors.Join(err, json.Unmarshal(list, objects))
	list, _ = json.Marshal(objects)
	k.kept.Store(objects, string(list))
	return err
}

func TestADiagnosisChangesNoObjectThatASourceKeeps(t *testing.T) {
	for _, s := range scenario.All() {
		cluster := s.Build(time.Now())
		source := &keeping{Source: cluster.Source()}
		if d := triage.Diagnose(t.Context(), source, playbooks.All(), triage.Options{Now: cluster.Now, Deep: true}); d.Verdict != s.Verdict {
			t.Errorf("%s: got %s", s.Name, d.Verdict)
		}
		for objects, before := range source.kept.Range {
			var now, then []json.RawMessage
			after, _ := json.Marshal(objects)
			if err := errors.Join(json.Unmarshal(after, &now), json.Unmarshal([]byte(before.(string)), &then)); err != nil {
				t.Fatal(err)
			}
			for _, object := range now { // in any order
				if !strings.Contains(before.(string), string(object)) || len(now) != len(then) {
					t.Errorf("%s: an object became %s", s.Name, object)
				}
			}
		}
	}
}
