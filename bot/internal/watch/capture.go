package watch

import (
	"bytes"
	"context"
	"encoding/json"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump"
)

// Capture returns all that a deep diagnosis reads, as a file that "upgradebot triage" replays. The platform is "" if it is unread.
func (w *Watcher) Capture(ctx context.Context, name string) (file []byte, platform string, err error) {
	cluster, err := w.cluster(name)
	if err != nil {
		return nil, "", err
	}
	source, err := w.source(cluster)
	if err != nil {
		return nil, "", err
	}
	memory, err := w.memory(ctx, name)
	if err != nil {
		return nil, "", err
	}
	options := triage.Options{Cluster: name, Now: w.Now(), Deep: true, Patience: cluster.Patience}
	options.Clock, _ = source.(triage.Clock)
	// A memory has every workload listed, so it goes in only where a finding may rest on it.
	if !memory.Until.IsZero() || len(memory.Broken)+len(memory.Recurrences) > 0 {
		options.Memory = memory
	}

	reading, cancel := context.WithTimeout(ctx, w.Fleet.Config().Polling.Timeout)
	defer cancel()
	recorder := dump.NewRecorder(source)
	options.Now = triage.Diagnose(reading, recorder, w.Playbooks, options).ObservedAt
	var infrastructure configv1.Infrastructure
	if found, _ := recorder.Read(reading, triage.Query{Resource: triage.Infrastructures.Resource, Name: "cluster"}); len(found) > 0 &&
		json.Unmarshal(found[0], &infrastructure) == nil && infrastructure.Status.PlatformStatus != nil {
		platform = string(infrastructure.Status.PlatformStatus.Type)
	}
	var saved bytes.Buffer
	if err := recorder.Save(&saved, options); err != nil {
		return nil, "", err
	}
	return saved.Bytes(), platform, ctx.Err()
}
