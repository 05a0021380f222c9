package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/postgres"
	"github.com/upgradebot/upgradebot/lab/scenario"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
	"github.com/upgradebot/upgradebot/triage"
)

// BenchmarkReplicas kills one of three replicas each minute for ten, just after a fix is approved, and
// restarts PostgreSQL once. Killing the leader measures the takeover; sparing it shows whether it grows.
// It fails if a post or a fix is lost or doubled.
func BenchmarkReplicas(b *testing.B) {
	for _, victim := range []string{"leader", "follower"} {
		b.Run(victim+" killed", func(b *testing.B) {
			const rounds = 10
			s := newSoak(b)
			var takeover time.Duration
			var goroutines, memory []float64
			for round := range rounds {
				end := time.Now().Add(time.Minute)
				s.approveAFix(round + 1)
				time.Sleep(rand.N(400 * time.Millisecond))
				takeover = max(takeover, s.replace(victim == "leader"))
				s.replicas[0].Await("the fix is applied", func() bool { return s.writes() > round })
				if round == rounds/2 {
					s.check(s.database.Restart(b.Context()))
				}
				time.Sleep(time.Until(end))
				leader := s.replicas[s.leader()]
				goroutines = append(goroutines, leader.Metric("go_goroutines"))
				memory = append(memory, leader.Metric("process_resident_memory_bytes")/mebibyte)
			}
			var gap time.Duration
			for _, cluster := range s.recorded {
				gap = max(gap, cluster.longestGap(s.start))
			}
			b.ReportMetric(float64(s.checkPosts()), "posts")
			if writes := s.writes(); writes != rounds {
				b.Errorf("%d approvals made %d writes", rounds, writes)
			}
			b.ReportMetric(gap.Seconds(), "longest-gap-s")
			if victim == "leader" {
				b.ReportMetric(takeover.Seconds(), "takeover-s")
			} else {
				b.Logf("the leader each minute: goroutines %.0f, MiB %.0f", goroutines, memory)
				// Its share of the clusters changes each minute, so the halves are compared at their lowest.
				b.ReportMetric(slices.Min(goroutines[rounds/2:])-slices.Min(goroutines[:rounds/2]), "goroutines-gained")
				b.ReportMetric(slices.Min(memory[rounds/2:])-slices.Min(memory[:rounds/2]), "MiB-gained")
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

// A soak is three replicas that watch one real cluster, and 30 recorded ones of which three keep breaking and mending.
type soak struct {
	*testing.B
	bot      *bottest.Bot
	replicas []*bottest.Run
	server   *kube.Server
	database *postgres.Server
	url      string
	recorded []*replay
	start    time.Time
	calm     chan struct{}
}

func newSoak(b *testing.B) *soak {
	s := &soak{B: b, database: postgres.New(b), calm: make(chan struct{})}
	states := []recording{record(b, scenario.Healthy(time.Now()), triage.Healthy), record(b, scenario.PausedMaster(time.Now()), triage.Stuck)}
	s.server, s.url = kube.Serving(b, scenario.PausedMaster(time.Now())), s.database.Database(b)
	clusters := map[string]*rest.Config{"prod-east": must(s.server.Identity(b.Context(), "bot", rbacv1.PolicyRule{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"*"}}))}
	for n := range 30 {
		s.recorded = append(s.recorded, newReplay(b, states[0]))
		clusters[fmt.Sprint("edge-", n)] = s.recorded[n].config
	}
	s.bot = bottest.New(b, bottest.Options{Clusters: clusters, Config: "store: " + s.url +
		"\npoll: '@every 5s'\nincidents: {flapWindow: 0s}\nfixes: {maxPerHour: 100}"})
	bottest.Binary(b)
	s.start = time.Now()
	for range 3 {
		s.replicas = append(s.replicas, s.bot.StartBinary())
	}
	go func() {
		for turn := 0; ; turn++ {
			s.recorded[turn%3].recording.Store(&states[(turn+1)%2])
			select {
			case <-time.After(7 * time.Second):
			case <-s.calm:
				return
			case <-b.Context().Done():
				return
			}
		}
	}()
	return s
}

func (s *soak) check(err error) {
	if err != nil {
		s.Fatal(err)
	}
}

func (s *soak) query(sql string) []string {
	conn := must(pgx.Connect(s.Context(), s.url))
	defer func() { _ = conn.Close(s.Context()) }()
	return must(pgx.CollectRows(must(conn.Query(s.Context(), sql)), pgx.RowTo[string]))
}

// approveAFix pauses the real cluster's master pool again, and has its resumption approved.
func (s *soak) approveAFix(nth int) {
	const label = "Resume master pool"
	pools := s.server.Client().Resource(schema.GroupVersionResource{Group: "machineconfiguration.openshift.io", Version: "v1", Resource: "machineconfigpools"})
	must(pools.Patch(s.Context(), "master", types.MergePatchType, []byte(`{"spec":{"paused":true}}`), metav1.PatchOptions{FieldManager: "Mozilla"}))
	used := s.query(`SELECT id FROM fix_offers WHERE written_at > 0`)
	var offer labslack.Message
	s.bot.Slack.Wait(s, "a new offer", func() bool {
		return slices.ContainsFunc(s.bot.Slack.Messages(labslack.Channel), func(m labslack.Message) bool {
			offer = m
			button, ok := m.Button(label)
			return ok && m.Contains("prod-east") && !slices.Contains(used, button.Value)
		})
	})
	must(s.bot.Slack.Click(labslack.Approver, offer, label))
	s.replicas[0].Await("the approval is stored", func() bool {
		return len(s.query(`SELECT id FROM fix_offers WHERE written_at > 0 OR state IN ('approved', 'applying')`)) >= nth
	})
}

func (s *soak) leader() (index int) {
	s.replicas[0].Await("one leads", func() bool {
		index = slices.IndexFunc(s.replicas, func(r *bottest.Run) bool { return r.Metric("upgradebot_leader") == 1 })
		return index >= 0
	})
	return index
}

// replace kills a replica, and starts another once a survivor leads. It returns how long that took.
func (s *soak) replace(leader bool) time.Duration {
	victim := s.leader()
	if !leader {
		victim = slices.IndexFunc(s.replicas, func(r *bottest.Run) bool { return r != s.replicas[victim] })
	}
	killed := time.Now()
	s.replicas[victim].Kill()
	s.replicas = slices.Delete(s.replicas, victim, victim+1)
	s.leader()
	takeover := time.Since(killed)
	s.replicas = append(s.replicas, s.bot.StartBinary())
	return takeover
}

func (s *soak) writes() int {
	writes := must(s.server.Writes(kube.User("bot")))
	return len(slices.DeleteFunc(writes, func(r kube.Request) bool { return r.Resource != "machineconfigpools" }))
}

// checkPosts compares all that was ever queued with all that is in Slack.
func (s *soak) checkPosts() int {
	close(s.calm)
	time.Sleep(10 * time.Second) // two polls, for the last change to be seen
	s.replicas[s.leader()].AwaitDelivered()
	posts := map[string]int{}
	for _, key := range s.query(`SELECT name FROM outbox`) {
		posts[key] = 0
	}
	for _, m := range s.bot.Slack.All() {
		for _, value := range m.Metadata.EventPayload {
			key, _, _ := strings.Cut(fmt.Sprint(value), "#")
			posts[key]++
		}
	}
	for key, n := range posts {
		if n != 1 {
			s.Errorf("message %s is in Slack %d times", key, n)
		}
	}
	return len(posts)
}
