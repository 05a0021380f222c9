package triage

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"github.com/upgradebot/upgradebot/internal/stack"
)

// A Cluster is a playbook's read-only view of one cluster at one moment. Reads are lazy and remembered for the run.
type Cluster struct {
	*core
	playbook    *Playbook
	deep        bool
	unexplained []Symptom
	// stoppable marks the view of a playbook, which the diagnosis may leave behind.
	stoppable bool
}

// core is what all the views of one run share.
type core struct {
	reader   *reader
	now      time.Time
	patience Patience
	target   string
	hideLogs bool
	memory   *Memory

	version   *configv1.ClusterVersion
	operators []*configv1.ClusterOperator
	pools     []*mcfgv1.MachineConfigPool
	nodes     []*Node
	members   map[string][]*Node
	complete  bool

	upgrade          *Upgrade
	ownVersioned     []string
	waitedOn         []string
	operatorSymptoms []Symptom
	alerts           *alertRead

	// stopped is set once the diagnosis has given up on a playbook.
	stopped atomic.Bool
	// poolProgress and lastMoved remember, by pool, what takes a look at each of its nodes.
	poolProgress, lastMoved sync.Map
}

var (
	errNotOpenShift = errors.New("the cluster has none, so it does not look like OpenShift")
	errNotServed    = errors.New("not found (404), though this cluster must have that; check the API server, its CRDs and any proxy")
)

func load(r *reader, opts Options) *core {
	c := &core{
		reader:   r,
		now:      opts.Now.UTC(),
		patience: opts.Patience.OrDefault(),
		target:   opts.Target,
		hideLogs: opts.HideLogs,
	}
	view := c.view(&Playbook{}, false)
	var version, operators, pools, nodes State
	var wg sync.WaitGroup
	goRead(&wg, func() { c.version, version = ClusterVersions.Get(view, "", "version") })
	goRead(&wg, func() { c.operators, operators = Operators.List(view, Filter{}) })
	goRead(&wg, func() { c.pools, pools = Pools.List(view, Filter{}) })
	c.nodes, nodes = nodeSummaries.List(view, Filter{})
	wg.Wait()

	if opts.Clock != nil {
		c.now = c.now.Add(opts.Clock.Skew())
	}
	c.complete = version == Found && operators != Unread && pools != Unread && nodes != Unread
	switch {
	case version == Absent && len(c.operators) > 0:
		c.missCore(Query{Resource: ClusterVersions.Resource, Name: "version"}, errNotServed)
	case version == Absent:
		c.missCore(Query{Resource: ClusterVersions.Resource, Name: "version"}, errNotOpenShift)
	case version == Found && operators != Unread && len(c.operators) == 0:
		c.missCore(Query{Resource: Operators.Resource}, errors.New("the list is empty, which no working cluster's is"))
	}
	if pools == Absent && view.Operator("machine-config") != nil {
		c.missCore(Query{Resource: Pools.Resource}, errNotServed)
	}
	if nodes == Absent && version == Found {
		c.missCore(Query{Resource: Nodes.Resource, Summary: true}, errNotServed)
	}
	if c.version == nil {
		c.version = &configv1.ClusterVersion{}
	}
	c.memory = memoryOf(opts.Memory, string(c.version.Spec.ClusterID))
	c.shortenMessages()
	c.assignPools()
	c.upgrade = view.findUpgrade()
	if c.installing() {
		// Most operators are unavailable for most of an install.
		c.patience.Operator = max(c.patience.Operator, c.patience.Rollout)
	}
	if c.booting() && len(c.operators) > 0 {
		// Pools and nodes may not exist yet, and nothing that they could say would be overdue.
		c.complete = true
	}
	c.ownVersioned = view.findOwnVersioned()
	c.waitedOn = view.findWaitedOn()
	c.operatorSymptoms = view.findOperatorSymptoms()
	return c
}

func goRead(wg *sync.WaitGroup, read func()) {
	wg.Go(func() {
		stack.Reserve()
		read()
	})
}

func (c *core) missCore(q Query, why error) {
	c.reader.fail(q, why)
	c.complete = false
}

func (c *core) view(p *Playbook, deep bool) *Cluster {
	return &Cluster{core: c, playbook: p, deep: deep}
}

