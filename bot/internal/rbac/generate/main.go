// Command generate writes the roles and the admission policy under deploy/cluster.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/upgradebot/upgradebot/bot/internal/rbac"
	"github.com/upgradebot/upgradebot/playbooks"
	"github.com/upgradebot/upgradebot/triage"
)

const (
	botNamespace  = "upgradebot"
	reader        = "upgradebot"
	fixer         = "upgradebot-fixer"
	header        = "# Generated from the playbooks by `make generate`. DO NOT EDIT.\n"
	kustomization = header + "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n"
)

func main() {
	if err := generate(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func generate(dir string) error {
	files, err := manifests(playbooks.All())
	if err != nil {
		return err
	}
	for _, folder := range []string{"fixes", rbac.PlatformLogs().Dir} {
		if err := os.RemoveAll(filepath.Join(dir, folder)); err != nil {
			return err
		}
	}
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// manifests returns the text of each generated file, by its path under deploy/cluster.
func manifests(all []*triage.Playbook) (map[string]string, error) {
	fixes := rbac.Fixes(all)
	policy, err := policies(fixes)
	files := map[string]string{
		"read/role.yaml":    roleManifest(rbac.Read(all), reader),
		"fixer/policy.yaml": header + policy,
	}
	add := func(role rbac.Role, account string) {
		files[role.Dir+"/role.yaml"] = roleManifest(role, account)
		files[role.Dir+"/kustomization.yaml"] = kustomization + "resources: [role.yaml]\n"
	}
	logs := rbac.PlatformLogs()
	add(logs, reader)
	files[logs.Dir+"/binding/role.yaml"] = header + binding("RoleBinding", "{name: "+nameOf(logs)+"}", nameOf(logs), reader)
	files[logs.Dir+"/binding/kustomization.yaml"] = kustomization + "resources: [role.yaml]\n"
	for _, namespace := range rbac.OptionalNamespaces {
		files[logs.Dir+"/optional/"+namespace+"/kustomization.yaml"] = kustomization + "namespace: " + namespace + "\nresources: [../../binding]\n"
	}
	add(rbac.Alerts, reader)
	add(rbac.AllLogs, reader)
	add(rbac.MachineConfigs, reader)
	for _, fix := range fixes {
		add(rbac.Fix(fix), fixer)
	}
	return files, err
}

// comment wraps text into comment lines.
func comment(text string) string {
	var lines []string
	line := "#"
	for word := range strings.FieldsSeq(text) {
		if len(line)+len(word) >= 100 {
			lines, line = append(lines, line), "#"
		}
		line += " " + word
	}
	return strings.Join(append(lines, line), "\n") + "\n"
}
