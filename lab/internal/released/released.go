// Package released lists the released commits, and builds them from git history.
package released

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Release is the full hash of a released commit.
type Release string

// All lists the releases, oldest first. lab/compat holds the working tree to each of them.
var All = []Release{
	"e268c6a5f6cd2315108ca07cffd6aa2ef5b7ab95",
}

// Latest is the newest release.
func Latest() Release { return All[len(All)-1] }

// String is the short hash.
func (r Release) String() string { return fmt.Sprintf("%.7s", string(r)) }

// Source returns a folder with the release's files, which the caller must not change.
// It is kept in the user's cache folder, since Go's build cache goes by a package's path.
func (r Release) Source(ctx context.Context) (string, error) {
	root, err := run(ctx, "", "git", "rev-parse", "--show-toplevel")
	if err == nil {
		_, err = run(ctx, root, "git", "cat-file", "-e", string(r)+"^{commit}")
	}
	if err != nil {
		return "", fmt.Errorf(`release %s is not in this clone's history; use a full clone, or run "git fetch --unshallow": %w`, r, err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	source := filepath.Join(cache, "upgradebot-lab", "releases", string(r), "source")
	if exists(source) {
		return source, nil
	}
	// Another package's tests may be extracting it too, and one of the two renames wins.
	if err := r.extract(ctx, root, source); err != nil && !exists(source) {
		return "", fmt.Errorf("extract release %s: %w", r, err)
	}
	return source, nil
}

// Binary builds the release's upgradebot, and returns its path.
func (r Release) Binary(ctx context.Context) (string, error) {
	source, err := r.Source(ctx)
	if err != nil {
		return "", err
	}
	binary := filepath.Join(filepath.Dir(source), "upgradebot")
	if _, err := run(ctx, source, "go", "build", "-buildvcs=false", "-o", binary, "./cmd/upgradebot"); err != nil {
		return "", fmt.Errorf("build release %s: %w", r, err)
	}
	return binary, nil
}

// extract creates the folder whole or not at all.
func (r Release) extract(ctx context.Context, repository, folder string) error {
	if err := os.MkdirAll(filepath.Dir(folder), 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(folder), "extract")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if _, err := run(ctx, repository, "git", "archive", "--prefix=source/", "--output", filepath.Join(scratch, "source.tar"), string(r)); err != nil {
		return err
	}
	if _, err := run(ctx, scratch, "tar", "-xf", "source.tar"); err != nil {
		return err
	}
	return os.Rename(filepath.Join(scratch, "source"), folder)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func run(ctx context.Context, folder, program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr = folder, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", program, args[0], err, stderr.String())
	}
	return strings.TrimSpace(string(out)), nil
}
