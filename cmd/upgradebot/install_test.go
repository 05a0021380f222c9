package main

import (
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/upgradebot/upgradebot/lab/scenario"
)

func TestOnlyAYoungInstallNeedsNoNodes(t *testing.T) {
	now := time.Date(2026, 6, 12, 12, 0, 0, 0, time.UTC)
	for age, want := range map[time.Duration]int{time.Minute: exitOK, 50 * time.Minute: exitUnknown} {
		objects := slices.DeleteFunc(scenario.Healthy(now).Installing(scenario.Release, age).Source().Objects, func(u *unstructured.Unstructured) bool {
			return u.GetKind() == "Node" || u.GetKind() == "MachineConfigPool"
		})
		saved, err := yaml.Marshal(map[string]any{"apiVersion": "v1", "kind": "List", "items": objects})
		if err != nil {
			t.Fatal(err)
		}
		upgradebot(t, string(saved), "triage", "-", "--now", now.Format(time.RFC3339)).mustSay(t, want, "machineconfigpools")
	}
}
