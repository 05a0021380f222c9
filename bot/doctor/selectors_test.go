package doctor

import (
	"slices"
	"strings"
	"testing"
)

func TestEverySelectorThatMatchesNoClusterIsNamed(t *testing.T) {
	in := install(t)
	lines := in.check(`
clusters:
  - {name: prod-east, kubeconfig: none, labels: {env: prod}}
  - {kubeconfig: "*.kubeconfg"}
routes: [{clusters: env=prod, channel: C0PLATFORM}, {clusters: "dev-*", channel: C0PLATFORM}]
visibility: [{channels: ["*"], clusters: [prod-east, team=pay]}]
digests: [{schedule: "@daily", clusters: "env=prod,region=eu"}, {schedule: "@weekly"}]
fixes:
  rules: [{clusters: [prod-eats], disabled: true}]
  windows: [{clusters: ["!prod-*"]}]
  freezes: [{clusters: [env=production], until: 2099-01-01}]`)
	lines = slices.DeleteFunc(lines, func(line string) bool { return !strings.Contains(line, "matches no cluster") })
	want := []string{
		`warn config: clusters[1].kubeconfig: "*.kubeconfg"`,
		`warn config: routes[1].clusters: "dev-*"`,
		`warn config: visibility[0].clusters: "team=pay"`,
		`warn config: digests[0].clusters: "env=prod,region=eu"`,
		`warn config: fixes.rules[0].clusters: "prod-eats"*did you mean "prod-east"`,
		`warn config: fixes.windows[0].clusters: "!prod-*"`,
		`warn config: fixes.freezes[0].clusters: "env=production"`,
	}
	in.expect(lines, want...)
	if len(lines) != len(want) {
		t.Errorf("a selector that matches is named:\n%s", strings.Join(lines, "\n"))
	}
}
