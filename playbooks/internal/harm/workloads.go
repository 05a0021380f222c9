package harm

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/status"
	"github.com/upgradebot/upgradebot/triage"
)

// A workload is the little that is read of a Deployment, DaemonSet, StatefulSet or DeploymentConfig.
type workload struct {
	Metadata struct {
		Namespace, Name   string
		CreationTimestamp metav1.Time
		DeletionTimestamp *metav1.Time
	}
	Spec struct {
		Replicas *int
		Selector *metav1.LabelSelector
	}
	Status struct {
		ReadyReplicas, DesiredNumberScheduled, NumberReady int
		CurrentRevision, UpdateRevision                    string
		Conditions                                         status.Conditions
	}
}

var (
	daemonSets    = triage.Kind[workload]{Resource: kinds.DaemonSet}
	workloadKinds = []triage.Kind[workload]{daemonSets, {Resource: kinds.StatefulSet}, {Resource: kinds.Deployment}, {Resource: kinds.DeploymentConfig}}
)

func isWorkload(object triage.Ref) bool {
	return slices.ContainsFunc(workloadKinds, func(k triage.Kind[workload]) bool { return k.Kind == object.Kind })
}

// Metadata reads the managedFields that a scan leaves out. It is nil if they are unread.
func Metadata(c *triage.Cluster, object triage.Ref) *metav1.PartialObjectMetadata {
	resource, _ := kinds.Of(object)
	metadata, _ := triage.Kind[metav1.PartialObjectMetadata]{Resource: resource}.Get(c, object.Namespace, object.Name)
	return metadata
}

func (w *workload) ref(kind triage.Kind[workload]) triage.Ref {
	return kind.Ref(w.Metadata.Namespace, w.Metadata.Name)
}

func (w *workload) wanted() int {
	return *cmp.Or(w.Spec.Replicas, &w.Status.DesiredNumberScheduled)
}

func (w *workload) ready() int { return w.Status.ReadyReplicas + w.Status.NumberReady }

func (w *workload) lacks() int { return max(0, w.wanted()-w.ready()) }

// unwell is the workload's entry in a baseline.
func (w *workload) unwell() int {
	if w.lacks() > 0 && w.ready() == 0 {
		return whole
	}
	return w.lacks()
}

// A suspect is a workload that lacks more pods than before.
type suspect struct {
	*workload
	object triage.Ref
	// lacked is how many pods it lacked before, which is 0 unless that is known.
	lacked int
	// known is set if the baseline tells of it, and reported if an earlier diagnosis found it broken.
	known, reported bool
	spreading       bool
	shortSince      time.Time
	// pods are asked for only of the first suspects, which looked marks.
	pods               []*corev1.Pod
	looked, podsUnread bool
}

const (
	// mostByName is how many broken workloads are read one by one between scans.
	mostByName = 20
	// mostLooks is how many workloads have their pods read in one pass.
	mostLooks = 25
	// mostShort bounds a memory.
	mostShort = 400
	// smallSet is the size up to which a DaemonSet's pods are cheap to read at each reboot.
	smallSet = 12
	// A scan is followed by a rest that grows with what it read, so that a large cluster is asked less often.
	restPerWorkload, restPerLook = 20 * time.Millisecond, 2 * time.Second
)

func (p *pass) findWorkloads() {
	suspects, listed := p.findSuspects()
	// Pods that only move are the youngest, and so come last.
	slices.SortStableFunc(suspects, func(a, b suspect) int {
		first := func(s suspect) int {
			return -slices.Index([]bool{s.reported, s.object.Kind == daemonSets.Kind, true}, true)
		}
		return cmp.Or(first(b)-first(a), a.shortSince.Compare(b.shortSince), cmp.Compare(a.object.String(), b.object.String()))
	})
	copy(suspects, lists.MapParallel(lists.First(suspects, mostLooks), p.withPods))

	short := map[string]int64{}
	for i, s := range suspects {
		if i < mostShort {
			short[keyOf(s.object)] = s.shortSince.Unix()
		}
		if s.spreading && s.podsUnread { // without its pods it would pass for a lesser fault
			p.keep(triage.Breakage{Object: s.object, Lacked: s.lacked, Spreading: true})
		} else if w, broken := p.judge(s); broken {
			w.NewRevision = p.onNewRevision(s, w.Faults)
			p.Workloads = append(p.Workloads, w)
			p.keep(triage.Breakage{Object: s.object, Lacked: s.lacked, Spreading: len(w.Spared) > 0 || s.spreading && w.Others <= s.lacked})
		}
	}
	if listed > 0 {
		rest := time.Duration(listed)*restPerWorkload + time.Duration(min(len(suspects), mostLooks))*restPerLook
		if !p.last.Until.IsZero() { // the longer an update is over, the less is still to break
			rest = max(rest, (p.Patience().AfterUpdate-p.last.Until.Sub(p.Now()))/4)
		}
		p.next.ShortSince, p.next.NextScan = short, p.Now().Add(rest.Truncate(10*time.Second))
	}
}

