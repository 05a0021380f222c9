// Package live reads a cluster from its API server, asking for as little as it can: the servers it polls are
// often in trouble already.
package live

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/triage"
)

// A Source is a [triage.Source] over one API server. It only ever sends GET, and it refuses to read Secrets.
// Keep one for each cluster: it holds the connection, and remembers when the server asked it to back off.
type Source struct {
	config    *rest.Config
	server    *url.URL
	transport *transport
	raw       *rest.RESTClient
	metadata  metadata.Interface
	timeout   time.Duration

	fewNodes     atomic.Bool
	nodeStates   atomic.Pointer[servedVersion]
	alertsPaused atomic.Pointer[pausedAlerts]
}

// defaultTimeout bounds one request, with its retries, when the configuration does not.
const defaultTimeout = 30 * time.Second

// New prepares a Source. It does not contact the server.
func New(config *rest.Config) (*Source, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, fmt.Errorf("bad API server address: %w", err)
	}
	config = rest.CopyConfig(config)
	config.UserAgent = cmp.Or(config.UserAgent, "upgradebot")
	config.QPS, config.RateLimiter, config.WarningHandlerWithContext = -1, nil, rest.NoWarnings{}
	next, err := rest.TransportFor(config)
	if err != nil {
		return nil, fmt.Errorf("bad credentials or certificates for %s: %w", server.Host, err)
	}
	s := &Source{
		config: config, server: server, timeout: cmp.Or(config.Timeout, defaultTimeout),
		transport: &transport{next: next, connecting: make(chan struct{}, 1)},
	}
	client := &http.Client{Transport: s.transport}
	if s.raw, err = rest.UnversionedRESTClientForConfigAndClient(metadata.ConfigFor(config), client); err != nil {
		return nil, err
	}
	s.metadata, err = metadata.NewForConfigAndClient(config, client)
	return s, err
}

// Close drops the idle connection. The Source still works afterwards.
func (s *Source) Close() { utilnet.CloseIdleConnectionsFor(s.transport) }

func (s *Source) request(path, accept string) *rest.Request {
	return s.raw.Get().AbsPath(path).SetHeader("Accept", accept)
}

// get returns the body of a successful reply.
func (s *Source) get(ctx context.Context, request *rest.Request) ([]byte, error) {
	return call(ctx, s, func(ctx context.Context) ([]byte, error) { return request.Do(ctx).Raw() })
}

// call gives one of client-go's requests a deadline, and its error words for a person.
func call[T any](ctx context.Context, s *Source, request func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	reply, err := request(ctx)
	if err != nil {
		err = s.explain(err)
	}
	return reply, err
}

var errSecret = errors.New("upgradebot never reads Secrets")

// Read implements [triage.Source].
func (s *Source) Read(ctx context.Context, q triage.Query) ([]json.RawMessage, error) {
	switch {
	case q.Resource.Group == "" && strings.EqualFold(q.Resource.Plural, "secrets"):
		return nil, errSecret
	case q.Resource == triage.MachineConfigNodes.Resource:
		return s.readAnyVersion(ctx, q)
	case q.Resource == triage.Nodes.Resource && q.Summary && q.Name == "":
		return listNodes(ctx, s, q, encodedNode)
	}
	return s.read(ctx, q)
}

func (s *Source) read(ctx context.Context, q triage.Query) ([]json.RawMessage, error) {
	path, err := pathOf(q.Resource, q.Namespace, q.Name)
	if err != nil {
		return nil, err
	}
	if q.Name == "" {
		return s.list(ctx, path, q)
	}
	accept := asJSON
	if q.Summary && q.Resource != triage.Nodes.Resource {
		accept = asMetadata
	}
	object, err := s.get(ctx, s.request(path, accept))
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(object, []byte("{")) {
		return nil, errNotKubernetes
	}
	return []json.RawMessage{object}, nil
}

// A servedVersion is the version in which a cluster serves MachineConfigNodes, or "" for none.
type servedVersion struct {
	version string
	learned time.Time
}

// readAnyVersion learns the version by trying, which is cheaper than discovery. What it learns goes stale,
// since the upgrade that is being watched may change it.
func (s *Source) readAnyVersion(ctx context.Context, q triage.Query) ([]json.RawMessage, error) {
	versions := []string{"v1", "v1alpha1"}
	if known := s.nodeStates.Load(); known != nil && time.Since(known.learned) < 5*time.Minute {
		switch known.version {
		case "":
			return nil, errNoAPI
		case "v1alpha1":
			versions = []string{"v1alpha1", "v1"}
		}
	}
	for _, version := range versions {
		q.Resource.Version = version
		objects, err := s.read(ctx, q)
		if !errors.Is(err, errNoAPI) {
			if err == nil {
				s.nodeStates.Store(&servedVersion{version, time.Now()})
			}
			return objects, err
		}
	}
	s.nodeStates.Store(&servedVersion{"", time.Now()})
	return nil, errNoAPI
}

// logLimit keeps a container that logs huge lines from filling the memory.
const logLimit = 1 << 20

// Logs implements [triage.Source].
func (s *Source) Logs(ctx context.Context, q triage.LogQuery) (string, error) {
	if q.Namespace == "" || q.Pod == "" {
		return "", triage.ErrAbsent
	}
	path, err := pathOf(triage.Pods.Resource, q.Namespace, q.Pod)
	if err != nil {
		return "", err
	}
	request := s.request(path+"/log", asAnything).Param("container", q.Container).Param("limitBytes", strconv.Itoa(logLimit))
	if q.Lines > 0 {
		request.Param("tailLines", strconv.Itoa(q.Lines))
	}
	if q.Previous {
		request.Param("previous", "true")
	}
	text, err := s.get(ctx, request)
	// This is how a kubelet says that the container has not run, or not run before.
	if refusal, ok := errors.AsType[*refusal](err); ok && refusal.fromServer(http.StatusBadRequest) {
		return "", triage.ErrAbsent
	}
	return string(text), err
}

// pathOf checks each segment, because names come from messages that the cluster wrote, and one such as
// "../secrets/x" must not change what is read. No object has such a name.
func pathOf(r triage.Resource, namespace, name string) (string, error) {
	path := "/apis"
	if r.Group == "" {
		path = "/api"
	}
	segments := []string{r.Group, r.Version, r.Plural, name}
	if r.Namespaced && namespace != "" {
		segments = []string{r.Group, r.Version, "namespaces", namespace, r.Plural, name}
	}
	if r.Version == "" || r.Plural == "" {
		return "", errors.New("the resource has no version or plural")
	}
	for _, segment := range segments {
		if len(rest.IsValidPathSegmentName(segment)) > 0 {
			return "", triage.ErrAbsent
		}
		if segment != "" {
			path += "/" + segment
		}
	}
	return path, nil
}
