package updategate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/playbooks/internal/errtext"
	"github.com/upgradebot/upgradebot/playbooks/internal/kinds"
	"github.com/upgradebot/upgradebot/playbooks/internal/knowledge"
	"github.com/upgradebot/upgradebot/playbooks/internal/lists"
	"github.com/upgradebot/upgradebot/playbooks/internal/sentence"
	"github.com/upgradebot/upgradebot/playbooks/internal/symptom"
	"github.com/upgradebot/upgradebot/playbooks/internal/wording"
	"github.com/upgradebot/upgradebot/triage"
)

// Advice is what to do about one controller's part of a gate.
type Advice struct {
	// Says is the part's decisive clause.
	Says string
	// Object is the one to act on, and Field the setting in it. Either may be unknown.
	Object triage.Ref
	Field  string
	// Text is empty if nothing is known beyond the message.
	Text string
}

// A row says what opens a gate that operators are known to close.
type row struct {
	when wording.Phrase
	// object finds what to act on, given the gate's operator and the part's message.
	object func(c *triage.Cluster, operator, message string) triage.Ref
	field  string
	advice string
}

var rows = []row{
	{
		when: wording.NewPhrase(`FeatureGatesUpgradeable`, `RestrictedFeatureGates`, `NoUpgrade\b`), object: is(kinds.FeatureGate.Ref("", "cluster")), field: "spec.featureSet",
		advice: "That feature set cannot be turned off. Stay on patch updates, or move the workloads to a new cluster.",
	},
	{
		when: wording.NewPhrase(`UnsupportedConfigOverrides`), object: operatorConfig, field: "spec.unsupportedConfigOverrides",
		advice: "Find out why spec.unsupportedConfigOverrides was set, then remove it. The operator rolls out its pods again.",
	},
	{
		when: wording.NewPhrase(`OpenShiftSDN`, `Kuryr`), object: is(kinds.Network.Ref("", "cluster")), field: "spec.networkType",
		advice: "Migrate the cluster's network to OVN-Kubernetes first. That reboots every node.",
	},
	{
		when: wording.NewPhrase(`cgroup ?v1`), object: is(triage.Ref{Kind: "Node", Group: "config.openshift.io", Name: "cluster"}), field: "spec.cgroupMode",
		advice: "Check that the workloads run under cgroup v2, then set spec.cgroupMode to v2. That reboots every node.",
	},
	{
		when: wording.NewPhrase(`KubeletMinorVersion`, `KubeletSkew`), object: poolBehind,
		advice: "Bring those nodes to the current release first: resume their pool if it is paused, and let it finish.",
	},
	{
		when: wording.NewPhrase(`due to boot image update failures`), object: is(kinds.MachineConfiguration.Ref("", "cluster")), field: "spec.managedBootImages",
		advice: "Correct the MachineSet that its BootImageUpdateDegraded condition names, or take that MachineSet out of the managed boot images.",
	},
	{
		when: wording.NewPhrase(`ClusterBootImageSkewError`), object: is(kinds.MachineConfiguration.Ref("", "cluster")), field: "spec.bootImageSkewEnforcement",
		advice: "Update the boot images that new machines start from. If you do that by hand, record their version in spec.bootImageSkewEnforcement.manual. Running nodes do not reboot for it.",
	},
	{
		when: wording.NewPhrase(`DegradedPool`), object: degradedPool,
		advice: "Mend the degraded pool first. Its NodeDegraded or RenderDegraded condition names the node or config.",
	},
	{
		when:   wording.PoolsUpdating,
		advice: "Wait until the pools have finished. A pending update then starts by itself.",
	},
	{
		when: wording.NewPhrase(`DefaultSecurityContextConstraints`), object: changedConstraint,
		advice: "Move the changes to a SecurityContextConstraints of your own, and restore the default ones.",
	},
	{
		when: wording.NewPhrase(`MissingRootCredential`), object: firstNamed,
		advice: "Put the cloud's root credential back in kube-system. It may be removed again after the update.",
	},
	{
		when:   wording.NewPhrase(`IncompatibleOperatorsInstalled`),
		advice: "Update the add-on operators that it names to versions that allow the next release, or remove them.",
	},
	{
		when:   wording.NewPhrase(`(?:vcenter|esxi|hardware|\bhw|vsphere) ?version`, `(?:old|deprecated)\w* ?(?:vcenter|esxi|hw|hardware)`),
		advice: "Update vCenter, the ESXi hosts or the virtual machines' hardware version to what the next release needs.",
	},
}