// findSuspects lists the workloads if that is due, and otherwise reads only those that are known to be broken.
func (p *pass) findSuspects() (suspects []suspect, listed int) {
	type reply struct {
		kind      triage.Kind[workload]
		workloads []*workload
		listed    bool
		// unread holds what was broken, and could not be read now.
		unread []triage.Breakage
	}
	for _, r := range lists.MapParallel(workloadKinds, func(kind triage.Kind[workload]) reply {
		r, state := reply{kind: kind, listed: true}, triage.Found
		broken := lists.Filter(p.last.Broken, func(b triage.Breakage) bool { return b.Object.Kind == kind.Kind })
		switch {
		case p.comparing && p.due && len(broken) == 0 && slices.Contains(p.last.Before.Unread, kind.Kind):
			r.workloads, _ = kind.Probe(p.Cluster, triage.Filter{}) // the comparison already says that it lacks the kind
		case p.comparing && p.due, len(broken) > mostByName, len(broken) > 0 && kind == daemonSets && p.due && partWay(p.Cluster):
			r.workloads, state = kind.List(p.Cluster, triage.Filter{})
		case kind == daemonSets && p.due && partWay(p.Cluster):
			r.workloads, _ = kind.Probe(p.Cluster, triage.Filter{})
		default:
			r.listed = false
			for _, b := range broken {
				if w, state := kind.Get(p.Cluster, b.Object.Namespace, b.Object.Name); state == triage.Unread {
					r.unread = append(r.unread, b)
				} else if w != nil {
					r.workloads = append(r.workloads, w)
				}
			}
		}
		if state == triage.Unread {
			r.unread = lists.Filter(broken, func(b triage.Breakage) bool {
				return !slices.ContainsFunc(r.workloads, func(w *workload) bool { return w.ref(kind) == b.Object })
			})
		}
		return r
	}) {
		if p.next.Broken = append(p.next.Broken, r.unread...); r.listed {
			listed += len(r.workloads)
		}
		for _, w := range r.workloads {
			if s, ok := p.suspect(w, w.ref(r.kind)); ok {
				suspects = append(suspects, s)
			}
		}
	}
	return suspects, listed
}

func (p *pass) suspect(w *workload, object triage.Ref) (suspect, bool) {
	broken, reported := p.reported(object)
	if w.Metadata.DeletionTimestamp != nil || w.lacks() == 0 && !reported {
		return suspect{}, false
	}
	key := keyOf(object)
	s := suspect{workload: w, object: object, reported: reported, lacked: broken.Lacked, spreading: broken.Spreading, shortSince: p.Now()}
	if since, seen := p.last.ShortSince[key]; seen {
		s.shortSince = time.Unix(since, 0).UTC()
	}
	if before := p.last.Before; before != nil {
		lacked, listed := before.Unwell[key]
		covered := !p.last.Pinned && !slices.Contains(before.Unread, object.Kind) && !w.Metadata.CreationTimestamp.After(before.At)
		if s.known = p.comparing && (listed || covered); !reported {
			s.lacked = lacked
		}
	}
	excess, isSet := w.lacks()-s.lacked, object.Kind == daemonSets.Kind
	switch {
	case reported:
		return s, true
	case s.lacked == whole, excess <= 0, !s.known && (!isSet || w.lacks() < 2):
		return s, false
	case isSet && w.wanted() > smallSet:
		return s, excess > len(lists.Filter(p.Nodes(), away))
	}
	return s, true
}

// away reports a node whose pods cannot be expected to run.
func away(n *triage.Node) bool { return n.NotReady || n.Updating() && n.Cordoned && !n.Draining() }

// withPods reads by the workload's own selector, so that no pass lists a cluster's pods.
func (p *pass) withPods(s suspect) suspect {
	s.looked = true
	selector, err := metav1.LabelSelectorAsSelector(s.Spec.Selector)
	if s.object.Kind == kinds.DeploymentConfig.Kind {
		selector, err = labels.ValidatedSelectorFromSet(labels.Set{podhealth.DeploymentConfigLabel: s.object.Name})
	}
	if err != nil || selector.String() == "" {
		return s
	}
	pods, state := triage.Pods.List(p.Cluster, triage.Filter{Namespace: s.object.Namespace, Labels: selector.String()})
	s.pods, s.podsUnread = lists.Filter(pods, func(pod *corev1.Pod) bool { return !podhealth.Finished(pod) }), state == triage.Unread
	return s
}
