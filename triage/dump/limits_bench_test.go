//go:build linux

package dump_test

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/upgradebot/upgradebot/lab/scenario"
)

// A worstInput is written just inside one limit, and just past it.
type worstInput struct {
	name         string
	command      string // the input's path follows
	inside, past int
	write        func(w io.Writer, n int)
}

// repeated writes item n times, with "№" as its number. It streams: the peak memory of a child counts its parent's.
func repeated(head, item, tail string) func(io.Writer, int) {
	parts := strings.Split(item, "№")
	return func(w io.Writer, n int) {
		fmt.Fprint(w, head)
		for i := range n {
			for j, part := range parts {
				if j > 0 {
					fmt.Fprint(w, i)
				}
				fmt.Fprint(w, part)
			}
		}
		fmt.Fprint(w, tail)
	}
}

func worstInputs(b *testing.B) []worstInput {
	// Without the version operator's Deployment, a diagnosis lists the pods of its namespace.
	var version string
	for _, o := range scenario.Healthy(gatheredAt).Source().Objects {
		if o.GetNamespace() == "" {
			data, err := o.MarshalJSON()
			must(b, err)
			version += string(data) + "\n"
		}
	}
	listYAML := version + "kind: List\nitems:\n"
	const (
		podYAML = "- kind: Pod\n  metadata:\n    name: p№\n    namespace: openshift-cluster-version\n"
		podJSON = `{"kind":"Pod","metadata":{"name":"p№","namespace":"openshift-cluster-version"`
		// The repeated name is found last of all, and ends the run before it connects to anything.
		config   = "slack: {channel: C1}\nclusters: [{name: a}, {name: a}]\n"
		playbook = "id: own\nfor: {kind: Node}\nwhen: 'true'\nsummary: a\n"
	)
	mebibyte := strings.Repeat("a", 1<<20-200)
	configMap := "- kind: ConfigMap\n  metadata:\n    name: c№\n  data:\n    a: "
	realPod := podYAML + "  spec:\n    volumes:\n" + strings.Repeat("    - configMap:\n        defaultMode: 420\n        optional: true\n        name: "+mebibyte[:90]+"\n      name: volume\n", 40)
	var labels strings.Builder
	repeated("", `"№":"",`, "")(&labels, 100_000)
	return []worstInput{
		{"YAML", "triage", 510, 513, repeated(listYAML, configMap+mebibyte+"\n", "")},
		{"JSON", "triage", 510, 513, repeated(version+`{"kind":"List","items":[`, `{"kind":"ConfigMap","metadata":{"name":"c№"},"data":{"a":"`+mebibyte+`"}},`, "{}]}")},
		{"CRLF", "triage", 254, 258, repeated(listYAML, configMap+mebibyte+"\r\n", "")},
		{"Windows-1252", "triage", 68, 72, repeated(listYAML, configMap+strings.Repeat("\x80", 1<<20)+"\r\n", "")},
		{"documents", "triage", 199_000, 4_000_000, repeated(version, "kind: a\n---\n", "")},
		{"JSON-numbers", "triage", 199_000, 31_000_000, repeated(version+`{"kind":"List","items":[`, "1,", "1]}")},
		{"YAML-numbers", "triage", 249_000, 50_000_000, repeated(version+"kind: Node\nspec: [", "1,", "1]")},
		{"YAML-keys", "triage", 249_000, 31_000_000, repeated(version, "k№: a\n", "")},
		{"aliases", "triage", 14, 4000, repeated(version+"kind: Node\na: &a "+mebibyte+"\nb: [", "*a,", "1]")},
		{"real-pods", "triage", 15_000, 19_000, repeated(listYAML, realPod, "")},
		{"empty-containers", "triage", 14, 15, repeated(version, podJSON+`},"spec":{"containers":[{}`+strings.Repeat(",{}", 120_000)+"]}}\n", "")},
		{"empty-containers-YAML", "triage", 14, 15, repeated(listYAML, podYAML+"  spec: {containers: [{}"+strings.Repeat(",{}", 120_000)+"]}\n", "")},
		{"labels", "triage", 125, 135, repeated(version, podJSON+`,"labels":{`+labels.String()+`"a":""}}}`+"\n", "")},
		{"tar.gz-files", "triage", 499_000, 500_001, func(w io.Writer, n int) {
			z, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
			archive := tar.NewWriter(z)
			_ = archive.WriteHeader(&tar.Header{Name: "cluster.json", Size: int64(len(version))})
			fmt.Fprint(archive, version)
			for i := range n {
				_ = archive.WriteHeader(&tar.Header{Name: fmt.Sprintf("namespaces/n%d/core/configmaps.yaml", i)})
			}
			_, _ = archive.Close(), z.Close()
		}},
		{"gzip-of-zeros", "triage", 0, 10_000, func(w io.Writer, n int) {
			var member strings.Builder
			z := gzip.NewWriter(&member)
			_, _ = z.Write(make([]byte, 1<<20))
			_ = z.Close()
			repeated("", member.String(), "")(w, n)
		}},
		{"zip-files", "triage", 0, 2_200_000, func(w io.Writer, n int) {
			var one strings.Builder
			archive := zip.NewWriter(&one)
			_, _ = archive.CreateRaw(&zip.FileHeader{Name: "a"})
			_ = archive.Close()
			const local, end = 31, 22 // the bytes before and after the directory
			whole := one.String()
			repeated(whole[:local], whole[local:len(whole)-end], "")(w, n)
			size := binary.LittleEndian.AppendUint32(nil, uint32(n*(len(whole)-local-end))) // the directory's, within the end
			fmt.Fprint(w, whole[len(whole)-end:len(whole)-10]+string(size)+whole[len(whole)-6:])
		}},
		{"config-list", "serve --config", 149_000, 10_000_000, repeated(config+"onCall: [", "U1,", "]")},
		{"config-unparsed", "serve --config", 0, 990_000, repeated(config+"onCall: {", "a,", "}")},
		{"config-zones", "serve --config", 74_000, 76_000, repeated(config+"fixes: {windows: [&w {timeZone: Europe/London}", ", *w", "]}")},
		{"playbook-expressions", "triage none --playbooks", 9_990, 10_001, repeated(playbook+"evidence: [", "object.spec.a№,", "]")},
		{"playbook-CEL", "triage none --playbooks", 40, 41, repeated(playbook+"evidence:\n", "- '"+strings.Repeat("1+1>1||", 1400)+"true'\n", "")},
	}
}

