package fixes_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/mco"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

// A serverCase is one fix on the real API server.
type serverCase struct {
	offerer
	cluster func() *scenario.Cluster
	// preview is part of the dry run, and writes all that the audit log shows but the Event.
	preview string
	writes  []string
	// respond plays the controllers whose reaction shows that the fix worked.
	respond func(*rig)
	// changes each void the offer, for the reason that is their key.
	changes map[string]func(*rig)
}

const refusedNoMore = `{"status":{"conditions":[{"type":"ReleaseAccepted","status":"True","lastTransitionTime":"2026-01-01T00:00:00Z"}]}}`

func version(r *rig, subresource, patch string) {
	r.patch(triage.Target{Resource: triage.ClusterVersions.Resource, Name: "version"}, subresource, patch)
}

var serverCases = []serverCase{
	{
		offerer: resume("master"), cluster: pausedMaster, preview: "spec.paused: true → false", writes: []string{"patch machineconfigpools/"},
		respond: func(r *rig) {
			for range 12 {
				r.check(mco.Step(r.Context(), r.server.Client()))
			}
		},
		changes: map[string]func(*rig){
			"target config has changed":     func(r *rig) { r.edit(`{"spec":{"configuration":{"name":"rendered-master-new"}}}`) },
			"maxUnavailable has changed":    func(r *rig) { r.edit(`{"spec":{"maxUnavailable":"34%"}}`) },
			"requested release has changed": func(r *rig) { version(r, "", `{"spec":{"desiredUpdate":{"version":"4.19.13","image":null}}}`) },
			"already has this change":       func(r *rig) { r.edit(`{"spec":{"paused":false}}`) },
			"generation of the pool's spec": func(r *rig) { r.edit(`{"spec":{"paused":false}}`); r.edit(`{"spec":{"paused":true}}`) },
			"master-0 is Degraded": func(r *rig) {
				r.patch(triage.Target{Resource: triage.Nodes.Resource, Name: "master-0"}, "", daemonState("Degraded"))
			},
		},
	},
	{
		offerer: uncordon, cluster: cordoned, preview: "spec.unschedulable: true → unset", writes: []string{"patch nodes/"},
		changes: map[string]func(*rig){"the node's state has changed": func(r *rig) { r.edit(daemonState("Working")) }},
	},
	{
		offerer: ack, cluster: gated, preview: "data." + gate + `: unset → "true"`, writes: []string{"patch configmaps/"},
		respond: func(r *rig) { version(r, "status", refusedNoMore) },
		changes: map[string]func(*rig){
			"requested release has changed": func(r *rig) { version(r, "", `{"spec":{"desiredUpdate":{"version":"4.20.9","image":null}}}`) },
		},
	},
	{
		offerer: evict, cluster: func() *scenario.Cluster { return cart(scenario.Crashing("panic", time.Hour)) },
		preview: "present → evicted", writes: []string{"create pods/eviction"},
		respond: (*rig).remove,
		changes: map[string]func(*rig){
			"controller has changed": func(r *rig) { r.edit(`{"metadata":{"ownerReferences":null}}`) },
			"no longer exists":       (*rig).remove,
		},
	},
	{
		offerer: release, cluster: stuckLock, preview: "present → deleted", writes: []string{"delete configmaps/"},
		respond: (*rig).retakeLock,
		changes: map[string]func(*rig){
			"deleted and made anew": func(r *rig) { r.remove(); r.retakeLock() },
			"no longer applies": func(r *rig) {
				r.patch(triage.Target{Resource: triage.Nodes.Resource, Name: "master-2"}, "status", `{"status":{"conditions":[{"type":"Ready","status":"True"}]}}`)
			},
		},
	},
	{
		offerer: approve, cluster: pendingCSR, preview: "status.conditions[type=Approved]: unset →", writes: []string{"patch certificatesigningrequests/approval"},
		respond: func(r *rig) {
			r.patch(r.target(), "status", fmt.Sprintf(`{"status":{"certificate":%s}}`, string(triage.ValueOf(r.server.Config().CAData))))
		},
		changes: map[string]func(*rig){
			"decision on the request has changed": func(r *rig) {
				r.patch(r.target(), "approval", `{"status":{"conditions":[{"type":"Denied","status":"True"}]}}`)
			},
			"does not match its node": func(r *rig) {
				r.patch(triage.Target{Resource: triage.Nodes.Resource, Name: "worker-1"}, "status", `{"status":{"addresses":[{"type":"InternalIP","address":"192.0.2.9"}]}}`)
			},
		},
	},
	{
		offerer: cancel, cluster: gated, preview: "spec.desiredUpdate.version", writes: []string{"patch clusterversions/"},
		respond: func(r *rig) { version(r, "status", refusedNoMore) },
		changes: map[string]func(*rig){"ReleaseAccepted condition has changed": func(r *rig) { version(r, "status", refusedNoMore) }},
	},
}

