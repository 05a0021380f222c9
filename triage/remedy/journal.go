package remedy

import (
	"context"
	"fmt"
	"time"

	"github.com/upgradebot/upgradebot/triage"
)

// halfwayLapses is how many lapses a fix that has begun is given.
const halfwayLapses = 3

// A Position is how far a job has come.
type Position struct {
	// Step counts the steps that are behind it.
	Step int `json:"step"`
	// Sent is the resourceVersion for which the next step's write may have been sent, while its fate is not known.
	Sent string `json:"sent,omitempty"`
	// Announced is set once the job may have left its Event.
	Announced bool `json:"announced,omitempty"`
}

// InDoubt reports whether a write may have been made whose answer was never recorded.
func (p Position) InDoubt() bool { return p.Sent != "" }

// Begun reports whether anything was, or may have been, written.
func (p Position) Begun() bool { return p.Step > 0 || p.InDoubt() }

func (p Position) next() Position { return Position{Step: p.Step + 1, Announced: true} }

func (p Position) sending(target object) Position {
	return Position{Step: p.Step, Sent: target.version(), Announced: true}
}

// A Stage is what an Entry says of a step.
type Stage string

// The stages.
const (
	Writing    Stage = "writing" // the dry run passed, and the write comes next
	Written    Stage = "written"
	NotWritten Stage = "not-written" // the write that was announced was not sent, or the server refused it
	Skipped    Stage = "skipped"     // the cluster took this later step by itself
)

// An Entry is one line of a job's journal.
type Entry struct {
	Stage Stage `json:"stage"`
	// Step counts from 1.
	Step    int      `json:"step"`
	Changes []Change `json:"changes,omitempty"`
	Note    string   `json:"note,omitempty"`
	// Position is where the job stands once this entry is stored.
	Position Position `json:"position"`
}

func (j *Job) step() triage.Step { return j.Fix.Steps[j.Position.Step] }

func (j *Job) record(ctx context.Context, e Entry, then Position) error {
	return j.recordStep(ctx, j.Position.Step, e, then)
}

// recordStep outlives a cancelled context: a process that is stopping must still say what it wrote.
func (j *Job) recordStep(ctx context.Context, step int, e Entry, then Position) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	e.Step, e.Position = step+1, then
	if err := j.Keeper.Record(ctx, e); err != nil {
		return fmt.Errorf("cannot write the audit record: %w", err)
	}
	j.Position = then
	return nil
}

// deadline is the last moment to send a write. A fix that is half applied gets longer, enough for a pod to restart,
// since its later steps only put back what the first took away.
func (j *Job) deadline() time.Time {
	if j.Position.Step > 0 {
		return j.ApprovedAt.Add(halfwayLapses * j.Lapse)
	}
	return j.ApprovedAt.Add(j.Lapse)
}

func (j *Job) inTime() error { return lapsed(j.deadline()) }

// lapsed asks the wall clock, which unlike the monotonic one runs on while a machine is suspended.
func lapsed(deadline time.Time) error {
	if late := time.Since(deadline.Round(0)); late >= 0 {
		return &Refusal{Reason: fmt.Sprintf("The approval lapsed %s ago, before it could be applied.", triage.Age(late)), Lapsed: true}
	}
	return nil
}

func (j *Job) allowed(ctx context.Context) error {
	if err := j.inTime(); err != nil {
		return err
	}
	return j.Keeper.Allow(ctx)
}

// Remaining returns the commands that finish a half-applied fix by hand. A withdrawn fix has none.
func Remaining(fix *triage.Fix, at Position) []string {
	if triage.Withdrawn(fix.ID) != "" {
		return nil
	}
	if Lifts(fix) && at.InDoubt() {
		at.Step = 1 // the rule may be out
	}
	var commands []string
	for _, step := range fix.Steps[at.Step:] {
		if at.Step > 0 {
			commands = append(commands, step.Command)
		}
	}
	return commands
}

// Expired reports whether it is too late for the job to write, or to learn what became of a write, by trying again.
func (j *Job) Expired() bool {
	if j.Position.InDoubt() {
		return lapsed(j.ApprovedAt.Add(halfwayLapses*j.Lapse)) != nil
	}
	return j.inTime() != nil
}
