package command

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/store"
)

func picksMany(word string) bool { return config.IsGlob(word) || strings.ContainsAny(word, "=!,") }

// pick returns the visible clusters that some words choose: those that are named, or all, narrowed by each glob and label.
func (r *request) pick(ctx context.Context, words []string) ([]store.Cluster, error) {
	clusters, err := r.visible(ctx)
	if err != nil {
		return nil, err
	}
	var names, terms []string
	for _, word := range strings.FieldsFunc(strings.Join(words, ","), func(r rune) bool { return r == ',' }) {
		if picksMany(word) {
			terms = append(terms, word)
			continue
		}
		cluster, err := r.among(clusters, word)
		if err != nil {
			return nil, err
		}
		names = append(names, cluster.Name)
	}
	selector, err := parseSelector(terms)
	if err != nil {
		return nil, err
	}
	clusters = slices.DeleteFunc(clusters, func(c store.Cluster) bool {
		return len(names) > 0 && !slices.Contains(names, c.Name) || !selector.Matches(c.Name, c.Labels)
	})
	if len(clusters) == 0 && len(words) > 0 {
		return nil, r.noMatch(words)
	}
	return clusters, nil
}

// parseSelector reads words that must all hold. Each is tried alone first, so that an error quotes only what was typed.
func parseSelector(words []string) (selector config.Selector, err error) {
	for _, text := range append(slices.Clone(words), strings.Join(words, ",")) {
		if selector, err = config.ParseSelector(text); err != nil {
			return nil, mistake(err.Error() + ".")
		}
	}
	return selector, nil
}

func (r *request) noMatch(words []string) error {
	what := strconv.Quote(strings.Join(words, " "))
	if len(words) > 1 {
		what = "all of " + what
	}
	return mistake(fmt.Sprintf("No cluster here matches %s. %s status lists them all.", what, r.config.Slack.Command))
}
