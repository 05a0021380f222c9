package fixer

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/upgradebot/upgradebot/triage/remedy"
)

// A Journal is the path of a file of JSON lines: the terminal's audit record, and its memory for finishing and undoing.
type Journal string

// DefaultJournal is in the user's config folder or, for an account with no home, the working folder.
func DefaultJournal() Journal {
	folder, err := os.UserConfigDir()
	if err != nil {
		return "upgradebot-fixes.jsonl"
	}
	return Journal(filepath.Join(folder, "upgradebot", "fixes.jsonl"))
}

const approved, refused, ruleRestored = "approved", "refused", "rule-restored"

type record struct {
	At     time.Time     `json:"at"`
	Job    string        `json:"job"`
	Action string        `json:"action"`
	User   string        `json:"user,omitempty"`
	Detail string        `json:"detail,omitempty"`
	Entry  *remedy.Entry `json:"entry,omitempty"`
	Task   *task         `json:"task,omitempty"`
}

// add returns once the record is on disk.
func (j Journal) add(r record) error {
	r.At = time.Now().UTC()
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(string(j)), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(string(j), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if endsMidLine(file) {
		line = append([]byte{'\n'}, line...)
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Sync(), file.Close())
}

// endsMidLine finds the torn line that a crash leaves, which must not swallow the next.
func endsMidLine(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	last := make([]byte, 1)
	_, err = file.ReadAt(last, info.Size()-1)
	return err == nil && last[0] != '\n'
}

// tasks returns each job as it last stood, oldest first.
func (j Journal) tasks() ([]*task, error) {
	content, err := os.ReadFile(string(j))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var tasks []*task
	byID := map[string]*task{}
	for line := range bytes.Lines(bytes.TrimPrefix(content, []byte("\ufeff"))) {
		var r record
		if json.Unmarshal(line, &r) != nil {
			continue
		}
		switch t := byID[r.Job]; {
		case t == nil && r.Task != nil:
			r.Task.ID, byID[r.Job] = r.Job, r.Task
			tasks = append(tasks, r.Task)
		case t != nil && r.Entry != nil:
			t.Position = r.Entry.Position
		case t != nil && r.Action == refused:
			t.stopped = true
		}
	}
	return tasks, nil
}
