package bot

import (
	"context"
	"slices"

	"github.com/upgradebot/upgradebot/bot/internal/selectors"
)

// logUnmatchedSelectors names each selector once, when it starts to match no cluster.
func (b *bot) logUnmatchedSelectors(ctx context.Context) {
	var logged []selectors.Unmatched
	for {
		changed := b.fleet.Changed()
		unmatched := selectors.FindUnmatched(b.fleet.Survey())
		for _, u := range unmatched {
			if !slices.Contains(logged, u) {
				b.Log.Warn("a selector matches no cluster, so it has no effect", "key", u.Key, "selector", u.Selector)
			}
		}
		logged = unmatched
		select {
		case <-ctx.Done():
			return
		case <-changed:
		}
	}
}
