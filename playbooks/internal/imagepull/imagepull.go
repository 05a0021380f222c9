// Package imagepull says why an image cannot be pulled, given the cluster's mirrors and proxy.
package imagepull

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

var Reads = []triage.Readable{triage.DigestMirrorSets, triage.ContentSourceSets, triage.Proxies}

// A Path is where a cluster really gets an image from.
type Path struct {
	registry, Mirror, Proxy string
	Evidence                []triage.Evidence
}

func PathOf(c *triage.Cluster, image string) Path {
	registry, _, _ := strings.Cut(image, "/")
	path := Path{registry: registry}
	repository, _, _ := strings.Cut(image, "@")
	for _, kind := range []triage.Kind[triage.MirrorSet]{triage.DigestMirrorSets, triage.ContentSourceSets} {
		sets, _ := kind.List(c, triage.Filter{})
		for _, set := range sets {
			for _, rule := range slices.Concat(set.Spec.ImageDigestMirrors, set.Spec.RepositoryDigestMirrors) {
				if path.Mirror == "" && len(rule.Mirrors) > 0 && strings.HasPrefix(repository+"/", rule.Source+"/") {
					path.Mirror = rule.Mirrors[0]
					path.Evidence = append(path.Evidence, triage.Evidence{Object: kind.Ref("", set.Name), Field: "mirrors of " + rule.Source, Value: strings.Join(rule.Mirrors, ", ")})
				}
			}
		}
	}
	if proxy, _ := triage.Proxies.Get(c, "", "cluster"); proxy != nil {
		if address, err := url.Parse(cmp.Or(proxy.Spec.HTTPSProxy, proxy.Spec.HTTPProxy)); err == nil && address.Host != "" {
			path.Proxy = address.Host
			path.Evidence = append(path.Evidence, triage.Evidence{Object: triage.Proxies.Ref("", "cluster"), Field: "spec.httpsProxy", Value: address.Host})
		}
	}
	return path
}

// A Fault is why an image cannot be pulled, as a clause, and what to do about it.
type Fault struct {
	Why, Advice string
	// Key is the same for pulls that fail for one reason.
	Key      string
	Evidence []triage.Evidence
}

// Explain reads a pull's error. Behind a mirror the upstream registry is tried last and fails loudest,
// though nobody expects to reach it, so only the mirror's part of the error counts.
func Explain(c *triage.Cluster, image, message string) Fault {
	path := PathOf(c, image)
	source := "the registry " + path.registry
	if part := wording.ViaMirror.First(message); part != "" {
		message = part
		host, _, _ := strings.Cut(part, "/")
		path.Mirror = cmp.Or(path.Mirror, host)
	}
	if path.Mirror != "" {
		source = "the mirror " + path.Mirror
	}
	e := errtext.Read(message)
	fault := func(why, advice string) Fault {
		return Fault{Why: why, Advice: advice, Key: "pull/" + cmp.Or(path.Mirror, path.registry) + "/" + e.KindID(), Evidence: path.Evidence}
	}
	viaProxy, unreachable := path.Proxy != "" && path.Mirror == "", e.Class() == errtext.Unreachable
	switch {
	case e.Is(errtext.ImageMissing, errtext.OutsideMissing) && path.Mirror != "":
		return fault(source+" does not have it", "Mirror the whole release again, with the same digests.")
	case e.Is(errtext.ImageMissing, errtext.OutsideMissing):
		return fault(source+" does not have it", "Retrying will not help. The release's publisher must supply the image, or another release.")
	case e.Is(errtext.LoginFailed, errtext.AccessDenied):
		return fault(source+" refuses the cluster's credentials", "Check its entry in the Secret openshift-config/pull-secret.")
	case e.Is(errtext.RateLimited):
		return fault(source+" is limiting the rate of pulls", "Wait for the limit to lift, or pull through a mirror.")
	case e.Is(errtext.SignatureRejected):
		return fault("the signature policy rejects the copy in "+source, e.Advice())
	case viaProxy && unreachable && strings.Contains(e.Context, "dial tcp"):
		return fault("the pull dials "+source+" directly, and not through the proxy "+path.Proxy, "Check noProxy, and that the service which pulls has the proxy's settings.")
	case e.Is(errtext.ProxyFailed) || viaProxy && (unreachable || e.Class() == errtext.Certificate):
		return fault("the proxy "+cmp.Or(path.Proxy, e.Host)+" does not get it through to "+source, "Check that the proxy is up, allows that host, and has its CA in the cluster's trusted bundle.")
	case e.Class() == errtext.Certificate:
		return fault("the certificate of "+source+" is expired or not trusted", "Renew it, or add its CA to additionalTrustedCA in image.config.openshift.io/cluster.")
	case unreachable:
		return fault(source+" cannot be reached", "Check DNS, routes and firewalls from the node to that host.")
	case e.Kind != nil:
		return fault(e.After("the node "+e.Problem()), e.Advice())
	case viaProxy:
		source += ", through the proxy " + path.Proxy + ","
	}
	return fault("pulls from "+source+" fail", "Pull the image by hand on the node to see the whole error.")
}
