package triage

// LiftFix is the id of the fix that lifts [StatusRule].
const LiftFix = "lift-status-rule"

// StatusRule is the validation rule, in the CRD of each static-pod operator, that rejects a typed write of a status
// that holds an explicit currentRevision of 0. It is the only rule that [LiftRule] takes out and [RestoreRule] adds.
const StatusRule Value = `{"fieldPath":".currentRevision","message":"cannot be unset once set","rule":"has(self.currentRevision) || !has(oldSelf.currentRevision)"}`

// LiftedAnnotation is on a CRD from the write that takes [StatusRule] out until the write that puts it back.
// The cluster itself thus records that the rule is owed, which no lost store or journal can forget.
const LiftedAnnotation = "upgradebot.io/lifted-status-rule"

// CRDs is where the API keeps CustomResourceDefinitions. No diagnosis reads them.
var CRDs = Resource{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition", Plural: "customresourcedefinitions"}

// StaticPodOperators returns the kinds whose CRD may have [StatusRule].
func StaticPodOperators() []Kind[StaticPodOperator] {
	return []Kind[StaticPodOperator]{Etcds, KubeAPIServers, KubeControllerManagers, KubeSchedulers}
}

// CRD names the CustomResourceDefinition of a custom resource.
func (r Resource) CRD() Ref { return CRDs.Ref("", r.Plural+"."+r.Group) }
