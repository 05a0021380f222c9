package pager

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/store"
)

// mostAnswer is how much of an answer is read, only so that its connection can be used again.
const mostAnswer = 64 << 10

// An encoder gives the body of a request, and sets the headers that go with it.
type encoder func(store.Delivery, http.Header) ([]byte, error)

// A failure says why a post failed, in our own words: Go's errors name the address, and an answer may repeat the key.
type failure struct {
	reason string
	// ofEvent is true if the receiver works, and refused this event.
	ofEvent bool
}

// newClient follows no redirect, which would hand the key to another address, or turn the post into a GET.
func newClient(timeout time.Duration) *http.Client {
	return &http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute, TLSHandshakeTimeout: timeout},
		Timeout:       timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// post returns nil if the receiver took the event.
func (r Receiver) post(ctx context.Context, client *http.Client, d store.Delivery) *failure {
	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"upgradebot"}}
	body, err := r.encode(d, header)
	if err != nil {
		return &failure{"the event cannot be encoded or signed", true}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url, bytes.NewReader(body))
	if err != nil {
		return &failure{reason: "the URL is not valid"}
	}
	request.Header = header
	response, err := client.Do(request)
	if err != nil {
		return &failure{reason: reasonOf(err)}
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, mostAnswer)

	status := response.StatusCode
	reason := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
	switch status / 100 {
	case 2:
		return nil
	case 3:
		return &failure{reason: reason + "; redirects are not followed, so give the final URL"}
	case 4:
		return &failure{reason, status != http.StatusRequestTimeout && status != http.StatusTooManyRequests}
	default:
		return &failure{reason: reason}
	}
}

func reasonOf(err error) string {
	network, _ := errors.AsType[net.Error](err)
	operation, _ := errors.AsType[*net.OpError](err)
	switch {
	case is[*net.DNSError](err):
		return "DNS: the host's name cannot be looked up"
	case network != nil && network.Timeout():
		return "timeout: no answer in time"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "refused: nothing takes the connection"
	case is[*tls.CertificateVerificationError](err):
		return "TLS: the certificate is not trusted, has expired, or is for another name"
	case is[tls.RecordHeaderError](err), errors.Is(err, http.ErrSchemeMismatch), operation != nil && operation.Op == "remote error":
		return "TLS: the handshake failed"
	default:
		return "the connection failed, or closed without an answer"
	}
}

func is[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}
