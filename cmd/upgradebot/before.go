package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/upgradebot/upgradebot/internal/versions"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump"
)

// beforeFlag is --before, which names a capture from before the update.
type beforeFlag struct {
	paths []string
	// seen is that capture's diagnosis, once it has been read.
	seen *triage.Diagnosis
}

func (f *beforeFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.paths, "before", nil, "also say what has broken since the capture at this `path`; repeat it for a capture in several files")
}

func (f *beforeFlag) words() (words []string) {
	for _, path := range f.paths {
		words = append(words, "--before", path)
	}
	return words
}

// giveTo has a subject compare itself with the earlier capture, if there is one.
func (f *beforeFlag) giveTo(cmd *cobra.Command, s *subject) error {
	if len(f.paths) == 0 {
		return nil
	}
	if f.seen == nil {
		capture, err := dump.Open(cmd.Context(), f.paths, dump.Options{Stdin: cmd.InOrStdin(), Progress: s.status.read})
		if err != nil {
			return fmt.Errorf("--before: %w", err)
		}
		defer capture.Close()
		options := capture.Options()
		options.Now, options.Deep, options.Patience, options.Memory = cmp.Or(options.Now, s.options.Now), true, s.options.Patience, &triage.Memory{Pinned: true}
		f.seen = triage.Diagnose(cmd.Context(), capture, remembering(s.playbooks), options)
	}
	s.options.Memory = f.seen.Memory
	return nil
}

// check refuses a comparison that would mislead.
func (f *beforeFlag) check(d *triage.Diagnosis) error {
	switch {
	case f.seen == nil:
	case f.seen.ClusterID != "" && d.ClusterID != "" && f.seen.ClusterID != d.ClusterID:
		return fmt.Errorf("--before: %s is of cluster %s, and this is cluster %s", f.paths[0], f.seen.ClusterID, d.ClusterID)
	case f.seen.ObservedAt.After(d.ObservedAt) && versions.Older(releaseOf(d), releaseOf(f.seen)): // a capture's time alone may be a guess
		return fmt.Errorf("--before: %s is the later of the two, from %s; swap them", f.paths[0], f.seen.ObservedAt.Format(time.RFC3339))
	}
	return nil
}

func releaseOf(d *triage.Diagnosis) string {
	return cmp.Or(d.Upgrade, &triage.Upgrade{To: d.Version}).To
}

func remembering(books []*triage.Playbook) []*triage.Playbook {
	return slices.DeleteFunc(slices.Clone(books), func(p *triage.Playbook) bool { return p.Remember == nil })
}

// readAsForComparison makes the reads that let a capture stand on either side of --before: it compares the cluster with one where all was well.
func (s *subject) readAsForComparison(ctx context.Context) {
	options := s.options
	options.Checklist = nil
	options.Memory = &triage.Memory{Before: &triage.Baseline{At: options.Now.Add(time.Hour)}, Until: options.Now.Add(time.Hour)}
	reading, cancel := s.withTimeout(ctx)
	defer cancel()
	triage.Diagnose(reading, s.source, remembering(s.playbooks), options)
}
