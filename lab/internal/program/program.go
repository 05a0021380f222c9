// Package program finds the programs that the lab runs, and installs missing
// ones into the user's cache folder.
package program

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/upgradebot/upgradebot/lab/internal/process"
)

// A Program says where one executable may be found and how to get it.
type Program struct {
	Name    string
	Hint    string   // what a person can do when every route fails
	Folders []string // patterns of folders to try after PATH
	Envtest bool     // whether setup-envtest provides it
	Conda   string   // its conda-forge package
}

const kubeHint = "put it on PATH or in $KUBEBUILDER_ASSETS, or install micromamba"

// The programs that the lab, its tests and its benchmarks run.
var (
	APIServer         = Program{Name: "kube-apiserver", Hint: kubeHint, Envtest: true, Conda: "kubernetes-server=1.34"}
	Etcd              = Program{Name: "etcd", Hint: kubeHint, Envtest: true, Conda: "etcd"}
	ControllerManager = Program{Name: "kube-controller-manager", Hint: kubeHint, Conda: "kubernetes-server=1.34"}
	Scheduler         = Program{Name: "kube-scheduler", Hint: kubeHint, Conda: "kubernetes-server=1.34"}
	OC                = Program{Name: "oc", Hint: "put OpenShift's oc 4.20 or later on PATH, or install micromamba", Conda: "openshift-cli"}
	Prometheus        = Program{Name: "prometheus", Hint: "install Prometheus (apt-get install prometheus, brew install prometheus) or micromamba", Conda: "prometheus"}
	Postgres          = Program{
		Name: "postgres", Hint: "install PostgreSQL (apt-get install postgresql, brew install postgresql) or micromamba",
		Folders: []string{"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/opt/homebrew/opt/postgresql*/bin"},
		Conda:   "postgresql",
	}
)

const (
	setupEnvtest   = "sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3"
	envtestRelease = "1.34.x"
)

// Find returns the program's path: from $KUBEBUILDER_ASSETS, PATH, its usual
// folders or the cache, else installed by setup-envtest, else from conda-forge.
func (p Program) Find(ctx context.Context) (string, error) {
	if path, ok := p.preinstalled(); ok {
		return path, nil
	}
	cache, err := cacheFolder()
	if err != nil {
		return "", fmt.Errorf("%s is not installed, and there is no cache folder: %w", p.Name, err)
	}
	unlock, err := lock(ctx, filepath.Join(cache, "lock"))
	if err != nil {
		return "", err
	}
	defer unlock()
	if path, ok := p.cached(cache); ok {
		return path, nil
	}
	var failures []error
	for _, install := range []func(context.Context, string) error{p.fromEnvtest, p.fromConda} {
		failures = append(failures, install(ctx, cache))
		if path, ok := p.cached(cache); ok {
			return path, nil
		}
	}
	return "", errors.Join(fmt.Errorf("the lab needs %s: %s", p.Name, p.Hint), errors.Join(failures...))
}

func (p Program) preinstalled() (string, bool) {
	if assets := os.Getenv("KUBEBUILDER_ASSETS"); assets != "" {
		if path, ok := p.in(assets); ok {
			return path, true
		}
	}
	if path, err := exec.LookPath(p.Name); err == nil {
		return path, true
	}
	return p.in(p.Folders...)
}

func (p Program) cached(cache string) (string, bool) {
	return p.in(filepath.Join(cache, "envtest", "k8s", "*"), filepath.Join(p.condaPrefix(cache), "bin"))
}

// in looks in the folders that match the patterns, highest version first.
func (p Program) in(patterns ...string) (string, bool) {
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(filepath.Join(pattern, p.Name)) // a bad pattern matches nothing
		for _, match := range slices.Backward(matches) {
			if path, err := filepath.Abs(match); err == nil {
				return path, true
			}
		}
	}
	return "", false
}

func (p Program) fromEnvtest(ctx context.Context, cache string) error {
	if !p.Envtest {
		return nil
	}
	command := []string{"setup-envtest"}
	if _, err := exec.LookPath(command[0]); err != nil {
		command = []string{"go", "run", setupEnvtest}
	}
	return p.install(ctx, append(command, "use", envtestRelease, "--bin-dir", filepath.Join(cache, "envtest")))
}

func (p Program) fromConda(ctx context.Context, cache string) error {
	prefix := p.condaPrefix(cache)
	err := p.install(ctx, []string{"micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", p.Conda})
	if err != nil {
		return errors.Join(err, os.RemoveAll(prefix)) // half an install must not pass for a cached one
	}
	return nil
}

func (p Program) condaPrefix(cache string) string {
	return filepath.Join(cache, "conda", strings.ReplaceAll(p.Conda, "=", "-"))
}

func (p Program) install(ctx context.Context, command []string) error {
	if _, err := exec.LookPath(command[0]); err != nil {
		return fmt.Errorf("%s is not installed", command[0])
	}
	fmt.Fprintf(os.Stderr, "lab: getting %s: %s\n", p.Name, strings.Join(command, " "))
	group, err := process.NewGroup("install")
	if err != nil {
		return err
	}
	installer, err := group.Start(exec.Command(command[0], command[1:]...))
	if err == nil {
		err = installer.Wait(ctx)
	}
	return errors.Join(err, group.Close())
}

func cacheFolder() (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, "upgradebot-lab")
	return dir, os.MkdirAll(dir, 0o755)
}

// lock keeps the test binaries of one run from installing over each other.
// The holder's own timeouts bound the wait.
func lock(ctx context.Context, path string) (unlock func(), err error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return func() { _ = file.Close() }, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) || ctx.Err() != nil {
			return nil, errors.Join(fmt.Errorf("lock %s: %w", path, err), ctx.Err(), file.Close())
		}
		time.Sleep(100 * time.Millisecond)
	}
}
