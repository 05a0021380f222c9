package dump

import (
	"path"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump/internal/unpack"
)

type role int

const (
	stray role = iota // only its contents can tell
	ignored
	objects // of the layout that "oc adm inspect" writes
	containerLog
	journal
	timestamp
	gatherVersion
	gatheredAlerts
	insightsReport
)

type resourceKey struct{ group, plural string }

type logKey struct {
	namespace, pod, container string
	previous                  bool
}

// A place is what a file's path says of it.
type place struct {
	role role
	root string // the folder that "oc adm inspect" wrote to

	resource        resourceKey
	namespace, name string // no name: a whole list
	log             logKey
	journal         journalKey
}

func (p place) keep() unpack.Keep {
	switch p.role {
	case ignored:
		return unpack.Nothing
	case containerLog:
		return unpack.Tail
	case journal:
		// A node's own is compressed, so its end cannot be kept alone.
		if p.journal.node == "" {
			return unpack.Tail
		}
	case stray:
		return unpack.IfText
	}
	return unpack.Whole
}

func locate(name string) place {
	parts := strings.Split(name, "/")
	base := parts[len(parts)-1]
	if strings.HasPrefix(base, "._") || slices.Contains(parts, "audit_logs") { // macOS's resource forks; gigabytes
		return place{role: ignored}
	}
	if key, ok := locateJournal(parts); ok {
		return place{role: journal, journal: key}
	}
	for i, part := range parts {
		var p place
		switch rest := parts[i+1:]; {
		case part == "cluster-scoped-resources":
			p = locateObjects("", rest)
		case part == "namespaces" && len(rest) > 1:
			p = locateInNamespace(rest[0], rest[1:])
		case part == "config":
			p = locateInsightsLog(rest)
		}
		if p.role != stray {
			p.root = strings.Join(parts[:i], "/")
			return p
		}
	}
	switch {
	case hasSuffix("/"+name, "/monitoring/prometheus/rules.json", "/monitoring/alerts.json"):
		return place{role: gatheredAlerts}
	case hasSuffix("/"+name, "/web_hooks/mutatingwebhookconfigurations.yaml", "/web_hooks/validatingwebhookconfigurations.yaml"):
		// Older must-gathers list them here. An empty list does not say what it is of.
		return place{role: objects, root: path.Dir(name), resource: resourceKey{triage.MutatingWebhooks.Group, strings.TrimSuffix(base, ".yaml")}}
	case hasSuffix("/"+name, "/insights-operator/gathers.json"):
		return place{role: insightsReport}
	case base == "timestamp":
		return place{role: timestamp}
	case base == "version" && path.Base(path.Dir(name)) != "config":
		return place{role: gatherVersion}
	}
	return place{}
}

func locateInNamespace(namespace string, parts []string) place {
	switch {
	case len(parts) == 1 && parts[0] == namespace+".yaml":
		return place{role: objects, resource: resourceKey{"", "namespaces"}, name: namespace}
	case parts[0] != "pods":
		return locateObjects(namespace, parts)
	case len(parts) == 3 && parts[2] == parts[1]+".yaml":
		return place{role: objects, resource: resourceKey{"", "pods"}, namespace: namespace, name: parts[1]}
	case len(parts) == 6 && parts[4] == "logs": // pods/POD/CONTAINER/CONTAINER/logs/current.log
		if run, _, _ := strings.Cut(parts[5], "."); run == "current" || run == "previous" {
			return place{role: containerLog, log: logKey{namespace, parts[1], parts[2], run == "previous"}}
		}
	}
	if len(parts) > 3 {
		return place{role: ignored}
	}
	return place{}
}

// locateObjects reads GROUP/PLURAL.yaml and GROUP/PLURAL/NAME.yaml.
func locateObjects(namespace string, parts []string) place {
	if len(parts) < 2 || len(parts) > 3 || !strings.HasSuffix(parts[len(parts)-1], ".yaml") || !isGroup(parts[0]) {
		return place{}
	}
	p := place{role: objects, namespace: namespace, resource: resourceKey{parts[0], strings.TrimSuffix(parts[1], ".yaml")}}
	if p.resource.group == "core" {
		p.resource.group = ""
	}
	if len(parts) == 3 {
		p.name = strings.TrimSuffix(parts[2], ".yaml")
	}
	if p.resource == (resourceKey{"", "secrets"}) {
		p.role = ignored
	}
	return p
}

func isGroup(name string) bool {
	return strings.Contains(name, ".") || slices.Contains([]string{"core", "apps", "autoscaling", "batch", "policy"}, name)
}
