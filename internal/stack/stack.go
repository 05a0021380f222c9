// Package stack spares a goroutine the cost of growing its stack step by step.
package stack

// Reserve gives the calling goroutine room for a request or a query. Call it first: Go copies a stack, frame by
// frame, each time that it doubles, and deep in client-go or SQLite that was a tenth of a fleet's CPU.
func Reserve() { largeFrame(-1) }

// largeFrame makes the stack grow on entry. A negative index leaves the frame untouched.
//
//go:noinline
func largeFrame(index int) byte {
	if index < 0 {
		return 0
	}
	var frame [10 << 10]byte
	frame[index/2] = 1
	return frame[index]
}
