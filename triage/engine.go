package triage

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Options are the inputs of a diagnosis, apart from the cluster itself.
type Options struct {
	// Cluster is the name to report.
	Cluster string
	// Now is the clock that every age is measured against.
	Now time.Time
	// Clock, if set, corrects Now once the core has been read, since the cluster dates things by its own clock.
	Clock Clock
	// Deep also runs the checks that no symptom prompts, and sets Diagnosis.Readiness.
	Deep bool
	// Target is a release that Readiness should be about. Without one it is about the next patch and minor updates.
	Target   string
	Patience Patience
	// HideLogs keeps what containers print out of summaries and details. Evidence still has it, marked.
	HideLogs bool
	// Checklist is answered in Readiness.Checks, in a deep pass. It may read every pod, so it is not for a poll.
	Checklist *Checklist
	// Memory is what earlier diagnoses of the cluster left. Without one, all that is known is what the cluster says now.
	Memory *Memory
}

// Diagnose runs the playbooks over a cluster. It does not fail: what cannot be read, by the context's deadline or
// at all, is a blind spot. So is a playbook that is still at work a second after that deadline.
func Diagnose(ctx context.Context, source Source, playbooks []*Playbook, opts Options) *Diagnosis {
	r := &reader{ctx: ctx, source: source, slots: make(chan struct{}, readsAtOnce)}
	var wg sync.WaitGroup
	for _, p := range playbooks {
		for _, early := range p.Ahead {
			if opts.Deep {
				goRead(&wg, func() { early.read(r) })
			}
		}
	}
	run := load(r, opts)
	c := run.view(&Playbook{}, opts.Deep)

	c.alerts = c.expectAlerts()
	var progress Progress
	goRead(&wg, func() { progress = c.progress() })
	findings := run.play(playbooks, opts.Deep, nil, Always, DeepOnly)
	wg.Wait()

	symptoms := slices.Concat(c.OperatorParts(), c.machineSymptoms())
	if overdue, _ := uncovered(symptoms, findings); len(overdue) > 0 {
		findings = append(findings, run.play(playbooks, opts.Deep, overdue, LastResort)...)
	}
	overdue, young := uncovered(symptoms, findings)

	d := &Diagnosis{
		SchemaVersion: SchemaVersion, Cluster: opts.Cluster, ObservedAt: run.now, Deep: opts.Deep,
		ClusterID: string(run.version.Spec.ClusterID), Version: c.Completed(), Upgrade: run.upgrade, Progress: progress,
		Findings: c.rank(findings, symptoms), Unexplained: c.unexplainedFindings(overdue), Waiting: young,
	}
	c.addAlerts(d.Findings, d.Unexplained)
	d.Verdict = c.verdict(d)
	if opts.Deep {
		c.addReadiness(d, playbooks, opts.Checklist)
	}
	c.remember(d, playbooks)
	c.alerts.end()
	d.BlindSpots = run.withoutOmissions(run.blindSpots(source), d.Unexplained)
	d.Comparison.noteUnread(d.BlindSpots)
	d.tidy()
	return d
}

func (c *Cluster) verdict(d *Diagnosis) Verdict {
	moving := c.upgrade != nil && c.upgrade.Phase != PhaseWorkers || len(d.Progress.Nodes) > 0 ||
		slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Rollout })
	held, heldRequired := false, false
	for _, pool := range c.pools {
		if pending := c.Pending(pool) > 0; pending && pool.Spec.Paused {
			held, heldRequired = true, heldRequired || RequiredForUpgrade(pool)
		} else if pending {
			moving = true
		}
	}
	refused := slices.ContainsFunc(c.operatorSymptoms, func(s Symptom) bool { return s.Trouble == IsRefusing })
	blocked := slices.ContainsFunc(slices.Concat(d.Findings, d.Unexplained), func(f Finding) bool { return f.Severity == Blocker })
	switch {
	case blocked && (moving || heldRequired || refused || c.configWaits()):
		return Stuck
	case blocked:
		return Degraded
	case !c.complete || c.stopped.Load():
		return Unknown
	case moving:
		return Progressing
	case held:
		return Held
	}
	return Healthy
}

// configWaits reports a wanted change of config that no pool's counts show.
func (c *Cluster) configWaits() bool {
	for _, pool := range c.pools {
		if poolFault(pool).Type == "RenderDegraded" {
			return true
		}
	}
	return slices.ContainsFunc(c.nodes, c.Stranded)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