// BenchmarkLimits runs the real binary on the worst inputs known. It fails above 1 GiB, and if a refusal takes
// five seconds of processor time.
func BenchmarkLimits(b *testing.B) {
	program := buildBinary(b)
	for _, input := range worstInputs(b) {
		if input.inside > 0 {
			b.Run(input.name+"/inside", func(b *testing.B) { input.run(b, program, false) })
		}
		b.Run(input.name+"/past", func(b *testing.B) { input.run(b, program, true) })
	}
}

func (input worstInput) run(b *testing.B, program string, past bool) {
	file, err := os.Create(filepath.Join(b.TempDir(), "input.yaml"))
	must(b, err)
	w := bufio.NewWriterSize(file, 1<<20)
	input.write(w, map[bool]int{false: input.inside, true: input.past}[past])
	must(b, errors.Join(w.Flush(), file.Close()))
	for b.Loop() {
		cmd := exec.Command(program, append(strings.Fields(input.command), file.Name())...)
		out, _ := cmd.CombinedOutput()
		cpu, peak := cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime(), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10
		b.ReportMetric(cpu.Seconds(), "cpu-s")
		b.ReportMetric(float64(peak), "peak-MiB")
		if refused := strings.Contains(strings.Join(strings.Fields(string(out)), " "), "over the limit"); refused != past || peak > 1024 || past && cpu > 5*time.Second {
			b.Errorf("%v, %d MiB: %.300s", cpu, peak, out)
		}
	}
}
