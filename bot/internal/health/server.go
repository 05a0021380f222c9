package health

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/upgradebot/upgradebot/bot/internal/store"
)

// Serve answers /metrics, /healthz and /readyz until ctx ends.
func (m *Monitor) Serve(ctx context.Context, listener net.Listener) error {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}))
	// Liveness depends on nothing outside: a restart mends neither Slack nor the database.
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.HandleFunc("GET /readyz", m.ready)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (m *Monitor) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), storeTimeout)
	defer cancel()
	// The cause is in the log. It may name a file or a database, and anybody who can reach the port reads this.
	if m.vitals.Store.Fault() != nil {
		http.Error(w, "cannot write the store", http.StatusServiceUnavailable)
	} else if _, err := store.Read(ctx, m.vitals.Store, (*store.Tx).Backlog); err != nil {
		http.Error(w, "cannot read the store", http.StatusServiceUnavailable)
	} else if !m.vitals.Connected() {
		http.Error(w, "not connected to Slack", http.StatusServiceUnavailable)
	} else {
		_, _ = io.WriteString(w, "ok\n")
	}
}
