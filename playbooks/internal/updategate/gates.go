package updategate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// Reads lists what [Closed] reads.
var Reads = []triage.Readable{triage.ConfigMaps}

// The ConfigMaps that ask for acknowledgements, and give them.
var (
	AdminGates = triage.ConfigMaps.Ref("openshift-config-managed", "admin-gates")
	AdminAcks  = triage.ConfigMaps.Ref("openshift-config", "admin-acks")
)

// Acknowledge is the advice for an admin gate.
var Acknowledge = triage.NextStep{
	Text:    "Make the checks that the gate's text describes, then set its key to \"true\" in ConfigMap " + AdminAcks.Path() + ".",
	Command: AdminGates.OC("get", "-o", "yaml"),
}

// A Gate is one reason for Upgradeable=False.
type Gate struct {
	Kind Kind
	// Operator is set for a gate of that kind.
	Operator        string
	Reason, Message string
	Evidence        triage.Evidence
}

// Text returns the gate's reason and message.
func (g Gate) Text() string { return g.Reason + ": " + g.Message }

// A Kind says what closes a gate.
type Kind int

// The kinds of gate.
const (
	Other Kind = iota
	Operator
	AdminAck
	Overrides
	Deletions
	RunningUpdate
)

// Closed returns the gates of some kinds that are closed now, or with no kind all of them.
// Gates hold only the start of an update, so it looks only if one is wanted, or in a deep pass at rest.
func Closed(c *triage.Cluster, kinds ...Kind) (gates []Gate) {
	if WantedRelease(c) == "" && (!c.Deep() || c.Updating()) {
		return nil
	}
	for _, operator := range c.Operators() {
		if k := triage.OperatorCondition(operator, configv1.OperatorUpgradeable); k.Status == configv1.ConditionFalse {
			gates = append(gates, Gate{Operator, operator.Name, k.Reason, k.Message, finding.ConditionEvidence(refs.Operator(operator.Name), k)})
		}
	}
	for _, gate := range statedByVersion(c) {
		gate = classify(c, gate)
		repeats := slices.ContainsFunc(gates, func(g Gate) bool {
			return gate.Kind != Other && g.Kind == gate.Kind && g.Operator == gate.Operator || gate.Kind == Other && overlap(g.Message, gate.Message)
		})
		if !repeats && stillClosed(c, gate) {
			gates = append(gates, gate)
		}
	}
	if slices.ContainsFunc(gates, func(g Gate) bool { return g.Kind == AdminAck }) && len(adminGates(c)) == 0 {
		// Without the ConfigMap, an admin gate's text cannot be told from a gate of a new kind.
		gates = lists.Filter(gates, func(g Gate) bool { return g.Kind != Other })
	}
	return lists.Filter(gates, func(g Gate) bool { return len(kinds) == 0 || slices.Contains(kinds, g.Kind) })
}

// mostStated bounds the work on a flood.
const mostStated = 64

// statedByVersion returns each reason in the ClusterVersion's conditions, and in its refusal.
func statedByVersion(c *triage.Cluster) (gates []Gate) {
	add := func(reason, message string, evidence triage.Evidence) {
		heading, list, listed := strings.Cut(message, "\n* ")
		if !listed || !wording.SeveralGates.In(heading) {
			gates = append(gates, Gate{Reason: reason, Message: strings.TrimSpace(message), Evidence: evidence})
			return
		}
		for _, item := range strings.SplitN(list, "\n* ", mostStated) {
			if !wording.SeveralGates.In(item) {
				gates = append(gates, Gate{Message: strings.TrimSpace(item), Evidence: evidence})
			}
		}
		if wording.AdminAck.In(heading) {
			gates = append(gates, Gate{Kind: AdminAck, Message: strings.TrimSpace(list), Evidence: evidence})
		}
	}
	for _, k := range c.Version().Status.Conditions {
		if strings.HasPrefix(string(k.Type), "Upgradeable") && k.Status == configv1.ConditionFalse {
			add(k.Reason, k.Message, finding.ConditionEvidence(triage.VersionRef, k))
		}
	}
	refusal, _ := Refusal(c)
	for _, p := range lists.Filter(FailedPreconditions(c), IsGate) {
		if c.VersionCondition(configv1.OperatorUpgradeable).Status != configv1.ConditionTrue {
			add(p.Reason, p.Message, refusal.Evidence())
		}
	}
	return gates
}

