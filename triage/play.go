package triage

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/upgradebot/upgradebot/internal/stack"
)

// grace is how long playbooks may go on after the deadline. Their reads fail at once by then, and what they make of
// that is worth the wait.
const grace = time.Second

// play runs the playbooks side by side, so that their reads overlap, and returns the findings in the list's order.
func (c *core) play(playbooks []*Playbook, deep bool, unexplained []Symptom, when ...When) (findings []Finding) {
	playbooks = slices.DeleteFunc(slices.Clone(playbooks), func(p *Playbook) bool {
		return !slices.Contains(when, p.When) || p.When == DeepOnly && !deep
	})
	results := sideBySide(c, playbooks, func(p *Playbook) []Finding { return c.playAndMarkDeep(p, deep, unexplained) })
	for i, found := range results {
		if found == nil {
			c.reader.miss(BlindSpot{What: "playbook " + playbooks[i].ID, Why: "it did not finish by the deadline"})
			continue
		}
		findings = append(findings, *found...)
	}
	return findings
}

// sideBySide returns each job's result, or nil for one that the deadline left behind. From then on it starts no other.
func sideBySide[J, R any](c *core, jobs []J, run func(J) R) []*R {
	done := make([]atomic.Pointer[R], len(jobs))
	var wg sync.WaitGroup
	var taken atomic.Int64
	// Most jobs end at once, so a goroutine takes one after another. A spare is always on its way, for when one waits.
	var spare atomic.Bool
	var work func()
	work = func() {
		spare.Store(false)
		stack.Reserve()
		for i := taken.Add(1) - 1; i < int64(len(jobs)) && !c.stopped.Load(); i = taken.Add(1) - 1 {
			if spare.CompareAndSwap(false, true) {
				wg.Go(work)
			}
			done[i].Store(new(run(jobs[i])))
		}
	}
	wg.Go(work)
	c.await(&wg)
	results := make([]*R, len(jobs))
	for i := range done {
		results[i] = done[i].Load()
	}
	if slices.Contains(results, nil) {
		c.stopped.Store(true)
	}
	return results
}

// await waits for some goroutines, or until the grace after the deadline is over.
func (c *core) await(wg *sync.WaitGroup) {
	done := make(chan struct{})
	go func() {
		wg.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-c.reader.ctx.Done():
		select {
		case <-done:
		case <-time.After(grace):
		}
	}
}

// exitIfStopped ends a goroutine of a playbook that the diagnosis no longer waits for.
func (c *Cluster) exitIfStopped() {
	if c.stoppable && c.stopped.Load() {
		runtime.Goexit()
	}
}

func (c *core) playAndMarkDeep(p *Playbook, deep bool, unexplained []Symptom) []Finding {
	found := c.playOne(p, deep, unexplained)
	if !deep || len(found) == 0 {
		return found
	}
	// Every read is remembered, so a shallow run is a cheap way to learn what a poll would not see.
	polled := map[string]bool{}
	if p.When != DeepOnly {
		for _, f := range c.playOne(p, false, unexplained) {
			polled[f.Key] = true
		}
	}
	for i := range found {
		found[i].Deep = !polled[found[i].Key]
	}
	return found
}

// survive, deferred, turns a playbook's crash into a blind spot: the other playbooks, and the other clusters, must go on.
func (c *core) survive(p *Playbook) {
	if cause := recover(); cause != nil && !c.stopped.Load() {
		c.reader.miss(BlindSpot{What: "playbook " + p.ID, Why: fmt.Sprintf("it crashed: %v", cause)})
	}
}

func (c *core) stoppableView(p *Playbook, deep bool) *Cluster {
	return &Cluster{core: c, playbook: p, deep: deep, stoppable: true}
}

func (c *core) playOne(p *Playbook, deep bool, unexplained []Symptom) []Finding {
	defer c.survive(p)
	view := c.stoppableView(p, deep)
	view.unexplained = unexplained
	findings, taken := p.Run(view), map[string]bool{}
	for i := range findings {
		f := &findings[i]
		f.Playbook = p.ID
		f.Key = p.ID + "/" + cmp.Or(f.Key, f.Subject.Path())
		if taken[f.Key] {
			f.Key += "/" + f.Subject.Path()
		}
		taken[f.Key] = true
	}
	return findings
}
