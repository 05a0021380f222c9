package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/upgradebot/upgradebot/internal/oc"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump"
	"github.com/upgradebot/upgradebot/triage/live"
)

// diagnoseFlags are shared by the commands that diagnose a cluster or a capture.
type diagnoseFlags struct {
	kube     kubeFlags
	now      nowFlag
	patience patienceFlag
	site     siteFlag
	before   beforeFlag
	timeout  time.Duration
	target   string
}

func (f *diagnoseFlags) register(cmd *cobra.Command) {
	f.kube.register(cmd)
	f.now.register(cmd)
	f.patience.register(cmd)
	f.site.register(cmd)
	cmd.Flags().DurationVar(&f.timeout, "timeout", 2*time.Minute, "stop reading a live cluster after this long, and report what was read")
}

// A subject is a cluster or a capture, open for reading.
type subject struct {
	source    triage.Source
	options   triage.Options
	playbooks []*triage.Playbook
	timeout   time.Duration // zero for none
	status    *statusLine
	close     func()
}

// open reads the captures at paths, or with none, the cluster that kubectl would.
func (f *diagnoseFlags) open(cmd *cobra.Command, paths []string) (*subject, error) {
	books, err := f.site.playbooks()
	if err != nil {
		return nil, err
	}
	s := &subject{playbooks: books, status: showStatus(cmd.ErrOrStderr())}
	if len(paths) > 0 {
		err = f.openCapture(cmd, paths, s)
	} else {
		err = f.openCluster(s)
	}
	if err != nil {
		s.status.clear()
		return nil, err
	}
	if len(paths) > 0 && f.now.or(s.options.Now).IsZero() {
		s.status.clear()
		fmt.Fprintln(cmd.ErrOrStderr(), "upgradebot: the capture does not say when it was taken, so ages count up to now; to change that, give --now")
	}
	s.options.Deep = true
	s.options.Now = f.now.or(cmp.Or(s.options.Now, time.Now().Truncate(time.Second)))
	s.options.Target = cmp.Or(f.target, s.options.Target)
	s.options.Patience = f.patience.over(s.options.Patience)
	return s, nil
}

func (f *diagnoseFlags) openCapture(cmd *cobra.Command, paths []string, s *subject) error {
	if f.kube != (kubeFlags{}) {
		return fmt.Errorf("give either files (%s) or --kubeconfig and --context, not both", paths[0])
	}
	collectBeforeAGiB()
	capture, err := dump.Open(cmd.Context(), paths, dump.Options{Stdin: cmd.InOrStdin(), Progress: s.status.read})
	if err != nil {
		return err
	}
	s.source, s.options, s.close = capture, capture.Options(), func() { _ = capture.Close() }
	return nil
}

func (f *diagnoseFlags) openCluster(s *subject) error {
	config, name, err := f.kube.load()
	if err != nil {
		return fmt.Errorf(`%w; to read a capture, give its path, or "-" for standard input`, err)
	}
	source, err := live.New(config)
	if err != nil {
		return err
	}
	// One look at a live cluster allocates a few tens of megabytes and exits, so collecting often only costs time.
	debug.SetGCPercent(400)
	s.source, s.options.Cluster, s.timeout, s.close = live.NewCache(source), cmp.Or(name, config.Host), f.timeout, source.Close
	if f.now.at.IsZero() {
		s.options.Clock = source
	}
	return nil
}

func (s *subject) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if s.timeout > 0 {
		return context.WithTimeout(ctx, s.timeout)
	}
	return context.WithCancel(ctx)
}

// diagnose runs the playbooks once, and closes the subject.
func (s *subject) diagnose(ctx context.Context) (*triage.Diagnosis, error) {
	defer s.close()
	defer s.status.clear()
	reading, cancel := s.withTimeout(ctx)
	defer cancel()
	d := triage.Diagnose(reading, s.source, s.playbooks, s.options)
	s.options.Now, s.options.Clock = d.ObservedAt, nil // which a capture saves
	return d, ctx.Err()
}

func (f *diagnoseFlags) diagnose(cmd *cobra.Command, paths []string) (*triage.Diagnosis, error) {
	s, err := f.open(cmd, paths)
	if err != nil {
		return nil, err
	}
	if err := f.before.giveTo(cmd, s); err != nil {
		s.status.clear()
		s.close()
		return nil, err
	}
	d, err := s.diagnose(cmd.Context())
	return d, cmp.Or(err, f.before.check(d))
}

// clusterFlags choose the cluster that was read. A capture has none: the current context may be any other cluster.
func (f *diagnoseFlags) clusterFlags(paths []string) oc.Flags {
	if len(paths) > 0 {
		return nil
	}
	return f.kube.clusterFlags()
}

// exitFor returns nil, or the error that gives exit code 1 or 2.
func exitFor(d *triage.Diagnosis, blocked bool) error {
	if blocked {
		return exitError{code: exitBlocked}
	}
	for _, spot := range d.BlindSpots {
		if spot.Core {
			return fmt.Errorf("could not read %s: %s", spot.What, spot.Why)
		}
	}
	return nil
}
