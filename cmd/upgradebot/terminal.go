package main

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/upgradebot/upgradebot/internal/oc"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/report"
)

// terminalAt describes w. Anything but a terminal has no width and no colour.
func terminalAt(w io.Writer) report.Terminal {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return report.Terminal{}
	}
	width, _, err := term.GetSize(int(file.Fd()))
	// The old Windows console prints escape sequences, and Windows Terminal obeys them.
	obeys := runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != ""
	return report.Terminal{Width: width, Colour: err == nil && obeys && os.Getenv("NO_COLOR") == ""}
}

// reportFlags choose how a diagnosis is written.
type reportFlags struct {
	output  outputFlag
	verbose bool
	// forFix are the flags that a printed "upgradebot fix" repeats.
	forFix []string
}

func (f *reportFlags) register(cmd *cobra.Command) {
	f.output.register(cmd, "text", "json", "markdown")
	cmd.Flags().BoolVarP(&f.verbose, "verbose", "v", false, "show all evidence, and cut no list short")
}

func (f *reportFlags) write(w io.Writer, d *triage.Diagnosis, cluster oc.Flags, word func(*triage.Diagnosis, report.Options) *report.Report) error {
	opts := report.Options{Verbose: f.verbose || f.output.format == "markdown", ClusterFlags: cluster, FixFlags: f.forFix}
	switch f.output.format {
	case "json":
		return report.JSON(w, cluster.OrPlaceholder().AddToDiagnosis(d))
	case "markdown":
		return word(d, opts).Markdown(w)
	}
	return word(d, opts).Text(w, terminalAt(w))
}

// A statusLine shows on a terminal that a long read is going on. A quick one shows nothing.
type statusLine struct {
	files, unpacked atomic.Int64
	// clear removes the line for good.
	clear func()
}

func showStatus(w io.Writer) *statusLine {
	s := &statusLine{clear: func() {}}
	if terminalAt(w).Width > 0 {
		done := make(chan struct{})
		var wg sync.WaitGroup
		wg.Go(func() { s.draw(w, done) })
		s.clear = sync.OnceFunc(func() { close(done); wg.Wait() })
	}
	return s
}

func (s *statusLine) read(files int, unpacked int64) {
	s.files.Store(int64(files))
	s.unpacked.Store(unpacked)
}

func (s *statusLine) draw(w io.Writer, done <-chan struct{}) {
	start, width := time.Now(), 0
	for tick := time.Tick(time.Second); ; {
		select {
		case <-done:
			if width > 0 {
				_, _ = fmt.Fprintf(w, "\r%*s\r", width, "")
			}
			return
		case <-tick:
			text := "Reading for " + triage.Age(time.Since(start))
			if files := s.files.Load(); files > 0 {
				text += ": " + triage.Count(int(files), "file")
			}
			if size := s.unpacked.Load() >> 20; size > 0 {
				text += fmt.Sprintf(", %d MiB unpacked", size)
			}
			width = max(width, len(text))
			_, _ = fmt.Fprintf(w, "\r%-*s", width, text)
		}
	}
}
