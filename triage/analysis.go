package triage

import "sync"

// An Analysis is something that several playbooks need to know. It is worked out once a pass, at the first asking.
type Analysis[T any] struct {
	// Reads lists what Run may read beyond the core. A playbook that asks for the result must list them too.
	Reads []Readable
	Run   func(*Cluster) T
}

// Of returns the result, which is shared and must not be changed.
func (a *Analysis[T]) Of(c *Cluster) T {
	for _, read := range a.Reads {
		c.mustDeclare(read.resource())
	}
	type key struct {
		analysis *Analysis[T]
		deep     bool
	}
	result, _ := c.reader.answers.LoadOrStore(key{a, c.deep}, sync.OnceValue(func() T {
		return a.Run(c.view(&Playbook{Reads: a.Reads}, c.deep))
	}))
	return result.(func() T)()
}
