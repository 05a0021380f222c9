package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/slack"
)

func checkSlack(ctx context.Context, cfg *config.Config, report func(Result)) {
	s := subject{"slack", report}
	botToken, appToken, err := cfg.Slack.Tokens()
	if err != nil {
		s.fail(err.Error(), "in the app's settings, the bot token is under OAuth & Permissions and the app-level token under Basic Information")
		return
	}
	client, err := slack.New(slack.Options{
		BotToken: botToken, AppToken: appToken, Log: slog.New(slog.DiscardHandler),
		APIURL: cfg.Slack.APIURL, Proxy: cfg.Slack.Proxy, CAFile: cfg.Slack.CAFile,
	})
	if err != nil {
		s.fail(err.Error(), "correct it under slack in the config")
		return
	}
	defer client.Close()
	self, err := patiently(ctx, func() (chat.Identity, error) { return client.Identity(ctx) })
	if err != nil {
		s.fail(explain("the bot token", err))
	} else {
		s.ok("the bot token is @%s in %s", self.BotName, self.TeamName)
	}
	if _, err := patiently(ctx, func() (struct{}, error) { return struct{}{}, client.CheckAppToken(ctx) }); err != nil {
		s.fail(explain("the app-level token", err))
	} else {
		s.ok("the app-level token may open a socket")
	}
	if err != nil {
		return
	}
	checkScopes(self.Scopes, s)
	for _, id := range cfg.Channels() {
		checkChannel(ctx, client, id, self.BotName, subject{"channel " + id, report})
	}
	checkPeople(ctx, client, cfg, report)
}

// patiently waits out a rate limit, which a running bot with the same tokens may have used up.
func patiently[T any](ctx context.Context, call func() (T, error)) (T, error) {
	result, err := call()
	if errors.Is(err, chat.ErrRateLimited) {
		select {
		case <-ctx.Done():
		case <-time.After(min(chat.RetryAfter(err), time.Minute)):
			return call()
		}
	}
	return result, err
}

// explain splits a failed call into what went wrong and what to do.
func explain(what string, err error) (text, remedy string) {
	remedy = chat.Remedy(err)
	text = what + ": " + strings.TrimSuffix(err.Error(), "; "+remedy)
	if errors.Is(err, chat.ErrUnavailable) {
		remedy = cmp.Or(remedy, "check slack.apiURL, slack.proxy and slack.caFile")
	}
	return text, remedy
}

func checkScopes(granted []string, s subject) {
	extra, missing := slices.Clone(granted), false
	for _, scope := range chat.Scopes {
		extra = slices.DeleteFunc(extra, func(name string) bool { return name == scope.Name })
		if slices.Contains(granted, scope.Name) {
			continue
		}
		missing = true
		report := s.warn
		if scope.Required {
			report = s.fail
		}
		report(fmt.Sprintf("without the scope %s, %s", scope.Name, scope.Without), "add it under OAuth & Permissions, and reinstall the app")
	}
	if len(extra) > 0 {
		s.warn("the bot token has scopes that the bot never uses: "+strings.Join(extra, ", "), "make the app from deploy/slack-app-manifest.yaml")
	} else if !missing {
		s.ok("the bot token has exactly the scopes that the bot uses")
	}
}

func checkChannel(ctx context.Context, client chat.Inspector, id, botName string, s subject) {
	channel, err := patiently(ctx, func() (chat.ChannelInfo, error) { return client.Channel(ctx, id) })
	invite := "type /invite @" + botName + " in the channel"
	switch {
	case errors.Is(err, chat.ErrMissingScope):
		s.warn("cannot tell whether the bot is in it", "grant channels:read and groups:read, or "+invite+" to be sure")
	case errors.Is(err, chat.ErrNotInvited):
		s.fail("there is no such channel, or it is private and the bot is not in it", "check the id, and "+invite)
	case err != nil:
		s.fail(explain("looking it up", err))
	case channel.Archived:
		s.fail("#"+channel.Name+" is archived", "unarchive it, or name another channel")
	case !channel.Member:
		s.fail("the bot is not in #"+channel.Name, invite)
	case channel.Shared:
		s.warn("another organisation can read what the bot posts in #"+channel.Name, "name another channel, or set slack.hideLogs")
	default:
		s.ok("the bot is in #%s", channel.Name)
	}
}

func checkPeople(ctx context.Context, directory chat.Directory, cfg *config.Config, report func(Result)) {
	approvers, onCall := cfg.Approvers, cfg.OnCall
	for _, rule := range cfg.Fixes.Rules {
		approvers = slices.Concat(approvers, rule.Approvers)
	}
	for _, route := range cfg.Routes {
		onCall = slices.Concat(onCall, route.OnCall)
	}
	var owners []string
	for _, team := range cfg.Owners.Teams {
		owners = append(owners, team.Mention...)
	}
	if len(approvers) == 0 && !cfg.Fixes.ReadOnly {
		subject{"approvers", report}.warn("there are none, so nobody can apply a fix", "list user or group ids under approvers, or set fixes.readOnly")
	}
	for _, list := range []struct {
		role string
		ids  []string
	}{{"approver", approvers}, {"on call", onCall}, {"owner", owners}} {
		users, groups := config.SplitPeople(slices.Compact(slices.Sorted(slices.Values(list.ids))))
		for _, id := range users {
			checkUser(ctx, directory, id, list.role == "approver", subject{list.role + " " + id, report})
		}
		for _, id := range groups {
			checkGroup(ctx, directory, id, subject{list.role + " " + id, report})
		}
	}
}

func checkUser(ctx context.Context, directory chat.Directory, id string, approves bool, s subject) {
	person, err := patiently(ctx, func() (chat.Person, error) { return directory.User(ctx, id) })
	switch {
	case errors.Is(err, chat.ErrNotFound):
		s.fail("there is no such user", `use "Copy member ID" in the person's Slack profile`)
	case err != nil:
		s.fail(explain("looking them up", err))
	case person.Deleted:
		s.fail(person.Name+" is deactivated", "take the id out of the config")
	case approves && !person.FullMember():
		s.fail(person.Name+" is a guest, a bot or from another workspace, and is always refused", "name a full member of this workspace")
	default:
		s.ok("%s", person.Name)
	}
}

func checkGroup(ctx context.Context, directory chat.Directory, id string, s subject) {
	members, err := patiently(ctx, func() ([]string, error) { return directory.GroupMembers(ctx, id) })
	switch {
	case errors.Is(err, chat.ErrNotFound):
		s.fail("there is no such user group", `use "Copy group ID" in the group's menu in Slack`)
	case err != nil:
		s.fail(explain("looking it up", err))
	case len(members) == 0:
		s.warn("the group is empty", "add people to it in Slack")
	default:
		s.ok("a group of %d", len(members))
	}
}
