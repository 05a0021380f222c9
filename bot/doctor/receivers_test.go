package doctor

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestReceiversAreNamedAndSentNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a receiver was called") }))
	t.Cleanup(server.Close)
	in := install(t)
	lines := in.check(fmt.Sprintf("webhooks: {url: %[1]s/hush, clusters: prdo}\npagerDuty: {url: %[1]s, routingKey: hush, name: platform}", server.URL) + noCluster)
	in.expect(lines, "ok receiver webhook-*nothing was sent*", "ok receiver platform: *", `warn config: webhooks[0].clusters: "prdo"*`)
	if all := strings.Join(lines, "\n"); strings.Contains(all, "hush") || strings.Contains(all, server.URL) {
		t.Error(all)
	}
}