// mustDeclare comes before every read.
func (c *Cluster) mustDeclare(r Resource) {
	c.exitIfStopped()
	p := c.playbook
	if indexOf(p.Reads, r) < 0 && indexOf(coreReads, r) < 0 && !slices.Contains(p.Resources(), r) {
		panic(fmt.Sprintf("it reads %s without declaring them", r.Plural))
	}
}

// mustDeclareAll takes one pass where a playbook lists an analysis's reads in their order, as most do.
func (c *Cluster) mustDeclareAll(reads []Readable) {
	rest := c.playbook.Reads
	for _, read := range reads {
		if i := indexOf(rest, read.resource()); i >= 0 {
			rest = rest[i+1:]
		} else {
			c.mustDeclare(read.resource())
		}
	}
	c.exitIfStopped()
}

func indexOf(reads []Readable, r Resource) int {
	return slices.IndexFunc(reads, func(read Readable) bool { return read.resource() == r })
}

// Now returns the time of the diagnosis. For a capture it is the capture's own.
func (c *Cluster) Now() time.Time { return c.now }

// Patience returns how long each kind of wait may last on this cluster.
func (c *Cluster) Patience() Patience { return c.patience }

// Overdue reports whether something that began at since has outlasted its patience. An unknown start never has,
// and nothing is older than a cluster that is being installed.
func (c *Cluster) Overdue(since time.Time, patience time.Duration) bool {
	return !since.IsZero() && c.MayBeOverdue(since, patience)
}

// MayBeOverdue is [Cluster.Overdue] for a fault that the cluster reports, which would read as an all-clear if it were
// waited out for ever. With no date, it counts as soon as the cluster itself is old enough.
func (c *Cluster) MayBeOverdue(since time.Time, patience time.Duration) bool {
	if c.booting() || c.installing() && c.now.Sub(c.upgrade.StartedAt) < patience {
		return false
	}
	return since.IsZero() || c.now.Sub(since) >= patience
}

// booting reports the start of an install, when every controller meets errors that its retries mend.
func (c *core) booting() bool {
	return c.installing() && c.now.Sub(c.upgrade.StartedAt) < c.patience.Reboot
}

func (c *core) installing() bool { return c.upgrade != nil && c.upgrade.Phase == PhaseInstalling }

// Installing reports whether the cluster has yet to complete its first release.
func (c *Cluster) Installing() bool { return c.installing() }

// Age returns the time since t in words, such as "3h 12m".
func (c *Cluster) Age(t time.Time) string { return Age(c.now.Sub(t)) }

// Deep reports whether this pass also runs the checks that no symptom prompts.
func (c *Cluster) Deep() bool { return c.deep }

// HidesLogs reports whether summaries and details must not quote a log.
func (c *Cluster) HidesLogs() bool { return c.hideLogs }

// Target returns the release that a person asked about, or "".
func (c *Cluster) Target() string { return c.target }

// Version returns the ClusterVersion. It is empty, not nil, if it could not be read.
func (c *Cluster) Version() *configv1.ClusterVersion { return c.version }

// Operators returns the ClusterOperators, by name.
func (c *Cluster) Operators() []*configv1.ClusterOperator { return c.operators }

// Operator returns one ClusterOperator, or nil.
func (c *Cluster) Operator(name string) *configv1.ClusterOperator { return byName(c.operators, name) }

// Pools returns the MachineConfigPools, by name. A hosted cluster has none.
func (c *Cluster) Pools() []*mcfgv1.MachineConfigPool { return c.pools }

// Pool returns one MachineConfigPool, or nil.
func (c *Cluster) Pool(name string) *mcfgv1.MachineConfigPool { return byName(c.pools, name) }

// Nodes returns a summary of each node, by name.
func (c *Cluster) Nodes() []*Node { return c.nodes }

// Node returns the summary of one node, or nil.
func (c *Cluster) Node(name string) *Node { return byName(c.nodes, name) }

// Unexplained returns the overdue symptoms, and parts of them, that no finding covers. Only a LastResort playbook sees any.
func (c *Cluster) Unexplained() []Symptom { return c.unexplained }

func byName[T interface{ GetName() string }](sorted []T, name string) (found T) {
	i, ok := slices.BinarySearchFunc(sorted, name, func(object T, name string) int {
		return strings.Compare(object.GetName(), name)
	})
	if ok {
		found = sorted[i]
	}
	return found
}
