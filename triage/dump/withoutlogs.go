package dump

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// WithoutLogs returns a file from [Recorder.Save] without what containers and nodes printed: logs, journals, termination
// messages and the installers' last lines. A replay has each log as a blind spot.
func WithoutLogs(file []byte) ([]byte, error) {
	var r recording
	if err := json.Unmarshal(file, &r); err != nil {
		return nil, fmt.Errorf("read the capture: %w", err)
	}
	r.Journals = nil
	for i, log := range r.Logs {
		if log.Text != "" {
			r.Logs[i] = savedLog{Query: log.Query, outcome: outcome{Unread: "left out of the capture"}}
		}
	}
	for _, read := range r.Reads {
		for i, data := range read.Objects {
			var object any
			decoder := json.NewDecoder(bytes.NewReader(data))
			decoder.UseNumber()
			err := decoder.Decode(&object)
			if err == nil {
				read.Objects[i], err = json.Marshal(dropPrinted("", object))
			}
			if err != nil {
				return nil, fmt.Errorf("read the capture: %w", err)
			}
		}
	}
	return json.MarshalIndent(r, "", " ")
}

func dropPrinted(key string, value any) any {
	if fields, ok := value.(map[string]any); ok {
		delete(fields, "lastFailedRevisionErrors")
		if key == "terminated" {
			delete(fields, "message")
		}
	}
	return eachChild(key, value, dropPrinted)
}
