//go:build linux

package dump_test

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/yaml"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

// BenchmarkMustGather times the real binary on a must-gather of 1 GiB, nine tenths of it logs, in the page cache.
// Its drain is blocked, so the diagnosis has to search the pods of every namespace.
func BenchmarkMustGather(b *testing.B) {
	dir := b.TempDir()
	binary, folder, archive := buildBinary(b), filepath.Join(dir, "must-gather"), filepath.Join(dir, "must-gather.tar.gz")
	writeLargeGather(b, folder)
	pack(b, folder, archive)

	b.Run("folder", func(b *testing.B) { timeTriage(b, binary, folder) })
	b.Run("tar.gz", func(b *testing.B) {
		gunzip, start := exec.Command("gzip", "-dc", archive), time.Now()
		must(b, gunzip.Run())
		baseline := time.Since(start)
		timeTriage(b, binary, archive)
		b.ReportMetric(baseline.Seconds(), "gzip-s")
		b.ReportMetric(gunzip.ProcessState.UserTime().Seconds()+gunzip.ProcessState.SystemTime().Seconds(), "gzip-cpu-s")
		b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/baseline.Seconds(), "x-gzip")
	})
}

func buildBinary(b *testing.B) string {
	binary := filepath.Join(b.TempDir(), "upgradebot")
	if out, err := exec.Command("go", "build", "-o", binary, "../../cmd/upgradebot").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return binary
}

func timeTriage(b *testing.B, binary, path string) {
	var cpu time.Duration
	var peakKiB float64
	for b.Loop() {
		cmd := exec.Command(binary, "triage", path, "-o", "json")
		out, _ := cmd.Output()
		var d triage.Diagnosis
		if err := json.Unmarshal(out, &d); err != nil || len(d.Findings) == 0 || d.Findings[0].Subject.Kind != budgets.Kind {
			b.Fatalf("want the budget as the cause: %v\n%s", err, out)
		}
		cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		peakKiB = max(peakKiB, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss))
	}
	b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s/op")
	b.ReportMetric(peakKiB/1024, "peak-MiB")
}

const (
	gatherBytes   = 1 << 30
	namespaces    = 70
	podsInEach    = 15
	logsOfEachPod = 2
)

// gatherWriter writes files as it goes: the peak memory of a child counts its parent's.
type gatherWriter struct {
	b       *testing.B
	root    string
	written int
	random  *rand.Rand
}

func (w *gatherWriter) write(name string, data []byte) {
	name = filepath.Join(w.root, name)
	must(w.b, errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, data, 0o600)))
	w.written += len(data)
}

// padding returns about size bytes of YAML with the short lines and nesting of a pod's spec.
func (w *gatherWriter) padding(size int) string {
	var out strings.Builder
	for out.WriteString("  volumes:\n"); out.Len() < size; {
		fmt.Fprintf(&out, "  - configMap:\n      defaultMode: 420\n      name: config-%08x\n    name: volume-%d\n", w.random.Uint32(), out.Len())
	}
	return out.String()
}

func writeLargeGather(b *testing.B, root string) {
	w := &gatherWriter{b: b, root: root, random: rand.New(rand.NewPCG(1, 1))}
	now := time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC)
	w.write("version", []byte("openshift/must-gather\n"))
	w.write("timestamp", []byte(now.String()))
	cluster := scenario.BlockedDrain(now)
	for i := range 24 {
		cluster.AddNode(fmt.Sprint("more-", i), "worker")
	}
	w.writeCluster(cluster)
	for i := range namespaces {
		w.writeNamespace(fmt.Sprint("openshift-part-", i))
	}
	for i := 0; w.written < gatherBytes/10; i++ {
		name := fmt.Sprint("rendered-old-", i)
		w.write(machineDir+"machineconfigs/"+name+".yaml", []byte(object(configs, name, "spec:\n"+w.padding(250<<10))))
	}
	w.writeLogs()
}