func is(object triage.Ref) func(*triage.Cluster, string, string) triage.Ref {
	return func(*triage.Cluster, string, string) triage.Ref { return object }
}

// operatorConfigs has the kind of operator.openshift.io that configures each operator.
var operatorConfigs = map[string]string{
	"authentication": "Authentication", "config-operator": "Config", "console": "Console", "etcd": "Etcd", "storage": "Storage", "network": "Network",
	"kube-apiserver": "KubeAPIServer", "kube-controller-manager": "KubeControllerManager", "kube-scheduler": "KubeScheduler", "service-ca": "ServiceCA",
	"openshift-apiserver": "OpenShiftAPIServer", "openshift-controller-manager": "OpenShiftControllerManager",
}

func operatorConfig(_ *triage.Cluster, operator, _ string) triage.Ref {
	if kind, known := operatorConfigs[operator]; known {
		return triage.Resource{Group: "operator.openshift.io", Kind: kind}.Ref("", "cluster")
	}
	return triage.Ref{}
}

func poolBehind(c *triage.Cluster, _, message string) triage.Ref {
	for _, node := range c.Nodes() {
		if node.Pool != "" && wording.Mentions(message, node.Name) {
			return triage.Pools.Ref("", node.Pool)
		}
	}
	return triage.Ref{}
}

func degradedPool(c *triage.Cluster, _, _ string) triage.Ref {
	for _, pool := range c.Pools() {
		if symptom.PoolDegraded(pool) {
			return triage.Pools.Ref("", pool.Name)
		}
	}
	return triage.Ref{}
}

func changedConstraint(_ *triage.Cluster, _, message string) triage.Ref {
	if name := wording.ChangedConstraint.First(message); name != "" {
		return triage.Ref{Kind: "SecurityContextConstraints", Name: name}
	}
	return triage.Ref{}
}

// firstNamed returns the first object that the message names in full.
func firstNamed(_ *triage.Cluster, _, message string) triage.Ref {
	for _, object := range errtext.Objects(message) {
		if kind, _ := kinds.Called(object.Kind); object.Namespace != "" || !kind.Namespaced {
			return object
		}
	}
	return triage.Ref{}
}

// Advise returns advice for each controller's part of the gate's message. Parts that have some come first.
func (g Gate) Advise(c *triage.Cluster) []Advice {
	parts := wording.GateParts(g.Message)
	advice := lists.Map(parts, func(part string) Advice {
		if len(parts) > 1 {
			// The reason is a union too, and would match every part.
			return g.advise(c, part, part)
		}
		return g.advise(c, part, g.Reason+": "+part)
	})
	slices.SortStableFunc(advice, func(a, b Advice) int { return min(len(b.Text), 1) - min(len(a.Text), 1) })
	return advice
}

func (g Gate) advise(c *triage.Cluster, part, text string) Advice {
	message := wording.WithoutController(part)
	a := Advice{Says: strings.TrimRight(sentence.Quote(strings.Join(strings.Fields(cmp.Or(message, g.Reason)), " ")), ".: ")}
	if i := slices.IndexFunc(rows, func(r row) bool { return r.when.In(text) }); i >= 0 {
		a.Field, a.Text = rows[i].field, rows[i].advice
		if rows[i].object != nil {
			a.Object = rows[i].object(c, g.Operator, message)
		}
		return a
	}
	a.Object = firstNamed(c, g.Operator, message)
	if e := errtext.Read(message); e.Kind != nil {
		a.Says, a.Text = e.Context, e.Advice()
	}
	if known := knowledge.OfPart(g.Operator, text); known != nil && known.Advice != "" {
		a.Text = known.Advice
		if len(known.Settings) > 0 && known.Settings[0].Name != "" {
			a.Object, a.Field = known.Settings[0].Ref(), known.Settings[0].Field
		}
	}
	if request := wording.Request.First(message); a.Text == "" && request != "" {
		a.Text = "It asks: " + sentence.Quote(request)
	}
	return a
}
