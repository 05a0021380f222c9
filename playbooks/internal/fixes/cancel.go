package fixes

import (
	"fmt"
	"time"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgradebot/upgradebot/playbooks/internal/hypershift"
	"github.com/upgradebot/upgradebot/triage"
)

// CancelUpdate withdraws a request that the cluster has refused.
var CancelUpdate = &triage.FixKind{
	ID:             "cancel-update",
	Doc:            "Clears `spec.desiredUpdate` of the ClusterVersion, apart from its `acceptRisks`, if that release was never accepted. Withheld while the release is being loaded, and in a hosted cluster.",
	Risk:           triage.Disruptive,
	Rules:          rights(named(may(triage.ClusterVersions.Resource, "", "patch"), "version")),
	NamespaceRules: clusterEvents,
	Changes:        patches(triage.ClusterVersions.Resource, "", "spec.desiredUpdate"),
}

// OfferCancelUpdate offers to cancel the requested update, if the cluster has not accepted it.
func OfferCancelUpdate(c *triage.Cluster) []triage.Fix {
	release, pending := c.Requested()
	if !pending {
		return nil
	}
	target, desiredUpdate := targetOf(triage.ClusterVersions.Resource, c.Version()), triage.Path{"spec", "desiredUpdate"}
	accepted := c.VersionCondition("ReleaseAccepted").Status
	risks := requested(c).AcceptRisks
	sameRisks := is("the accepted risks", triage.Path{"spec", "desiredUpdate", "acceptRisks"}, risks)
	requires := append(sameRequest(c), is("the ReleaseAccepted condition", condition("ReleaseAccepted"), accepted))
	cancel := set[*configv1.Update](target, desiredUpdate, nil, requires...)
	cancel.Command = "oc adm upgrade --clear"
	if len(risks) > 0 {
		// The command stays a patch, since an oc that is older than the field would erase it.
		cancel = set(target, desiredUpdate, configv1.Update{AcceptRisks: risks}, append(requires, sameRisks)...)
		cancel.Done = requests(configv1.Update{})
	}
	var requestedAgain []triage.Check
	for _, check := range cancel.Done {
		requestedAgain = append(requestedAgain, not(check))
	}
	calm := not(is("", condition("ReleaseAccepted"), "False"))
	if accepted == "" {
		calm = not(is("", condition("Failing"), "True"))
	}
	fix := triage.Fix{
		ID: CancelUpdate.ID, Risk: triage.Disruptive, Title: "Cancel the update",
		Effect: fmt.Sprintf("The cluster stops trying to start the update to %s. No node reboots.", release),
		Steps:  []triage.Step{cancel},
		Success: triage.Success{
			Goals:   []triage.Goal{{Says: "the cluster no longer reports a refused release", Holds: all(calm), Within: 10 * time.Minute}},
			PutBack: requestedAgain,
		},
	}
	// Asking again for a forced update would be forcing one.
	if wanted := requested(c); !wanted.Force {
		again := set(target, desiredUpdate, wanted, absent("the requested release", desiredUpdate))
		if len(risks) > 0 {
			again.Requires = append(requests(configv1.Update{}), sameRisks)
		}
		again.Requires = append(again.Requires, is("the accepted release", triage.Path{"status", "desired", "version"}, c.Version().Status.Desired.Version))
		again.Done = requests(wanted)
		fix.Undo = &triage.Fix{
			Risk: triage.Disruptive, Title: "Request the update again",
			Effect: fmt.Sprintf("The update to %s starts if the cluster now accepts it, and reboots every node.", release),
			Steps:  []triage.Step{again}, Success: lasts("the request stays", again),
		}
		fix.Undo.Success.PutBack = all(absent("", desiredUpdate), not(again.Done[0]), not(again.Done[1]))
	}
	deferToGit(&fix, c.Version())
	if hypershift.Guest(c) {
		return offer(c, fix, "HyperShift owns this ClusterVersion. Change spec.release.image of the HostedCluster, on the management cluster.")
	}
	if accepted == configv1.ConditionUnknown {
		return offer(c, fix, "The cluster is loading that release now, and may accept it at any moment.")
	}
	return offer(c, fix, "")
}

// requests checks that the ClusterVersion asks for a release or, given the zero Update, for none.
func requests(update configv1.Update) []triage.Check {
	return all(is("the requested release", triage.Path{"spec", "desiredUpdate", "version"}, update.Version),
		is("the requested release image", triage.Path{"spec", "desiredUpdate", "image"}, update.Image))
}

func requested(c *triage.Cluster) configv1.Update {
	if wanted := c.Version().Spec.DesiredUpdate; wanted != nil {
		return *wanted
	}
	return configv1.Update{}
}
