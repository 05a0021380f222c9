package triage

import (
	"runtime"
	"sync"
)

// An Analysis is something that several playbooks need to know. It is worked out once a pass, at the first asking.
type Analysis[T any] struct {
	// Reads lists what Run may read beyond the core. A playbook that asks for the result must list them too.
	Reads []Readable
	Run   func(*Cluster) T
	// AnyDepth marks one whose result the next poll would share. A deep pass works any other out twice, the
	// second time as a poll would.
	AnyDepth bool
}

// Of returns the result, which is shared and must not be changed.
func (a *Analysis[T]) Of(c *Cluster) T {
	defer func() {
		if c.stoppable && c.stopped.Load() {
			_ = recover() // an analysis that was stopped panics in all who wait for it
			runtime.Goexit()
		}
	}()
	c.mustDeclareAll(a.Reads)
	type key struct {
		analysis *Analysis[T]
		deep     bool
		// late keeps the engine from waiting for what a stopped playbook began.
		late bool
	}
	result, _ := c.reader.answers.LoadOrStore(key{a, c.deep && !a.AnyDepth, !c.stoppable && c.stopped.Load()}, sync.OnceValue(func() T {
		view := c.view(&Playbook{Reads: a.Reads}, c.deep)
		view.stoppable = c.stoppable
		return a.Run(view)
	}))
	return result.(func() T)()
}
