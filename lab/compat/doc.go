// Package compat holds the working tree to each release: what the release offered is still offered, and what its
// binary stored still opens. The tests build the release from git history, so they keep no copy of its output.
// They pin names and behaviour, never wording.
package compat
