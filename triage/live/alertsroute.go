package live

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/internal/alertjson"
)

const largestAlerts = 16 << 20 // decompressed

var errSilent = errors.New("did not answer in time")

// An alertsRoute is the only place other than the API server to which the token goes.
type alertsRoute struct {
	hosts     []string
	authority string // the ingress CA, as PEM
}

// alerts returns the first answer, or the first host's failure.
func (r alertsRoute) alerts(ctx context.Context, config *rest.Config) ([]triage.Alert, error) {
	client, err := r.client(config)
	if err != nil {
		return nil, err
	}
	var failure error
	for _, host := range r.hosts {
		alerts, err := alertsFrom(ctx, client, host, alertsTimeout/time.Duration(len(r.hosts)))
		if err == nil {
			return alerts, nil
		}
		failure = cmp.Or(failure, fmt.Errorf("%s %w", host, routeFault(err)))
	}
	return nil, failure
}

// client takes the token and the proxy from the kubeconfig, and none of its TLS settings: it always verifies.
func (r alertsRoute) client(config *rest.Config) (*http.Client, error) {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	roots.AppendCertsFromPEM([]byte(r.authority))
	transport := &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		Proxy:           config.Proxy, DialContext: config.Dial, DisableKeepAlives: true, TLSHandshakeTimeout: alertsTimeout,
	}
	if transport.Proxy == nil {
		transport.Proxy = http.ProxyFromEnvironment
	}
	config = rest.CopyConfig(config)
	config.Username, config.Password, config.Impersonate = "", "", rest.ImpersonationConfig{}
	withToken, err := rest.HTTPWrappersForConfig(config, transport)
	return &http.Client{Transport: withToken, CheckRedirect: stay}, err
}

// stay follows no redirect. The transport adds the token to every request, so that would hand it to another host.
func stay(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

func alertsFrom(ctx context.Context, client *http.Client, host string, timeout time.Duration) ([]triage.Alert, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	address := url.URL{Scheme: "https", Host: host, Path: "/api/v1/alerts"}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, errors.New("is not a host name")
	}
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	switch code := resp.StatusCode; {
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return nil, fmt.Errorf("refuses the token (%d); grant it the roles in deploy/cluster/read and deploy/cluster/alerts", code)
	case code/100 == 3:
		return nil, fmt.Errorf("redirects (%d), and the token follows no redirect", code)
	case code != http.StatusOK:
		return nil, fmt.Errorf("answers %d; check the thanos-querier pods in openshift-monitoring", code)
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, resp.Body, largestAlerts))
	if err != nil {
		return nil, err
	}
	reply, err := alertjson.Decode(body)
	if err != nil {
		return nil, fmt.Errorf("gives a bad reply: %w", err)
	}
	return reply.Alerts, nil
}

// routeFault returns words that follow the host's name, and that are the same at every poll.
func routeFault(err error) error {
	if bad, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		if errors.As(bad, new(x509.UnknownAuthorityError)) {
			return errors.New("was not sent the token: neither the cluster's ingress CA nor one of this system signed its certificate")
		}
		return errors.New("was not sent the token: its certificate " + certificateFault(bad))
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded) || os.IsTimeout(err):
		return errSilent
	case errors.As(err, new(*http.MaxBytesError)):
		return fmt.Errorf("gives a reply larger than %d MiB", largestAlerts>>20)
	case errors.As(err, new(*net.OpError)) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("cannot be reached; check ingress, and the network from here to it")
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot be read: %w", wrapped.Err)
	}
	return err
}
