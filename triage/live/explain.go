package live

import (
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
	"regexp"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/upgradebot/upgradebot/triage"
)

// The words here are what people read as the reason for a blind spot. One cause gives the same words for every
// read and every poll, so that it is shown once.

var (
	errNoAPI         = fmt.Errorf("the API %w", triage.ErrAbsent)
	errThrottled     = errors.New("throttled: the API server is overloaded (429) and asks for a pause; check its load, and any rate limit on this credential")
	errHungUp        = errors.New("hung up")
	errNotKubernetes = errors.New("the reply is not from a Kubernetes API server; check the server address and any proxy")
)

// A refusal is any reply but 200 and 429.
type refusal struct {
	code   int
	status metav1.Status
	// foreign marks a reply that no API server made, which says nothing about the cluster.
	foreign bool
}

func newRefusal(response *http.Response) *refusal {
	r := &refusal{code: response.StatusCode}
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	_ = runtime.DecodeInto(scheme.Codecs.UniversalDeserializer(), body, &r.status) // if it is none, the code speaks alone
	// For an API that it lacks, the server sends plain text as any proxy might. But it numbers every request.
	r.foreign = r.status.Status != metav1.StatusFailure && response.Header.Get("Audit-Id") == ""
	return r
}

// fromServer reports whether the API server itself gave this code.
func (r *refusal) fromServer(code int) bool { return r.code == code && !r.foreign }

// Is makes a 401 or a 403 [triage.ErrDenied].
func (r *refusal) Is(target error) bool {
	return target == triage.ErrDenied && (r.code == http.StatusUnauthorized || r.code == http.StatusForbidden)
}

var deniedUser = regexp.MustCompile(`User "([^"]+)" cannot`)

func (r *refusal) Error() string {
	user := deniedUser.FindStringSubmatch(r.status.Message)
	switch {
	case r.code == http.StatusUnauthorized && strings.Contains(r.status.Message, "pods/log"):
		return "the node's kubelet does not trust the API server (401); check the node's certificates"
	case r.code == http.StatusUnauthorized:
		return "token expired or not valid (401); log in again or renew the credentials"
	case r.code == http.StatusForbidden && user != nil && user[1] == "system:anonymous":
		return "forbidden (403): the server was given no credentials; log in or add a token"
	case r.code == http.StatusForbidden && user != nil:
		return fmt.Sprintf("forbidden (403): %s lacks the permission; grant it %s", user[1], roleFor(r.status.Message))
	case r.code/100 == 3:
		return fmt.Sprintf("the server redirects (%d), which an API server does not; check the server address", r.code)
	}
	words := fmt.Sprintf("%s (%d)", strings.ToLower(http.StatusText(r.code)), r.code)
	if r.foreign {
		return words + ", from a proxy or a server that is not Kubernetes; check the server address and any proxy"
	}
	if r.status.Message != "" {
		words += ": " + triage.Clip(r.status.Message, 300)
	}
	return words
}

func roleFor(denial string) string {
	switch {
	case strings.Contains(denial, `resource "machineconfigs"`):
		return "the opt-in role in deploy/cluster/machine-configs"
	case strings.Contains(denial, `resource "pods/log"`):
		return "the opt-in role in deploy/cluster/platform-logs, with its optional namespaces, or all-logs"
	}
	return "the role in deploy/cluster/read, which each new upgradebot release may extend"
}

func (s *Source) explain(err error) error {
	if refusal, ok := errors.AsType[*refusal](err); ok && refusal.fromServer(http.StatusNotFound) {
		// The server names the object that it lacks, and no object when it lacks the whole API.
		if details := refusal.status.Details; details != nil && details.Name != "" {
			return triage.ErrAbsent
		}
		return errNoAPI
	}
	late := errors.Is(err, context.DeadlineExceeded) || os.IsTimeout(err)
	// Under steady throttling the time runs out in some request's pause or queue, and the network is not to blame.
	if apierrors.IsTooManyRequests(err) || late && s.transport.pausedSince(time.Now().Add(-s.timeout)) {
		return errThrottled
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // the URL differs from read to read
	} else if !late && !errors.Is(err, context.Canceled) {
		return errNotKubernetes // a whole reply came, and client-go could not decode it
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fmt.Errorf("the reply is larger than %d MiB", largestReply>>20)
	}
	host := s.server.Host
	if bad, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("the certificate of %s %s", host, certificateFault(bad))
	}
	if late {
		return fmt.Errorf("unreachable: %s did not answer in time; check the network and the API server", host)
	}
	if errors.Is(err, errHungUp) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("unreachable: %s hung up; check the API server and its load balancer", host)
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return connectionFault(host, failed)
	}
	return err
}

func certificateFault(err error) string {
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return "has expired or is not yet valid; renew it, or check the clocks"
	}
	if _, ok := errors.AsType[x509.HostnameError](err); ok {
		return "is for another name; check the server address"
	}
	return "is not signed by a trusted authority; put the cluster's CA in the kubeconfig"
}

func connectionFault(host string, failed *net.OpError) error {
	cause := error(failed)
	for errors.Unwrap(cause) != nil {
		cause = errors.Unwrap(cause) // the outer errors name this end's port, which changes
	}
	if lookup, ok := errors.AsType[*net.DNSError](failed); ok {
		cause = fmt.Errorf("cannot look up %s", lookup.Name)
	}
	switch failed.Op {
	case "proxyconnect":
		return fmt.Errorf("unreachable: the proxy for %s: %w; check the proxy", host, cause)
	case "remote error":
		return fmt.Errorf("%s refused the handshake (%w); check the client certificate", host, cause)
	}
	return fmt.Errorf("unreachable: %s: %w; check the address, the network and the API server", host, cause)
}
