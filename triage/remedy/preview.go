package remedy

import (
	"context"
	"errors"
	"fmt"

	"github.com/upgradebot/upgradebot/triage"
)

const notDryRun = " (planned, not dry-run)"

// Preview returns the whole change that a fix would make, and changes nothing. The first step is as the server's dry
// run left it. Later steps depend on the first, so they are shown as planned, and each change names its step.
func (c *Cluster) Preview(ctx context.Context, fix *triage.Fix) ([]Change, error) {
	if err := refuseWithdrawn(fix); err != nil {
		return nil, err
	}
	if err := c.checkIdentity(ctx, fix); err != nil {
		return nil, err
	}
	preview := c.previewSteps
	if Lifts(fix) {
		preview = c.previewLift
	}
	for conflicts := 0; ; conflicts++ {
		changes, err := preview(ctx, fix)
		if !errors.Is(err, errChanged) || conflicts == conflictRetries {
			return changes, err
		}
	}
}

func (c *Cluster) previewSteps(ctx context.Context, fix *triage.Fix) ([]Change, error) {
	target, err := c.firstTarget(ctx, fix)
	if err != nil {
		return nil, err
	}
	changes, err := c.dryRun(ctx, fix.Steps[0], target)
	if err != nil || len(fix.Steps) == 1 {
		return changes, err
	}
	label := func(i int) string {
		return fmt.Sprintf("Step %d of %d, %s", i+1, len(fix.Steps), fix.Steps[i].Target.Ref())
	}
	changes = labelled(label(0), changes)
	objects := map[triage.Target]object{fix.Steps[0].Target: target.edited(fix.Steps[0].Edits)}
	for i, step := range fix.Steps[1:] {
		before, seen := objects[step.Target]
		if !seen {
			if before, err = c.get(ctx, step.Target); err != nil {
				return nil, err
			}
		}
		objects[step.Target] = before.edited(step.Edits)
		changes = append(changes, labelled(label(i+1)+notDryRun, changesOf(step, before, objects[step.Target]))...)
	}
	return changes, nil
}

func labelled(step string, changes []Change) []Change {
	for i := range changes {
		changes[i].Step = step
	}
	return changes
}
