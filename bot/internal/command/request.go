package command

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
	"github.com/upgradebot/upgradebot/bot/internal/view"
)

// An occasion is why a command line is being run.
type occasion int

const (
	typed occasion = iota
	paging
	sharing
)

// A request is one run of a command line, under one config and one time.
type request struct {
	*Handler
	from     chat.Origin
	occasion occasion
	config   *config.Config
	now      time.Time
	// person is who asked. Only a verb that changes something looks that up.
	person chat.Person
}

func (h *Handler) request(from chat.Origin, why occasion) *request {
	return &request{Handler: h, from: from, occasion: why, config: h.Config(), now: h.Now()}
}

// A verb is one thing that the command does.
type verb struct {
	view.Usage
	// fewest and most bound the number of arguments.
	fewest, most int
	// changes marks a verb that does more than read. No button and no guest can run it.
	changes bool
	run     func(r *request, ctx context.Context, args []string) (*view.Document, error)
}

const anyNumber = maxTyped

func usage(verb, arguments, does string) view.Usage {
	return view.Usage{Verb: verb, Arguments: arguments, Does: does}
}

func verbs() []verb {
	return []verb{
		{usage("status", "[clusters | glob | label=value]", "The fleet, worst first, or a part of it."), 0, anyNumber, false, (*request).status},
		{usage("why", "<cluster>", "A fresh diagnosis, with its evidence and buttons."), 1, 1, false, (*request).why},
		{usage("check", "<cluster | glob | label=value> [version]", "What would block the next update. For many clusters, Share adds a file for the change board."), 1, anyNumber, false, (*request).check},
		{usage("handover", "[clusters | glob | label=value]", "What is open, who has it, what was noted, and what is snoozed until when."), 0, anyNumber, false, (*request).handover},
		{usage(noteVerb, "<cluster> <text>", "Write something down for the next shift. It pings nobody."), 2, 2, true, (*request).note},
		{usage("history", "<cluster> [30d]", "Its upgrades and incidents."), 1, anyNumber, false, (*request).history},
		{usage("report", "<cluster> [30d]", "A Markdown timeline with evidence, for a postmortem or a support case."), 1, anyNumber, false, (*request).report},
		{usage("snooze", "<cluster> [4h | YYYY-MM-DD | off]", "Quiet its open incidents. A new cause still speaks up."), 1, anyNumber, true, (*request).snooze},
		{usage("unsnooze", "<cluster>", "End its snooze."), 1, 1, true, (*request).unsnooze},
		{usage("plan", "<cluster> <pool> [7d | YYYY-MM-DD | off]", "Mark a pool's pause as planned."), 2, anyNumber, true, (*request).plan},
		{usage("unplan", "<cluster> <pool>", "End that plan."), 2, 2, true, (*request).unplan},
		{usage("audit", "[cluster]", "Who asked for which fix, and what came of it."), 0, 1, false, (*request).audit},
		{usage("help", "", "This list."), 0, anyNumber, false, (*request).help},
	}
}

// resolve reads a command line and finds its verb.
func (r *request) resolve(text string) (line, verb, error) {
	l, err := parse(text)
	if err != nil {
		return l, verb{}, err
	}
	if slices.Contains([]string{"", "?", "-h", "--help"}, l.verb) {
		l.verb = "help"
	}
	var names []string
	for _, v := range verbs() {
		switch {
		case v.Verb != l.verb:
			names = append(names, v.Verb)
		case v.changes && r.occasion != typed:
			return l, v, errStaleButton
		case len(l.args) < v.fewest || len(l.args) > v.most:
			return l, v, mistake("Write it like this: " + v.Line(r.config.Slack.Command))
		default:
			return l, v, nil
		}
	}
	advice := r.config.Slack.Command + " help lists the commands."
	if closest := config.Suggest(l.verb, names); closest != "" {
		advice = fmt.Sprintf("Did you mean %s %s?", r.config.Slack.Command, line{closest, l.args})
	}
	return l, verb{}, mistake(fmt.Sprintf("There is no command %q. %s", l.verb, advice))
}

func (r *request) help(context.Context, []string) (*view.Document, error) {
	var usages []view.Usage
	for _, v := range verbs() {
		usages = append(usages, v.Usage)
	}
	return view.Help(r.config.Slack.Command, usages), nil
}

// visible returns the clusters that the request's channel may see. Every answer starts from these.
func (r *request) visible(ctx context.Context) ([]store.Cluster, error) {
	clusters, err := store.Read(ctx, r.Store, (*store.Tx).Clusters)
	return slices.DeleteFunc(clusters, func(c store.Cluster) bool { return !r.config.Visible(r.from.Channel, c.Name, c.Labels) }), err
}

// cluster finds one cluster by name. A hidden one is answered for exactly as one that does not exist.
func (r *request) cluster(ctx context.Context, name string) (store.Cluster, error) {
	clusters, err := r.visible(ctx)
	if err != nil {
		return store.Cluster{}, err
	}
	return r.among(clusters, name)
}

func (r *request) among(clusters []store.Cluster, name string) (store.Cluster, error) {
	names := make([]string, len(clusters))
	for i, c := range clusters {
		names[i] = c.Name
	}
	if i := find(names, name); i >= 0 {
		return clusters[i], nil
	}
	advice := r.config.Slack.Command + " status lists them."
	if meant := suggest(name, names); len(meant) > 0 {
		advice = "Did you mean " + strings.Join(meant, " or ") + "?"
	}
	return store.Cluster{}, mistake(fmt.Sprintf("There is no cluster named %q here. %s", name, advice))
}

// find prefers the name as typed to one in another case, and gives -1 if there is neither.
func find(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(tidy(known), name) })
}

// suggest returns a few names that contain what was typed or, failing that, the closest one.
func suggest(typed string, names []string) []string {
	var meant []string
	for _, name := range names {
		if len(meant) < 3 && strings.Contains(strings.ToLower(name), strings.ToLower(typed)) {
			meant = append(meant, name)
		}
	}
	if len(meant) > 0 {
		return meant
	}
	if closest := config.Suggest(typed, names); closest != "" {
		return []string{closest}
	}
	return nil
}