func daemonState(state string) string {
	return fmt.Sprintf(`{"metadata":{"annotations":{"%sstate":%q}}}`, triage.MachineConfigAnnotation, state)
}

func TestEachFixWorksWithOnlyItsOwnRole(t *testing.T) {
	for _, tc := range serverCases {
		t.Run(tc.kind.ID, func(t *testing.T) {
			r := newRig(t, tc.offerer, tc.cluster())
			changes, err := r.cluster.Preview(t.Context(), &r.fix)
			if err != nil || !strings.Contains(fmt.Sprint(changes), tc.preview) {
				t.Fatalf("preview: got %v, %v; want %q", changes, err, tc.preview)
			}
			r.wantWrites()
			r.check(r.apply(r.fix))
			r.wantWrites(append([]string{"create events/"}, tc.writes...)...)
			r.wantOutcome(&r.fix, 0, remedy.Pending)
			if tc.respond != nil {
				r.wantOutcome(&r.fix, 24*time.Hour, remedy.DidNotWork)
				tc.respond(r)
			}
			r.wantOutcome(&r.fix, time.Minute, remedy.Worked)
		})
	}
}

func TestEachFixIsRefusedOnceTheStateHasChanged(t *testing.T) {
	for _, tc := range serverCases {
		for reason, change := range tc.changes {
			t.Run(tc.kind.ID+"/"+reason, func(t *testing.T) {
				r := newRig(t, tc.offerer, tc.cluster())
				change(r)
				r.wantRefusal(r.apply(r.fix), reason)
				r.wantWrites()
			})
		}
	}
}

func TestNoFixWorksWithAnothersRole(t *testing.T) {
	for i, tc := range serverCases {
		t.Run(tc.kind.ID, func(t *testing.T) {
			r := newRig(t, tc.offerer, tc.cluster())
			r.grant(serverCases[(i+1)%len(serverCases)].kind)
			r.wantRefusal(r.apply(r.fix), "(403)")
			r.wantWrites()
		})
	}
}

func TestAnUndoBringsTheOfferBack(t *testing.T) {
	var undone []string
	for _, tc := range serverCases {
		if _, offered := tc.diagnose(t, tc.cluster().Source()); offered[0].Undo == nil {
			continue
		}
		undone = append(undone, tc.kind.ID)
		t.Run(tc.kind.ID, func(t *testing.T) {
			r := newRig(t, tc.offerer, tc.cluster())
			r.check(r.apply(r.fix))
			r.undoing = true
			r.check(r.apply(*r.fix.Undo))
			r.wantOutcome(r.fix.Undo, time.Minute, remedy.Worked)
			r.check(r.server.AwaitCaches(t.Context()))
			if _, again := r.diagnose(t, r.source); len(again) != 1 || again[0].Command != r.fix.Command {
				t.Errorf("after the undo, got %+v", again)
			}
		})
	}
	if want := []string{"resume-pool", "uncordon-node", "ack-admin-gate", "cancel-update"}; !slices.Equal(undone, want) {
		t.Errorf("got an undo for %v, want %v", undone, want)
	}
}

func TestThePrintedCommandMakesTheSameChange(t *testing.T) {
	if _, err := exec.LookPath("oc"); err != nil {
		t.Skip("oc is not on PATH")
	}
	for _, tc := range serverCases {
		t.Run(tc.kind.ID, func(t *testing.T) {
			r := newRig(t, tc.offerer, tc.cluster())
			shell := exec.CommandContext(t.Context(), "sh", "-c", r.fix.Command)
			shell.Env = append(os.Environ(), "KUBECONFIG="+kube.Kubeconfig(t, r.server.Config()), "KUBECACHEDIR="+t.TempDir())
			if out, err := shell.CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", r.fix.Command, err, out)
			}
			if tc.respond != nil {
				tc.respond(r)
			}
			r.wantOutcome(&r.fix, time.Minute, remedy.Worked)
		})
	}
}

func TestTheServerHoldsAnEvictionToItsBudget(t *testing.T) {
	r := newRig(t, evict, cart(scenario.Crashing("panic", time.Hour)).Budget("shop", "cart-pdb", "cart", 1))
	r.wantRefusal(r.apply(r.fix), "disruption budget")
	r.wantWrites()
}
