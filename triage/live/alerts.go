package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/internal/alertjson"
)

const (
	// alertsTimeout bounds the reads that find the Route, and then those through it.
	alertsTimeout = 3 * time.Second
	// alertsPause is how long a missing Route, or one that is silent, is not tried again.
	alertsPause = 5 * time.Minute
)

var (
	errNotOptedIn  = errors.New("forbidden (403): grant the opt-in role in deploy/cluster/alerts")
	errIngressDown = errors.New("ingress is down, and they are read through it")
	errNoToken     = errors.New("their Route takes only a bearer token, and this credential gives none")
	errNotAdmitted = errors.New("no router has admitted Route openshift-monitoring/thanos-querier")
)

type pausedAlerts struct {
	why   error
	until time.Time
}

// Alerts implements [triage.AlertSource]. It reads them through the monitoring Route, as oc does.
func (s *Source) Alerts(ctx context.Context) ([]triage.Alert, error) {
	if paused := s.alertsPaused.Load(); paused != nil && time.Now().Before(paused.until) {
		return nil, paused.why
	}
	route, err := s.findAlertsRoute(ctx)
	var alerts []triage.Alert
	if err == nil {
		alerts, err = route.alerts(ctx, s.config)
	}
	if ctx.Err() == nil && (errors.Is(err, triage.ErrAbsent) || errors.Is(err, errSilent)) {
		s.alertsPaused.Store(&pausedAlerts{err, time.Now().Add(alertsPause)})
	}
	return alerts, err
}

// findAlertsRoute fails wherever the API server already shows that the Route should not be tried.
func (s *Source) findAlertsRoute(ctx context.Context) (alertsRoute, error) {
	ctx, cancel := context.WithTimeout(ctx, alertsTimeout)
	defer cancel()
	hosts, err := s.admittedHosts(ctx)
	if err != nil {
		return alertsRoute{}, err
	}
	if s.config.BearerToken == "" && s.config.BearerTokenFile == "" && s.config.ExecProvider == nil && s.config.AuthProvider == nil {
		return alertsRoute{}, errNoToken
	}
	// Without the ConfigMap only the system's authorities count, and without the operator the deadline does.
	var authority corev1.ConfigMap
	var ingress configv1.ClusterOperator
	var wg sync.WaitGroup
	wg.Go(func() {
		_ = s.readInto(ctx, triage.Query{Resource: triage.ConfigMaps.Resource, Namespace: "openshift-config-managed", Name: "default-ingress-cert"}, &authority)
	})
	wg.Go(func() {
		_ = s.readInto(ctx, triage.Query{Resource: triage.Operators.Resource, Name: "ingress"}, &ingress)
	})
	err = s.checkOptIn(ctx)
	wg.Wait()
	if err == nil && isDown(&ingress) {
		err = errIngressDown
	}
	return alertsRoute{hosts: hosts, authority: authority.Data["ca-bundle.crt"]}, err
}

func (s *Source) admittedHosts(ctx context.Context) (hosts []string, err error) {
	type condition struct{ Type, Status string }
	var route struct {
		Status struct {
			Ingress []struct {
				Host       string
				Conditions []condition
			}
		}
	}
	if err := s.readInto(ctx, alertjson.Route, &route); err != nil {
		return nil, err
	}
	for _, ingress := range route.Status.Ingress {
		if ingress.Host != "" && slices.Contains(ingress.Conditions, condition{"Admitted", "True"}) && !slices.Contains(hosts, ingress.Host) {
			hosts = append(hosts, ingress.Host)
		}
	}
	if len(hosts) == 0 {
		return nil, errNotAdmitted
	}
	return hosts, nil
}

// checkOptIn keeps the token from the Route until its owner has the right that the Route asks for. The API server
// does not serve this subresource, but it authorizes first: 404 means yes.
func (s *Source) checkOptIn(ctx context.Context) error {
	_, err := s.get(ctx, s.request("/apis/monitoring.coreos.com/v1/namespaces/openshift-monitoring/prometheuses/k8s/api", asJSON))
	if refusal, ok := errors.AsType[*refusal](err); ok && refusal.fromServer(http.StatusForbidden) {
		return errNotOptedIn
	}
	if errors.Is(err, triage.ErrAbsent) {
		return nil
	}
	return err
}

func isDown(ingress *configv1.ClusterOperator) bool {
	degraded := triage.OperatorCondition(ingress, configv1.OperatorDegraded)
	return triage.OperatorCondition(ingress, configv1.OperatorAvailable).Status == configv1.ConditionFalse ||
		degraded.Status == configv1.ConditionTrue && strings.Contains(degraded.Message, "CanaryChecksSucceeding=False")
}

func (s *Source) readInto(ctx context.Context, q triage.Query, object any) error {
	objects, err := s.read(ctx, q)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(objects[0], object); err != nil {
		return fmt.Errorf("%s %s is malformed: %w", q.Resource.Kind, q.Name, err)
	}
	return nil
}
