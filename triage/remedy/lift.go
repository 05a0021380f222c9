package remedy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/triage"
)

const (
	lookAgain = 250 * time.Millisecond
	// steadyTime is how long the zeros must stay away before the rule goes back, since the installer may write one again.
	steadyTime = 2 * time.Second

	interrupted  = "The fix was interrupted before the zeros were gone."
	restoreLabel = "Step 2 of 2, put it back within a minute"
)

// Lifts reports whether a fix takes a rule out of a CRD.
func Lifts(fix *triage.Fix) bool { return len(fix.Steps) > 0 && fix.Steps[0].Verb == triage.LiftRule }

// applyLift takes the rule out with every check that any write gets, and puts it back with none.
// A job that was interrupted only puts it back: one approval never lifts the rule twice.
func (c *Cluster) applyLift(ctx context.Context, job *Job) error {
	if job.Position.Begun() {
		return c.endInterruptedLift(ctx, job)
	}
	if err := c.checkIdentity(ctx, &job.Fix); err != nil {
		return err
	}
	if err := c.mayBegin(ctx, job); err != nil {
		return err
	}
	for conflicts := 0; ; conflicts++ {
		if err := c.liftOnce(ctx, job); !errors.Is(err, errChanged) || job.Position.Begun() || conflicts == conflictRetries {
			return err
		}
	}
}

// A liftEnd is what came of waiting with the rule out, and of putting it back.
type liftEnd struct {
	// cutShort says why the wait ended, for when the zeros are still there.
	cutShort string
	changes  []Change
	err      error
}

func (c *Cluster) liftOnce(ctx context.Context, job *Job) error {
	until := time.Now().Add(liftTime(&job.Fix))
	crd, changes, err := c.dryRunLift(ctx, &job.Fix, until)
	if err != nil {
		return err
	}
	waiting, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	var ended chan liftEnd
	err = c.writeOnRecord(ctx, job, crd.object, changes, func() error {
		if err := c.write(ctx, crd.lifting(until), crd.object, job.deadline()); err != nil {
			return err
		}
		// This runs beside the record of the write, so that a journal that hangs cannot keep the rule out.
		ended = make(chan liftEnd, 1)
		go func() {
			end := liftEnd{cutShort: c.awaitZerosGone(waiting, &job.Fix, until)}
			end.changes, end.err = c.restore(ctx, debt{operator: crd.operator, known: new(crd.markUntil(until))})
			ended <- end
		}()
		return nil
	})
	switch {
	case errors.Is(err, errNoAnswer):
		return c.endInterruptedLift(ctx, job)
	case ended == nil:
		return err
	case err != nil:
		stopWaiting()
		return cmp.Or((<-ended).err, fmt.Errorf("the rule was put back at once: %w", err))
	}
	return c.endLift(ctx, job, <-ended)
}

func liftTime(fix *triage.Fix) time.Duration {
	if goals := fix.Success.Goals; len(goals) > 0 {
		return min(goals[0].Within, longestLift)
	}
	return longestLift
}

func (c *Cluster) dryRunLift(ctx context.Context, fix *triage.Fix, until time.Time) (definition, []Change, error) {
	if _, err := c.firstTarget(ctx, fix); err != nil {
		return definition{}, nil, err
	}
	crd, err := c.definitionOf(ctx, fix.Steps[0].Target.Resource)
	if err != nil {
		return crd, nil, err
	}
	if _, marked := crd.mark(); marked {
		return crd, nil, Refuse("Another run has lifted the rule of %s, and has not finished.", crd.operator.CRD())
	}
	if _, index := crd.rules(); index < 0 {
		return crd, nil, Refuse("%s does not have the rule that this fix takes out.", crd.operator.CRD())
	}
	step := crd.lifting(until)
	result, err := c.send(ctx, step, crd.object, []string{metav1.DryRunAll})
	if err != nil {
		return crd, nil, answer(err)
	}
	// What a webhook adds would not be taken back, and without its mark the rule could be forgotten.
	if extra := difference(crd.edited(step.Edits), result); len(extra) > 0 {
		return crd, nil, Refuse("The server's dry run also changes %s. Look for a webhook that alters CRDs.", extra[0].Field)
	}
	return crd, labelled("Step 1 of 2, take the rule out of the CRD "+crd.operator.CRD().Name, difference(crd.object, result)), nil
}