// classify goes by the message as well as the reason, since new builds give no reason for most gates.
func classify(c *triage.Cluster, gate Gate) Gate {
	operator, message := wording.GateOperator(gate.Message)
	switch text := gate.Text(); {
	case gate.Kind != Other:
	case operator != "":
		gate.Kind, gate.Operator, gate.Message = Operator, operator, message
	case wording.Overrides.In(text):
		gate.Kind = Overrides
	case wording.Deletions.In(text):
		gate.Kind = Deletions
	case wording.UpdateRunning.In(text):
		gate.Kind = RunningUpdate
	case wording.AdminAck.In(text) || slices.ContainsFunc(slices.Collect(maps.Values(adminGates(c))), func(asked string) bool { return overlap(asked, gate.Message) }):
		gate.Kind = AdminAck
	}
	return gate
}

// overlap reports whether one message quotes another. Every message quotes an empty one.
func overlap(message, quoted string) bool {
	message = strings.TrimSpace(message)
	return quoted == "" || message != "" && (strings.Contains(message, quoted) || strings.Contains(quoted, message))
}

// stillClosed asks the gate's own object, since the ClusterVersion repeats it with a delay.
func stillClosed(c *triage.Cluster, gate Gate) bool {
	switch gate.Kind {
	case Operator:
		return triage.OperatorCondition(c.Operator(gate.Operator), configv1.OperatorUpgradeable).Status == ""
	case AdminAck:
		return len(adminGates(c)) == 0 || len(Unacknowledged(c)) > 0
	case Overrides:
		return len(Unmanaged(c)) > 0
	case RunningUpdate:
		return c.Updating()
	}
	return true
}

// LastOpened returns the last time at which a gate may have been opened, as far as the cluster records it.
func LastOpened(c *triage.Cluster) (last time.Time) {
	writers := triage.Owners(c.Version(), "spec")
	if acks, _ := triage.ConfigMaps.Get(c, AdminAcks.Namespace, AdminAcks.Name); acks != nil {
		writers = append(writers, triage.Owners(acks, "data")...)
	}
	for _, writer := range writers {
		last = triage.Latest(last, writer.Time)
	}
	for _, operator := range c.Operators() {
		last = triage.Latest(last, triage.OperatorCondition(operator, configv1.OperatorUpgradeable).LastTransitionTime.Time)
	}
	return triage.Latest(last, c.VersionCondition(configv1.OperatorProgressing).LastTransitionTime.Time)
}

// adminGates returns the text of each admin gate that applies to this release, by its key.
func adminGates(c *triage.Cluster) map[string]string {
	gates, _ := triage.ConfigMaps.Get(c, AdminGates.Namespace, AdminGates.Name)
	if gates == nil {
		return nil
	}
	major, minor, _ := triage.Minor(c.Completed())
	texts := maps.Clone(gates.Data)
	maps.DeleteFunc(texts, func(key, _ string) bool { return !strings.HasPrefix(key, fmt.Sprintf("ack-%d.%d-", major, minor)) })
	return texts
}

// AdminGatesRead reports whether [Unacknowledged] is complete.
func AdminGatesRead(c *triage.Cluster) bool {
	_, state := triage.ConfigMaps.Get(c, AdminGates.Namespace, AdminGates.Name)
	return state != triage.Unread
}

// Unacknowledged returns the text of each admin gate that applies and is not acknowledged, by its key.
func Unacknowledged(c *triage.Cluster) map[string]string {
	texts := adminGates(c)
	if acks, _ := triage.ConfigMaps.Get(c, AdminAcks.Namespace, AdminAcks.Name); acks != nil {
		maps.DeleteFunc(texts, func(key, _ string) bool { return acks.Data[key] == "true" })
	}
	return texts
}

// Unmanaged returns the overrides that take an object out of the cluster-version operator's hands.
func Unmanaged(c *triage.Cluster) []configv1.ComponentOverride {
	return lists.Filter(c.Version().Spec.Overrides, func(o configv1.ComponentOverride) bool { return o.Unmanaged })
}