func (w *gatherWriter) writeCluster(cluster *scenario.Cluster) {
	for _, o := range cluster.Source().Objects {
		if o.GetKind() == nodes.Kind { // most of a real node is its list of images
			var images []any
			for range 50 {
				images = append(images, map[string]any{"names": []any{"registry.example.com/release@" + scenario.Digest(fmt.Sprint(w.random.Int()))}, "sizeBytes": 1 << 29})
			}
			o.Object["status"].(map[string]any)["images"] = images
		}
		data, err := yaml.Marshal(o.Object)
		must(w.b, err)
		resource, _ := meta.UnsafeGuessKindToResource(o.GroupVersionKind())
		dir, group := "cluster-scoped-resources", resource.Group
		if o.GetNamespace() != "" {
			dir = "namespaces/" + o.GetNamespace()
		}
		if group == "" {
			group = "core"
		}
		w.write(filepath.Join(dir, group, resource.Resource, o.GetName()+".yaml"), data)
	}
}

func (w *gatherWriter) writeNamespace(namespace string) {
	dir := "namespaces/" + namespace + "/"
	lists := map[triage.Resource][]string{}
	for i := range podsInEach {
		name := fmt.Sprint("pod-", i)
		node := []string{"worker-0", fmt.Sprint("more-", w.random.IntN(24))}[min(w.random.IntN(30), 1)]
		pod := object(pods, namespace+"/"+name, "spec:\n  nodeName: "+node+"\n"+w.padding(20<<10))
		w.write(dir+"pods/"+name+"/"+name+".yaml", []byte(pod))
		lists[pods] = append(lists[pods], pod)
		for r, size := range map[triage.Resource]int{triage.ConfigMaps.Resource: 20 << 10, triage.Events.Resource: 15 << 10, triage.Deployments.Resource: 3 << 10} {
			lists[r] = append(lists[r], object(r, namespace+"/"+name, "spec:\n"+w.padding(size)))
		}
	}
	for r, objects := range lists {
		w.write(dir+map[string]string{"": "core", "apps": "apps"}[r.Group]+"/"+r.Plural+".yaml", []byte(list(r.Kind+"List", objects...)))
	}
	w.write(dir+"policy/poddisruptionbudgets.yaml", []byte(list("PodDisruptionBudgetList")))
}

// writeLogs fills the rest. One log in ten is large, and they compress about as well as real ones.
func (w *gatherWriter) writeLogs() {
	var text bytes.Buffer
	for at := time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC); text.Len() < 8<<20; at = at.Add(time.Duration(w.random.IntN(1e9))) {
		fmt.Fprintf(&text, "%s I%s       1 controller.go:%d] Finished syncing object openshift-part-%d/pod-%d (%dms), nothing to do\n",
			at.Format(time.RFC3339Nano), at.Format("0102 15:04:05.000000"), 100+w.random.IntN(20), w.random.IntN(namespaces), w.random.IntN(podsInEach), w.random.IntN(99))
	}
	const logs = namespaces * podsInEach * logsOfEachPod
	mean := (gatherBytes - w.written) / logs
	for i := range logs {
		size := mean / 3
		if i%10 == 0 {
			size = mean * 7
		}
		start := w.random.IntN(text.Len() - size)
		w.write(fmt.Sprintf("namespaces/openshift-part-%d/pods/pod-%d/c%[3]d/c%[3]d/logs/current.log", i%namespaces, i/namespaces%podsInEach, i/namespaces/podsInEach), text.Bytes()[start:start+size])
	}
}

func pack(b *testing.B, folder, archive string) {
	file, err := os.Create(archive)
	must(b, err)
	compressor := gzip.NewWriter(file)
	w := tar.NewWriter(compressor)
	must(b, errors.Join(w.AddFS(os.DirFS(folder)), w.Close(), compressor.Close(), file.Close()))
}
