package controllers

import (
	"cmp"
	"context"
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/upgradebot/upgradebot/lab/internal/process"
	"github.com/upgradebot/upgradebot/lab/kube"
)

var (
	full          = flag.Bool("full", false, "make 20 runs of the fix, kill it under both faults, and wait for an operator that has backed off")
	controllerLog = flag.Bool("controller-log", false, "show the controllers' log")
	binary        string
)

// TestMain builds upgradebot in the product's own module, so that none of this module's versions gets into it.
func TestMain(m *testing.M) {
	if flag.Parse(); !*controllerLog {
		klog.SetLogger(logr.Discard())
	}
	group, err := process.NewGroup("build")
	if err != nil {
		log.Fatal(err)
	}
	defer group.Close()
	given := os.Getenv("UPGRADEBOT_BINARY")
	if binary = cmp.Or(given, group.Path("upgradebot")); given == "" {
		if out, err := exec.Command("go", "build", "-C", filepath.Join("..", ".."), "-o", binary, "./cmd/upgradebot").CombinedOutput(); err != nil {
			log.Fatalf("build upgradebot: %v\n%s", err, out)
		}
	}
	m.Run()
}

// upgradebot returns a command that is killed when the context ends.
func (c *cluster) upgradebot(ctx context.Context, config *rest.Config, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, binary, append(args, "--kubeconfig", kube.Kubeconfig(c, config))...)
}
