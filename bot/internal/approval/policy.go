package approval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/remedy"
)

// secondingTime is how long a first approval waits for a second.
const secondingTime = 15 * time.Minute

func (d *Desk) policy(cluster Cluster, fix *triage.Fix) config.Policy {
	return d.opts.Config().FixPolicy(cluster.Name, cluster.Labels, fix.ID, fix.Risk)
}

func (d *Desk) watched(name string) (Cluster, error) {
	cluster, ok := d.opts.Cluster(name)
	if !ok || cluster.Read == nil {
		return cluster, remedy.Refuse("The bot no longer has a way to reach %s.", name)
	}
	return cluster, nil
}

// notOffered says why a fix gets no button, or "".
func (d *Desk) notOffered(cluster Cluster, fix *triage.Fix) string {
	if reason := fix.Obstacle(d.opts.Config().Fixes.AllowGitOps); reason != "" {
		return reason
	}
	if off := d.policy(cluster, fix).Off; off != "" {
		return "Fixes are limited here: " + off + "."
	}
	if cluster.ID != "" && cluster.ID != fix.ClusterID {
		return fmt.Sprintf("The cluster has the ID %q, and the config expects %q.", fix.ClusterID, cluster.ID)
	}
	return ""
}

// mayWrite refuses an offer that the config, the calendar or the hourly cap rules out now.
func (d *Desk) mayWrite(tx *store.Tx, cluster Cluster, offer *store.Offer) error {
	cfg, now := d.opts.Config(), d.opts.Now()
	if reason := d.notOffered(cluster, &offer.Fix); reason != "" {
		return remedy.Refuse("%s", reason)
	}
	if reason := cfg.FixesClosed(cluster.Name, cluster.Labels, offer.Fix.Risk, now); reason != "" {
		return remedy.Refuse("Not now: %s.", reason)
	}
	recent, err := tx.CountWrites(cluster.Name, now.Add(-time.Hour), offer.ID)
	if err == nil && recent >= cfg.Fixes.MaxPerHour {
		return remedy.Refuse("%s has had %d of its %d fixes in the last hour (fixes.maxPerHour).", cluster.Name, recent, cfg.Fixes.MaxPerHour)
	}
	return err
}

// errLookup marks a refusal that is Slack's fault, and may pass.
var errLookup = errors.New("Slack could not say") //nolint:staticcheck // a proper noun

// Approver asks Slack about a user, and gives an error unless the policy lets them approve. Nothing is cached.
func Approver(ctx context.Context, slack chat.Directory, user string, policy config.Policy) (store.Approver, error) {
	person, err := slack.User(ctx, user)
	who := store.Approver{ID: user, Name: person.Name}
	switch {
	case err != nil:
		return who, fmt.Errorf("%w who %s is: %w", errLookup, user, err)
	case !person.FullMember():
		return who, remedy.Refuse("Only full members of this workspace can approve a fix, and this account is %s.", standing(person))
	case slices.Contains(policy.Users, user):
		return who, nil
	}
	refusal := remedy.Refuse("This account is not an approver for this fix.")
	for _, group := range policy.Groups {
		members, err := slack.GroupMembers(ctx, group)
		if err != nil {
			refusal = fmt.Errorf("%w who is in the group %s: %w", errLookup, group, err)
		} else if slices.Contains(members, user) {
			return who, nil
		}
	}
	return who, refusal
}

func standing(person chat.Person) string {
	switch {
	case person.Outsider:
		return "from another workspace"
	case person.Bot:
		return "a bot"
	case person.Guest:
		return "a guest"
	}
	return "deactivated"
}

func isRefusal(err error) bool {
	var refusal *remedy.Refusal
	return errors.As(err, &refusal)
}
