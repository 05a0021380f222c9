package starter

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/fleet"
)

const kubeconfig = `
current-context: shop/api-east-example-com:6443/me
clusters:
  - {name: east, cluster: {server: "https://east.example.com"}}
  - {name: west, cluster: {server: "https://west.example.com"}}
  - {name: other, cluster: {server: "https://other.example.com"}}
users: [{name: me, user: {token: hush}}]
contexts:
  - {name: "default/api-east-example-com:6443/me", context: {cluster: east, user: me}}
  - {name: "shop/api-east-example-com:6443/me", context: {cluster: east, user: me}}
  - {name: 'the "west": #1', context: {cluster: west, user: me}}
  - {name: the-west-:-1, context: {cluster: other, user: me}}
`

func TestEachClusterOfAKubeconfigGetsAnEntryThatWorks(t *testing.T) {
	dir := t.TempDir()
	o := Options{Kubeconfig: filepath.Join(dir, "my kubeconfig"), Contexts: "*", Path: filepath.Join(dir, "config.yaml")}
	if err := os.WriteFile(o.Kubeconfig, []byte(kubeconfig), 0o600); err != nil {
		t.Fatal(err)
	}
	text, _, err := Config(o)
	if err != nil || strings.Contains(string(text), "hush") || strings.Contains(string(text), dir) {
		t.Fatalf("%s\n%v", text, err)
	}
	cfg, err := config.Parse(text, o.Path)
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, c := range fleet.TakeSurvey(t.Context(), cfg).Clusters {
		if c.Err != nil {
			t.Fatal(c.Err)
		}
		found = append(found, c.Name+" "+c.Read.Host)
	}
	if got, want := strings.Join(found, ", "), "east-example-com https://east.example.com, the-west-:-1 https://west.example.com, the-west-:-1-2 https://other.example.com"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	o.Contexts = "prod-*"
	if _, _, err := Config(o); err == nil || !strings.Contains(err.Error(), `no context that matches "prod-*"`) {
		t.Errorf("got %v", err)
	}
}
