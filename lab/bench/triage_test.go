package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/internal/program"
	"github.com/upgradebot/upgradebot/lab/internal/released"
	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
)

var faults = []struct {
	name  string
	build func(nodes int) *scenario.Cluster
	cause string // what upgradebot must print for a run to count
}{
	{"paused", pausedMaster, "master pool is paused"},
	{"drain", blockedDrain, "shop/cart"},
	// Last, since its CRDs stay on the server.
	{"layers", drainWithLayers, "shop/cart"},
}

// BenchmarkBesideOC runs `upgradebot triage` and `oc adm upgrade status` in turn, as whole processes, on one stuck
// cluster of 500 nodes. It reports the median of each figure, and oc's over ours as x-time, x-bytes and x-memory.
// The latest release takes its turn too, and of-release is our time over its time.
func BenchmarkBesideOC(b *testing.B) {
	tools := buildTools(b)
	oc, err := program.OC.Find(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	release, err := released.Latest().Binary(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	for _, fault := range faults {
		b.Run(fault.name, func(b *testing.B) {
			server := kube.Serving(b, fault.build(500))
			for _, roundTrip := range []time.Duration{0, 50 * time.Millisecond} {
				b.Run(fmt.Sprintf("rtt=%dms", roundTrip.Milliseconds()), func(b *testing.B) {
					r := newRunner(b, tools, server, roundTrip)
					var ours, before, theirs runs
					for b.Loop() {
						ours = append(ours, r.run(b, fault.cause, tools.upgradebot, "triage"))
						before = append(before, r.run(b, fault.cause, release, "triage"))
						theirs = append(theirs, r.run(b, "Worker Upgrade", oc, "adm", "upgrade", "status"))
					}
					us, them := ours.median(), theirs.median()
					us.report(b, "")
					them.report(b, "oc-")
					b.ReportMetric(before.median().wall/1e6, "release-ms")
					b.ReportMetric(us.wall/before.median().wall, "of-release")
					b.ReportMetric(them.wall/us.wall, "x-time")
					b.ReportMetric(them.bytes/us.bytes, "x-bytes")
					b.ReportMetric(them.memory/us.memory, "x-memory")
				})
			}
		})
	}
}

// BenchmarkNodes shows how the cost of `upgradebot triage` grows with the cluster.
func BenchmarkNodes(b *testing.B) {
	tools, fault := buildTools(b), faults[1]
	for _, nodes := range []int{50, 125, 250, 500} {
		b.Run(fmt.Sprint("nodes=", nodes), func(b *testing.B) {
			r := newRunner(b, tools, kube.Serving(b, fault.build(nodes)), 0)
			var all runs
			for b.Loop() {
				all = append(all, r.run(b, fault.cause, tools.upgradebot, "triage"))
			}
			all.median().report(b, "")
		})
	}
}

type tools struct{ upgradebot, measure string }

func buildTools(b *testing.B) tools {
	dir := b.TempDir()
	if output, err := exec.Command("go", "build", "-o", dir, "../../cmd/upgradebot", "./testdata/measure").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return tools{filepath.Join(dir, "upgradebot"), filepath.Join(dir, "measure")}
}

type runner struct {
	measure string
	link    *link
	env     []string
}

func newRunner(b *testing.B, tools tools, server *kube.Server, roundTrip time.Duration) *runner {
	config := must(server.Identity(b.Context(), "reader", kube.ReadEverything))
	link := newLink(b, strings.TrimPrefix(config.Host, "https://"), roundTrip)
	config.Host = "https://" + link.address
	return &runner{tools.measure, link, []string{"KUBECONFIG=" + kube.Kubeconfig(b, config), "HOME=" + b.TempDir(), "OC_ENABLE_CMD_UPGRADE_STATUS=true"}}
}

// figures are in nanoseconds and bytes.
type figures struct{ wall, cpu, memory, bytes float64 }

func (r *runner) run(b *testing.B, mustPrint string, command ...string) (f figures) {
	reader, writer, err := os.Pipe()
	if err != nil {
		b.Fatal(err)
	}
	defer reader.Close()
	defer writer.Close()
	cmd := exec.Command(r.measure, command...)
	cmd.Env, cmd.ExtraFiles = r.env, []*os.File{writer}
	r.link.bytes.Store(0)
	if output, err := cmd.CombinedOutput(); err != nil || !bytes.Contains(output, []byte(mustPrint)) {
		b.Fatalf("%s did not print %q (%v):\n%s", command[0], mustPrint, err, output)
	}
	must(fmt.Fscan(reader, &f.wall, &f.cpu, &f.memory))
	f.bytes = float64(r.link.bytes.Load())
	return f
}

func (f figures) report(b *testing.B, prefix string) {
	b.ReportMetric(0, "ns/op") // it would add the programs together
	b.ReportMetric(f.wall/1e6, prefix+"ms")
	b.ReportMetric(f.cpu/1e6, prefix+"cpu-ms")
	b.ReportMetric(f.bytes/1e3, prefix+"wire-kB")
	b.ReportMetric(f.memory/1e6, prefix+"peak-MB")
}

type runs []figures

func (all runs) median() figures {
	of := func(figure func(figures) float64) float64 {
		values := make([]float64, len(all))
		for i, f := range all {
			values[i] = figure(f)
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	return figures{
		wall: of(func(f figures) float64 { return f.wall }), cpu: of(func(f figures) float64 { return f.cpu }),
		memory: of(func(f figures) float64 { return f.memory }), bytes: of(func(f figures) float64 { return f.bytes }),
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
