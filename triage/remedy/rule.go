package remedy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/upgradebot/upgradebot/triage"
)

const (
	// longestLift is how long the rule may be out of a CRD.
	longestLift = time.Minute
	// restoreTime is how long one call keeps trying to put the rule back.
	restoreTime = 2 * time.Minute
	// refusalRetries is how often a refusal is taken for one that passes, such as a 429.
	refusalRetries = 3

	metadataOnly = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
)

var markPath = triage.Path{"metadata", "annotations", triage.LiftedAnnotation}

// A mark is the value of [triage.LiftedAnnotation]. It does not hold the rule, so a forged one can add nothing else.
type mark struct {
	// UID tells the CRD that lost the rule from a copy of it.
	UID string `json:"uid"`
	// Index is the rule's place in its list.
	Index int       `json:"index"`
	Until time.Time `json:"until"`
}

// overdue also holds for a time too far ahead, which a wrong clock wrote.
func (m mark) overdue() bool {
	left := time.Until(m.Until)
	return left <= 0 || left > 2*longestLift
}

// A definition is the CRD of a static-pod operator, as it was read.
type definition struct {
	object
	operator triage.Resource
}

func crdOf(operator triage.Resource) triage.Target {
	return triage.Target{Resource: triage.CRDs, Name: operator.CRD().Name}
}

func (c *Cluster) definitionOf(ctx context.Context, operator triage.Resource) (definition, error) {
	crd, err := c.get(ctx, crdOf(operator))
	return definition{crd, operator}, err
}

func (d definition) rulesPath() triage.Path {
	return triage.Path{
		"spec", "versions", triage.Entry("name", d.operator.Version), "schema", "openAPIV3Schema",
		"properties", "status", "properties", "nodeStatuses", "items", "x-kubernetes-validations",
	}
}

// rules returns the rules for an entry of nodeStatuses, and the place of [triage.StatusRule] among them, or -1.
func (d definition) rules() (rules []json.RawMessage, index int) {
	_ = json.Unmarshal([]byte(d.value(d.rulesPath())), &rules) // the server has validated the list
	return rules, slices.IndexFunc(rules, func(rule json.RawMessage) bool { return triage.Value(rule) == triage.StatusRule })
}

// hasRule goes by the expression alone, since a release that puts the rule back may word its message differently.
func (d definition) hasRule() bool {
	var rule struct{ Rule string }
	_ = json.Unmarshal([]byte(triage.StatusRule), &rule) // a Value is JSON
	return d.value(append(d.rulesPath(), triage.Entry("rule", rule.Rule))) != triage.Null
}

func (d definition) uid() string { return d.text("metadata", "uid") }

// mark reports false unless this very CRD is marked.
func (d definition) mark() (m mark, marked bool) {
	err := json.Unmarshal([]byte(d.text(markPath...)), &m)
	return m, err == nil && m.UID == d.uid()
}

func (d definition) patch(edits ...triage.Edit) triage.Step {
	return triage.Step{Target: crdOf(d.operator), Verb: triage.Patch, Edits: edits}
}

func (d definition) markUntil(until time.Time) mark {
	_, index := d.rules()
	return mark{UID: d.uid(), Index: index, Until: until.UTC().Truncate(time.Second)}
}

func (d definition) marking(until time.Time) triage.Edit {
	return triage.Edit{Path: markPath, To: triage.ValueOf(string(triage.ValueOf(d.markUntil(until))))}
}

// lifting takes the rule out and marks the CRD, in one write.
func (d definition) lifting(until time.Time) triage.Step {
	rules, index := d.rules()
	return d.patch(d.marking(until), triage.Edit{Path: d.rulesPath(), To: triage.ValueOf(slices.Delete(rules, index, index+1))})
}

