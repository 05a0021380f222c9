package walk

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/finding"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/knowledge"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/podhealth"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// withOwnStatus are the kinds whose own status says whether they fail.
var withOwnStatus = []triage.Resource{
	kinds.IngressController, kinds.DNSRecord, kinds.DNSOperator, kinds.CredentialsRequest, kinds.ClusterCSIDriver, kinds.RegistryConfig, kinds.SamplesConfig,
	kinds.KubeletConfig, kinds.ContainerRuntimeConfig, kinds.PerformanceProfile, kinds.Prometheus, kinds.Alertmanager,
	kinds.Route, kinds.Service, kinds.Claim,
}

func get(c *triage.Cluster, ref triage.Ref) (*linked, triage.State) {
	kind, readable := kinds.Of(ref)
	if !readable {
		return nil, triage.Unread
	}
	return triage.Kind[linked]{Resource: kind}.Get(c, ref.Namespace, ref.Name)
}

func (w *walker) exists(ref triage.Ref) bool {
	if runsPods(ref) {
		return len(w.podsOf(ref)) > 0
	}
	o, _ := get(w.Cluster, ref)
	return o != nil
}

// expand returns the objects that some targets stand for. Of a whole kind, it keeps those that fail.
func (w *walker) expand(targets []knowledge.Target) (objects []triage.Ref) {
	for _, t := range targets {
		switch {
		case t.Name != "" && slices.ContainsFunc(targets, func(all knowledge.Target) bool { return all.Kind == t.Kind && all.Name == "" }):
		case t.Name != "":
			objects = append(objects, t.Ref())
		case runsPods(t.Ref()):
			workloads := lists.Map(podhealth.In(w.Cluster, t.Namespace), podhealth.WorkloadOf)
			objects = append(objects, lists.Filter(workloads, func(r triage.Ref) bool { return r.Kind == t.Kind.Kind })...)
		default:
			all, _ := triage.Kind[linked]{Resource: t.Kind}.List(w.Cluster, triage.Filter{Namespace: t.Namespace})
			for _, o := range all {
				if ref := t.Kind.Ref(o.Namespace, o.Name); len(o.faults(w.Cluster, ref)) > 0 {
					objects = append(objects, ref)
				}
			}
		}
	}
	return lists.Distinct(objects)
}

func (w *walker) visitAll(from Cause, objects []triage.Ref, link triage.LinkKind) (found []Cause) {
	for _, object := range objects {
		causes := w.visit(from, object, link)
		found, w.ended[object] = append(found, causes...), w.ended[object] || len(causes) > 0
	}
	return found
}

// visit returns the causes at or beneath an object, or none if it does not fail.
func (w *walker) visit(from Cause, ref triage.Ref, link triage.LinkKind) []Cause {
	kind, _ := kinds.Of(ref)
	if !runsPods(ref) && !slices.Contains(withOwnStatus, kind) || kind.Namespaced && ref.Namespace == "" || !w.enter(ref) {
		return nil
	}
	if runsPods(ref) {
		return w.workload(from, ref, link)
	}
	o, _ := get(w.Cluster, ref)
	if o == nil {
		return nil
	}
	faults := o.faults(w.Cluster, ref)
	if len(faults) == 0 {
		return w.behindService(from, ref, o, link)
	}
	if kind == kinds.Claim || kind == kinds.Service {
		// Their controllers give reasons only in events.
		for _, event := range lists.First(podhealth.Warnings(w.Cluster, ref), finding.MostEvidence) {
			faults = slices.Insert(faults, 0, podhealth.EventEvidence(ref, event))
		}
	}
	worst := faults[errtext.MostSpecific(lists.Map(faults, func(e triage.Evidence) string { return e.Value }))]
	here := from.to(ref, link).saying(errtext.Read(worst.Value), worst)
	here.Since = worst.Since
	if found := w.refused(here); len(found) > 0 {
		return found
	}
	named := w.named(here, errtext.Objects(worst.Value))
	if slices.ContainsFunc(slices.Concat(named, children(ref)), func(r triage.Ref) bool { return w.ended[r] }) {
		return nil
	}
	found := slices.Concat(w.visitAll(here, named, triage.Named), w.visitAll(here, children(ref), triage.Owned))
	if found = agreeing(here, found); len(found) > 0 {
		return found
	}
	return w.endAt(here, worst)
}

// endAt makes a cause of a failing object that leads no further, unless it only repeats that pods are missing.
func (w *walker) endAt(here Cause, fault triage.Evidence) []Cause {
	row := knowledge.OfPart(w.operator, fault.Value)
	if row != nil && !row.Passes {
		here.Row = row
	}
	if found := w.missing(here); len(found) > 0 {
		return found
	}
	if row != nil && slices.ContainsFunc(row.Settings, func(t knowledge.Target) bool { return t.Ref() == here.Object() }) {
		here.Chain = here.Chain[1:]
		return w.setting(here)
	}
	if summarises(here.Object()) && !here.Error.StatesCause() && (row != nil && row.Passes || wording.ShortOfPods.In(fault.Value)) {
		return nil
	}
	return here.as(FailingObject)
}

// children returns what an object's controller makes for it.
func children(ref triage.Ref) []triage.Ref {
	switch ref.Kind {
	case kinds.IngressController.Kind:
		const routers = "openshift-ingress"
		return []triage.Ref{kinds.Deployment.Ref(routers, "router-"+ref.Name), kinds.Service.Ref(routers, "router-"+ref.Name), kinds.DNSRecord.Ref(ref.Namespace, ref.Name+"-wildcard")}
	case kinds.Prometheus.Kind, kinds.Alertmanager.Kind:
		return []triage.Ref{kinds.StatefulSet.Ref(ref.Namespace, strings.ToLower(ref.Kind)+"-"+ref.Name)}
	case kinds.DNSOperator.Kind:
		return []triage.Ref{kinds.DaemonSet.Ref("openshift-dns", "dns-"+ref.Name)}
	}
	return nil
}

// summarises reports an object whose status sums up that of others.
func summarises(ref triage.Ref) bool {
	return children(ref) != nil || ref.Kind == kinds.RegistryConfig.Kind || ref.Kind == kinds.ClusterCSIDriver.Kind
}

// behindService follows a Service that does not answer to the pods that it selects.
func (w *walker) behindService(from Cause, ref triage.Ref, service *linked, link triage.LinkKind) []Cause {
	if ref.Kind != kinds.Service.Kind || len(service.Spec.selector) == 0 || from.Error.Class() != errtext.Unreachable {
		return nil
	}
	pods := lists.Filter(podhealth.In(w.Cluster, ref.Namespace), func(pod *corev1.Pod) bool { return service.Spec.selector.AsSelector().Matches(labels.Set(pod.Labels)) })
	if slices.ContainsFunc(pods, podhealth.Ready) {
		return nil
	}
	return w.visitAll(from.to(ref, link), lists.Distinct(lists.Map(pods, podhealth.WorkloadOf)), triage.Owned)
}
