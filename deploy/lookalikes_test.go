package deploy

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump"
	"github.com/upgradebot/upgradebot/triage/live"
)

func TestALayerAtWorkRaisesNoAlarmLiveOrFromItsCapture(t *testing.T) {
	now := time.Now()
	healthy := func() *scenario.Cluster { return scenario.Healthy(now) }
	condition := healthy().Condition
	for _, k := range []struct {
		name    string
		cluster *scenario.Cluster
		verdict triage.Verdict
	}{
		{"a Machine that is joining", healthy().MachineOf("worker-0", "", "phase: Running").Machine("new-a", "worker", 10*time.Minute, "", "phase: Provisioned"), triage.Healthy},
		{"a failed build that no pool waits for", healthy().ImageBuild("worker", "Failed", 24*time.Hour), triage.Healthy},
		{"a volume that is moving", healthy().
			Unavailable("image-registry", "NoReplicasAvailable", "The deployment does not have available replicas", time.Minute).
			Deployment("openshift-image-registry", "image-registry", scenario.On("worker-1", scenario.Waiting("ContainerCreating", "", time.Minute), scenario.Mounting("images", corev1.ReadWriteOnce))).
			Attached("images", "worker-0", storagev1.VolumeAttachmentStatus{Attached: true}), triage.Healthy},
		{"an add-on that is installing", healthy().Subscribed("backup", "vault", condition("InstallPlanPending", "True", "Installing", "", time.Minute)), triage.Healthy},
		{"a hosted cluster's drain that has just begun", scenario.Hosted(now).Replacing("worker-1", 2*time.Minute).Deployment("shop", "cart", scenario.On("worker-1")), triage.Progressing},
		{"a NodePool with no replicas", healthy().Hosting("blue", "conditions: []").
			NodePool("blue", "blue-a", condition("AllMachinesReady", "False", "AsExpected", "NodePool set to no replicas", 24*time.Hour)), triage.Healthy},
		{"a Windows node that is restarting", healthy().AddWindowsNode("win-0").Down("win-0", 10*time.Minute), triage.Healthy},
		{"a brief fault of Pacemaker's", healthy().Remove(triage.Nodes.Resource, "", "master-2").Degraded("etcd", "PacemakerHealthCheck_PacemakerUnhealthy",
			"PacemakerHealthCheckDegraded: master-1 node is unhealthy: fencing unavailable (no agents running)", time.Minute), triage.Healthy},
	} {
		t.Run(k.name, func(t *testing.T) {
			s := kube.Serving(t, k.cluster)
			apply(t, s, readRoles(t)...)
			source, err := live.New(account(t, s, "upgradebot"))
			must(t, err)
			defer source.Close()
			options := triage.Options{Cluster: "lab", Now: now, Deep: true}
			quiet := func(source triage.Source) error {
				d := triage.Diagnose(t.Context(), source, playbooks.All(), options)
				alarm := slices.ContainsFunc(d.Findings, func(f triage.Finding) bool { return f.Severity != triage.Note })
				if alarm || d.Verdict != k.verdict || len(d.Unexplained)+len(d.BlindSpots) > 0 {
					return fmt.Errorf("got %s with %+v, %+v and blind spots %+v", d.Verdict, d.Findings, d.Unexplained, d.BlindSpots)
				}
				return nil
			}

			var recorder *dump.Recorder
			// The roles take a moment to reach the authorizer.
			eventually(t, func() error {
				recorder = dump.NewRecorder(source)
				return quiet(recorder)
			})

			var saved bytes.Buffer
			must(t, recorder.Save(&saved, options))
			capture, err := dump.Open(t.Context(), []string{"-"}, dump.Options{Stdin: &saved})
			must(t, err)
			defer capture.Close()
			must(t, quiet(capture))
		})
	}
}