// previewLift shows the second step as the reverse of the first, since the server cannot try it while the rule is in.
func (c *Cluster) previewLift(ctx context.Context, fix *triage.Fix) ([]Change, error) {
	_, out, err := c.dryRunLift(ctx, fix, time.Now().Add(liftTime(fix)))
	var back []Change
	for _, change := range out {
		back = append(back, Change{Field: change.Field, Before: change.After, After: change.Before})
	}
	return slices.Concat(out, labelled(restoreLabel+notDryRun, back)), err
}

// awaitZerosGone returns why it stopped waiting. The API server takes a moment to serve a changed CRD, and the operator
// another to try again, so zeros that are still there mean nothing until the time is up.
func (c *Cluster) awaitZerosGone(ctx context.Context, fix *triage.Fix, until time.Time) string {
	limited, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	step := fix.Steps[0]
	for lastSeen := time.Now(); limited.Err() == nil && lapsed(until) == nil; {
		if operator, err := c.get(limited, step.Target); err != nil || !operator.holdsAll(step.Done) {
			lastSeen = time.Now()
		} else if time.Since(lastSeen) >= steadyTime {
			return "A zero came back at once."
		}
		if crd, err := c.definitionOf(limited, step.Target.Resource); err == nil && crd.hasRule() {
			return "Something else, such as the cluster-version operator, put the rule back before the zeros were gone."
		}
		select {
		case <-limited.Done():
		case <-time.After(lookAgain):
		}
	}
	if ctx.Err() != nil {
		return interrupted
	}
	return fmt.Sprintf("The operator did not drop the zeros within %s.", triage.Age(liftTime(fix)))
}

func (c *Cluster) endInterruptedLift(ctx context.Context, job *Job) error {
	// Not knowing what the job is owed must not hold up what the CRD's own mark asks for.
	owed, unsure := c.debtOf(context.WithoutCancel(ctx), job)
	changes, err := c.restore(ctx, owed)
	return c.endLift(ctx, job, liftEnd{cutShort: interrupted, changes: changes, err: cmp.Or(err, unsure)})
}

// debtOf adds what a recent journal knows. An old one may be a backup, from before a release that dropped the rule.
func (c *Cluster) debtOf(ctx context.Context, job *Job) (debt, error) {
	target := job.Fix.Steps[0].Target
	owed := debt{operator: target.Resource}
	if err := c.checkIdentity(ctx, &job.Fix); err != nil || job.Expired() {
		return owed, err
	}
	if owed.inFlight = job.Position.Sent; job.Position.Step != 1 {
		return owed, nil
	}
	crd, err := c.definitionOf(ctx, target.Resource)
	if err != nil {
		return owed, err
	}
	// Deleting a CRD deletes its objects, so while this one keeps its UID the CRD is the same.
	operator, err := c.get(ctx, target)
	if operator.is(target) {
		owed.known = &mark{UID: crd.uid()}
	}
	return owed, err
}

// endLift records that the rule is back, and returns a [Refusal] if the zeros are still there.
func (c *Cluster) endLift(ctx context.Context, job *Job, end liftEnd) error {
	if end.err != nil {
		return end.err
	}
	if last := len(job.Fix.Steps) - 1; job.Position.Step <= last {
		entry := Entry{Stage: Written, Changes: labelled(restoreLabel, end.changes)}
		if len(end.changes) == 0 {
			entry = Entry{Stage: Skipped, Note: "There was no rule left to put back."}
		}
		if err := job.recordStep(ctx, last, entry, Position{Step: last + 1, Announced: true}); err != nil {
			return fmt.Errorf("the rule is back: %w", err)
		}
	}
	return c.checkLift(context.WithoutCancel(ctx), job.Fix.Steps[0], end.cutShort)
}

func (c *Cluster) checkLift(ctx context.Context, step triage.Step, cutShort string) error {
	crd, crdErr := c.definitionOf(ctx, step.Target.Resource)
	operator, err := c.get(ctx, step.Target)
	switch err = cmp.Or(crdErr, err); {
	case err != nil:
		return err
	case !operator.is(step.Target):
		return Refuse("%s has been deleted.", step.Target.Ref())
	case !crd.hasRule():
		return Refuse("%s does not have the rule, and nothing shows that this fix took it out. Compare it with the release's own.", crd.operator.CRD())
	case !operator.holdsAll(step.Done):
		return Refuse("%s The rule is back in place.", cutShort)
	}
	return nil
}
