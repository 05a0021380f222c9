package main

import (
	"os"
	"runtime/debug"
)

// collectBeforeAGiB keeps garbage from doubling the most that a capture may hold.
func collectBeforeAGiB() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(800 << 20)
	}
}
