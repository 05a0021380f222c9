package walk

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/knowledge"
	"github.com/upgradebot/upgradebot/playbooks/internal/refs"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// This file holds the ends of a walk at which an error names its own cause.

// refused finds the object that makes the API server refuse a request.
func (w *walker) refused(from Cause) []Cause {
	switch e := from.Error; {
	case e.Is(errtext.WebhookDown, errtext.WebhookDenied):
		return from.as(Webhook)
	case e.Is(errtext.Invalid):
		if object, ok := e.Rejected(); ok {
			return from.to(w.locate(from, object), triage.Named).as(Invalid)
		}
	case e.Is(errtext.Disallowed) && len(from.Chain) == 1:
		if object, ok := e.Rejected(); ok {
			return from.to(w.locate(from, object), triage.Named).as(Denied)
		}
	case e.Name == "" && e.Class() == errtext.Rejected:
	case e.Is(errtext.PolicyDenied):
		return from.to(kinds.AdmissionPolicy.Ref("", e.Name), triage.Named).as(Denied)
	case e.Is(errtext.OverQuota):
		return from.to(w.locate(from, kinds.ResourceQuota.Ref("", e.Name)), triage.Named).as(Denied)
	case e.Is(errtext.NamespaceEnding):
		return from.to(kinds.Namespace.Ref("", e.Name), triage.Named).as(Denied)
	case e.Is(errtext.PodSecurity) && from.Object().Namespace != "":
		return from.to(kinds.Namespace.Ref("", from.Object().Namespace), triage.Named).as(Denied)
	case e.Is(errtext.Forbidden):
		if account := strings.Split(e.Name, ":"); len(account) == 4 && account[1] == "serviceaccount" {
			return from.to(kinds.ServiceAccount.Ref(account[2], account[3]), triage.Named).as(Denied)
		}
	}
	return nil
}

// setting goes to what a row says that an administrator has set, unless the error is one that other operators share.
func (w *walker) setting(from Cause) []Cause {
	if from.Row == nil || len(from.Row.Settings) == 0 {
		return nil
	}
	settings, e := from.Row.Settings, from.Error
	if e.Is(errtext.OwnRouter, errtext.ProxyFailed, errtext.ProxyRefused) || e.Is(errtext.Expired, errtext.NotYetValid) && settings[0].Ref() == refs.DefaultIngress {
		return nil
	}
	// No password makes a server unreachable.
	if settings[0].Kind == kinds.Secret && e.Host != "" && (e.Class() == errtext.Unreachable || e.Class() == errtext.Certificate) {
		from.Row = nil
		return w.stated(from)
	}
	i := slices.IndexFunc(settings, func(t knowledge.Target) bool {
		o, _ := get(w.Cluster, t.Ref())
		return o != nil && o.has(t.Field)
	})
	target := settings[max(i, 0)]
	// A placement or a certificate that nobody has set is not what is wrong.
	if o, state := get(w.Cluster, target.Ref()); i < 0 && (from.Row.OfPod || e.Class() == errtext.Certificate && target.Ref() == refs.DefaultIngress) &&
		(o != nil && strings.HasPrefix(target.Field, "spec.") || state == triage.Absent && target.Kind == kinds.ConfigMap) {
		return nil
	}
	from.Field = target.Field
	return from.to(target.Ref(), triage.Named).as(Setting)
}

// missing goes to an object that does not exist or, for cloud credentials, to the request that should have made it.
func (w *walker) missing(from Cause) []Cause {
	object, named := from.Error.Missing()
	// Nobody restores a pod or a workload by hand.
	if !named || runsPods(object) {
		return nil
	}
	object = w.locate(from, object)
	if _, state := get(w.Cluster, object); state == triage.Found && !from.Error.LacksKey() {
		return nil
	}
	from = from.to(object, triage.Named)
	if object.Kind == kinds.Secret.Kind && strings.Contains(object.Name, "cred") {
		requests, _ := triage.Kind[linked]{Resource: kinds.CredentialsRequest}.List(w.Cluster, triage.Filter{Namespace: "openshift-cloud-credential-operator"})
		for _, request := range requests {
			if request.Spec.SecretRef == (corev1.SecretReference{Namespace: object.Namespace, Name: object.Name}) && !request.ignored() {
				ref := kinds.CredentialsRequest.Ref(request.Namespace, request.Name)
				if found := w.visit(from, ref, triage.Named); len(found) > 0 {
					return found
				}
				from.Row = &knowledge.Row{Advice: "CredentialsRequest " + ref.Path() + " asks for it. If the cluster's credentials are kept by hand, create it from that request, as ccoctl does."}
			}
		}
	}
	return from.as(Setting)
}

// stated ends at the error itself, where that adds something: a host, a cure or an object.
func (w *walker) stated(from Cause) []Cause {
	e := from.Error
	switch {
	case e.Is(errtext.Expired, errtext.NotYetValid):
		return from.as(Expired)
	case e.Class() == errtext.Missing && !w.part.StatesCause() && w.hasOtherFault():
		return nil
	case e.Class() == errtext.Missing:
		if found := w.missing(from); len(found) > 0 || e.Is(errtext.ObjectMissing) {
			return found
		}
	case e.Class() == errtext.Local && len(e.Objects) > 0 && slices.Contains([]string{kinds.ConfigMap.Kind, kinds.Secret.Kind}, e.Objects[0].Kind):
		return from.to(w.locate(from, e.Objects[0]), triage.Named).as(Setting)
	case e.Is(errtext.Unsupported, errtext.BadSetting) && len(knowledge.MainSettings[w.operator]) > 0 && !from.Evidence[0].Log:
		from.Row = &knowledge.Row{Settings: knowledge.MainSettings[w.operator], Means: "The " + w.operator + " operator does not accept its settings", Advice: e.Advice()}
		return w.setting(from)
	}
	switch {
	// A router answers 503 for a route whose pods it does not reach, and the cluster's DNS passes on its upstream's failure.
	case e.OnRoute() && e.Is(errtext.ServerError), e.OnClusterDNS() && (!e.Outside() || !strings.Contains(e.Clause, "misbehaving")):
	case e.Kind != nil && e.Outside(), e.Class() == errtext.Answered, from.Row != nil && from.Row.Means != "":
		return from.as(Outside)
	case e.StatesCause() || e.Class() == errtext.Unschedulable && !wording.OnlyCordons.In(e.Context):
		return from.as(FailingObject)
	}
	return nil
}
