package bottest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/bot"
	"github.com/upgradebot/upgradebot/lab/internal/process"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

// Run is one life of a bot. It is stopped when the test ends, and its log shown if the test failed.
type Run struct {
	t       testing.TB
	logFile string
	signal  func(os.Signal)
	exited  chan struct{}
	err     error
	killed  bool
}

// Start runs the bot in this process, and waits until it is ready.
func (b *Bot) Start() *Run {
	b.t.Helper()
	log := b.newLog()
	ctx, cancel := context.WithCancel(context.Background())
	options := bot.Options{Config: b.ConfigPath(), Log: slog.New(slog.NewTextHandler(log, nil)), Now: b.options.Now}
	return b.watch(log, func(os.Signal) { cancel() }, func() error { return bot.Serve(ctx, options) })
}

// StartBinary runs `upgradebot serve`, and waits until it is ready. Several may run at once, as replicas.
func (b *Bot) StartBinary(args ...string) *Run {
	b.t.Helper()
	return b.StartBinaryAt(Binary(b.t), args...)
}

// StartBinaryAt is StartBinary for another build of upgradebot, such as an earlier release.
func (b *Bot) StartBinaryAt(path string, args ...string) *Run {
	b.t.Helper()
	log := b.newLog()
	group, err := process.NewGroup("bot")
	b.check(err)
	b.t.Cleanup(func() { b.check(group.Close()) })
	// The shell gives the bot its log file and then becomes it, so signals reach the bot itself.
	cmd := exec.Command("/bin/sh", append([]string{"-c", `exec "$@" >>"$0" 2>&1`, log.Name(), path, "serve", "--config", b.ConfigPath()}, args...)...)
	running, err := group.Start(cmd)
	b.check(err)
	signal := func(s os.Signal) { _ = cmd.Process.Signal(s) } // fails only if it has ended
	return b.watch(log, signal, running.Exited)
}

func (b *Bot) newLog() *os.File {
	log, err := os.CreateTemp(b.Dir, "*.log")
	b.check(err)
	return log
}

func (b *Bot) watch(log *os.File, signal func(os.Signal), wait func() error) *Run {
	b.t.Helper()
	r := &Run{t: b.t, logFile: log.Name(), signal: signal, exited: make(chan struct{})}
	go func() {
		defer close(r.exited)
		r.err = errors.Join(wait(), log.Close())
	}()
	b.t.Cleanup(func() {
		r.Stop()
		if text := r.Log(); b.t.Failed() {
			b.t.Logf("the bot's log ends:\n%s", text[max(0, len(text)-8000):])
		}
	})
	r.Await("it is ready", func() bool {
		status, _ := r.Get("/readyz")
		return status == http.StatusOK
	})
	return r
}

// Stop ends the bot as SIGTERM does, and fails the test unless it stops cleanly.
func (r *Run) Stop() {
	r.t.Helper()
	r.signal(syscall.SIGCONT)
	r.signal(syscall.SIGTERM)
	select {
	case <-r.exited:
	case <-time.After(labslack.Patience):
		r.t.Fatal("the bot does not stop")
	}
	if r.err != nil && !r.killed {
		r.t.Errorf("the bot ended with: %v", r.err)
	}
}

// Kill ends a binary with SIGKILL.
func (r *Run) Kill() {
	r.killed = true
	r.signal(syscall.SIGKILL)
	<-r.exited
}

// Signal sends a binary a signal, such as SIGSTOP.
func (r *Run) Signal(s os.Signal) { r.signal(s) }

// Log is all that it has logged.
func (r *Run) Log() string {
	text, _ := os.ReadFile(r.logFile)
	return string(text)
}

// Await fails the test unless done comes true while the bot runs.
func (r *Run) Await(what string, done func() bool) {
	r.t.Helper()
	for deadline := time.After(labslack.Patience); !done(); {
		select {
		case <-r.exited:
			r.t.Fatalf("the bot ended before %s: %v", what, r.err)
		case <-deadline:
			r.t.Fatalf("gave up waiting until %s", what)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// AwaitPolls waits until the bot has finished n more polls.
func (r *Run) AwaitPolls(n int) {
	r.t.Helper()
	target := r.Metric("upgradebot_polls_total") + float64(n)
	r.Await(fmt.Sprintf("it has polled %d more times", n), func() bool { return r.Metric("upgradebot_polls_total") >= target })
}

// AwaitDelivered waits until a bot that leads has nothing left to send.
func (r *Run) AwaitDelivered() {
	r.t.Helper()
	r.Await("the outbox is empty", func() bool {
		_, metrics := r.Get("/metrics")
		return strings.Contains(metrics, "\nupgradebot_outbox_depth 0\n")
	})
}

var listening = regexp.MustCompile(`serving metrics and health.*?(127\.0\.0\.1:\d+)`)

// Get fetches a path such as /readyz. The status is 0 if nothing answers.
func (r *Run) Get(path string) (status int, body string) {
	address := listening.FindStringSubmatch(r.Log())
	if address == nil {
		return 0, ""
	}
	client := http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get("http://" + address[1] + path)
	if err != nil {
		return 0, ""
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

// Metric sums the series that start with a prefix, such as `upgradebot_polls_total{result="ok"`.
func (r *Run) Metric(prefix string) (sum float64) {
	_, metrics := r.Get("/metrics")
	for line := range strings.Lines(metrics) {
		if fields := strings.Fields(line); strings.HasPrefix(line, prefix) {
			value, _ := strconv.ParseFloat(fields[len(fields)-1], 64)
			sum += value
		}
	}
	return sum
}

// The group lives, and so keeps the binary, until the test process ends.
var (
	buildGroup *process.Group
	build      = sync.OnceValues(func() (path string, err error) {
		if given := os.Getenv("UPGRADEBOT_BINARY"); given != "" {
			return given, nil
		}
		if buildGroup, err = process.NewGroup("build"); err != nil {
			return "", err
		}
		path = buildGroup.Path("upgradebot")
		if out, err := exec.Command("go", "build", "-o", path, "github.com/upgradebot/upgradebot/cmd/upgradebot").CombinedOutput(); err != nil {
			return "", fmt.Errorf("build upgradebot: %w\n%s", err, out)
		}
		return path, nil
	})
)

// Binary builds upgradebot, once for all of a package's tests, and returns its path.
// UPGRADEBOT_BINARY names one to test in its place, such as a release.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}
