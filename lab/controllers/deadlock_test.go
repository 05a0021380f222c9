package controllers

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	operatorv1 "github.com/openshift/api/operator/v1"
)

func TestTheDeadlockIsDiagnosedAndClearsOnceThePodIsMended(t *testing.T) {
	for f, playbook := range map[fault]string{noMember: "etcd-status-rejection", twoMembers: "static-pod"} {
		t.Run(f.name, func(t *testing.T) {
			c := deadlocked(t, f, &typedWriter{})
			if zeros := c.zeros(); zeros != masters-f.healthy {
				t.Errorf("%d nodes hold a zero", zeros)
			}
			if cause := c.cause(); cause.Playbook != playbook || !strings.Contains(cause.Summary, c.broken) {
				t.Errorf("want %s naming %s, got %+v", playbook, c.broken, cause)
			}

			c.check(c.kubelet.mend(t.Context()))

			c.await("every node has the latest revision", func() bool {
				return !slices.ContainsFunc(read[operatorv1.Etcd](c).Status.NodeStatuses, func(n operatorv1.NodeStatus) bool { return int(n.CurrentRevision) != c.revision })
			})
			c.awaitTypedWrite()
			// The pending revision now reaches the healthy members too, which shows that such an installer is seen.
			if started := c.kubelet.started(); started[len(started)-1].node == c.broken {
				t.Errorf("no installer followed that of %s: %v", c.broken, started)
			}
		})
	}
}

type finding struct{ Playbook, Summary string }

func (c *cluster) cause() finding {
	c.Helper()
	var diagnosis struct{ Findings []finding }
	out, exit := c.upgradebot(c.Context(), c.server.Config(), "triage", "-o", "json").Output()
	if err := json.Unmarshal(out, &diagnosis); err != nil || len(diagnosis.Findings) == 0 {
		c.Fatalf("no finding (%v, %v) in:\n%s", exit, err, out)
	}
	return diagnosis.Findings[0]
}
