package triage

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// OperatorParts returns [Cluster.OperatorSymptoms], with each condition split into the parts that single controllers
// wrote. Each is explained, excused or left unexplained by itself.
func (c *Cluster) OperatorParts() []Symptom { return operatorParts.Of(c) }

var operatorParts = &Analysis[[]Symptom]{Run: func(c *Cluster) []Symptom {
	c.stoppable = false // the engine needs the result, whoever asked first
	parts := make([][]Symptom, len(c.operatorSymptoms))
	var wg sync.WaitGroup
	for i, s := range c.operatorSymptoms {
		wg.Go(func() { parts[i] = c.withOwnAges(split(s)) })
	}
	wg.Wait()
	return slices.Concat(parts...)
}}

// mostParts bounds the work on a flood. The last part holds the rest.
const mostParts = 32

var (
	suffix = regexp.MustCompile(`(?:Degraded|Available|Progressing): `)
	// listed starts each part of monitoring's list of tasks, and of ingress's and DNS's lists of conditions.
	listed = regexp.MustCompile(`(?:^|, |\n|Error: )(Updating[A-Z]\w+|updating [\w -]+): |(?:^|, |: )([A-Z]\w+)=(?:False|True|Unknown) \(`)
)

func split(s Symptom) []Symptom {
	var parts []Symptom
	switch {
	case s.Trouble == IsBehind:
	case s.Subject == VersionRef:
		parts = splitErrors(s)
	case unionPrefix(s.Message) != "":
		parts = splitUnion(s)
	default:
		parts = splitList(s)
	}
	if len(parts) == 0 {
		return []Symptom{s}
	}
	return parts
}

// unionPrefix returns the "NameDegraded: " that starts each line of library-go's union. Storage nests one union in another.
func unionPrefix(line string) string {
	for end := 0; ; {
		name, _, found := strings.Cut(line[end:], ": ")
		typed := strings.HasSuffix(name, "Degraded") || strings.HasSuffix(name, "Available") || strings.HasSuffix(name, "Progressing")
		if !found || !typed || nameStart(name, len(name)) > 0 || strings.Contains(name, ".") {
			return line[:end]
		}
		end += len(name) + len(": ")
	}
}

// unionParts returns the name and the lines of each controller in a union. Any other message is one part.
func unionParts(message string) (names, parts []string) {
	start, at, lastPrefix := 0, 0, ""
	for line := range strings.Lines(message) {
		if len(names) == mostParts {
			break
		}
		if prefix := unionPrefix(line); at == 0 || prefix != "" && prefix != lastPrefix {
			name := strings.TrimSpace(suffix.ReplaceAllString(prefix, " "))
			// The second line of a nested part may have only the outer name.
			if at == 0 {
				names = []string{name}
			} else if !strings.HasPrefix(names[len(names)-1]+" ", name+" ") {
				names, parts, start = append(names, name), append(parts, message[start:at-1]), at
			}
			lastPrefix = prefix
		}
		at += len(line)
	}
	return names, append(parts, message[start:])
}

func splitUnion(s Symptom) []Symptom {
	names, messages := unionParts(s.Message)
	parts := slices.Repeat([]Symptom{s}, len(names))
	reasons := strings.Split(s.Reason, "::")
	for i := range parts {
		p := &parts[i]
		p.Part, p.Message = names[i], messages[i]
		inner := p.Part[strings.LastIndexByte(p.Part, ' ')+1:]
		if j := slices.IndexFunc(reasons, func(r string) bool { return inner != "" && strings.Contains(r+"_", inner+"_") }); j >= 0 {
			p.Reason = reasons[j]
		} else if len(parts) > 1 && len(reasons) > 1 {
			p.Reason = ""
		}
	}
	if parts[0].Part == "" {
		// The image registry starts with a part that has no name, and lists the healthy ones too. Only the reason tells them apart.
		return slices.DeleteFunc(parts, func(p Symptom) bool { return !strings.Contains(s.Reason, p.Part) })
	}
	return parts
}

func splitList(s Symptom) (parts []Symptom) {
	starts := listed.FindAllStringSubmatchIndex(s.Message, mostParts)
	for i, at := range starts {
		p, from, to := s, max(at[2], at[4]), len(s.Message)
		p.Part = s.Message[from:max(at[3], at[5])]
		if i == 0 {
			from = 0
		}
		if i+1 < len(starts) {
			to = starts[i+1][0]
		}
		p.Message = s.Message[from:to]
		parts = append(parts, p)
	}
	return parts
}

// splitErrors splits the ClusterVersion's list of errors, less those that only repeat an operator.
func splitErrors(s Symptom) (parts []Symptom) {
	for _, item := range strings.SplitN(s.Message, "\n* ", mostParts)[1:] {
		if !operatorComplaint.MatchString(item) {
			p := s
			p.Message = item
			parts = append(parts, p)
		}
	}
	return parts
}

// An operatorResource is where an operator's controllers write their conditions, each with its own age.
type operatorResource struct {
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

var operatorResources = map[string]Resource{
	"authentication":               ownedBy("Authentication", "authentications"),
	"console":                      ownedBy("Console", "consoles"),
	"etcd":                         Etcds.Resource,
	"kube-apiserver":               KubeAPIServers.Resource,
	"kube-controller-manager":      KubeControllerManagers.Resource,
	"kube-scheduler":               KubeSchedulers.Resource,
	"openshift-apiserver":          ownedBy("OpenShiftAPIServer", "openshiftapiservers"),
	"openshift-controller-manager": ownedBy("OpenShiftControllerManager", "openshiftcontrollermanagers"),
	"storage":                      ownedBy("Storage", "storages"),
}

func ownedBy(kind, plural string) Resource {
	return Resource{Group: operatorGroup, Version: "v1", Kind: kind, Plural: plural}
}

// withOwnAges dates each part by the operator's resource. A condition's own time is that of its first part, which may be long gone.
func (c *Cluster) withOwnAges(parts []Symptom) []Symptom {
	resource, known := operatorResources[parts[0].Subject.Name]
	if !known || !parts[0].Overdue || len(parts) < 2 {
		return parts
	}
	own, _ := Kind[operatorResource]{Resource: resource}.Get(c, "", "cluster")
	if own == nil {
		return parts
	}
	conditionType := strings.TrimSuffix(strings.TrimPrefix(parts[0].Field, "status.conditions["), "]")
	for i := range parts {
		p := &parts[i]
		outer, _, _ := strings.Cut(p.Part, " ")
		if k := meta.FindStatusCondition(own.Status.Conditions, outer+conditionType); k != nil && !k.LastTransitionTime.IsZero() {
			p.Since = k.LastTransitionTime.UTC()
			p.Overdue = c.Overdue(p.Since, c.patience.Operator)
		}
	}
	// Parts that take turns to fail are each young, and the operator is stuck all the same.
	oldest := slices.MinFunc(parts, func(a, b Symptom) int { return a.Since.Compare(b.Since) })
	parts[slices.Index(parts, oldest)].Overdue = true
	return parts
}

func partReads() (reads []Readable) {
	for _, operator := range slices.Sorted(maps.Keys(operatorResources)) {
		reads = append(reads, operatorResources[operator])
	}
	return reads
}
