// Package slack carries the chat package's messages to and from Slack. It is the only code that
// knows Block Kit, the Web API or Socket Mode.
package slack

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
	slackgo "github.com/slack-go/slack"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/internal/text"
)

// Options say how to reach Slack.
type Options struct {
	BotToken string
	AppToken string
	// APIURL defaults to Slack's own.
	APIURL string
	// Proxy is an http, https or socks5 URL. When empty, HTTPS_PROXY and NO_PROXY apply.
	Proxy string
	// CAFile holds PEM certificates to trust besides the system's.
	CAFile string
	// Timeout bounds each call; the default is 15 seconds.
	Timeout time.Duration
	Log     *slog.Logger
}

// Client is one installed app.
type Client struct {
	api     *slackgo.Client
	http    *http.Client
	dialer  *websocket.Dialer
	timeout time.Duration
	tokens  []string
	log     *slog.Logger

	self    atomic.Pointer[chat.Identity]
	sockets atomic.Int32
}

var _ chat.Service = (*Client)(nil)

// ackBufferSize keeps an acknowledgement in one frame; Slack does not join fragments.
const ackBufferSize = 32 << 10

// New checks the options, and makes no request.
func New(o Options) (*Client, error) {
	apiURL, err := url.Parse(cmp.Or(o.APIURL, slackgo.APIURL))
	if err != nil || !isWebURL(apiURL) {
		return nil, errors.New("the Slack API URL must look like " + slackgo.APIURL)
	}
	proxy, err := proxyFunc(o.Proxy)
	if err != nil {
		return nil, err
	}
	trust, err := tlsConfig(o.CAFile)
	if err != nil {
		return nil, err
	}
	c := &Client{
		timeout: cmp.Or(o.Timeout, 15*time.Second),
		tokens:  []string{o.BotToken, o.AppToken},
		log:     cmp.Or(o.Log, slog.New(slog.DiscardHandler)),
	}
	c.http = &http.Client{
		Timeout:   c.timeout,
		Transport: &http.Transport{Proxy: proxy, TLSClientConfig: trust, MaxIdleConnsPerHost: 8, IdleConnTimeout: 30 * time.Second},
		// The token travels in the body, which a redirect would hand to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	c.dialer = &websocket.Dialer{Proxy: proxy, TLSClientConfig: trust.Clone(), HandshakeTimeout: c.timeout, WriteBufferSize: ackBufferSize}
	c.api = slackgo.New(o.BotToken,
		slackgo.OptionAppLevelToken(o.AppToken),
		slackgo.OptionAPIURL(strings.TrimSuffix(apiURL.String(), "/")+"/"),
		slackgo.OptionHTTPClient(c.http))
	return c, nil
}

// Close frees idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

func isWebURL(u *url.URL) bool { return (u.Scheme == "https" || u.Scheme == "http") && u.Host != "" }

func proxyFunc(setting string) (func(*http.Request) (*url.URL, error), error) {
	if setting == "" {
		return http.ProxyFromEnvironment, nil
	}
	proxy, err := url.Parse(setting)
	if err != nil || proxy.Host == "" || !slices.Contains([]string{"http", "https", "socks5"}, proxy.Scheme) {
		// The setting may hold a password, so it is not repeated.
		return nil, errors.New("the Slack proxy must be an http, https or socks5 URL, such as http://proxy.example.com:3128")
	}
	return http.ProxyURL(proxy), nil
}

func tlsConfig(caFile string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if caFile == "" {
		return config, nil
	}
	pem, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("read the CA file for Slack: %w", err)
	}
	if config.RootCAs, err = x509.SystemCertPool(); err != nil {
		config.RootCAs = x509.NewCertPool()
	}
	if !config.RootCAs.AppendCertsFromPEM(text.Decode(pem)) {
		return nil, fmt.Errorf("the CA file for Slack, %s, holds no PEM certificate", caFile)
	}
	return config, nil
}
