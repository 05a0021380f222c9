// Package configsource finds the administrator's object behind a part of a pool's rendered config.
package configsource

import (
	"cmp"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/change"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// Reads lists what this package may read.
var Reads = []triage.Readable{triage.MachineConfigs, kinds.KubeletConfig, kinds.ContainerRuntimeConfig}

// A Source is a MachineConfig of the administrator's, or the object that one was generated from.
type Source struct {
	Ref triage.Ref
	// Part is what it sets that an error names, such as "the unit a.service".
	Part string

	// name is the MachineConfig's, and config is nil if that was not read.
	name   string
	config *machineConfig
	// added is set if the pool's last finished config lacks it.
	added bool
}

// IgnitionVersion returns the version of the source's Ignition config, or "".
func (s Source) IgnitionVersion() string {
	if s.config == nil {
		return ""
	}
	return s.config.Spec.Config.Ignition.Version
}

// mostBodies bounds the MachineConfigs that are read whole, since each can be hundreds of kilobytes.
const mostBodies = 40

// Rendered returns the administrator's sources of a pool's target config.
func Rendered(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) []Source {
	if pool == nil {
		return nil
	}
	return lists.Filter(read(c, pool, sourceNames(pool.Spec.Configuration)), func(s Source) bool { return !s.Platform() })
}

// Selected returns every source that a pool would render now, the platform's too.
func Selected(c *triage.Cluster, pool *mcfgv1.MachineConfigPool) []Source {
	var filter triage.Filter
	if selector, err := metav1.LabelSelectorAsSelector(pool.Spec.MachineConfigSelector); err == nil {
		filter.Labels = selector.String()
	}
	configs, _ := triage.MachineConfigSummaries.List(c, filter)
	return read(c, pool, lists.Filter(lists.Map(configs, (*metav1.PartialObjectMetadata).GetName), func(name string) bool { return !strings.HasPrefix(name, "rendered-") }))
}

func sourceNames(config mcfgv1.MachineConfigPoolStatusConfiguration) []string {
	return lists.Map(config.Source, func(source corev1.ObjectReference) string { return source.Name })
}

func read(c *triage.Cluster, pool *mcfgv1.MachineConfigPool, names []string) []Source {
	finished := sourceNames(pool.Status.Configuration)
	// The administrator's configs sort last, and of two that set one thing the later wins.
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(b, a) })
	return lists.MapParallel(lists.First(names, mostBodies), func(name string) Source {
		s := Source{Ref: triage.MachineConfigs.Ref("", name), name: name, added: len(finished) > 0 && !slices.Contains(finished, name)}
		if s.config, _ = machineConfigs.Get(c, "", name); s.config != nil {
			for _, owner := range s.config.OwnerReferences {
				if slices.Contains([]string{kinds.KubeletConfig.Kind, kinds.ContainerRuntimeConfig.Kind, kinds.PerformanceProfile.Kind}, owner.Kind) {
					s.Ref = triage.Ref{Kind: owner.Kind, Name: owner.Name}
				}
			}
		}
		return s
	})
}

// Platform reports a source that OpenShift generates from no object of the administrator's.
func (s Source) Platform() bool {
	if s.config == nil {
		return wording.GeneratedConfig.In(s.name)
	}
	return s.Ref.Kind == triage.MachineConfigs.Kind && s.config.Annotations[triage.MachineConfigAnnotation+"generated-by-controller-version"] != ""
}

// NamedIn returns the sources that an error names, by their own name or by something that they set.
func NamedIn(sources []Source, message string) (named []Source) {
	for _, s := range sources {
		if s.config != nil {
			s.Part = s.config.namedPart(message)
		}
		if !s.Platform() && (s.Part != "" || names(message, s.name)) {
			named = append(named, s)
		}
	}
	// A failed command lists all its arguments, and those that the old config had too did work.
	if added := Added(named); len(added) > 0 {
		named = added
	}
	return lists.Map(lists.GroupBy(named, func(s Source) string { return cmp.Or(s.Part, s.name) }), func(rivals []Source) Source { return rivals[0] })
}

// Added returns the administrator's sources that the pool's last finished config lacks.
func Added(sources []Source) []Source {
	return lists.Filter(sources, func(s Source) bool { return s.added && !s.Platform() })
}

// Blame ends a finding's summary with the sources that an error names or, failing that, those that are new.
// It reports whether there were any.
func Blame(f *triage.Finding, c *triage.Cluster, sources []Source, message string) bool {
	found := NamedIn(sources, message)
	if len(found) > 0 {
		f.Summary += " " + Origin(found)
		f.Chain = []triage.Link{{Object: found[0].Ref, Link: triage.Named}, {Object: f.Subject}}
		f.NextSteps = append(f.NextSteps, triage.NextStep{Text: "If " + found[0].String() + " is what is wrong, correct or remove it.", Command: found[0].Ref.OC("edit")})
	} else if found = Added(sources); len(found) > 0 {
		f.Summary += " The new config adds " + sentence.List(lists.Distinct(lists.Map(found, Source.String))) + "."
		f.NextSteps = append(f.NextSteps, triage.NextStep{Text: "Check what " + found[0].String() + " sets, and correct or remove it if that is the cause.", Command: found[0].Ref.OC("edit")})
	}
	Attribute(f, c, found)
	return len(found) > 0
}

// String returns "MachineConfig name".
func (s Source) String() string { return s.Ref.Kind + " " + s.Ref.Name }

// Origin says in one sentence what some named sources set.
func Origin(named []Source) string {
	return sentence.List(lists.Map(named, func(s Source) string {
		if s.Part == "" {
			return s.String() + " is named in the error"
		}
		return s.String() + " sets " + s.Part
	})) + "."
}

// Attribute adds to a finding who last wrote each source.
func Attribute(f *triage.Finding, c *triage.Cluster, sources []Source) {
	subject := f.Subject
	defer func() { f.Subject = subject }()
	for _, s := range lists.First(sources, sentence.MostNamed) {
		if object := s.object(c); object != nil {
			f.Subject = s.Ref
			change.Attribute(f, object, "spec")
		}
	}
}

func (s Source) object(c *triage.Cluster) metav1.Object {
	for _, kind := range []triage.Resource{kinds.KubeletConfig, kinds.ContainerRuntimeConfig} {
		if kind.Kind != s.Ref.Kind {
			continue
		}
		if owner, _ := (triage.Kind[metav1.PartialObjectMetadata]{Resource: kind}).Get(c, "", s.Ref.Name); owner != nil {
			return owner
		}
	}
	if s.config == nil || s.Ref.Kind != triage.MachineConfigs.Kind {
		return nil
	}
	return s.config
}
