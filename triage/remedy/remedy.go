// Package remedy is the only code that writes to a cluster.
//
// [Cluster.Apply] is the road that every fix takes, from Slack and from the terminal. Its caller has settled who may
// ask, and supplies a [Keeper]: the policy, a fresh diagnosis, and a journal that outlives the process.
package remedy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/triage"
)

// FieldManager is the name under which the API server records our changes.
const FieldManager = triage.FieldManager

// Lapse is the longest that an approval may wait to be applied.
const Lapse = 2 * time.Minute

// conflictRetries bounds how often a step is tried on an object that others keep changing.
const conflictRetries = 5

// A Job is one approved fix on its way to a cluster.
type Job struct {
	// ID is unique to the approval, and names its Event.
	ID  string
	Fix triage.Fix
	// Approver is who the Event names.
	Approver string
	// ApprovedAt is when the last approval was given. The first write must be sent within Lapse of it.
	ApprovedAt time.Time
	Lapse      time.Duration
	// Position is that of the last Entry recorded, or zero for a new job.
	Position Position
	Keeper   Keeper
}

// A Keeper is what the road needs from its caller.
type Keeper interface {
	// Allow returns a [Refusal] unless the policy lets the job write now. It is asked before every write.
	Allow(ctx context.Context) error
	// Confirm diagnoses the cluster again, and returns a [Refusal] unless the fix is still on offer. See [Confirm].
	Confirm(ctx context.Context) error
	// Record stores an entry for good. If it fails, nothing more is written, except to put a lifted rule back.
	Record(ctx context.Context, e Entry) error
}

// A Refusal is an error that trying again will not mend. It reads as a sentence.
type Refusal struct {
	Reason string
	// Lapsed is set when the approval ran out of time.
	Lapsed bool
}

func (r *Refusal) Error() string { return r.Reason }

// Refuse returns a [Refusal].
func Refuse(format string, args ...any) error { return &Refusal{Reason: fmt.Sprintf(format, args...)} }

// Apply takes a job from wherever it stands to its last step. After an error that is no [Refusal], or a crash, it is
// safe to call again with the Position last recorded.
func (c *Cluster) Apply(ctx context.Context, job *Job) error {
	if err := refuseWithdrawn(&job.Fix); err != nil {
		return err
	}
	if Lifts(&job.Fix) {
		return c.applyLift(ctx, job)
	}
	if err := c.checkIdentity(ctx, &job.Fix); err != nil {
		return err
	}
	if err := c.settleDoubt(ctx, job); err != nil {
		return err
	}
	if job.Position.Step == 0 {
		if err := c.mayBegin(ctx, job); err != nil {
			return err
		}
	}
	for conflicts := 0; job.Position.Step < len(job.Fix.Steps); {
		err := c.takeStep(ctx, job)
		if errors.Is(err, errChanged) && conflicts < conflictRetries {
			conflicts++
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) mayBegin(ctx context.Context, job *Job) error {
	if err := job.allowed(ctx); err != nil {
		return err
	}
	// The premises come before the diagnosis, since they say exactly what changed.
	if _, err := c.firstTarget(ctx, &job.Fix); err != nil {
		return err
	}
	return job.Keeper.Confirm(ctx)
}

// takeStep makes at most one write, which the server accepts only for the version of the object that was checked.
func (c *Cluster) takeStep(ctx context.Context, job *Job) error {
	step := job.step()
	target, err := c.get(ctx, step.Target)
	if err != nil {
		return err
	}
	if job.Position.Step > 0 && target.is(step.Target) && (target.holdsAll(step.Done) || target.holdsAny(step.Moot)) {
		return job.record(ctx, Entry{Stage: Skipped}, job.Position.next())
	}
	if err := c.checkPremises(ctx, step, target); err != nil {
		return err
	}
	changes, err := c.dryRun(ctx, step, target)
	if err != nil {
		return err
	}
	if err := job.inTime(); err != nil {
		return err
	}
	return c.writeOnRecord(ctx, job, target, changes, func() error { return c.write(ctx, step, target, job.deadline()) })
}

// writeOnRecord journals a write, makes it, and journals what became of it, if that is known.
func (c *Cluster) writeOnRecord(ctx context.Context, job *Job, target object, changes []Change, write func() error) error {
	before := job.Position
	if err := job.record(ctx, Entry{Stage: Writing, Changes: changes}, before.sending(target)); err != nil {
		return err
	}
	note, err := c.announce(ctx, job, before)
	if err == nil {
		err = job.allowed(ctx)
	}
	if err == nil {
		err = write()
	}
	switch {
	case err == nil:
		return job.record(ctx, Entry{Stage: Written, Changes: changes, Note: note}, before.next())
	case errors.Is(err, errChanged) && before.InDoubt():
		// It may have been the earlier request, arriving late, that changed the object.
		return errors.New("the object changed while an earlier write was in doubt")
	case errors.Is(err, errNoAnswer):
		return err
	}
	before.Announced = true
	return cmp.Or(job.record(ctx, Entry{Stage: NotWritten, Note: err.Error()}, before), err)
}

// settleDoubt finds out what became of a write that was recorded and never answered.
func (c *Cluster) settleDoubt(ctx context.Context, job *Job) error {
	if !job.Position.InDoubt() {
		return nil
	}
	step := job.step()
	target, err := c.get(ctx, step.Target)
	switch {
	case err != nil:
		return err
	case target.shows(step):
		return job.record(ctx, Entry{Stage: Written, Note: "The answer to the write was lost. The cluster shows the change."}, job.Position.next())
	case target.version() == job.Position.Sent, job.Position.Step > 0:
		// Of two requests for one version, the server accepts at most one.
		return nil
	}
	return Refuse("The answer to the write was lost, and %s has changed since without showing it. "+
		"It may have been written and put back, so it is not repeated.", step.Target.Ref())
}

func refuseWithdrawn(fix *triage.Fix) error {
	if reason := triage.Withdrawn(fix.ID); reason != "" {
		return Refuse("%s", reason)
	}
	return nil
}

func (c *Cluster) firstTarget(ctx context.Context, fix *triage.Fix) (object, error) {
	target, err := c.get(ctx, fix.Steps[0].Target)
	if err != nil {
		return nil, err
	}
	return target, c.checkPremises(ctx, fix.Steps[0], target)
}

func (c *Cluster) checkIdentity(ctx context.Context, fix *triage.Fix) error {
	version, err := c.versions.Get(ctx, "version", metav1.GetOptions{})
	if err := readError(triage.VersionRef, err); err != nil {
		return err
	}
	if id := string(version.Spec.ClusterID); id == "" || id != fix.ClusterID {
		return Refuse("The credential leads to the cluster with ID %q, and the fix was offered for %q.", id, fix.ClusterID)
	}
	return nil
}

func (c *Cluster) checkPremises(ctx context.Context, step triage.Step, target object) error {
	ref := step.Target.Ref()
	switch {
	case target == nil:
		return Refuse("%s no longer exists.", ref)
	case !target.is(step.Target):
		return Refuse("%s was deleted and made anew since the offer.", ref)
	case target.shows(step):
		return Refuse("%s already has this change.", ref)
	}
	objects, err := c.look(ctx, target, step.Requires)
	if err != nil {
		return err
	}
	for _, check := range step.Requires {
		if now := objects.of(check); !now.holds(check) {
			return Refuse("Since the offer, %s has changed from %s to %s.", check.What, shown(check.Is[0]), shown(now.value(check.Path)))
		}
	}
	return nil
}