// restoring takes the mark off, and adds the rule unless somebody else has.
func (d definition) restoring(m mark) triage.Step {
	unmark := triage.Edit{Path: markPath, To: triage.Null}
	if d.hasRule() {
		return d.patch(unmark)
	}
	rules, _ := d.rules()
	rules = slices.Insert(rules, min(max(m.Index, 0), len(rules)), json.RawMessage(triage.StatusRule))
	return d.patch(unmark, triage.Edit{Path: d.rulesPath(), To: triage.ValueOf(rules)})
}

// A LiftedRule is a CRD that is still marked as having lost [triage.StatusRule].
type LiftedRule struct {
	Operator triage.Resource
	// Overdue is set once whoever took the rule out should have put it back.
	Overdue bool
}

// LiftedRules asks the cluster which rules are still to be put back. With an error it returns those that it did find.
// A credential that may not read those CRDs finds none.
func (c *Cluster) LiftedRules(ctx context.Context) (lifted []LiftedRule, err error) {
	for _, operator := range triage.StaticPodOperators() {
		metadata, err := decode(c.request(http.MethodGet, crdOf(operator.Resource), "").SetHeader("Accept", metadataOnly).Do(ctx))
		if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
			return lifted, fmt.Errorf("read %s: %w", operator.CRD(), err)
		}
		if m, marked := (definition{object: metadata}).mark(); marked {
			lifted = append(lifted, LiftedRule{Operator: operator.Resource, Overdue: m.overdue()})
		}
	}
	return lifted, nil
}

// RestoreRule puts [triage.StatusRule] back in an operator's CRD, if that is marked, and returns what it changed.
// It is the one write that needs no approval, policy or record, and that goes on when ctx is cancelled.
func (c *Cluster) RestoreRule(ctx context.Context, operator triage.Resource) ([]Change, error) {
	return c.restore(ctx, debt{operator: operator})
}

// A debt is an operator's CRD to which the rule may be owed.
type debt struct {
	operator triage.Resource
	// known is the mark that a job knows it wrote, which holds even if somebody has removed the annotation.
	known *mark
	// inFlight is the resourceVersion for which a lift was sent that may yet arrive.
	inFlight string
}

func (c *Cluster) restore(ctx context.Context, owed debt) ([]Change, error) {
	ctx = context.WithoutCancel(ctx)
	// Tries are counted as well as timed, so that a process that was frozen still makes some.
	for tries, began := 0, time.Now(); ; tries++ {
		changes, err := c.restoreOnce(ctx, owed)
		var refusal *Refusal
		switch {
		case err == nil:
			return changes, nil
		case errors.As(err, &refusal) && tries >= refusalRetries:
			return nil, Refuse("The rule may still be out of %s, and cannot be put back. %s", owed.operator.CRD(), refusal.Reason)
		case tries > conflictRetries && time.Since(began) > restoreTime:
			return nil, fmt.Errorf("the rule may still be out of %s: %w", owed.operator.CRD(), err)
		case !errors.Is(err, errChanged) || tries > conflictRetries:
			time.Sleep(time.Second)
		}
	}
}

func (c *Cluster) restoreOnce(ctx context.Context, owed debt) ([]Change, error) {
	crd, err := c.definitionOf(ctx, owed.operator)
	if err != nil {
		return nil, err
	}
	if owed.inFlight != "" && crd.version() == owed.inFlight {
		// The server accepts one write for each version, so writing the mark alone shuts the lift out.
		if crd.object, err = c.send(ctx, crd.patch(crd.marking(time.Now())), crd.object, nil); err != nil {
			return nil, answer(err)
		}
	}
	m, marked := crd.mark()
	if !marked && owed.known != nil && owed.known.UID == crd.uid() && !crd.hasRule() {
		m, marked = *owed.known, true
	}
	if !marked {
		return nil, nil
	}
	after, err := c.send(ctx, crd.restoring(m), crd.object, nil)
	if err != nil {
		return nil, answer(err)
	}
	return difference(crd.object, after), nil
}
