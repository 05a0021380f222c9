package dump_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump"
)

// talkative has printed something in each place that holds a program's output.
type talkative struct{}

func (talkative) Read(context.Context, triage.Query) ([]json.RawMessage, error) {
	return []json.RawMessage{[]byte(`{"metadata": {"generation": 9007199254740993}, "status": {
		"initContainerStatuses": [{"state": {"terminated": {"exitCode": 3, "message": "printed"}}}],
		"containerStatuses": [{"state": {"waiting": {"message": "back-off"}}, "lastState": {"terminated": {"message": "printed"}}}],
		"nodeStatuses": [{"lastFailedRevisionErrors": ["printed"]}]}}`)}, nil
}
func (talkative) Logs(context.Context, triage.LogQuery) (string, error) { return "printed", nil }
func (talkative) Journal(context.Context, string, string) string        { return "printed" }

func TestWithoutLogsDropsWhatWasPrintedAndNothingElse(t *testing.T) {
	recorder, log := dump.NewRecorder(talkative{}), triage.LogQuery{Namespace: "a", Pod: "b", Container: "c"}
	_, err := recorder.Read(t.Context(), triage.Query{Resource: triage.Pods.Resource})
	must(t, err)
	_, err = recorder.Logs(t.Context(), log)
	must(t, err)
	recorder.Journal(t.Context(), "node", "kubelet")
	whole := save(t, recorder, triage.Options{})
	file, err := dump.WithoutLogs([]byte(whole))
	must(t, err)

	if before, after := strings.Count(whole, "printed"), strings.Count(string(file), "printed"); before != 5 || after != 0 {
		t.Errorf("%d of %d are left in:\n%s", after, before, file)
	}
	for _, kept := range []string{"9007199254740993", `"exitCode": 3`, "back-off"} {
		if !strings.Contains(string(file), kept) {
			t.Errorf("%s is gone from:\n%s", kept, file)
		}
	}
	if _, err := piped(t, string(file)).Logs(t.Context(), log); err == nil || !strings.Contains(err.Error(), "left out") {
		t.Errorf("a replay reads the log with: %v", err)
	}
}
