package dump_test

import (
	"strings"
	"testing"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump"
)

func TestARecordingKeepsNoContainerfileAndNothingOfAVolumesDriver(t *testing.T) {
	for r, rest := range map[triage.Resource]string{
		{Group: "machineconfiguration.openshift.io", Version: "v1", Kind: "MachineOSConfig", Plural: "machineosconfigs"}: `spec:
  machineConfigPool: {name: wanted}
  containerFile: [{content: RUN enrol hunter2}]
`,
		{Group: "storage.k8s.io", Version: "v1", Kind: "VolumeAttachment", Plural: "volumeattachments"}: `spec:
  nodeName: wanted
  source: {inlineVolumeSpec: {csi: {volumeAttributes: {name: hunter2}}}}
status: {attachmentMetadata: {chap: hunter2}}
`,
	} {
		recorder := dump.NewRecorder(piped(t, object(r, sample(r).Path(), rest)))
		answer(t, recorder, triage.Query{Resource: r})
		if recording := save(t, recorder, triage.Options{}); strings.Contains(recording, "hunter2") || !strings.Contains(recording, "wanted") {
			t.Errorf("a %s kept a credential, or lost a name:\n%s", r.Kind, recording)
		}
	}
}
