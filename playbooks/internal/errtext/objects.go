package errtext

import (
	"cmp"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/triage"
)

// mostObjects bounds the names that are taken from one message.
const mostObjects = 16

const objectName = `[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?`

var (
	// word finds each place where a kind may stand, and afterKind the ways in which a name follows one.
	word      = lazily(`[A-Za-z][A-Za-z0-9.]*[A-Za-z0-9]`)
	afterKind = lazily(`^(?:\)| object)?(?:` +
		`:? ?["']?/?(` + objectName + `)/(` + objectName + `)|` +
		`(?:/|:? ["']|: |/")(` + objectName + `)["']?(?:,? (?:-n|in(?: the)?(?: namespace)?:?) ["']?((?:openshift|kube)-[a-z0-9-]*[a-z0-9]))?|` +
		` (` + objectName + `) in namespace ([a-z0-9-]+))`)
	// replicasOf is how library-go names a Deployment.
	replicasOf = lazily(`(?:unavailable for|\bno) ([a-z0-9-]+)\.(openshift-[a-z0-9-]*[a-z0-9])`)
	service    = lazily(`^([a-z0-9-]+)\.([a-z0-9-]+)\.svc\b`)
)

// Objects returns the objects that a message names. One may lack its namespace.
func Objects(message string) []triage.Ref { return objectsIn(tidy(message)) }

func objectsIn(text string) (objects []triage.Ref) {
	for _, at := range word().FindAllStringIndex(text, -1) {
		kind, known := kinds.Called(strings.TrimSuffix(text[at[0]:at[1]], "Rollout"))
		// In a path or a longer name, such as /secrets/tls or pull-secret, the word is no kind.
		if !known || at[0] > 0 && strings.ContainsRune("/-_", rune(text[at[0]-1])) {
			continue
		}
		rest := strings.TrimPrefix(text[at[1]:], " of")
		g := afterKind().FindStringSubmatch(rest)
		if g == nil || strings.HasPrefix(rest, ": ") && g[3] != "" && !strings.Contains(g[3], "-") {
			continue
		}
		if namespace := cmp.Or(g[1], g[4], g[6]); kind.Namespaced {
			objects = append(objects, kind.Ref(namespace, cmp.Or(g[2], g[3], g[5])))
		} else {
			objects = append(objects, kind.Ref("", cmp.Or(g[2], g[3], g[5])))
		}
	}
	for _, g := range replicasOf().FindAllStringSubmatch(text, -1) {
		objects = append(objects, kinds.Deployment.Ref(g[2], g[1]))
	}
	return lists.First(lists.Distinct(objects), mostObjects)
}

// Service returns the Service that the error's host stands for, if it is one.
func (e Error) Service() (triage.Ref, bool) {
	if g := service().FindStringSubmatch(e.Host); g != nil {
		return kinds.Service.Ref(g[2], g[1]), true
	}
	return triage.Ref{}, false
}

var (
	insideHost = lazily(`^(?:[\d.]+|\[[\da-f:]+\]|localhost|[\w.-]+\.(?:svc|cluster\.local))(?::\d+)?$`)
	// clusterResolver is the tenth address of the service network, whichever network that is.
	clusterResolver = lazily(`\bon (?:\d+\.\d+\.\d+\.10|\[[\da-f:]+::a\]):53\b`)
)

// OnRoute reports whether the error's host is served by the cluster's own routers.
func (e Error) OnRoute() bool {
	return strings.Contains(e.Host, ".apps.") || strings.HasPrefix(e.Host, "oauth-openshift.") && !insideHost().MatchString(e.Host) ||
		strings.Contains(e.Host, "-openshift-console.") || strings.Contains(e.Host, "-openshift-ingress-canary.")
}

// Outside reports whether the error's host is known to be neither a Service, a pod nor a node. A bare address may be any.
func (e Error) Outside() bool { return e.Host != "" && !insideHost().MatchString(e.Host) }

// OnClusterDNS reports whether the cluster's own DNS service gave no answer. "No such host" is an answer.
func (e Error) OnClusterDNS() bool {
	return e.Is(LookupFailed) && clusterResolver().MatchString(e.Context)
}

// OnPodNetwork reports packets that were lost on the way to what may be a Service, a pod or a node.
func (e Error) OnPodNetwork() bool { return e.Is(Timeout, NoRoute) && e.Host != "" && !e.Outside() }

var rejected = lazily(`\b(\w+)(?:\.[\w.-]+)? "([^"]+)" is (?:invalid|forbidden)`)

// plurals has the kinds that are often forbidden, where the API server gives the resource in place of the kind.
var plurals = map[string]string{"clusterroles": "ClusterRole", "clusterrolebindings": "ClusterRoleBinding", "roles": "Role", "rolebindings": "RoleBinding"}

func rejectedIn(line string) triage.Ref {
	if g := rejected().FindStringSubmatch(line); g != nil {
		if kind, known := kinds.Called(g[1]); known {
			return kind.Ref("", g[2])
		}
		return triage.Ref{Kind: cmp.Or(plurals[g[1]], g[1]), Name: g[2]}
	}
	return triage.Ref{}
}

// Rejected returns the object that the API server found invalid or forbade. It may be of any kind.
func (e Error) Rejected() (triage.Ref, bool) { return e.rejected, e.rejected.Name != "" }

// Missing returns the object that does not exist, or lacks a key.
func (e Error) Missing() (triage.Ref, bool) {
	if objects := objectsIn(e.Clause); e.Is(ObjectMissing) && len(objects) > 0 {
		return objects[len(objects)-1], true
	}
	return triage.Ref{}, false
}

// LacksKey reports whether the object exists, and only one of its keys is missing.
func (e Error) LacksKey() bool { return e.Is(ObjectMissing) && strings.Contains(e.Clause, " key") }
