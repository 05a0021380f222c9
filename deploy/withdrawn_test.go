package deploy

import (
	"errors"
	"os"
	"os/exec"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

func TestApplyingTheWithdrawnRoleTakesItsOldRightsAway(t *testing.T) {
	for name, applyDir := range map[string]func(*testing.T, *kube.Server, string){
		"server-side": func(t *testing.T, s *kube.Server, dir string) { apply(t, s, dir) },
		"with oc":     applyWithOC,
	} {
		t.Run(name, func(t *testing.T) {
			s := kube.Serving(t, scenario.EtcdDeadlock(time.Now()))
			apply(t, s, "cluster/read", "cluster/fixer")
			fixer := account(t, s, "upgradebot-fixer")
			patchStatus := func() error {
				_, err := dynamic.NewForConfigOrDie(fixer).Resource(resourceOf(triage.Etcds.Resource)).
					Patch(t.Context(), "cluster", types.MergePatchType, []byte("{}"), dryRun, "status")
				return err
			}
			createEvent := func() error {
				_, err := kubernetes.NewForConfigOrDie(fixer).CoreV1().Events(metav1.NamespaceDefault).
					Create(t.Context(), &corev1.Event{ObjectMeta: metav1.ObjectMeta{Name: "probe"}}, metav1.CreateOptions{DryRun: dryRun.DryRun})
				return err
			}
			applyDir(t, s, "testdata/released-repair-status")
			eventually(t, func() error { return errors.Join(patchStatus(), createEvent()) })

			applyDir(t, s, "cluster/fixes/repair-status")
			eventually(t, func() error {
				return errors.Join(wantForbidden("patching the status", patchStatus()), wantForbidden("creating an Event", createEvent()))
			})
		})
	}
}

func applyWithOC(t *testing.T, s *kube.Server, dir string) {
	if _, err := exec.LookPath("oc"); err != nil {
		t.Skip("oc is not on PATH")
	}
	oc := exec.CommandContext(t.Context(), "oc", "apply", "-k", dir, "--kubeconfig", kube.Kubeconfig(t, s.Config()))
	oc.Env = append(os.Environ(), "KUBECACHEDIR="+t.TempDir())
	if out, err := oc.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}
