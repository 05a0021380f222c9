package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/bot/internal/rbac"
	"github.com/upgradebot/upgradebot/triage"
)

// neverNeeded are samples of rights that neither polling nor any fix needs.
var neverNeeded = []right{
	{Verb: "get", Resource: "secrets"},
	{Verb: "list", Resource: "secrets"},
	{Verb: "create", Resource: "pods"},
	{Verb: "delete", Resource: "pods"},
	{Verb: "create", Resource: "pods", Subresource: "exec"},
	{Verb: "delete", Resource: "nodes"},
	{Verb: "impersonate", Resource: "users"},
	{Verb: "patch", Group: "apps", Resource: "deployments"},
	{Verb: "delete", Group: "policy", Resource: "poddisruptionbudgets"},
	{Verb: "create", Group: "machineconfiguration.openshift.io", Resource: "machineconfigs"},
	{Verb: "patch", Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions"},
	{Verb: "patch", Group: "operator.openshift.io", Resource: "etcds", Subresource: "status", Name: "cluster"},
	{Verb: "create", Group: "rbac.authorization.k8s.io", Resource: "clusterrolebindings"},
}

var everything = right{Verb: "*", Group: "*", Resource: "*"}

func (c clusterCheck) apply(role rbac.Role) string { return role.ApplyCommand(c.cluster.Name) }

// checkRights asks the API server what each credential may do: too little, and too much.
func (c clusterCheck) checkRights(ctx context.Context) error {
	reader := newCredential(ctx, c.cluster.Read)
	defer reader.close()
	c.checkReads(reader)
	if reader.err != nil {
		return reader.err
	}
	offered, withheld := c.splitFixes()
	if !c.cluster.TwoCredentials {
		c.checkFixes(reader, offered)
		c.checkExcess(reader, "its credential", writesOf(withheld, offered))
		return reader.err
	}
	c.checkExcess(reader, "the polling credential", writesOf(slices.Concat(offered, withheld), nil))
	fixer := newCredential(ctx, c.cluster.Fix)
	defer fixer.close()
	c.checkFixes(fixer, offered)
	c.checkExcess(fixer, "the credential for fixes", writesOf(withheld, offered))
	if c.cluster.FixErr != nil {
		c.fail(c.cluster.FixErr.Error(), "correct the key fix of its entry, or what that points to")
	} else if fixer.err != nil {
		c.fail("the credential for fixes: "+fixer.err.Error(), "renew it")
	}
	return reader.err
}

func (c clusterCheck) checkReads(reader *credential) {
	role := rbac.Read(c.playbooks)
	missing := reader.lacks(rightsOf(role))
	platformLogs := rbac.PlatformLogs()
	logs := rightsIn(rbac.EverywhereNamespace, platformLogs.NamespaceRules[rbac.EverywhereNamespace])
	noLogs, noConfigs := reader.lacks(logs) != nil, reader.lacks(rightsOf(rbac.MachineConfigs)) != nil
	switch {
	case reader.err != nil:
		return
	case missing != nil && c.cfg.Playbooks != "":
		c.fail("may not "+some(missing), c.apply(role)+", and grant what the site's own playbooks read")
	case missing != nil:
		c.fail("may not "+some(missing), c.apply(role))
	case noConfigs:
		c.ok("may read what the playbooks need, but for MachineConfigs (opt in with %s)", c.apply(rbac.MachineConfigs))
	default:
		c.ok("may read what the playbooks need")
	}
	if noLogs {
		c.warn("may not read the logs of platform pods, so some causes stay hidden", c.apply(platformLogs))
	}
}

// splitFixes tells the fixes that someone may approve on this cluster from the rest.
func (c clusterCheck) splitFixes() (offered, withheld []*triage.FixKind) {
	for _, fix := range rbac.Fixes(c.playbooks) {
		if triage.Withdrawn(fix.ID) != "" {
			if slices.Contains(c.cfg.Fixes.AllowDangerous, fix.ID) {
				c.warn("fixes.allowDangerous names "+fix.ID+", which is withdrawn", "take it out, and empty its role with "+c.apply(rbac.Fix(fix)))
			}
			continue
		}
		risks := []triage.Risk{fix.Risk}
		if fix.Risk == triage.Disruptive {
			risks = append(risks, triage.Routine) // a kind's risk is the highest that it can have
		}
		if slices.ContainsFunc(risks, func(risk triage.Risk) bool {
			policy := c.cfg.FixPolicy(c.cluster.Name, c.cluster.Labels, fix.ID, risk)
			return policy.Off == "" && len(policy.Users)+len(policy.Groups) > 0
		}) {
			offered = append(offered, fix)
		} else {
			withheld = append(withheld, fix)
		}
	}
	return offered, withheld
}

func (c clusterCheck) checkFixes(fixer *credential, offered []*triage.FixKind) {
	var possible, refused []string
	for _, fix := range offered {
		if fixer.lacks(rightsOf(rbac.Fix(fix))) == nil {
			possible = append(possible, fix.ID)
		} else {
			refused = append(refused, fix.ID)
		}
	}
	if fixer.err != nil {
		return
	}
	if possible != nil {
		c.ok("may apply %s", strings.Join(possible, ", "))
	}
	if refused != nil {
		c.warn("would refuse these fixes: "+strings.Join(refused, ", "),
			"grant each with "+c.apply(rbac.Fix(&triage.FixKind{ID: "ID"}))+" and give the fixer's token under fix, or turn it off under fixes.rules")
	}
}

// writesOf lists the writes of some fixes that the others do not need too.
func writesOf(fixes, others []*triage.FixKind) []right {
	var writes, needed []right
	for _, fix := range others {
		needed = append(needed, rightsOf(rbac.Fix(fix))...)
	}
	for _, fix := range fixes {
		for _, r := range rightsOf(rbac.Fix(fix)) {
			if r.Verb != "get" && r.Resource != "events" && !slices.Contains(needed, r) && !slices.Contains(writes, r) {
				writes = append(writes, r)
			}
		}
	}
	return writes
}

func (c clusterCheck) checkExcess(cred *credential, which string, unneeded []right) {
	const remedy = "use the service accounts of deploy/cluster, with only the roles that the config calls for"
	if cred.has([]right{everything}) != nil {
		c.warn(which+" is a cluster administrator's", remedy)
	} else if excess := cred.has(slices.Concat(neverNeeded, unneeded)); excess != nil {
		c.warn(fmt.Sprintf("%s may %s, which it does not need", which, some(excess)), remedy)
	}
}

// some names the first few of the rights.
func some(rights []right) string {
	const shown = 4
	var names []string
	for _, r := range rights {
		if !slices.Contains(names, r.String()) { // rights to several objects of one kind read the same
			names = append(names, r.String())
		}
	}
	if more := len(names) - shown; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), more)
	}
	return strings.Join(names, ", ")
}
