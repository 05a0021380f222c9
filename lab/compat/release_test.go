package compat

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/upgradebot/upgradebot/lab/bottest"
	"github.com/upgradebot/upgradebot/lab/internal/released"
)

// A version is a release, or the working tree.
type version struct{ source, binary string }

// eachRelease runs a test that compares a release with the working tree.
func eachRelease(t *testing.T, test func(t *testing.T, old, current version)) {
	current := version{source: must(filepath.Abs("../..")), binary: bottest.Binary(t)}
	// "go test" keeps a pass until a file or folder that the test opened changes, and cannot see what a subprocess reads.
	check(t, filepath.WalkDir(current.source, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	}))
	for _, release := range released.All {
		t.Run(release.String(), func(t *testing.T) {
			old, built := builtReleases[release]
			if !built {
				binary, err := release.Binary(t.Context())
				check(t, err)
				old = version{source: must(release.Source(t.Context())), binary: binary}
				builtReleases[release] = old
			}
			test(t, old, current)
		})
	}
}

var builtReleases = map[released.Release]version{}

// run fails the test unless the binary ends with this exit code, and returns its standard output.
func (v version) run(t *testing.T, code int, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), v.binary, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if exit := new(exec.ExitError); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	if got := cmd.ProcessState.ExitCode(); got != code {
		t.Fatalf("%s: exit code %d, want %d\n%s%s", cmd, got, code, out, &stderr)
	}
	return string(out)
}

// keeps fails the test for each promise of the release that the working tree does not make.
// example is one that the release is known to make, so that a list read wrongly cannot pass.
func keeps(t *testing.T, old, current []string, example string) {
	t.Helper()
	if !slices.Contains(old, example) {
		t.Fatalf("%q is not among what was read from the release: %q", example, old)
	}
	for _, promise := range slices.Compact(slices.Sorted(slices.Values(old))) {
		if !slices.Contains(current, promise) {
			t.Errorf("released, and now gone or changed: %s", promise)
		}
	}
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
