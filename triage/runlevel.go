package triage

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	configv1 "github.com/openshift/api/config/v1"
)

// runLevels is the order in which the cluster-version operator updates operators. All others are at level 50.
var runLevels = map[string]int{
	"config-operator": 10, "etcd": 20, "kube-apiserver": 20, "kube-controller-manager": 25, "kube-scheduler": 25,
	"cloud-controller-manager": 26, "machine-api": 30, "control-plane-machine-set": 30, "cluster-api": 30,
	"baremetal": 31, "olm": 51, "network": 70, "dns": 70, "machine-config": 80,
}

func runLevel(operator string) int { return cmp.Or(runLevels[operator], 50) }

func operatorVersion(operator *configv1.ClusterOperator) string {
	for _, version := range operator.Status.Versions {
		if version.Name == "operator" {
			return version.Version
		}
	}
	return ""
}

func (c *Cluster) behind(operator *configv1.ClusterOperator) bool {
	return c.Updating() && operatorVersion(operator) != c.upgrade.To && !slices.Contains(c.ownVersioned, operator.Name)
}

// done is the cluster-version operator's own test, less the degraded spells that a finished operator has later.
func (c *Cluster) done(operator *configv1.ClusterOperator) bool {
	if c.installing() && OperatorCondition(operator, configv1.OperatorAvailable).Status != configv1.ConditionTrue {
		return false
	}
	return !c.behind(operator) && !slices.Contains(c.WaitedOn(), operator.Name)
}

// inUpdateOrder returns the names of some operators, by run level.
func (c *Cluster) inUpdateOrder(wanted func(*configv1.ClusterOperator) bool) []string {
	names := []string{}
	for _, operator := range c.operators {
		if wanted(operator) {
			names = append(names, operator.Name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return runLevel(a) - runLevel(b) })
	return names
}

var namesOperators = regexp.MustCompile(`(?i)(?:waiting (?:up to \d+ minutes )?on|these operators:|cluster operators?|still updating:) ([a-z0-9-]+(?:, [a-z0-9-]+)*)`)

// namedByVersion returns the operators that the ClusterVersion complains of or waits on.
func (c *Cluster) namedByVersion() []string {
	text := c.VersionCondition(configv1.OperatorProgressing).Message + "\n" + c.VersionCondition("Failing").Message
	return slices.DeleteFunc(operatorsNamedIn(text), func(name string) bool { return c.Operator(name) == nil })
}

func operatorsNamedIn(text string) []string {
	var names []string
	for _, match := range namesOperators.FindAllStringSubmatch(text, -1) {
		for name := range strings.SplitSeq(match[1], ", ") {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// WaitedOn returns the operators whose turn it is in a running update. Those at later levels are only waiting.
func (c *Cluster) WaitedOn() []string { return c.waitedOn }

func (c *Cluster) findWaitedOn() []string {
	// History can list a release that was then refused, and no operator has been asked for that one.
	_, another := c.Requested()
	if !c.Updating() || !another && c.VersionCondition("ReleaseAccepted").Status == configv1.ConditionFalse {
		return nil
	}
	if named := c.namedByVersion(); len(named) > 0 {
		return named
	}
	if c.VersionCondition("Failing").Status == configv1.ConditionTrue {
		// The cluster-version operator has a fault of its own, and has not reached the next operator.
		return nil
	}
	behind := c.inUpdateOrder(c.behind)
	return slices.DeleteFunc(slices.Clone(behind), func(name string) bool { return runLevel(name) > runLevel(behind[0]) })
}

// perNodeRollout is the extra time that an operator gets for each node that it must roll a DaemonSet over.
const perNodeRollout = 30 * time.Second

func (c *Cluster) behindSymptom(operator *configv1.ClusterOperator) Symptom {
	progressing := OperatorCondition(operator, configv1.OperatorProgressing)
	since := c.upgrade.StartedAt
	if progressing.Status == configv1.ConditionTrue {
		since = Latest(since, progressing.LastTransitionTime.Time)
	} else {
		// Nothing records when its turn came, but that was no earlier than the last operator before it finished.
		since = c.lastOperatorDone(runLevel(operator.Name))
	}
	patience := c.patience.Rollout
	if runLevel(operator.Name) >= 70 {
		patience += time.Duration(len(c.nodes)) * perNodeRollout
	}
	if operator.Name == "machine-config" {
		since = Latest(since, c.LastMoved(c.Pool("master")))
	} else if turn := c.earliestTurn(operator); c.Overdue(turn, flapPatience*patience) {
		// A condition that flaps is always young.
		since = turn
	}
	return Symptom{
		Subject: Operators.Ref("", operator.Name), Trouble: IsBehind, Field: "status.versions[operator]",
		Reason: cmp.Or(operatorVersion(operator), "no version yet"), Message: progressing.Message,
		Since: since.UTC(), Overdue: c.Overdue(since, patience),
	}
}

// flapPatience is how many times its patience an operator may go on starting over. It is generous, since its turn
// is only estimated.
const flapPatience = 6

// earliestTurn returns the last time that anything at an earlier level, or the ClusterVersion's Failing, changed.
func (c *Cluster) earliestTurn(operator *configv1.ClusterOperator) time.Time {
	turn := c.upgrade.StartedAt
	if failing := c.VersionCondition("Failing"); failing.Status == configv1.ConditionFalse {
		turn = Latest(turn, failing.LastTransitionTime.Time)
	}
	for _, other := range c.operators {
		for _, condition := range other.Status.Conditions {
			if runLevel(other.Name) < runLevel(operator.Name) && condition.Type != configv1.OperatorUpgradeable {
				turn = Latest(turn, condition.LastTransitionTime.Time)
			}
		}
	}
	return turn
}

// lastOperatorDone returns when an operator up to a level last finished its part of the running update.
func (c *Cluster) lastOperatorDone(level int) time.Time {
	last := c.upgrade.StartedAt
	for _, operator := range c.operators {
		if !c.behind(operator) && runLevel(operator.Name) <= level {
			last = Latest(last, OperatorCondition(operator, configv1.OperatorProgressing).LastTransitionTime.UTC())
		}
	}
	return last
}
