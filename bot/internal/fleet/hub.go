package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/bot/config"
)

// hub lists Secrets on the one cluster where the bot may.
type hub struct {
	client     rest.Interface
	namespaces []string
}

const (
	wholeSecrets = "application/json"
	metadataOnly = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
)

func listHub(ctx context.Context, way access, source config.ClusterSource, before listing) listing {
	client, err := coreClient(way)
	if err != nil {
		return listing{err: fmt.Errorf("the hub: %w", err)}
	}
	defer utilnet.CloseIdleConnectionsFor(client.Client.Transport)
	h := hub{client, source.Secrets.Namespaces}
	if len(h.namespaces) == 0 {
		h.namespaces = []string{metav1.NamespaceAll}
	}
	l, err := h.list(ctx, source, before)
	if err != nil {
		return listing{err: fmt.Errorf("listing the hub's Secrets with %s: %w", way.origin, err)}
	}
	return l
}

func coreClient(way access) (*rest.RESTClient, error) {
	cfg, err := way.restConfig()
	if err != nil {
		return nil, err
	}
	cfg = WithDeadlines(cfg)
	cfg.APIPath, cfg.GroupVersion, cfg.NegotiatedSerializer, cfg.QPS = "/api", &corev1.SchemeGroupVersion, scheme.Codecs.WithoutConversion(), -1
	return rest.RESTClientFor(cfg)
}

// list fetches the Secrets' content only when their metadata shows a change:
// a thousand kubeconfigs are megabytes.
func (h hub) list(ctx context.Context, source config.ClusterSource, before listing) (listing, error) {
	reads, fixes, err := h.both(ctx, source.Secrets, metadataOnly)
	if err != nil {
		return listing{}, err
	}
	if versionOf(reads, fixes) == before.version {
		return before, nil
	}
	if reads, fixes, err = h.both(ctx, source.Secrets, wholeSecrets); err != nil {
		return listing{}, err
	}
	fixByName := map[string]access{}
	for _, secret := range slices.Backward(fixes) {
		one := fromSecret(secret, source.Proxy)
		fixByName[one.name] = one.read
	}
	l := listing{version: versionOf(reads, fixes)}
	for _, secret := range reads {
		one := fromSecret(secret, source.Proxy)
		if fix, ok := fixByName[one.name]; ok {
			one.fix = new(sameServer(fix, one.read))
		} else if selector := source.Secrets.FixSelector; selector != "" {
			one.fix = new(access{origin: "the hub"}.failed("no Secret for %s matches %s", one.name, selector))
		}
		l.found = append(l.found, one)
	}
	return l, nil
}

func (h hub) both(ctx context.Context, pick *config.HubSecrets, accept string) (reads, fixes []corev1.Secret, err error) {
	if reads, err = h.secrets(ctx, pick.Selector, accept); err == nil && pick.FixSelector != "" {
		fixes, err = h.secrets(ctx, pick.FixSelector, accept)
	}
	return reads, fixes, err
}

// secrets returns the oldest first, so that a new Secret cannot take a cluster's name.
func (h hub) secrets(ctx context.Context, selector, accept string) ([]corev1.Secret, error) {
	var secrets []corev1.Secret
	for _, namespace := range h.namespaces {
		for next, more := "", true; more; more = next != "" {
			result := h.client.Get().NamespaceIfScoped(namespace, namespace != "").Resource("secrets").SetHeader("Accept", accept).
				Param("labelSelector", selector).Param("limit", "250").Param("continue", next).Do(ctx)
			body, err := result.Raw()
			if err != nil {
				return nil, result.Error() // which has the server's own words
			}
			var page corev1.SecretList
			if err := json.Unmarshal(body, &page); err != nil {
				return nil, err
			}
			secrets, next = append(secrets, page.Items...), page.Continue
		}
	}
	slices.SortStableFunc(secrets, func(a, b corev1.Secret) int {
		return cmp.Compare(a.CreationTimestamp.Unix(), b.CreationTimestamp.Unix())
	})
	return secrets, nil
}

func versionOf(reads, fixes []corev1.Secret) string {
	var versions []string
	for _, secret := range slices.Concat(reads, fixes) {
		versions = append(versions, string(secret.UID), secret.ResourceVersion)
	}
	return fingerprint(versions)
}
