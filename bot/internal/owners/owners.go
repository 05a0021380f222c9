// Package owners tells a team, once, that its workload will hold up an update, and once more when it holds a drain.
package owners

import (
	"errors"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
	"github.com/upgradebot/upgradebot/internal/rollup"
	"github.com/upgradebot/upgradebot/triage"
)

// The ids of the playbook and the check that find what holds a drain.
const (
	drainPlaybook = "drain-blocked"
	drainCheck    = "drain"
)

// InPoll returns what holds a drain now and, during an update, what will hold a later one.
func InPoll(d *triage.Diagnosis) (holding, ahead []rollup.Problem) {
	for _, f := range d.Findings {
		switch {
		case f.Playbook != drainPlaybook:
		case f.Severity == triage.Blocker:
			holding = append(holding, rollup.ByObject(&f, triage.Fail)...)
		case f.Severity == triage.Warning && d.Upgrade != nil:
			ahead = append(ahead, rollup.ByObject(&f, triage.Fail)...)
		}
	}
	return holding, ahead
}

// A Teller stores each message with the record of it, so neither is kept without the other.
type Teller struct {
	Tx      *store.Tx
	Config  *config.Config
	Cluster string
	Labels  map[string]string
	Now     time.Time
}

// TellOfPoll tells of what [InPoll] finds. teams holds the team of each namespace.
func (t Teller) TellOfPoll(d *triage.Diagnosis, teams map[string]string) error {
	notice := view.Notice{Release: d.Version}
	if d.Upgrade != nil {
		notice.Release, notice.Updating = d.Upgrade.To, true
	}
	holding, ahead := InPoll(d)
	notice.Holding = true
	if err := t.tell(notice, rollup.WithOwners(holding, teams)); err != nil {
		return err
	}
	notice.Holding = false
	return t.tell(notice, rollup.WithOwners(ahead, teams))
}

// TellOfCheck tells of what fails a check, and of what may hold a drain, unless the cluster has reached the target.
func (t Teller) TellOfCheck(checked rollup.Cluster, target string) error {
	at, errAt := version.Parse(checked.Version)
	to, errTo := version.Parse(target)
	if errAt == nil && errTo == nil && at.AtLeast(to) {
		return nil
	}
	return t.tell(view.Notice{Release: target, Updating: true}, slices.DeleteFunc(slices.Clone(checked.Problems), func(p rollup.Problem) bool {
		return p.Result != triage.Fail && (p.Result != triage.Warn || p.Check != drainCheck)
	}))
}

func (t Teller) tell(notice view.Notice, problems []rollup.Problem) error {
	byTeam := map[string][]rollup.Problem{}
	for _, p := range problems {
		if p.Owner != "" {
			byTeam[p.Owner] = append(byTeam[p.Owner], p)
		}
	}
	if len(byTeam) == 0 {
		return nil
	}
	told, err := t.Tx.Notices(t.Cluster, notice.Release)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(byTeam)) {
		team, _ := t.Config.Owners.Team(name)
		notice.Cluster, notice.Team = t.Cluster, team
		if err := t.tellTeam(notice, byTeam[name], told); err != nil {
			return err
		}
	}
	return nil
}

// tellTeam tells of the objects that are new to the team. If it has been told of others, that is a reply in their thread.
func (t Teller) tellTeam(notice view.Notice, problems []rollup.Problem, told []store.Notice) error {
	known, thread := map[string]bool{}, ""
	for _, n := range told {
		// Who was told that an object holds a drain needs no warning that it will.
		if n.Team == notice.Team.Name && (n.Holding || !notice.Holding) {
			known[n.Object] = true
			if n.Holding == notice.Holding {
				thread = n.Thread
			}
		}
	}
	var objects []string
	for _, p := range problems {
		if object := objectKey(p.Object); !known[object] {
			known[object], objects, notice.Problems = true, append(objects, object), append(notice.Problems, p.Problem)
		}
	}
	channel := t.Config.TeamChannel(notice.Team, t.Cluster, t.Labels)
	if len(objects) == 0 || channel == "" {
		return nil
	}

	priority := store.PriorityRoutine
	if notice.Holding {
		priority = store.PriorityBlocker
	}
	posts := view.OwnerNotice(notice).Outgoing("owner/"+store.NewID(), channel, priority)
	posts[0].Cluster = t.Cluster
	switch first, err := t.Tx.Message(thread); {
	case err == nil && first.Channel == channel:
		posts[0].Parent = thread
	case err == nil, errors.Is(err, store.ErrNotFound):
		thread = posts[0].Key
	default:
		return err
	}
	for _, object := range objects {
		record := store.Notice{Team: notice.Team.Name, Release: notice.Release, Holding: notice.Holding, Object: object, Thread: thread}
		if err := t.Tx.AddNotice(t.Cluster, record, t.Now); err != nil {
			return err
		}
	}
	return t.Tx.EnqueueAll(posts)
}

// objectKey counts a namespace's pods as one object: they come and go while their fault lasts.
func objectKey(object triage.Ref) string {
	if object.Kind == triage.Pods.Kind {
		object.Name = ""
	}
	return object.String()
}
